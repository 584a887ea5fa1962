"""Spheres of all sizes, paged from an octree: the large ones load first, and the small ones as they come near.

python scenes/spheres.py FOLDER [COUNT]
"""

import colorsys
import sys
from pathlib import Path

import numpy as np

import x3drt
from x3drt import nodes


def build(count=5000):
    random, ball, spheres = np.random.default_rng(1), nodes.Sphere(), []
    for place, share in zip(random.uniform(-100, 100, (count, 3)), random.random(count), strict=True):
        radius = min(0.2 / share**0.5, 8)
        color = colorsys.hsv_to_rgb(round(0.6 - 0.15 * np.log(radius / 0.2), 1), 0.65, 1)
        look = nodes.Appearance(material=nodes.Material(diffuseColor=color, specularColor=(0.4, 0.4, 0.4)))
        shape = nodes.Shape(appearance=look, geometry=ball)
        spheres.append(nodes.Transform(translation=place.round(2), scale=[round(radius, 2)] * 3, children=[shape]))
    view = nodes.Viewpoint(description="Outside", position=(0, 0, 190))
    return x3drt.Scene([view, nodes.Background(skyColor=[(0.05, 0.06, 0.1)]), *spheres])


if __name__ == "__main__":
    scene, path = build(*map(int, sys.argv[2:])), Path(sys.argv[1], "scene.x3d")
    print(x3drt.optimize(scene, path, octree=True, per_tile=64, pixels=4).after)
