"""What the GPU holds of the scene from frame to frame: items, meshes, appearances and images."""
