"""ECMAScript for Script nodes, in a sandbox that reaches nothing but the scene."""
