"""Making tiles of terrain, point clouds and meshes. `making.tile` is the way in.

Each tiler takes a `job.Job`, writes content files into `job.folder`, and returns a `tree.TileTree` that lists them.
"""
