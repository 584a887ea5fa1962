"""The Lorenz attractor. Two beads start a hair apart, and soon fly on different wings.

python examples/lorenz.py [PICTURE.png]
"""

import sys

import numpy as np

import x3drt
from x3drt import nodes

STEPS, STEP, SECONDS = 12_000, 0.004, 120


def pace(point):
    x, y, z = point
    return np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])


def orbit(start):
    points = [np.array(start)]
    for _ in range(STEPS - 1):
        points.append(points[-1] + STEP * pace(points[-1] + STEP / 2 * pace(points[-1])))
    return (np.array(points) - (0, 0, 25))[:, [0, 2, 1]]  # Y is up in X3D


scene = x3drt.Scene([nodes.Viewpoint(position=(38, 0, -52), orientation=(0, 1, 0, 2.51))])
clock = scene.add(nodes.TimeSensor(loop=True, cycleInterval=SECONDS))
for start, color in (((-6.0, -7, 22), (1, 0.6, 0.15)), ((-6.01, -7, 22), (0.25, 0.7, 1))):
    path = orbit(start)
    speeds = np.linalg.norm(np.gradient(path, axis=0), axis=1, keepdims=True)
    shades = nodes.Color(color=color * (0.25 + 0.75 * speeds / speeds.max()))
    scene.add(nodes.Shape(geometry=nodes.LineSet(vertexCount=STEPS, coord=nodes.Coordinate(point=path), color=shades)))

    look = nodes.Appearance(material=nodes.Material(diffuseColor=color, emissiveColor=np.multiply(color, 0.5)))
    bead = scene.add(nodes.Transform(children=nodes.Shape(appearance=look, geometry=nodes.Sphere(radius=0.9))))
    flight = scene.add(nodes.PositionInterpolator(key=np.linspace(0, 1, STEPS), keyValue=path))
    scene.add_route(clock, "fraction_changed", flight, "set_fraction")
    scene.add_route(flight, "value_changed", bead, "translation")

with x3drt.Browser(scene, size=(800, 450)) as browser:
    if len(sys.argv) > 1:
        browser.render(time=90).save(sys.argv[1])
    else:
        x3drt.view(browser)
