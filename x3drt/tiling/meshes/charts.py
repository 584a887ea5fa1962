"""Texture coordinates for a mesh: it is cut into nearly flat charts, and each is laid out as seen face on."""

import math
from typing import NamedTuple

import numpy as np

from x3drt.geometry.arrays import Floats, Ints, normalized
from x3drt.geometry.kernels import helper, kernel
from x3drt.geometry.normals import area_vectors
from x3drt.tiling.meshes.atlases import pack
from x3drt.tiling.meshes.topology import group_bounds, neighbours

#: Texels around a chart that are baked too, for filtering.
_MARGIN = 2
#: No triangle of a chart is turned further than this cosine from its first.
_LEAST_COSINE = 0.5
#: Texels that a chart may reach from where it began. Sprawling ones would waste their rectangles.
_REACH = 128


class Atlas(NamedTuple):
    size: tuple[int, int]
    #: For each triangle, its chart; and (n, 3, 2), its corners in texels.
    charts: Ints
    corners: Floats


class Coverage(NamedTuple):
    """The texels in and around the triangles."""

    #: Counted along the rows.
    texels: Ints
    triangles: Ints
    #: (n, 2): of the triangle's second and third corner, at its point nearest the texel.
    weights: Floats


def unwrap(points: Floats, triangles: Ints, texel: float) -> Atlas:
    """`texel` is the side of one, in the points' units."""
    points = points.astype(np.float64) / texel
    areas, corners = area_vectors(points, triangles).T, points[triangles]
    normals, along = normalized(areas), normalized(corners[:, 1] - corners[:, 0])
    axes = np.ascontiguousarray(np.stack([along, np.cross(normals, along), normals], 1))
    seeds = np.argsort(-np.linalg.norm(areas, axis=1), kind="stable")
    charts, flat = _grow(corners, axes, neighbours(triangles, np.zeros(len(triangles), np.int32)), seeds)
    low, high = group_bounds(flat.reshape(-1, 2), charts.repeat(3))
    upright = np.subtract(*(high - low).T) < 0  # shelves take flat things better
    flat[upright[charts]], low[upright], high[upright] = (
        flat[upright[charts], :, ::-1],
        low[upright, ::-1],
        high[upright, ::-1],
    )
    places, size = pack(np.ceil(high - low).astype(np.int64) + 2 * _MARGIN)
    return Atlas(size, charts, flat + (places + _MARGIN - low)[charts, None])


def coverage(atlas: Atlas) -> Coverage:
    owners, weights = _rasterize(atlas.corners, *atlas.size)
    texels = np.flatnonzero(owners >= 0)
    return Coverage(texels, owners.ravel()[texels], weights.reshape(-1, 2).take(texels, 0))


@kernel
def _grow(corners: Floats, axes: Floats, adjacent: Ints, seeds: Ints) -> tuple[Ints, Floats]:
    charts, flat = np.full(len(corners), -1), np.zeros((len(corners), 3, 2))
    taken, queue, chart = np.full((2 * _REACH, 2 * _REACH), -1), np.empty(len(corners), np.int64), -1
    for seed in seeds:
        if charts[seed] >= 0:
            continue
        chart += 1
        _project(corners, axes, seed, seed, flat)
        _claim(flat[seed], taken, chart)
        charts[seed], queue[0], done, count = chart, seed, 0, 1
        while done < count:
            for other in adjacent[queue[done]]:
                if other < 0 or charts[other] >= 0:
                    continue
                if _project(corners, axes, seed, other, flat) >= _LEAST_COSINE and _claim(flat[other], taken, chart):
                    charts[other], queue[count], count = chart, other, count + 1
            done += 1
    return charts, flat


@helper
def _project(corners: Floats, axes: Floats, seed: int, triangle: int, flat: Floats) -> float:
    """Onto the seed's plane. Gives the cosine between the two."""
    cosine = 0.0
    for axis in range(3):
        cosine += axes[seed, 2, axis] * axes[triangle, 2, axis]
    for corner in range(3):
        for side in range(2):
            flat[triangle, corner, side] = _REACH
            for axis in range(3):
                offset = corners[triangle, corner, axis] - corners[seed, 0, axis]
                flat[triangle, corner, side] += offset * axes[seed, side, axis]
    return cosine


@helper
def _claim(flat: Floats, taken: Ints, chart: int) -> bool:
    """Marks the triangle's texels, unless it is out of reach or the chart has come round over them, like a ramp."""
    left, right, low, high = _span(flat, 0.0)
    if min(left, low) < 0 or max(right, high) > len(taken):
        return False
    for marking in False, True:
        for y in range(low, high):
            for x in range(left, right):
                u, v = _weights(flat, x + 0.5, y + 0.5)
                if u > 1e-6 and v > 1e-6 and u + v < 1 - 1e-6:
                    if marking:
                        taken[y, x] = chart
                    elif taken[y, x] == chart:
                        return False
    return True


@helper
def _span(flat: Floats, margin: float) -> tuple[int, int, int, int]:
    """The texels whose middles are within the triangle's bounds and a margin."""
    xs, ys = (flat[0, 0], flat[1, 0], flat[2, 0]), (flat[0, 1], flat[1, 1], flat[2, 1])
    left, low = math.ceil(min(xs) - margin - 0.5), math.ceil(min(ys) - margin - 0.5)
    return left, math.ceil(max(xs) + margin - 0.5), low, math.ceil(max(ys) + margin - 0.5)


@helper
def _weights(flat: Floats, x: float, y: float) -> tuple[float, float]:
    """Not finite if the triangle has no area."""
    bx, by = flat[1, 0] - flat[0, 0], flat[1, 1] - flat[0, 1]
    cx, cy = flat[2, 0] - flat[0, 0], flat[2, 1] - flat[0, 1]
    x, y, scale = x - flat[0, 0], y - flat[0, 1], 1 / (bx * cy - by * cx)
    return (x * cy - y * cx) * scale, (bx * y - by * x) * scale


@helper
def _nearest_on_edges(flat: Floats, x: float, y: float) -> tuple[float, float, float]:
    """The squared distance, and the weights."""
    best = np.inf, 0.0, 0.0
    for edge in range(3):
        dx, dy = flat[(edge + 1) % 3, 0] - flat[edge, 0], flat[(edge + 1) % 3, 1] - flat[edge, 1]
        px, py = x - flat[edge, 0], y - flat[edge, 1]
        share = min(max((px * dx + py * dy) / (dx * dx + dy * dy + 1e-30), 0.0), 1.0)
        squared = (px - share * dx) ** 2 + (py - share * dy) ** 2
        if squared < best[0]:
            best = squared, (share, 1 - share, 0.0)[edge], (0.0, share, 1 - share)[edge]
    return best


@kernel
def _rasterize(corners: Floats, width: int, height: int) -> tuple[Ints, Floats]:
    """The insides first, so that few texels need their distance from an edge."""
    owners, weights = np.full((height, width), -1, np.int32), np.zeros((height, width, 2), np.float32)
    distances = np.full((height, width), (_MARGIN + 0.5) ** 2, np.float32)
    for margin in 0.0, float(_MARGIN):
        for triangle in range(len(corners)):
            flat = corners[triangle]
            left, right, low, high = _span(flat, margin)
            for y in range(max(low, 0), min(high, height)):
                for x in range(max(left, 0), min(right, width)):
                    if distances[y, x] == 0:
                        continue
                    if margin:
                        distance, u, v = _nearest_on_edges(flat, x + 0.5, y + 0.5)
                    else:
                        u, v = _weights(flat, x + 0.5, y + 0.5)
                        distance = 0.0 if u >= 0 and v >= 0 and u + v <= 1 else np.inf
                    if distance < distances[y, x]:
                        distances[y, x], owners[y, x], weights[y, x, 0], weights[y, x, 1] = distance, triangle, u, v
    return owners, weights
