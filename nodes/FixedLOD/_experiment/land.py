"""One landscape as a quadtree, and the files in which each design serves it."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

SIZE = 32_768.0  # metres along a side
CELLS = 32  # along a side of one tile
TRIANGLES = 2 * CELLS**2
TOLERANCE = 2.0  # pixels
#: A Tile tree lies in one file down to this level, and below it in one file for each tile of the level.
INDEX_SPLIT = 3
HEADER = "#X3D V4.0 utf8\nPROFILE Full\n"


class Square(NamedTuple):
    level: int
    column: int
    row: int

    def __str__(self):
        return "t{}_{}_{}".format(*self)

    @classmethod
    def named(cls, name):
        return cls(*map(int, name[1:].split("_")))


class Land:
    """Y is up. A tile's error is the most that it, or any tile below it, differs from the finest level."""

    def __init__(self, levels):
        self.levels = levels
        line = np.linspace(0, SIZE, CELLS * 2 ** (levels - 1) + 1)
        self.heights = np.zeros((len(line), len(line)))
        for octave, waves in enumerate(np.random.default_rng(5).uniform(0, 2 * np.pi, (8, 3, 2))):
            for way, phase in waves:
                east, south = (2**octave / 2500 * part * line for part in (math.cos(way), math.sin(way)))
                self.heights += np.outer(np.exp(1j * south), np.exp(1j * (east + phase))).imag * 220 / 2**octave
        self.errors = [self._errors(level) for level in range(levels)]
        for level in range(levels - 2, -1, -1):
            below = self.errors[level + 1].reshape(2**level, 2, 2**level, 2).max((1, 3))
            self.errors[level] = np.maximum(self.errors[level], below).round(2)
        self.box = cache(self._box)

    def children(self, square):
        level, column, row = square
        quarters = [Square(level + 1, 2 * column + across, 2 * row + down) for down in (0, 1) for across in (0, 1)]
        return quarters if level + 1 < self.levels else []

    def error(self, square):
        return self.errors[square.level][square.row, square.column]

    def volume(self, square):
        centre, (x, y, z) = self.box(square)
        return f"[{_text(centre)} {x:g} 0 0 0 {y:g} 0 0 0 {z:g}]"

    def shape(self, square):
        step, side = 2 ** (self.levels - 1 - square.level), SIZE / 2**square.level
        heights = _text(self._patch(square)[::step, ::step].round(1).ravel().tolist())
        grid = f"xDimension {CELLS + 1} zDimension {CELLS + 1} xSpacing {side / CELLS:g} zSpacing {side / CELLS:g}"
        shape = f"DEF {square} Shape {{ geometry ElevationGrid {{ {grid} height [{heights}] }} }}"
        return f"Transform {{ translation {square.column * side:g} 0 {square.row * side:g} children {shape} }}"

    def _box(self, square):
        """The centre and the half sides."""
        patch, side = self._patch(square), SIZE / 2**square.level
        low, high = math.floor(patch.min()), math.ceil(patch.max())
        centre = (square.column + 0.5) * side, (low + high) / 2, (square.row + 0.5) * side
        return centre, (side / 2, (high - low) / 2, side / 2)

    def _patch(self, square):
        span = CELLS * 2 ** (self.levels - 1 - square.level)
        return self.heights[square.row * span :, square.column * span :][: span + 1, : span + 1]

    def _errors(self, level):
        step = 2 ** (self.levels - 1 - level)
        surface, share = self.heights[::step, ::step], np.arange(step)[:, None] / step
        for _ in range(2):  # back to the finest grid, along one axis and then the other
            surface = (surface[:-1, None] * (1 - share) + surface[1:, None] * share).reshape(-1, surface.shape[1]).T
        return np.abs(surface - self.heights[:-1, :-1]).reshape(2**level, CELLS * step, 2**level, -1).max((1, 3))


def _text(numbers):
    return " ".join([f"{number:g}" for number in numbers])


def _range(land, square, pixels_per_metre):
    """The least range that keeps the error within the tolerance from every side, for one lens."""
    return land.error(square) * pixels_per_metre / TOLERANCE + math.hypot(*land.box(square)[1])


def _switched(land, square, node, source):
    """A node with the four finer files and the tile's own shape as its levels, and the ROUTEs that load the files."""
    children = land.children(square)
    inlines = " ".join(f'DEF I{at} Inline {{ url "{child}.x3dv" load FALSE }}' for at, child in enumerate(children))
    routes = "".join(f"ROUTE {source} TO I{at}.load\n" for at in range(4))
    return f"DEF L {node} children [ Group {{ children [{inlines}] }} {land.shape(square)} ] }}\n", routes


def lod_file(land, square, pixels_per_metre):
    lod = f"LOD {{ center {_text(land.box(square)[0])} range {_range(land, square, pixels_per_metre):.0f}"
    node, routes = _switched(land, square, lod + " forceTransitions TRUE", "S.near")
    code = "ecmascript: function level(value) { near = value == 0; }"
    script = f'DEF S Script {{ inputOnly SFInt32 level outputOnly SFBool near url "{code}" }}\n'
    return f"{node}{script}ROUTE L.level_changed TO S.level\n{routes}"


def geo_lod_file(land, square, pixels_per_metre):
    urls = " ".join(f'child{at}Url "{child}.x3dv"' for at, child in enumerate(land.children(square), 1))
    reach = f"center {_text(land.box(square)[0])} range {_range(land, square, pixels_per_metre):.0f}"
    return f'GeoLOD {{ geoSystem "GC" {reach} {urls} rootNode {land.shape(square)} }}'


def fixed_lod_file(land, square, _pixels_per_metre, more=""):
    fields = f"boundingVolume {land.volume(square)} geometricError {land.error(square):g}"
    return "".join(
        _switched(land, square, f"FixedLOD {{ {fields} maxScreenSpaceError {TOLERANCE}{more}", "L.isRefined")
    )


def tile_index(land, top):
    routes = []

    def tile(square):
        link = square.level == INDEX_SPLIT and square != top and land.children(square)
        children = "" if link else " ".join(map(tile, land.children(square)))
        routes.append(f"ROUTE T{square}.showContent TO I{square}.load\n")
        content = f'DEF I{square} Inline {{ url "{square}{".index" if link else ""}.x3dv" load FALSE }}'
        fields = f"boundingVolume {land.volume(square)} geometricError {land.error(square):g}"
        return f"DEF T{square} Tile {{ {fields} content {content} children [{children}] }}\n"

    return tile(top) + "".join(routes)
