"""An X3D/VRML runtime whose Tile node streams worlds of any size."""
