"""The content formats of 3D Tiles 1.0: b3dm, i3dm, pnts and cmpt."""
