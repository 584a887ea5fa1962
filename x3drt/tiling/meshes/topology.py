"""Which vertices are the same, and which triangles touch."""

import numpy as np

from x3drt.geometry.arrays import Array, Floats, Ints
from x3drt.geometry.kernels import helper, kernel


def distinct_rows(*columns: Array) -> tuple[Ints, Ints]:
    """As `np.unique` on rows of 32-bit values, unsorted: the first row of each kind, and the kind of each row."""
    # Adding zero makes -0.0 the same as 0.0.
    words = [(it + np.float32(0) if it.dtype.kind == "f" else it.astype(np.int32)).view(np.uint32) for it in columns]
    return _distinct(np.ascontiguousarray(np.column_stack(words)))


def neighbours(triangles: Ints, groups: Ints) -> Ints:
    """(n, 3): the triangle across the edge from each corner to the next; -1 unless just one is, of the same group."""
    following = np.roll(triangles, -1, 1)
    ends = np.minimum(triangles, following).ravel(), np.maximum(triangles, following).ravel()
    _, edges = distinct_rows(*ends, groups.repeat(3))
    owners = np.arange(len(edges)) // 3
    others = np.bincount(edges, owners)[edges].astype(np.int64) - owners
    return np.where(np.bincount(edges)[edges] == 2, others, -1).reshape(-1, 3)


def islands(triangles: Ints, count: int) -> Ints:
    """For each of `count` vertices, the number of the connected set that it is in."""
    return np.unique(_roots(triangles.astype(np.int64), count), return_inverse=True)[1]


def group_bounds(points: Floats, groups: Ints) -> Floats:
    """(2, groups, width): the low and the high corner of each group of points. No group is empty."""
    order = np.argsort(groups, kind="stable")
    starts = np.flatnonzero(np.diff(groups[order], prepend=-1))
    return np.array([extreme.reduceat(points[order], starts) for extreme in (np.minimum, np.maximum)])


@kernel
def _distinct(rows: Ints) -> tuple[Ints, Ints]:
    mask = 3
    while mask < 2 * len(rows):
        mask = 2 * mask + 1
    table, firsts, kinds = np.full(mask + 1, -1, np.int32), np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    count = 0
    for row in range(len(rows)):
        mixed = np.uint64(0)
        for column in range(rows.shape[1]):
            mixed = (mixed ^ rows[row, column]) * np.uint64(0x9E3779B97F4A7C15)
            mixed ^= mixed >> np.uint64(32)
        slot = np.int64(mixed >> np.uint64(1)) & mask
        while table[slot] >= 0:
            column = 0
            while column < rows.shape[1] and rows[row, column] == rows[firsts[table[slot]], column]:
                column += 1
            if column == rows.shape[1]:
                break
            slot = slot + 1 & mask
        if table[slot] < 0:
            table[slot], firsts[count], count = count, row, count + 1
        kinds[row] = table[slot]
    return firsts[:count], kinds


@kernel
def _roots(triangles: Ints, count: int) -> Ints:
    parents = np.arange(count)
    for triangle in triangles:
        for corner in range(2):
            a, b = _root(parents, triangle[corner]), _root(parents, triangle[2])
            parents[max(a, b)] = min(a, b)
    for vertex in range(count):
        parents[vertex] = parents[parents[vertex]]
    return parents


@helper
def _root(parents: Ints, vertex: int) -> int:
    while parents[vertex] != vertex:
        parents[vertex] = parents[parents[vertex]]
        vertex = parents[vertex]
    return vertex
