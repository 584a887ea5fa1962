"""A fountain of 100,000 sparks, moved by numpy in every frame.

python examples/particles.py [PICTURE.png]
"""

import sys

import numpy as np

import x3drt
from x3drt import nodes

COUNT, LIFE, GRAVITY = 100_000, 2.0, np.float32([0, -9.8, 0])

rng = np.random.default_rng(1)
births = rng.uniform(0, LIFE, (COUNT, 1))
heading, jet = rng.integers(7, size=COUNT) * np.pi / 3, rng.random(COUNT) < 0.6
velocities = np.column_stack([jet * 2.4 * np.cos(heading), np.where(jet, 8, 10), jet * 2.4 * np.sin(heading)])
velocities = np.float32(velocities + rng.normal(0, 0.22, (COUNT, 3)))

points, colors = nodes.Coordinate(), nodes.Color()
scene = x3drt.Scene(
    [
        nodes.Viewpoint(position=(0, 4.6, 12), orientation=(1, 0, 0, -0.27), centerOfRotation=(0, 2, 0)),
        nodes.Shape(geometry=nodes.PointSet(coord=points, color=colors)),
    ]
)


def move(time):
    age = np.float32((time - births) % LIFE)
    places = (velocities + GRAVITY / 2 * age) * age
    places[:, 1] *= np.where(places[:, 1] < 0, -0.15, 1)  # they bounce off the ground
    points.point = places
    colors.color = np.exp(age * np.float32([-0.1, -0.7, -2.2]))  # and cool from white to red


with x3drt.Browser(scene, size=(800, 450)) as browser:
    browser.on_frame(move)
    if len(sys.argv) > 1:
        browser.render(time=1).save(sys.argv[1])
    else:
        x3drt.view(browser)
