"""A flat quadtree of Tiles written as X3D by hand, and the means to step through its loading.

r ─┬─ r0 ─┬─ r00      Each tile's content is the file NAME.x3d. The land is SIZE metres square,
   ├─ r1  ├─ r01      centred on the origin in the plane z = 0. Digit d takes the east half if d & 1
   ├─ r2  ...         and the north half if d & 2.
   └─ r3
"""

import numpy as np

import x3drt

SIZE = 1024.0


def square(name):
    """West, south and side."""
    west = south = -SIZE / 2
    side = SIZE
    for digit in map(int, name[1:]):
        side /= 2
        west, south = west + side * (digit & 1), south + side * (digit >> 1)
    return west, south, side


def x3d(body):
    return f"<X3D version='4.0' profile='Full'><Scene>{body}</Scene></X3D>"


def box(name):
    west, south, side = square(name)
    return f"{west + side / 2} {south + side / 2} 0 {side / 2} 0 0 0 {side / 2} 0 0 0 1"


def write_quadtree(folder, depth=3, refine="REPLACE", points=4):
    routes = []

    def tile(name):
        west, south, side = square(name)
        corners = f"{west} {south} 0 {west + side} {south} 0 {west + side} {south + side} 0 {west} {south + side} 0 "
        face = f"<IndexedFaceSet coordIndex='0 1 2 3'><Coordinate point='{corners * (points // 4)}'/></IndexedFaceSet>"
        (folder / f"{name}.x3d").write_text(x3d(f"<Shape>{face}</Shape>"))
        routes.append(f"<ROUTE fromNode='{name}' fromField='showContent' toNode='{name}_file' toField='load'/>")
        children = "".join(tile(name + digit) for digit in "0123") if len(name) <= depth else ""
        return (
            f"<Tile DEF='{name}' boundingVolume='{box(name)}' geometricError='{side / 32 if children else 0}'"
            f" refine='{refine if name == 'r' else ''}'>"
            f"<Inline DEF='{name}_file' containerField='content' url='\"{name}.x3d\"'/>{children}</Tile>"
        )

    tree = tile("r")
    (folder / "scene.x3d").write_text(x3d(tree + "".join(routes)))
    return folder / "scene.x3d"


def above(x, y, height, **options):
    """Looks straight down; the view is as wide as the camera is high."""
    options = {"size": (400, 400), "fovy": 2 * np.arctan(0.5)} | options
    return x3drt.Camera(position=(x, y, height), direction=(0, 0, -1), up=(0, 1, 0), **options)


def names(browser):
    return [uri.removesuffix(".x3d") for uri in browser.shown]


def layers(browser, camera):
    """How many shown tiles lie over each of some points of the land in view."""
    x, y, height = camera.position
    steps = np.linspace(-0.49, 0.49, 15) * height + 1e-3
    points = np.stack(np.meshgrid(x + steps, y + steps), -1).reshape(-1, 2)
    points = points[(np.abs(points) < SIZE / 2).all(1)]
    count = np.zeros(len(points), int)
    for west, south, side in map(square, names(browser)):
        count += ((points >= (west, south)) & (points < (west + side, south + side))).all(1)
    return count


class HeldJobs:
    """An executor whose jobs run when the test says so."""

    def __init__(self):
        self.jobs = []

    def submit(self, job):
        self.jobs.append(job)

    def finish(self, index=0):
        self.jobs.pop(index)()

    def drain(self, browser, camera):
        for _ in range(1000):
            browser.update(camera, time=0)
            if not (self.jobs or browser.world.busy):
                return
            while self.jobs:
                self.finish()
        raise AssertionError("loading never ends")


class RecordingFetcher(x3drt.UrlFetcher):
    def __init__(self):
        super().__init__()
        self.names = []

    def fetch(self, url, referrer=""):
        self.names.append(url.rpartition("/")[2].removesuffix(".x3d"))
        return super().fetch(url, referrer)
