"""The frame: the clock, running nodes, the flat scene tables and the camera."""
