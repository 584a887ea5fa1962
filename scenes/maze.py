"""A maze full of vehicles, of which few can be seen from inside it.

python scenes/maze.py FOLDER [SIDE VEHICLES]

In the window, occlusion culling finds those few by itself. This script also prints how many vehicles are drawn with
no culling but the view's, with occlusion culling, and with a callback that knows the maze's plan.
"""

import colorsys
import sys
from pathlib import Path

import numpy as np

import x3drt
from x3drt import nodes

CELL, WALL_HEIGHT = 6.0, 3.5  # metres


def make_plan(side, random):
    """True for a wall, by x and z. Rooms lie at odd places, and a random walk opens the walls between them."""
    walls = np.ones((2 * side + 1, 2 * side + 1), bool)
    walls[1, 1:8], path = False, [np.array([1, z]) for z in (1, 3, 5, 7)]
    while path:
        steps = [path[-1] + step for step in random.permutation([(2, 0), (-2, 0), (0, 2), (0, -2)])]
        room = next((at for at in steps if at.min() > 0 and at.max() < 2 * side and walls[tuple(at)]), None)
        if room is None:
            path.pop()
        else:
            walls[tuple(room)] = walls[tuple((room + path[-1]) // 2)] = False
            path.append(room)
    return walls


def painted(color, geometry, places, **more):
    look = nodes.Appearance(material=nodes.Material(diffuseColor=color, ambientIntensity=0.6))
    return nodes.InstancedShape(appearance=look, geometry=geometry, translations=places, **more)


def vehicle(kind):
    color = colorsys.hsv_to_rgb(kind / 8, 0.8, 0.95)
    wheel = nodes.Cylinder(radius=0.22, height=0.16)
    axles = [(x, 0.22, z) for x in (-0.4, 0.4) for z in (-0.5, 0.5)]
    body = painted(color, nodes.Box(size=(0.8, 0.35, 1.6)), [(0, 0.42, 0)])
    body.def_name = f"Body{kind}"
    cabin = painted((0.7, 0.85, 0.95), nodes.Box(size=(0.7, 0.3, 0.8)), [(0, 0.74, 0.1)])
    return nodes.Group(children=[body, cabin, painted((0.1, 0.1, 0.1), wheel, axles, rotations=[(0, 0, 1, 1.571)])])


def build(side=16, count=2000):
    """The scene and its plan."""
    random = np.random.default_rng(1)
    walls = make_plan(side, random)
    blocks = np.insert(np.argwhere(walls) * CELL, 1, WALL_HEIGHT / 2, 1)
    floor = nodes.Box(size=(len(walls) * CELL, 1, len(walls) * CELL))
    models = [vehicle(kind) for kind in range(8)]
    spots = np.argwhere(~walls)[:, None] + [(x, z) for x in (-0.32, 0, 0.32) for z in (-0.32, 0, 0.32)]
    vehicles = [
        nodes.Transform(translation=(x, 0, z), rotation=(0, 1, 0, random.uniform(0, 6.3)), children=[models[at % 8]])
        for at, (x, z) in enumerate(random.permutation(spots.reshape(-1, 2))[:count] * CELL)
    ]
    setting = [
        nodes.Viewpoint(description="Inside", position=(CELL, 2, 0.6 * CELL), orientation=(0, 1, 0, np.pi + 0.3)),
        nodes.NavigationInfo(type=["WALK", "ANY"], speed=5),
        nodes.Background(skyColor=[(0.55, 0.72, 0.92)]),
        nodes.DirectionalLight(direction=(0.5, -1, 0.3), intensity=0.6, ambientIntensity=0.6),
        painted((0.75, 0.68, 0.56), nodes.Box(size=(CELL, WALL_HEIGHT, CELL)), blocks),
        painted((0.3, 0.32, 0.3), floor, [(side * CELL, -0.5, side * CELL)]),
    ]
    return x3drt.Scene([*setting, *vehicles]), walls


def cull_by_plan(walls):
    """A cull callback. It draws the walls, and the vehicles in or beside a cell that a level ray reaches."""
    angles, distances = np.linspace(0, 2 * np.pi, 1440), np.arange(0, 1.5 * len(walls), 0.25)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])[:, None] * distances[:, None]

    def cells(places):
        return tuple(np.moveaxis(np.rint(places).astype(int).clip(0, len(walls) - 1), -1, 0))

    def cull(shapes):
        eye = np.array(shapes.camera.position)
        if eye[1] > WALL_HEIGHT:
            return np.ones(len(shapes), bool)
        x, z = cells(eye[::2] / CELL + rays)
        clear, seen = ~np.logical_or.accumulate(walls[x, z], 1), np.zeros_like(walls)
        seen[x[clear], z[clear]] = True
        return (shapes.radii > CELL / 2) | seen[cells(shapes.centres[:, ::2] / CELL)]

    return cull


def vehicles_drawn(browser, camera=None, *, occlusion=False, cull=None):
    """Counts their bodies: the shapes drawn, less those drawn when the bodies are left out."""
    settings, counts = browser.render_settings, []

    def choose(shapes):
        chosen = cull(shapes) if cull else np.ones(len(shapes), bool)
        return chosen & [not (counts and node.def_name.startswith("Body")) for node in shapes.nodes]

    settings.occlusion, settings.cull = occlusion, choose
    for _ in range(2):
        counts.append(browser.render(camera).counters.shapes_drawn)
    settings.occlusion = settings.cull = None
    return counts[0] - counts[1]


if __name__ == "__main__":
    scene, plan = build(*map(int, sys.argv[2:]))
    x3drt.save(scene, Path(sys.argv[1], "scene.x3d"))
    with x3drt.Browser(scene, size=(640, 360)) as browser:
        print("Vehicles in view:", vehicles_drawn(browser))
        print("With occlusion culling:", vehicles_drawn(browser, occlusion=True))
        print("With the callback:", vehicles_drawn(browser, cull=cull_by_plan(plan)))
