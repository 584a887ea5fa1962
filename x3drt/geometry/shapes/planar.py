"""Points, lines and faces in the plane z = 0, from (n, 2) arrays."""

import math

import numpy as np
from numpy.typing import ArrayLike

from x3drt.geometry.arrays import Floats, Ints
from x3drt.geometry.mesh import Mesh, Primitive
from x3drt.geometry.runs import segments
from x3drt.geometry.shapes.polygons import NO_OFFSET, Offset

_SIDES = 48  # straight pieces in a full circle


def arc(start: float = 0, end: float = 0) -> Floats:
    """Points on the unit circle, counter-clockwise from one angle to the other; all round if those are the same."""
    start, end = (angle if math.isfinite(angle) else 0 for angle in (start, end))
    sweep = (end - start) % math.tau
    sweep = sweep if sweep > 1e-5 or 0 < end - start < 1 else math.tau  # 2 pi, written with few digits, is all round
    angles = start + np.linspace(0, sweep, max(math.ceil(sweep / math.tau * _SIDES), 3) + 1)
    return np.stack([np.cos(angles), np.sin(angles)], 1)


@np.errstate(all="ignore")
def in_space(points: ArrayLike) -> Floats:
    flat = np.asarray(points)
    lifted = np.zeros((len(flat), 3), np.float32)
    lifted[:, :2] = flat
    return lifted


def dots(points: ArrayLike) -> Mesh | None:
    positions = in_space(points)
    return Mesh(Primitive.POINTS, positions) if len(positions) else None


def polyline(positions: Floats, origin: Offset = NO_OFFSET) -> Mesh | None:
    """From float32 points in space."""
    indices = segments(np.array([0]), np.array([len(positions)])).ravel().view(np.uint32)
    return Mesh(Primitive.LINES, positions, indices, origin=origin) if len(indices) else None


@np.errstate(all="ignore")
def face(unit_points: Floats, triangles: Ints, scale: ArrayLike, solid: bool) -> Mesh:
    """Points from -1 to 1, over which the texture lies once, scaled along x and y."""
    positions, mapped = in_space(unit_points * np.abs(scale)), ((unit_points + 1) / 2).astype(np.float32)
    return Mesh(Primitive.TRIANGLES, positions, triangles.ravel().astype(np.uint32), tex_coords=(mapped,), solid=solid)
