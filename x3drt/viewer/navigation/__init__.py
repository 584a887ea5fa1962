"""Moving the viewer through a scene. None of it needs a window."""
