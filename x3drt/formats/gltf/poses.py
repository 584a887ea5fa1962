"""Where glTF nodes stand, as the fields of Transforms."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from x3drt.core.field_types import Vector
from x3drt.formats.gltf import schema
from x3drt.geometry import transforms
from x3drt.geometry.arrays import Floats
from x3drt.geometry.rotations import axis_angle_from_quaternion, matrix_from_quaternion

_NO_TURN = (0.0, 0.0, 0.0, 1.0)
_IDENTITY = tuple(transforms.IDENTITY.flat)


def transform_fields(nodes: Sequence[schema.Node]) -> list[dict[str, Any]]:
    """For each node, the fields that differ from their defaults."""
    poses: list[dict[str, Any]] = []
    turned: list[tuple[dict[str, Any], Vector]] = []
    mapped: list[tuple[dict[str, Any], Vector]] = []
    for node in nodes:
        pose: dict[str, Any] = {}
        poses.append(pose)
        if node.matrix and node.matrix != _IDENTITY:
            pose["translation"] = node.matrix[12:15]
            mapped.append((pose, node.matrix[:12]))
            continue
        if node.translation:
            pose["translation"] = node.translation
        if node.scale:
            pose["scale"] = node.scale
        if node.rotation and node.rotation != _NO_TURN:
            turned.append((pose, node.rotation))
    for waiting, convert in ((turned, _from_quaternions), (mapped, _from_matrices)):
        if waiting:
            targets, values = zip(*waiting, strict=True)
            for pose, fields in zip(targets, convert(values), strict=True):
                pose.update(fields)
    return poses


def world_matrices(nodes: Sequence[schema.Node]) -> Floats:
    """(n, 4, 4), from each node's frame to the model's."""
    matrices = np.array([_local_matrix(node) for node in nodes])
    waiting = set(range(len(nodes))).difference(*(node.children for node in nodes))
    placed = set(waiting)
    while waiting:
        parent = waiting.pop()
        for child in set(nodes[parent].children) - placed:
            matrices[child] = matrices[parent] @ matrices[child]
            placed.add(child)
            waiting.add(child)
    return matrices


def _local_matrix(node: schema.Node) -> Floats:
    if node.matrix and node.matrix != _IDENTITY:
        return transforms.from_flat(node.matrix)
    linear = matrix_from_quaternion(node.rotation or _NO_TURN) * (node.scale or 1)
    return transforms.affine(linear, node.translation or (0, 0, 0))


# One call serves a whole file, and the tiles of a tileset mostly repeat one another's turns.
@lru_cache(16)
def _from_quaternions(quaternions: tuple[Vector, ...]) -> list[dict[str, Vector]]:
    return [{"rotation": tuple(rotation)} for rotation in axis_angle_from_quaternion(quaternions).tolist()]


@lru_cache(16)
def _from_matrices(axes: tuple[Vector, ...]) -> list[dict[str, Vector]]:
    parts = transforms.decompose(transforms.affine(np.reshape(axes, (-1, 3, 4))[..., :3].swapaxes(1, 2)))
    rows = zip(*(part.tolist() for part in parts[1:]), strict=True)
    return [dict(zip(parts._fields[1:], map(tuple, row), strict=True)) for row in rows]
