"""X3D and VRML: readers that share one scene builder, and in `writing`, writers that share one outline."""
