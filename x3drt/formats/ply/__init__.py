"""PLY, the Stanford polygon format: point clouds and meshes, in text or binary."""
