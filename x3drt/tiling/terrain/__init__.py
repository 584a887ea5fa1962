"""Terrain tiles from elevation rasters."""
