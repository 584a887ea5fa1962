"""Morph targets and skins, applied to the vertices."""

from collections.abc import Sequence
from itertools import count, takewhile

import numpy as np

from x3drt.core.field_types import frozen
from x3drt.formats.gltf import schema
from x3drt.formats.gltf.document import Document
from x3drt.formats.gltf.vertices import Vertices
from x3drt.geometry import transforms
from x3drt.geometry.arrays import Floats, normalized


def morph(vertices: Vertices, weights: Sequence[float]) -> None:
    vertices.own |= {name: frozen(frames[0]) for name, frames in morphed(vertices, np.array([weights])).items()}


def morphed(vertices: Vertices, weights: Floats) -> dict[str, Floats]:
    """The attributes that have targets, as (poses, vertices, 3), for a row of weights for each pose."""
    targets = vertices.primitive.targets[: weights.shape[1]]
    found: dict[str, Floats] = {}
    for name in ("POSITION", "NORMAL"):
        used = [at for at, target in enumerate(targets) if name in target]
        if used and name in vertices.primitive.attributes:
            offsets = np.stack([vertices.document.floats(targets[at][name]) for at in used])
            frames = vertices.floats(name, 3) + np.tensordot(weights[:, used].astype(np.float32), offsets, 1)
            found[name] = frames if name == "POSITION" else normalized(frames)
    return found


def joint_matrices(document: Document, skin: schema.Skin, world: Floats) -> Floats:
    """For each joint, from the mesh's coordinates to the model's. `world` places each node of the file."""
    joints = world[list(skin.joints)]
    if skin.inverseBindMatrices is None:
        return joints
    return joints @ transforms.from_flat(document.floats(skin.inverseBindMatrices)[: len(joints)])


def bend(vertices: Vertices, joints: Floats) -> None:
    attributes = vertices.primitive.attributes
    if "JOINTS_0" not in attributes:
        return
    blend = np.zeros((vertices.count, 3, 4))
    for n in takewhile(lambda n: f"JOINTS_{n}" in attributes, count()):
        for which, weight in zip(vertices.array(f"JOINTS_{n}").T, vertices.floats(f"WEIGHTS_{n}", 4).T, strict=True):
            blend += joints[np.where(weight > 0, which, 0), :3] * weight[:, None, None]
    positions = transforms.transform_points(blend, vertices.floats("POSITION", 3))
    vertices.own["POSITION"] = frozen(positions.astype(np.float32))
    if "NORMAL" in attributes:
        normals = normalized(transforms.transform_vectors(blend, vertices.floats("NORMAL", 3)))
        vertices.own["NORMAL"] = frozen(normals.astype(np.float32))
