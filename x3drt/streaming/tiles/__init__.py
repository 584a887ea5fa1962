"""Tile trees: their rows, the kernel that selects from them, and the events that follow."""
