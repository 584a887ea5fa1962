"""Triangle meshes from parts of others. Only positions, normals, colours and texture coordinates carry over."""

from collections.abc import Iterable, Sequence

import numpy as np

from x3drt.geometry.arrays import Array, Ints
from x3drt.geometry.mesh import Mesh, Primitive


def with_vertices(mesh: Mesh, vertices: Ints, indices: Ints) -> Mesh:
    """Some of its vertices, under new indices."""
    normals, colors = (None if rows is None else rows.take(vertices, 0) for rows in (mesh.normals, mesh.colors))
    sets = tuple(rows.take(vertices, 0) for rows in mesh.tex_coords)
    positions = mesh.positions.take(vertices, 0)
    return Mesh(Primitive.TRIANGLES, positions, indices.astype(np.uint32).ravel(), normals, colors, sets)


def joined(meshes: Sequence[Mesh]) -> Mesh:
    """They have the same `attributes_of`."""
    if len(meshes) == 1:
        return meshes[0]

    def stacked(arrays: Iterable[Array | None]) -> Array | None:
        return np.concatenate(present) if (present := [array for array in arrays if array is not None]) else None

    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)], dtype=np.uint32)
    return Mesh(
        Primitive.TRIANGLES,
        np.concatenate([mesh.positions for mesh in meshes]),
        stacked(mesh.elements().ravel() + start for mesh, start in zip(meshes, starts, strict=False)),
        stacked(mesh.normals for mesh in meshes),
        stacked(mesh.colors for mesh in meshes),
        tuple(map(np.concatenate, zip(*(mesh.tex_coords for mesh in meshes), strict=True))),
    )


def attributes_of(mesh: Mesh) -> tuple[bool, int, int]:
    """Equal for meshes that can be joined."""
    return mesh.normals is not None, 0 if mesh.colors is None else mesh.colors.shape[1], len(mesh.tex_coords)
