"""Triangles for polygons that may be concave.

A fan covers a polygon if all its triangles face the same way, and that is tested for all faces at once. It holds from
any corner of a convex face, and from the hollow corner of most concave ones. Earcut does the rest.
"""

from itertools import repeat

import numpy as np

from x3drt.geometry.arrays import Bools, Floats, Ints
from x3drt.geometry.normals import area_vectors, dot, face_normals
from x3drt.geometry.runs import fan_triangles, run_items, run_starts

_FACES_AT_A_TIME = 1 << 13


def triangulate_faces(points: Floats, corners: Ints, sizes: Ints) -> Ints:
    """(n, 3) positions in `corners`: `size - 2` triangles for each face in turn, wound as the face is.

    A face with repeated or collinear points fills its share up with triangles that have no area.
    """
    starts, counts = run_starts(sizes), sizes - 2
    triangles, first = fan_triangles(starts, sizes), run_starts(counts)
    areas = area_vectors(points, corners.take(triangles))
    normals = face_normals(areas, counts)
    folded = np.flatnonzero(np.logical_or.reduceat(dot(areas, np.repeat(normals, counts, 1)) < 0, first))
    for size in np.flatnonzero(np.bincount(sizes[folded])).tolist():
        alike = folded[sizes[folded] == size]
        for at in range(0, len(alike), _FACES_AT_A_TIME):
            faces = alike[at : at + _FACES_AT_A_TIME]
            outlines = _flatten(points.take(corners[starts[faces] + np.arange(size)[:, None]], 0), normals[:, faces])
            own = _triangulate_outlines(outlines) + starts[faces, None, None]
            triangles[run_items(first[faces], counts[faces])] = own.reshape(-1, 3)
    return triangles


def _flatten(outlines: Floats, normals: Floats) -> Floats:
    """From (corners, faces, 3) to (2, corners, faces), seen so that each outline runs counter-clockwise."""
    faces, facing = np.arange(normals.shape[1]), np.abs(normals).argmax(0)
    turn = np.where(normals[facing, faces] > 0, 1, 2)
    return np.stack([outlines[:, faces, (facing + turn) % 3], outlines[:, faces, (facing - turn) % 3]])


def _triangulate_outlines(outlines: Floats) -> Ints:
    """(faces, corners - 2, 3), by the corners' numbers within their face."""
    size = outlines.shape[1]
    edges = outlines - np.roll(outlines, 1, 1)
    hollowest = _cross(edges, np.roll(edges, -1, 1)).argmin(0)
    order = (hollowest + np.arange(size)[:, None]) % size
    triangles = order.T[:, fan_triangles(np.array([0]), np.array([size]))].astype(np.int32)
    hard = ~_fan_covers(np.take_along_axis(outlines, order[None], 1))
    if hard.any():
        triangles[hard] = _clip_ears(np.ascontiguousarray(outlines[:, :, hard].T, np.float64))
    return triangles


def _cross(a: Floats, b: Floats) -> Floats:
    return a[0] * b[1] - a[1] * b[0]


def _fan_covers(outlines: Floats) -> Bools:
    spokes = outlines[:, 1:] - outlines[:, :1]
    return _cross(spokes[:, :-1], spokes[:, 1:]).min(0) >= 0


def _clip_ears(outlines: Floats) -> Ints:
    from mapbox_earcut import triangulate_float64

    count, size, _ = outlines.shape
    found = list(map(triangulate_float64, np.nan_to_num(outlines), repeat(np.array([size], np.uint32))))
    triangles = np.zeros((count, 3 * (size - 2)), np.int32)
    lengths = np.fromiter(map(len, found), np.int32, count)
    triangles[np.arange(triangles.shape[1]) < lengths[:, None]] = np.concatenate(found)
    return triangles.reshape(count, -1, 3)
