"""From the fields of geometry nodes to meshes: faces, solids, sweeps, splines, text and skin."""
