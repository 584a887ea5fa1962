"""What a file's name says that it holds."""

GLTF_SUFFIXES = (".glb", ".gltf")
#: Models that a tileset can have as content.
TILE_CONTENT_SUFFIXES = (*GLTF_SUFFIXES, ".b3dm", ".i3dm", ".pnts", ".cmpt")
