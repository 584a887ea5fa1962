"""Rotations as X3D axis-angles (x, y, z, radians), quaternions (x, y, z, w) and 3x3 matrices.

Every function takes one rotation or any stack of them.
"""

import numpy as np
from numpy.typing import ArrayLike

from x3drt.geometry.arrays import Floats, normalized


def quaternion_from_axis_angle(rotation: ArrayLike) -> Floats:
    """A zero axis means no rotation."""
    rotation = np.asarray(rotation, np.float64)
    axis = normalized(rotation[..., :3])
    half = np.where(axis.any(-1, keepdims=True), rotation[..., 3:] / 2, 0)
    return np.concatenate([axis * np.sin(half), np.cos(half)], -1)


def axis_angle_from_quaternion(quaternion: ArrayLike) -> Floats:
    """The angle lies in [0, pi]; no rotation is X3D's default, 0 0 1 0."""
    quaternion = np.asarray(quaternion, np.float64)
    quaternion = np.where(quaternion[..., 3:] < 0, -quaternion, quaternion)
    sine = np.linalg.norm(quaternion[..., :3], axis=-1, keepdims=True)
    axis = np.where(sine > 0, normalized(quaternion[..., :3]), (0.0, 0.0, 1.0))
    return np.concatenate([axis, 2 * np.arctan2(sine, quaternion[..., 3:])], -1)


def matrix_from_quaternion(quaternion: ArrayLike) -> Floats:
    x, y, z, w = np.moveaxis(normalized(np.asarray(quaternion, np.float64)), -1, 0)
    cells = [
        *(1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        *(2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        *(2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    ]
    return np.stack(cells, -1).reshape(*np.shape(x), 3, 3)


def quaternion_from_matrix(matrix: ArrayLike) -> Floats:
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(np.asarray(matrix, np.float64), (-2, -1), (0, 1))
    # Each row is the quaternion times one of its own components; the largest is the best conditioned.
    rows = [
        [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
        [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
        [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
        [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
    ]
    products = np.moveaxis(np.array(rows), (0, 1), (-2, -1))
    best = products.diagonal(axis1=-2, axis2=-1).argmax(-1)
    return normalized(np.take_along_axis(products, best[..., None, None], -2)[..., 0, :])


def matrix_from_axis_angle(rotation: ArrayLike) -> Floats:
    return matrix_from_quaternion(quaternion_from_axis_angle(rotation))


def axis_angle_from_matrix(matrix: ArrayLike) -> Floats:
    return axis_angle_from_quaternion(quaternion_from_matrix(matrix))


def slerp(start: Floats, end: Floats, weight: ArrayLike) -> Floats:
    """Unit vectors or quaternions between two others, at constant speed along the arc that joins them."""
    weight = np.asarray(weight, np.float64)[..., None]
    turns = np.arccos(np.einsum("...i,...i->...", start, end).clip(-1, 1))[..., None] / np.pi
    # sinc keeps the weights finite where the two coincide.
    return normalized(start * (1 - weight) * np.sinc((1 - weight) * turns) + end * weight * np.sinc(weight * turns))


def shortest_slerp(start: Floats, end: Floats, weight: ArrayLike) -> Floats:
    """Quaternions between two others, by the shorter of the two ways round."""
    opposed = np.einsum("...i,...i->...", start, end)[..., None] < 0
    return slerp(start, np.where(opposed, -end, end), weight)
