"""Drawing. The only layer that imports OpenGL."""
