"""A turning ring of beads around a greeting.

python examples/hello_world.py [PICTURE.png]
"""

import colorsys
import math
import sys

import x3drt
from x3drt import nodes


def shape(geometry, color):
    material = nodes.Material(diffuseColor=color, specularColor=(0.6, 0.6, 0.6), shininess=0.5)
    return nodes.Shape(geometry=geometry, appearance=nodes.Appearance(material=material))


def bead(share):
    place = 3.9 * math.cos(share * math.tau), 0, 3.9 * math.sin(share * math.tau)
    return nodes.Transform(
        translation=place, children=shape(nodes.Sphere(radius=0.25), colorsys.hsv_to_rgb(share, 0.7, 1))
    )


font = nodes.FontStyle(family="SANS", style="BOLD", justify=["MIDDLE", "MIDDLE"])
ring = nodes.Transform(children=[bead(k / 24) for k in range(24)])
clock = nodes.TimeSensor(loop=True, cycleInterval=20)
turn = nodes.OrientationInterpolator(key=[0, 1 / 3, 2 / 3, 1], keyValue=[(0, 1, 0, k * math.tau / 3) for k in range(4)])
scene = x3drt.Scene(
    [
        nodes.Viewpoint(position=(0, -0.4, 9)),
        nodes.Background(skyColor=(0.05, 0.07, 0.15)),
        shape(nodes.Text(string="Hello, world", fontStyle=font), (1, 1, 1)),
        nodes.Transform(rotation=(1, 0, 0.35, 0.5), children=ring),
        clock,
        turn,
    ]
)
scene.add_route(clock, "fraction_changed", turn, "set_fraction")
scene.add_route(turn, "value_changed", ring, "rotation")

if len(sys.argv) > 1:
    with x3drt.Browser(scene, size=(800, 450)) as browser:
        browser.render().save(sys.argv[1])
else:
    x3drt.view(scene)
