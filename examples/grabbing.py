"""Things on a table, to grab and move. For a picture, a made-up pointer drags the one in the middle.

python examples/grabbing.py [PICTURE.png]
"""

import math
import sys

import x3drt
from x3drt import nodes


def shape(geometry, material):
    return nodes.Shape(geometry=geometry, appearance=nodes.Appearance(material=material))


def add_piece(name, geometry, color, x):
    material = nodes.Material(diffuseColor=color, specularColor=(0.4, 0.4, 0.4))
    piece = nodes.Transform(name, translation=(x, 0, 0), children=shape(geometry, material))
    # The sensor's XY plane is turned to lie on the table.
    hand = nodes.PlaneSensor(
        axisRotation=(1, 0, 0, -math.pi / 2), offset=piece.translation, description=f"Move the {name}"
    )
    hand.minPosition, hand.maxPosition = (-4.3, -2.3), (4.3, 2.3)
    scene.add(nodes.Group(children=[hand, piece]))
    scene.add_route(hand, "translation_changed", piece, "translation")

    def grip(held):
        material.emissiveColor = [0.3 * held] * 3
        if not held:
            print("The {} is at {:.2f}, {:.2f}".format(name, *piece.translation[::2]))

    browser.on_change(hand, "isActive", grip)


table = shape(nodes.Box(size=(10, 0.2, 6)), nodes.Material(diffuseColor=(0.5, 0.4, 0.3)))
scene = x3drt.Scene(
    [
        nodes.Viewpoint(position=(0, 5.5, 8), orientation=(1, 0, 0, -math.atan2(5.5, 8))),
        nodes.Background(skyColor=(0.12, 0.14, 0.18)),
        nodes.DirectionalLight(direction=(0.6, -1, -0.2), intensity=0.5, ambientIntensity=1),
        nodes.Transform(translation=(0, -0.7, 0), children=table),
    ]
)

with x3drt.Browser(scene, size=(800, 450)) as browser:
    add_piece("box", nodes.Box(size=(1.2, 1.2, 1.2)), (0.8, 0.2, 0.15), -2.5)
    add_piece("ball", nodes.Sphere(radius=0.6), (0.15, 0.6, 0.25), 0)
    add_piece("cone", nodes.Cone(bottomRadius=0.6, height=1.2), (0.2, 0.4, 0.9), 2.5)
    if len(sys.argv) > 1:
        for x, y, pressed in ((400, 225, False), (400, 225, True), (480, 300, True), (480, 300, False)):
            browser.update()
            browser.point(x, y, pressed)
        browser.render().save(sys.argv[1])
    else:
        x3drt.view(browser)
