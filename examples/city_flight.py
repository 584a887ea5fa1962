"""A flight over a city of Tiles, whose distant blocks are drawn as single boxes.

python examples/city_flight.py [FOLDER]

With a folder, it writes a picture, a depth picture and the depths in metres for each of some moments.
"""

import math
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import x3drt
from x3drt import nodes

BLOCKS, BLOCK, STREET, RADIUS, SECONDS = 16, 80, 20, 330, 60
HAZE = (0.78, 0.84, 0.92)

rng = np.random.default_rng(3)
CUBE = nodes.Box(size=(1, 1, 1))
COLORS = (0.8, 0.76, 0.68), (0.66, 0.42, 0.34), (0.45, 0.56, 0.66), (0.85, 0.85, 0.85), (0.25, 0.27, 0.28)
*WALLS, ASPHALT = (nodes.Appearance(material=nodes.Material(diffuseColor=c, ambientIntensity=1)) for c in COLORS)


def building(x, z, width, height, look):
    shape = nodes.Shape(geometry=CUBE, appearance=look)
    return nodes.Transform(translation=(x, height / 2, z), scale=(width, height, width), children=shape)


def block(x, z):
    heights = rng.uniform(0.25, 1, 9) * (22 + 190 * math.exp(-((math.hypot(x, z) / 190) ** 2)))
    lots = [(x + i * BLOCK / 3, z + k * BLOCK / 3) for i in (-1, 0, 1) for k in (-1, 0, 1)]
    houses = [building(*lot, 22, height, rng.choice(WALLS)) for lot, height in zip(lots, heights, strict=True)]
    top = heights.max() / 2
    volume = [x, top, z, BLOCK / 2, 0, 0, 0, top, 0, 0, 0, BLOCK / 2]
    fine = nodes.Tile(boundingVolume=volume, content=nodes.Group(children=houses))
    coarse = building(x, z, BLOCK, heights.mean(), WALLS[0])
    return nodes.Tile(boundingVolume=volume, geometricError=30, content=coarse, children=fine)


def fly(time):
    angle = time / SECONDS * math.tau
    eye.translation, eye.rotation = (RADIUS * math.sin(angle), 110, RADIUS * math.cos(angle)), (0, 1, 0, angle - 0.35)


streets = (np.arange(BLOCKS) - (BLOCKS - 1) / 2) * (BLOCK + STREET)
eye = nodes.Transform(children=nodes.Viewpoint(position=(0, 0, 0), orientation=(1, 0, 0, -0.15), fieldOfView=0.9))
scene = x3drt.Scene(
    [
        eye,
        nodes.NavigationInfo(type="FLY", headlight=False),
        nodes.DirectionalLight(direction=(-0.7, -0.6, -0.35), intensity=0.75, ambientIntensity=0.45),
        nodes.Background(skyColor=[(0.3, 0.5, 0.85), HAZE, HAZE], skyAngle=[1.55, math.pi]),
        nodes.Fog(color=HAZE, visibilityRange=1600),
        building(0, 0, 4000, 0.1, ASPHALT),
        *(block(x, z) for x in streets for z in streets),
    ]
)

with x3drt.Browser(scene, size=(800, 450)) as browser:
    browser.on_frame(fly)
    if len(sys.argv) > 1:
        for time in range(0, SECONDS, 15):
            frame, name = browser.render(time=time), Path(sys.argv[1], f"{time:02}")
            frame.save(f"{name}.png")
            frame.save_depth(f"{name}-depth.npy")
            Image.fromarray(np.uint8(255 * np.exp(-frame.depth / 400))).save(f"{name}-depth.png")
    else:
        x3drt.view(browser)
