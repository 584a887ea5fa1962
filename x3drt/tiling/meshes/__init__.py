"""Meshes as a tree of tiles that replace one another.

1. `gathering`: the inputs become pieces, one for each surface, in one frame.
2. `partition`: the triangles are dealt out to leaves. None is cut, and `cropping` gives each leaf its texels.
3. `coarsening`: from the bottom up, a tile joins its children, simplifies them and bakes a texture from theirs.

A vertex that a tile shares with any triangle outside it is never moved or removed, and all tiles hold their positions
from one origin. So neighbours meet in the same edges, bit for bit, whatever their levels. Skirts would need no such
care, but a mesh has no "down" to hang them in.
"""
