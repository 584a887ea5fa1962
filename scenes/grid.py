"""A 3D grid of Tiles, to show culling: press = in the viewer, then fly out and look back.

python scenes/grid.py FOLDER
"""

import colorsys
import itertools
import sys
from pathlib import Path

import x3drt
from x3drt import nodes

SIDE = 16  # cells along each axis; a power of two
SPACING = 3.0


def cell(x, y, z):
    hue = (x + y + z) / (3 * SIDE)
    look = nodes.Appearance(material=nodes.Material(diffuseColor=colorsys.hsv_to_rgb(hue, 0.65, 1)))
    return nodes.Shape(appearance=look, geometry=BOX)


def tile(corner, side):
    """The octree over `side` cells along each axis. Only its leaves have content."""
    centre = [(start + side / 2 - SIDE / 2) * SPACING for start in corner]
    half = (side - 1) * SPACING / 2 + 0.5
    volume = [*centre, half, 0, 0, 0, half, 0, 0, 0, half]
    if side == 1:
        return nodes.Tile(boundingVolume=volume, content=nodes.Transform(translation=centre, children=[cell(*corner)]))
    corners = itertools.product(*((start, start + side // 2) for start in corner))
    return nodes.Tile(boundingVolume=volume, geometricError=1000, children=[tile(at, side // 2) for at in corners])


BOX = nodes.Box(DEF="Cube", size=(1, 1, 1))

if __name__ == "__main__":
    view = nodes.Viewpoint(description="Inside", position=(0, 0, 18), orientation=(0.4, 1, 0, 0.35))
    sky = nodes.Background(skyColor=[(0.07, 0.08, 0.11)])
    x3drt.save(x3drt.Scene([view, sky, tile((0, 0, 0), SIDE)]), Path(sys.argv[1], "scene.x3d"))
