"""Triangles as strips."""

import numpy as np

from x3drt.geometry.arrays import Ints
from x3drt.geometry.kernels import kernel


def to_strips(triangles: Ints) -> Ints:
    """The `index` of an IndexedTriangleStripSet with the same triangles, each wound as it was."""
    starts, ends = triangles.ravel().astype(np.int64), triangles[:, [1, 2, 0]].ravel().astype(np.int64)
    keys, reverses = starts << 32 | ends, ends << 32 | starts
    order = np.argsort(keys)
    found = order[np.searchsorted(keys[order], reverses).clip(0, len(keys) - 1)]
    return _walk(starts, np.where(keys[found] == reverses, found, -1))


@kernel
def _walk(starts: Ints, twins: Ints) -> Ints:
    """From each triangle that is left, the longest of the three strips that begin in it."""
    count = len(starts) // 3
    index, size = np.empty(4 * count, np.int32), 0
    taken = np.full(count, -1)  # by the trial that began at this edge, or for good
    for triangle in range(count):
        if taken[triangle] < len(starts):
            best, longest = 0, 0
            for edge in range(3 * triangle, 3 * triangle + 3):
                length = _follow(starts, twins, edge, taken, edge, index[size:])
                if length > longest:
                    best, longest = edge, length
            size += _follow(starts, twins, best, taken, len(starts), index[size:]) + 1
            index[size - 1] = -1
    return index[:size]


@kernel
def _follow(starts: Ints, twins: Ints, edge: int, taken: Ints, mark: int, strip: Ints) -> int:
    """Writes the strip that enters at an edge and leaves each triangle to the right and left in turn."""
    strip[0], strip[1] = starts[edge], starts[edge - edge % 3 + (edge + 1) % 3]
    size = 2
    while edge >= 0 and taken[edge // 3] < mark:
        first = edge - edge % 3
        taken[edge // 3], strip[size] = mark, starts[first + (edge + 2) % 3]
        edge, size = twins[first + (edge + 1 + size % 2) % 3], size + 1
    return size
