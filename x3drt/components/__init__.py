"""Node classes, one module per X3D component. Classes named `X3D...` are the standard's abstract types."""
