"""3D Tiles tilesets, to Tile nodes and back."""
