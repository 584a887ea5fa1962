"""glTF 2.0, read into ordinary X3D nodes and written from flat models."""
