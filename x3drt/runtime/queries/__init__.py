"""Geometric questions about a scene, answered without OpenGL."""
