"""What the glTF and OBJ writers share: a scene flattened to meshes, surfaces and places."""

MODEL_SUFFIXES = (".glb", ".obj")
