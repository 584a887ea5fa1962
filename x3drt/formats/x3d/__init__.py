"""X3D and VRML: `reading`, `writing`, and here the text and the values that readers and writers know."""
