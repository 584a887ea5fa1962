"""A square of separate one-quad Shapes, which x3drt draws in one call with no merging by hand.

python scenes/quads.py FOLDER [SIDE]
"""

import colorsys
import itertools
import math
import sys
from pathlib import Path

import x3drt
from x3drt import nodes

HUES = 48


def build(side=300):
    colors = [colorsys.hsv_to_rgb(hue / HUES, 0.6, 1) for hue in range(HUES)]
    looks = [nodes.Appearance(material=nodes.Material(diffuseColor=color)) for color in colors]
    shapes = []
    for x, y in itertools.product(range(-side // 2, side // 2), repeat=2):
        corners = [(x, y, 0), (x + 0.9, y, 0), (x + 0.9, y + 0.9, 0), (x, y + 0.9, 0)]
        quad = nodes.IndexedFaceSet(coordIndex=[0, 1, 2, 3], coord=nodes.Coordinate(point=corners), solid=False)
        swirl = math.atan2(y, x) / math.tau + 2 * math.hypot(x, y) / side
        shapes.append(nodes.Shape(appearance=looks[int(swirl % 1 * HUES) % HUES], geometry=quad))
    view = nodes.Viewpoint(description="All", position=(0, -0.6 * side, 1.1 * side), orientation=(1, 0, 0, 0.45))
    return x3drt.Scene([view, *shapes])


if __name__ == "__main__":
    x3drt.save(build(*map(int, sys.argv[2:])), Path(sys.argv[1], "scene.x3d"))
