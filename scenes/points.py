"""A cloud of points, as a scan of wooded hills would give. They shrink with distance.

python scenes/points.py FOLDER [COUNT]

For eye-dome shading: x3drt render FOLDER/scene.x3d -o points.png --eye-dome
"""

import sys
from pathlib import Path

import numpy as np

import x3drt
from x3drt import nodes

SIDE, TREES = 200, 400  # metres, and a count


def ground(places):
    x, z = places.T
    return 9 * np.sin(x / 31) * np.cos(z / 23) + 2 * np.sin((x + 2 * z) / 11)


def build(count=1_000_000):
    random = np.random.default_rng(1)
    places = (random.random((count, 2), np.float32) - 0.5) * SIDE
    heights, leafy = ground(places), count // 3
    colors = np.float32([0.5, 0.52, 0.3]) + heights[:, None] * np.float32([0.018, 0.008, 0.014])
    # The first third lie on cones, which stand on the ground.
    trees, which = random.uniform(-0.48, 0.48, (TREES, 2)) * SIDE, random.integers(TREES, size=leafy)
    down, around = np.sqrt(random.random(leafy)), random.uniform(0, 2 * np.pi, leafy)
    places[:leafy] = trees[which] + 2.2 * down[:, None] * np.column_stack([np.cos(around), np.sin(around)])
    heights[:leafy] = ground(trees)[which] + 9 - 8 * down
    colors[:leafy] = np.float32([0.15, 0.42, 0.2]) * random.uniform(0.8, 1.3, (TREES, 1))[which]
    points = np.insert(places, 1, heights, 1).round(2)
    cloud = nodes.PointSet(coord=nodes.Coordinate(point=points), color=nodes.Color(color=colors.round(2)))
    spacing = SIDE / count**0.5
    sizes = nodes.PointProperties(pointSizeScaleFactor=2000 * spacing, pointSizeMaxValue=12, attenuation=(0, 1, 0))
    view = nodes.Viewpoint(description="Hills", position=(0, 45, 125), orientation=(1, 0, 0, -0.42))
    shape = nodes.Shape(appearance=nodes.Appearance(pointProperties=sizes), geometry=cloud)
    return x3drt.Scene([view, nodes.Background(skyColor=[(0.1, 0.12, 0.17)]), shape])


if __name__ == "__main__":
    x3drt.save(build(*map(int, sys.argv[2:])), Path(sys.argv[1], "scene.x3d"))
