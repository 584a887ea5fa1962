"""Triangulated irregular networks: few triangles that stay within a stated error of a lattice of heights."""

from typing import Any, NamedTuple

import numpy as np

from x3drt.geometry.arrays import Bools, Floats, Ints
from x3drt.tiling.terrain import delaunay
from x3drt.tiling.terrain.delaunay import ALWAYS, MAYBE, NEVER

#: West, south, east and north in a (rows, columns) array.
_SIDES: list[Any] = [np.s_[:, 0], np.s_[0, :], np.s_[:, -1], np.s_[-1, :]]


class Tin(NamedTuple):
    #: The lattice point of each vertex.
    columns: Ints
    rows: Ints
    #: (n, 3), counter-clockwise from above.
    triangles: Ints


def fit(ringed: Floats, tolerance: float, bend: tuple[float, float] = (0, 0), light: Floats | None = None) -> Tin:
    """`ringed` has one more point on every side than the TIN covers. Holes, where it is NaN, are left open.

    `light`, which has no ring, is kept within 1 too, so that the edges of shadows get vertices.
    """
    known = np.isfinite(ringed)
    heights, present = np.nan_to_num(ringed[1:-1, 1:-1]).astype(np.float64), known[1:-1, 1:-1]
    tints = np.zeros(heights.shape) if light is None else np.nan_to_num(light * tolerance)
    # Neighbouring lattice points are always joined in a Delaunay triangulation, so a hole's rim needs no constraint.
    states = np.where(_whole_cells(_whole_cells(known)), MAYBE, np.where(present, ALWAYS, NEVER)).astype(np.uint8)
    for at, side in enumerate(_SIDES):
        line = states[side].copy()
        delaunay.choose_along(heights[side].copy(), tints[side].copy(), line, float(bend[1 - at % 2]), float(tolerance))
        states[side] = line
    corners = delaunay.triangulate(heights, tints, states, np.array(bend, np.float64), float(tolerance))
    return _indexed(corners, present)


def whole(heights: Floats) -> Tin:
    """Two triangles for each cell."""
    cells = np.argwhere(np.ones(np.subtract(heights.shape, 1)))[:, None, ::-1]
    corners = cells + np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)])
    return _indexed(corners.reshape(-1, 3, 2), np.isfinite(heights))


def error_over(heights: Floats, points: Floats, triangles: Ints, bend: tuple[float, float]) -> float:
    """The most that triangles miss `heights` by. `points` are rows of column, row and height."""
    states = np.isfinite(heights).view(np.uint8) * np.uint8(MAYBE)
    return delaunay.greatest_error(points, triangles, heights, states, np.array(bend, np.float64))


def _whole_cells(known: Bools) -> Bools:
    return known[:-1, :-1] & known[1:, :-1] & known[:-1, 1:] & known[1:, 1:]


def _indexed(corners: Ints, present: Bools) -> Tin:
    if not present.all():
        x, y = (corners.sum(1) // 3).T
        half_cell = (np.ptp(corners, axis=1) == 1).all(1) & present[corners[..., 1], corners[..., 0]].all(1)
        corners = corners[_whole_cells(present)[y, x] | half_cell]
    points = corners[..., 1] * present.shape[1] + corners[..., 0]
    used = np.zeros(present.size, bool)
    used[points] = True
    rows, columns = np.divmod(np.flatnonzero(used), present.shape[1])
    return Tin(columns, rows, (used.cumsum() - 1)[points])
