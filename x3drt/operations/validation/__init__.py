"""Checking a file and all that it refers to. The readers report what they meet; the rest is looked for here."""
