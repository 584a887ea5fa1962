"""Bounding volumes, as the numbers of a Tile's fields."""

from collections.abc import Iterable

import numpy as np

from x3drt.components.tile import Tile
from x3drt.geometry import transforms
from x3drt.geometry.arrays import Floats
from x3drt.geometry.volumes import BOX, REGION, SPHERE, corners, place_volumes


def corners_of(volume: Floats, matrix: Floats) -> Floats:
    """Those of a box around the volume, under a matrix that regions ignore. There are none if it is no volume."""
    if len(volume) not in (BOX, REGION, SPHERE):
        return np.zeros((0, 3))
    return corners(place_volumes(volume[None], matrix[None]))[0]


def bounds_around(tiles: Iterable[Tile], earth_from_parent: Floats) -> Floats | None:
    """The low and the high corner around sibling Tiles, in their parent's frame."""
    points = [np.zeros((0, 3))]
    for tile in tiles:
        own = corners_of(tile.boundingVolume, transforms.from_flat(tile.transform))
        is_region = len(tile.boundingVolume) == REGION
        points.append(transforms.transform_points(transforms.inverse(earth_from_parent), own) if is_region else own)
    return bounds_of(np.concatenate(points))


def bounds_of(points: Floats) -> Floats | None:
    return np.array([points.min(0), points.max(0)]) if len(points) else None


def box(bounds: Floats) -> Floats:
    return np.concatenate([bounds.mean(0), np.diag((bounds[1] - bounds[0]) / 2).ravel()])


def moved(volume: Floats, matrix: Floats) -> Floats:
    """A region can lie only where it is, so it becomes a box."""
    if len(volume) == SPHERE:
        return np.append(transforms.transform_points(matrix, volume[:3]), volume[3] * transforms.largest_scale(matrix))
    if len(volume) == REGION:
        placed = place_volumes(volume[None], transforms.IDENTITY[None])[0]
        volume = np.concatenate([placed["centre"], (placed["axes"] * placed["half"][:, None]).ravel()])
    if len(volume) != BOX:
        return volume
    half_axes = transforms.transform_vectors(matrix, volume[3:].reshape(3, 3))
    return np.concatenate([transforms.transform_points(matrix, volume[:3]), half_axes.ravel()])
