"""Random tilesets with everything that bears on selection, and the same trees as plain objects.

They are quadtrees over a patch of the globe, or over a flat square. Their volumes do not always nest, nor do their
errors always fall: real tilesets are no better.
"""

import math
from dataclasses import dataclass, field

import numpy as np

import x3drt
from tests.support.plain_selection import earth_centred
from tests.support.tilesets import ground, put, subtree, tileset, tiling

_MODEL = ground().glb()
#: West, south, east and north: a town, across the antimeridian, up to a pole, across the equator, the whole globe.
_REGIONS = [
    (0.07, 0.9, 0.0706, 0.9004),
    (3.1, -0.4, -3.08, -0.3),
    (-1.0, 1.45, 1.4, math.pi / 2),
    (-1.6, -0.5, -0.5, 0.7),
    (-math.pi, -math.pi / 2, math.pi, math.pi / 2),
]


@dataclass(eq=False)
class PlainTile:
    """Volumes are as in the file; `matrix` is the product of the transforms down to here."""

    volume: list
    error: float
    matrix: np.ndarray
    additive: bool
    files: list = field(default_factory=list)
    children: list = field(default_factory=list)
    content_volume: list | None = None
    request_volume: list | None = None
    link: bool = False


def _json_volume(numbers):
    return {{4: "sphere", 6: "region", 12: "box"}[len(numbers)]: [float(number) for number in numbers]}


def _part(volume, level, x, y, z=None):
    """A cell of a box or a region; without `z` it keeps the whole height."""
    count = 2**level
    if len(volume) == 12:
        centre, axes = np.array(volume[:3]), np.reshape(volume[3:], (3, 3))
        shares = np.array([1 / count, 1 / count, 1 if z is None else 1 / count])
        offsets = (2 * np.array([x, y, z or 0]) + 1) * shares - 1
        return [*(centre + offsets @ axes), *(axes * shares[:, None]).ravel()]
    west, south, east, north, low, high = volume
    wide, tall = (east - west + (math.tau if east < west else 0)) / count, (north - south) / count
    sides = [side - math.tau if side > math.pi else side for side in (west + x * wide, west + (x + 1) * wide)]
    heights = (low, high) if z is None else (low + (high - low) * z / count, low + (high - low) * (z + 1) / count)
    return [sides[0], south + y * tall, sides[1], min(south + (y + 1) * tall, north), *heights]


class RandomTileset:
    def __init__(self, folder, seed, depth=4, oddness=0.15, refine=None):
        self._chance, self._folder, self._depth, self._oddness = np.random.default_rng(seed), folder, depth, oddness
        self._count = 0
        if seed % 2:
            west, south, east, north = _REGIONS[seed // 2 % len(_REGIONS)]
            self._size = (north - south) * 6.4e6
            self._whole = [west, south, east, north, 0, self._size / 50]
        else:
            self._size, self._whole = 1024, [0, 0, 0, 512, 0, 0, 0, 512, 0, 0, 0, 40]
        root, self.root = self._tile(0, 0, 0, np.eye(4), False, refine or self._chance.choice(["ADD", "REPLACE"]))
        self.path = put(folder / "tileset.json", tileset(root, geometricError=1e12))

    def camera(self):
        """Somewhere above the land, looking at some place on it."""
        position, up = self._point(self._size * 10 ** self._chance.uniform(-2.3, 0.5))
        direction = self._point(0)[0] - position if self._chance.random() < 0.7 else -up
        view = {"fovy": self._chance.uniform(0.4, 1.6), "size": (400, 300)}
        return x3drt.Camera(position=position, direction=direction, up=self._chance.normal(size=3), **view)

    def _point(self, height):
        x, y = self._chance.uniform(0, 1024, 2).astype(int)
        cell = _part(self._whole, 10, x, y)
        if len(cell) == 12:
            return np.array([cell[0], cell[1], height]), np.array([0.0, 0, 1])
        point = earth_centred(cell[0], cell[1], height)
        return point, point / np.linalg.norm(point)

    def _odd(self, share=1.0):
        return self._chance.random() < self._oddness * share

    def _name(self, suffix):
        self._count += 1
        return f"t{self._count}{suffix}"

    def _model(self, name=None):
        return put(self._folder / (name or self._name(".glb")), _MODEL).name

    def _volume(self, level, x, y, matrix, *, round_too=True):
        """In the frame of `matrix`, which only ever turns, moves and scales evenly."""
        cell = _part(self._whole, level, x, y)
        if len(cell) == 6:
            return [*cell[:5], cell[4]] if self._odd() else cell
        back = np.linalg.inv(matrix)
        centre, axes = back[:3, :3] @ cell[:3] + back[:3, 3], np.reshape(cell[3:], (3, 3)) @ back[:3, :3].T
        if round_too and self._odd():
            return [*centre, np.linalg.norm(axes.sum(0))]
        axes[2] *= not self._odd()
        return [*centre, *axes.ravel()]

    def _transform(self):
        angle, scale, own = self._chance.uniform(0, 6), self._chance.uniform(0.5, 2), np.eye(4)
        own[:2, :2] = [[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]
        own[:3, :3] *= scale
        own[:3, 3] = self._chance.normal(0, 100, 3)
        return own

    def _tile(self, level, x, y, matrix, additive, refine=None):
        """The tile as JSON and as a PlainTile. Given `refine`, it is the top one, which has nothing odd about it."""
        odd = (lambda share=1.0: False) if refine else self._odd
        written = {}
        if refine := refine or (odd() and self._chance.choice(["ADD", "REPLACE"])):
            written["refine"], additive = str(refine), refine == "ADD"
        if odd():
            own = self._transform()
            written["transform"], matrix = own.T.ravel().tolist(), matrix @ own
        implicit = 0 < level < self._depth - 1 and odd(0.7)
        error = self._size / 2**level / 32 * (self._chance.uniform(0, 3) if odd() else 1)
        tile = PlainTile(self._volume(level, x, y, matrix, round_too=not implicit), error, matrix, additive)
        written |= {"boundingVolume": _json_volume(tile.volume), "geometricError": error}
        if implicit:
            return written | self._implicit(tile), tile
        if odd(0.4):
            tile.request_volume = self._volume(max(level - 1, 0), x // 2, y // 2, matrix)
            written["viewerRequestVolume"] = _json_volume(tile.request_volume)
        if odd():
            root, below = self._tile(level, x, y, matrix, additive)
            written["content"] = {"uri": put(self._folder / self._name(".json"), tileset(root)).name}
            tile.link, tile.children = True, [below]
            return written, tile
        if odd(0.5):
            tile.files = [self._model(), self._model()]
            written["contents"] = [{"uri": name} for name in tile.files]
        elif not odd():
            tile.files = [self._model()]
            written["content"] = {"uri": tile.files[0]}
            if odd():
                tile.content_volume = self._volume(level + 1, 2 * x, 2 * y, matrix)
                written["content"]["boundingVolume"] = _json_volume(tile.content_volume)
        cells = [(2 * x + d % 2, 2 * y + d // 2) for d in range(4) if level < self._depth and not odd()]
        if below := [self._tile(level + 1, *cell, matrix, additive) for cell in cells]:
            written["children"], tile.children = map(list, zip(*below, strict=True))
        return written, tile

    def _implicit(self, top):
        name, axes = self._name(""), 3 if self._odd(2) else 2
        levels, available = int(self._chance.integers(1, 3)), 3
        contents = [f"{name}{letter}" for letter in ("ab" if self._odd(2) else "a")]
        fan = 2**axes

        def plain(level, at):
            return PlainTile(_part(top.volume, level, *at), top.error / 2**level, top.matrix, top.additive)

        def fill(link, level, at):
            tiles, filled, links = [], [[] for _ in contents], []

            def grow(depth, code, at):
                tile, place = plain(level + depth, at), ".".join(map(str, (level + depth, *at)))
                if depth == levels:
                    links.append(code)
                    return fill(tile, level + depth, at)
                tiles.append((fan**depth - 1) // (fan - 1) + code)
                for prefix, indices in zip(contents, filled, strict=True):
                    if not self._odd():
                        indices.append(tiles[-1])
                        tile.files.append(self._model(f"{prefix}.{place}.glb"))
                for digit in range(fan if level + depth + 1 < available else 0):
                    if self._chance.random() < 3.2 / fan:
                        below = [2 * value + (digit >> axis & 1) for axis, value in enumerate(at)]
                        tile.children.append(grow(depth + 1, code * fan + digit, below))
                return tile

            link.link, link.children = True, [grow(0, 0, at)]
            data = subtree(tiles, filled, links, bits=((fan**levels - 1) // (fan - 1), fan**levels))
            put(self._folder / f"{name}.{'.'.join(map(str, (level, *at)))}.subtree", data)
            return link

        fill(top, 0, [0] * axes)
        place = ".{level}.{x}.{y}" + (".{z}" if axes == 3 else "")
        uris = [{"uri": f"{prefix}{place}.glb"} for prefix in contents]
        scheme = tiling("OCTREE" if axes == 3 else "QUADTREE", levels, available, f"{name}{place}.subtree")
        return {"implicitTiling": scheme} | ({"contents": uris} if len(uris) > 1 else {"content": uris[0]})
