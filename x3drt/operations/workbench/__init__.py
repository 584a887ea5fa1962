"""For people who write the standard: what a node's declaration gives, a starter folder, and event traces."""
