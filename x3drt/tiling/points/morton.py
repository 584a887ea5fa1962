"""Morton keys: the interleaved bits of three grid coordinates. Each cell of an octree is one range of them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from x3drt.geometry.arrays import Floats, Ints

DEPTH = 21
_TABLE_BITS = 11
_BLOCK = 2**14


class Cube(NamedTuple):
    low: Floats
    side: float

    def keys(self, positions: Floats) -> Ints:
        """For positions (3, n). Those outside get the key of the nearest place inside."""
        keys, spread = np.zeros(positions.shape[1], np.int64), _spread()
        for start in range(0, len(keys), _BLOCK):
            part = keys[start : start + _BLOCK]
            for axis, row in enumerate(positions[:, start : start + _BLOCK]):
                grid = ((row - self.low[axis]) * (2**DEPTH / self.side)).clip(0, 2**DEPTH - 1).astype(np.int64)
                high, low = spread.take(grid >> _TABLE_BITS), spread.take(grid & 2**_TABLE_BITS - 1)
                part |= (high << 3 * _TABLE_BITS | low) << axis
        return keys


class Cell(NamedTuple):
    depth: int = 0
    #: What the keys of its points start with.
    code: int = 0

    @property
    def first_key(self) -> int:
        return self.code << 3 * (DEPTH - self.depth)

    @property
    def parent(self) -> "Cell":
        return Cell(self.depth - 1, self.code >> 3)

    @property
    def name(self) -> str:
        """A digit for each step down from the root."""
        return "r" + f"{1 << 3 * self.depth | self.code:o}"[1:]

    def split(self, keys: Ints) -> list[tuple["Cell", slice]]:
        """The eight children, each with its stretch of this cell's sorted keys."""
        children = [Cell(self.depth + 1, self.code << 3 | octant) for octant in range(8)]
        starts = np.searchsorted(keys, [child.first_key for child in children]).tolist()
        return list(zip(children, map(slice, starts, [*starts[1:], len(keys)]), strict=True))


def sorting_order(keys: Ints) -> Ints:
    """A stable argsort. Sorting values is several times faster, so the keys' high bits carry the indices along."""
    bits = len(keys).bit_length()
    order = np.sort(keys >> bits << bits | np.arange(len(keys))) & 2**bits - 1
    return order.take(keys.take(order).argsort(kind="stable"))


def distance_from_middle(keys: Ints, free_bits: int) -> Ints:
    """A rank by how far each key lies from the middle of its cell, within which `free_bits` vary."""
    return _squared_distances().take((keys >> free_bits - 12 if free_bits > 12 else keys << 12 - free_bits) & 4095)


@cache
def _spread() -> Ints:
    numbers = np.arange(2**_TABLE_BITS)
    return np.sum([(numbers >> bit & 1) << 3 * bit for bit in range(_TABLE_BITS)], 0)


@cache
def _squared_distances() -> Ints:
    grid, table = np.indices((16, 16, 16)).reshape(3, -1), np.empty(4096, np.int64)
    table[(_spread()[grid] << np.arange(3)[:, None]).sum(0)] = ((2 * grid - 15) ** 2).sum(0)
    return table
