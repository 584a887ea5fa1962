"""What the other processes of a shared scene do."""

import json
import random
from contextlib import suppress
from pathlib import Path

import numpy as np

import x3drt
from tests.support.sharing import digest, problems, until
from tests.support.tilesets import quiet
from x3drt import nodes


def random_edit(scene, rng):
    """Values, arrays, structure and ROUTEs. Moves by two peers can cross into a cycle."""
    groups = scene.find_all("Transform")
    kind, name = rng.random(), f"N{rng.getrandbits(40)}"
    if len(groups) < 4 or (kind < 0.12 and len(groups) < 25):
        shape = nodes.Shape(geometry=nodes.PointSet(coord=nodes.Coordinate(point=np.zeros((4, 3)))))
        scene.add(nodes.Transform(name, children=[shape]), rng.choice([None, *groups]))
        return
    node, other = rng.sample(groups, 2)
    if kind < 0.16:
        scene.erase(node)
    elif kind < 0.2:
        scene.cut_out(node)
    elif kind < 0.23:
        scene.insert_above(node, nodes.Transform(name))
    elif kind < 0.28:
        scene.reorder(node, rng.choice((0, -1)))
    elif kind < 0.38:
        if other not in x3drt.Scene([node]).find_all():
            scene.erase(node)
            scene.add(node, other)
    elif kind < 0.42:
        scene.add_route(node, "translation", other, "center")
    elif kind < 0.48 and scene.routes:
        source, output, target, input = rng.choice(list(scene.routes))
        scene.remove_route(source, output.name, target, input.name)
    elif kind < 0.6:
        with suppress(IndexError):
            rng.choice(scene.find_all("Coordinate")).update_items("point", [rng.randrange(4)], [[rng.random()] * 3])
    else:
        setattr(node, rng.choice(("translation", "scale")), [rng.random() for _ in range(3)])


def edit(address, seed, count, report):
    """Edits, says so, and reports its scene once the host has put in a WorldInfo."""
    rng = random.Random(seed)
    with x3drt.join(address, diagnostics=quiet()) as guest, x3drt.Browser(guest.scene) as browser:
        camera = x3drt.Camera()
        until(lambda: guest.in_step, lambda: guest.update(browser, camera))
        for number in range(count):
            random_edit(guest.scene, rng)
            if rng.random() < 0.3:
                guest.update(browser, camera)
            if number == 500:
                Path(report + ".busy").touch()
        guest.update(browser, camera)
        until(lambda: guest.in_step, lambda: guest.update(browser, camera))
        Path(report + ".edited").touch()
        until(lambda: guest.scene.find("WorldInfo"), lambda: guest.update(browser, camera))
        Path(report).write_text(json.dumps([digest(guest.scene), problems(guest.scene)]))


def display(address, part, size, folder):
    """Draws every frame, and keeps that of the time 5 with the files that it shows."""
    with x3drt.join(address, part=tuple(part)) as guest, x3drt.Browser(guest.scene, size=size) as browser:
        while browser.world.now != 5:
            camera = guest.update(browser)
            frame = browser.render(camera)
            guest.swap()
        name = f"{part[0]}{part[1]}.npz"
        np.savez(Path(folder, name), color=frame.color, depth=frame.depth, shown=browser.shown, frame=guest.frame)
