"""Normals of faces, and their smoothing up to a crease angle.

Vectors here are stored by component, (3, n), on which numpy is several times faster than on rows.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from x3drt.geometry.arrays import Floats, Ints
from x3drt.geometry.runs import run_starts

_CHUNK = 1 << 14  # items worked on at a time, so that temporaries stay in the cache
_MOST_NEIGHBOURS = 128  # where more faces meet, each is compared with an even sample of the others
_ROUNDING = 1e-6


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->j", a, b)


def unit(vectors: Floats) -> Floats:
    """Scales the vectors to length 1, in place. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->j", vectors, vectors, dtype=np.float64))
    lengths[lengths == 0] = 1
    vectors /= lengths.astype(vectors.dtype)
    return vectors


def area_vectors(points: Floats, triangles: Ints) -> Floats:
    """For each triangle, its normal with the length of twice its area."""
    result = np.empty((3, len(triangles)), points.dtype)
    for start in range(0, len(triangles), _CHUNK):
        a, b, c = (points.take(corner, 0) for corner in triangles[start : start + _CHUNK].T)
        (ux, uy, uz), (vx, vy, vz) = (b - a).T, (c - a).T
        result[:, start : start + _CHUNK] = uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx
    return result


def face_normals(areas: Floats, counts: Ints) -> Floats:
    """Unit normals from the area vectors of each face's triangles, `counts` of them in a row; concave or not."""
    return unit(areas.copy() if areas.shape[1] == len(counts) else np.add.reduceat(areas, run_starts(counts), 1))


class Smoothing(NamedTuple):
    #: At each point, the mean normal of all the faces that meet there.
    at_points: Floats
    #: The corners at the points that a crease runs through, and the normal of each.
    creased: Ints
    at_creases: Floats


def smooth_normals(normals: Floats, sizes: Ints, points: Ints, crease_angle: float) -> Smoothing:
    """Gives each corner the mean normal of the faces at its point that lie within the angle of its own face.

    `normals` and `sizes` are the faces'; `points` numbers the point of each corner.
    """
    means = np.zeros((3, int(points.max()) + 1), np.float32)
    for at, parts in _corner_normals(normals, sizes, points):
        for mean, part in zip(means, parts, strict=True):
            np.add.at(mean, at, part)
    unit(means)
    # Faces within half the angle of their mean are within the angle of each other, which settles most points.
    doubtful = np.zeros(means.shape[1], bool)
    for at, parts in _corner_normals(normals, sizes, points) if crease_angle < math.pi else ():
        doubtful[at[dot(parts, means.take(at, 1)) < math.cos(crease_angle / 2)]] = True
    if not doubtful.any():
        return Smoothing(means, points[:0], means[:, :0])
    corners = np.flatnonzero(doubtful[points])
    faces = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    creased, results = [], []
    for group in _by_valence(corners, points[corners].astype(np.int64)):
        sums, split = _sum_neighbours(normals.take(faces.take(group), 1), math.cos(crease_angle) - _ROUNDING)
        creased.append(group.compress(split, 1).ravel())
        results.append(unit(sums.compress(split, 2).reshape(3, -1)))
    return Smoothing(means, np.concatenate(creased), np.concatenate(results, 1))


def _corner_normals(normals: Floats, sizes: Ints, points: Ints) -> Iterator[tuple[Ints, Floats]]:
    """The points of the corners and the normals of their faces, a chunk at a time."""
    end = 0
    for first in range(0, len(sizes), _CHUNK):
        parts = np.repeat(normals[:, first : first + _CHUNK], sizes[first : first + _CHUNK], 1)
        start, end = end, end + parts.shape[1]
        yield points[start:end].astype(np.intp), parts


def _by_valence(corners: Ints, points: Ints) -> list[Ints]:
    """Tables of corners with a column for each point, in which all points have the same number of corners."""
    ordered = (np.sort(points << 32 | corners) & 0xFFFFFFFF).astype(np.int32)  # several times faster than argsort
    valences = np.bincount(points)
    starts, tables = run_starts(valences), []
    for valence in (np.flatnonzero(np.bincount(valences)[1:]) + 1).tolist():
        first, step = starts[valences == valence], 4 * _CHUNK // valence + 1
        tables += [ordered[first[at : at + step] + np.arange(valence)[:, None]] for at in range(0, len(first), step)]
    return tables


def _sum_neighbours(normals: Floats, least_cosine: float) -> tuple[Floats, Floats]:
    """For (3, corners, points): the sum of the normals near each, and at which points some are not near."""
    valence = normals.shape[1]
    sums = normals * np.float32(_ROUNDING)  # so that a face that is near no sample keeps its own normal
    no_area = np.abs(normals).sum(0) == 0
    split = np.zeros(normals.shape[2], bool)
    for at in range(0, valence, -(-valence // _MOST_NEIGHBOURS)):
        near = (np.einsum("icp,ip->cp", normals, normals[:, at]) >= least_cosine) | no_area | no_area[at]
        sums += normals[:, at, None] * near
        split |= ~near.all(0)
    return sums, split
