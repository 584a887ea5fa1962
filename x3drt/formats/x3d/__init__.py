"""X3D and VRML: readers that share one scene builder, and writers that share one outline."""
