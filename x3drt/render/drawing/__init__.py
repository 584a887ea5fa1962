"""The work of each frame: what is in view, what lights it, and the draw calls."""
