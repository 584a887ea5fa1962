"""Skin that follows joints, and morphs."""

from typing import NamedTuple

import numpy as np

from x3drt.geometry.arrays import Floats, Ints
from x3drt.geometry.transforms import inverse, transform_points, transform_vectors


class Influence(NamedTuple):
    """A joint's matrix, the points that it moves, and by what share."""

    matrix: Floats
    rows: Ints
    weights: Floats


class Morph(NamedTuple):
    rows: Ints
    offsets: Floats


class Pose(NamedTuple):
    """Rows that the arrays do not have are passed over."""

    influences: list[Influence]
    morphs: list[Morph]

    @np.errstate(all="ignore")
    def move_points(self, points: Floats) -> Floats:
        moves = list(self.morphs)
        for matrix, rows, weights in self.influences:
            rows, weights = _present(rows, weights, len(points))
            rest = points[rows]
            moves.append(Morph(rows, (transform_points(matrix, rest) - rest) * weights[:, None]))
        return _moved(points, moves)

    @np.errstate(all="ignore")
    def turn_normals(self, normals: Floats) -> Floats:
        moves = []
        for matrix, rows, weights in self.influences:
            rows, weights = _present(rows, weights, len(normals))
            rest = normals[rows]
            moves.append(Morph(rows, (transform_vectors(inverse(matrix).T, rest) - rest) * weights[:, None]))
        return _moved(normals, moves)


def _present(rows: Ints, values: Floats, count: int) -> tuple[Ints, Floats]:
    rows = rows[: len(values)]
    there = (rows >= 0) & (rows < count)
    return rows[there], values[: len(rows)][there]


def _moved(values: Floats, moves: list[Morph]) -> Floats:
    if not moves:
        return values
    rows, offsets = map(np.concatenate, zip(*(_present(*move, len(values)) for move in moves), strict=True))
    sums = [np.bincount(rows, part, len(values)) for part in offsets.T]
    return values + np.stack(sums, 1).astype(values.dtype)
