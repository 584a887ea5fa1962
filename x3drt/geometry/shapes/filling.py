"""The area inside 2D outlines, as trapezoids. Outlines may cross themselves and each other, which earcut cannot take.

Level lines through every corner and crossing cut the plane into slabs. In a slab the edges lie side by side, and
counting their directions from the left tells which gaps are inside. Gaps between the same two edges are joined again.
"""

from collections.abc import Callable, Sequence

import numpy as np

from x3drt.geometry.arrays import Floats, Ints
from x3drt.geometry.runs import run_items

_ROUNDS = 12  # of looking for crossings; each finds those of edges that are neighbours by then
_TOUCHING = 1e-9

#: Told how many points a step is about to make, which tangled outlines can square. It may raise.
Guard = Callable[[float], None]


def trapezoid_triangles(corners: Floats) -> Ints:
    """(n, 3) counter-clockwise, by the corners in order. A trapezoid that comes to a point has only one."""
    x = corners[..., 0]
    wide = np.stack([x[:, 1] > x[:, 0], x[:, 2] > x[:, 3]], 1)
    return (4 * np.arange(len(x), dtype=np.int32)[:, None, None] + np.array([(0, 1, 2), (0, 2, 3)], np.int32))[wide]


def outline_edges(outlines: Sequence[Floats]) -> Floats:
    """(n, 2, 2): the start and the end of each edge of some closed outlines."""
    rings = [np.stack([outline, np.roll(outline, -1, 0)], 1) for outline in outlines]
    return np.concatenate([np.zeros((0, 2, 2)), *rings])


def fill(edges: Floats, weights: Ints | int = 1, guard: Guard = lambda _: None) -> Floats:
    """(n, 4, 2) trapezoids, from the lower left corner round, where the edges wind counter-clockwise on balance.

    An edge of weight 0 only divides: no trapezoid reaches across it, or across the level of one of its ends.
    """
    heights = edges[..., 1]
    windings = np.sign(heights[:, 0] - heights[:, 1]).astype(np.int32) * weights
    levels, slab, edge, x = _slice_at_crossings(edges, guard)
    inside = np.flatnonzero((np.cumsum(windings[edge])[:-1] > 0) & (np.diff(x) > _TOUCHING).any(0))
    inside = inside[np.lexsort((edge[inside + 1], edge[inside]))]
    breaks = np.ones(len(inside) + 1, bool)
    breaks[1:-1] = (np.diff(edge[inside]) != 0) | (np.diff(edge[inside + 1]) != 0) | (np.diff(slab[inside]) != 1)
    if not np.all(weights):
        breaks[:-1] |= np.isin(levels, heights[weights == 0])[slab[inside]]
    ends = []
    for side, gaps in enumerate([inside[breaks[:-1]], inside[breaks[1:]]]):
        left, right, y = x[side, gaps], x[side, gaps + 1], levels[slab[gaps] + side]
        ends.append([(left, y), (np.where(right - left > _TOUCHING, right, left), y)])
    return np.array(ends[0] + ends[1][::-1]).transpose(2, 0, 1)


def _slice_at_crossings(edges: Floats, guard: Guard) -> tuple[Floats, Ints, Ints, Floats]:
    levels, crossings = np.zeros(0), edges[..., 1]
    for _ in range(_ROUNDS):
        levels = np.union1d(levels, crossings)
        slab, edge, x = _slice(edges, levels, guard)
        gaps = np.diff(x)
        crossed = (slab[1:] == slab[:-1]) & (gaps < -_TOUCHING).any(0)
        if not crossed.any():
            break
        (below, above), at = gaps[:, crossed], slab[1:][crossed]
        crossings = levels[at] + np.diff(levels)[at] * below / (below - above)
    return levels, slab, edge, x


def _slice(edges: Floats, levels: Floats, guard: Guard) -> tuple[Ints, Ints, Floats]:
    """Each edge in each slab that it runs through, from left to right: the slab, the edge, its x below and above."""
    first, last = np.sort(np.searchsorted(levels, edges[..., 1]), 1).T
    guard(4 * int((last - first).sum()))
    slab, edge = run_items(first, last - first), np.repeat(np.arange(len(edges)), last - first)
    (x0, y0), (x1, y1) = edges[edge].transpose(1, 2, 0)
    x = x0 + (x1 - x0) * (levels[[slab, slab + 1]] - y0) / (y1 - y0)
    order = np.lexsort((x.sum(0), slab))
    return slab[order], edge[order], x[:, order]
