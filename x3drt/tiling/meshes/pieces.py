"""Triangles that share a surface, and their way into and out of files."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from x3drt.api.exporting import nodes_model
from x3drt.api.loading import load
from x3drt.core.diagnostics import Diagnostics
from x3drt.formats.export.model import Layer, Model, Part, Surface
from x3drt.formats.gltf.writer import glb_bytes
from x3drt.geometry.arrays import Array, Floats, Ints
from x3drt.geometry.mesh import Mesh, Primitive
from x3drt.geometry.normals import area_vectors
from x3drt.geometry.transforms import affine

LAYERS = tuple(name for name in Surface._fields if name.endswith("_layer"))


class Piece(NamedTuple):
    """Its positions are in metres from the origin that all tiles share, with Y up as in glTF."""

    #: It has indices.
    mesh: Mesh
    surface: Surface

    @property
    def triangles(self) -> Ints:
        assert self.mesh.indices is not None
        return self.mesh.indices.reshape(-1, 3)

    @property
    def layers(self) -> dict[str, Layer]:
        return {name: layer for name in LAYERS if (layer := getattr(self.surface, name))}

    def with_layers(self, layers: dict[str, Layer]) -> "Piece":
        return Piece(self.mesh, self.surface._replace(**dict.fromkeys(LAYERS) | layers))  # type: ignore[arg-type]

    def part(self, chosen: Ints) -> "Piece":
        """These triangles, and only the vertices that they use."""
        used, indices = np.unique(self.triangles[chosen].ravel(), return_inverse=True)
        return Piece(with_vertices(self.mesh, used, indices), self.surface)

    def texture_areas(self, layer: Layer) -> Floats:
        """The share of the layer's picture that each triangle covers."""
        flat = np.pad(self.mesh.tex_coords[layer.coordinates], ((0, 0), (0, 1)))
        return np.abs(area_vectors(flat, self.triangles)[2]) / 2


def with_vertices(mesh: Mesh, vertices: Ints, indices: Ints) -> Mesh:
    normals, colors = (None if rows is None else rows.take(vertices, 0) for rows in (mesh.normals, mesh.colors))
    sets = tuple(rows.take(vertices, 0) for rows in mesh.tex_coords)
    positions = mesh.positions.take(vertices, 0)
    return Mesh(Primitive.TRIANGLES, positions, indices.astype(np.uint32).ravel(), normals, colors, sets)


def joined(meshes: list[Mesh]) -> Mesh:
    """They have indices, and the same attributes."""
    if len(meshes) == 1:
        return meshes[0]

    def stacked(arrays: Iterable[Array | None]) -> Array | None:
        return np.concatenate(present) if (present := [array for array in arrays if array is not None]) else None

    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes)], dtype=np.uint32)
    return Mesh(
        Primitive.TRIANGLES,
        np.concatenate([mesh.positions for mesh in meshes]),
        stacked(mesh.indices + start for mesh, start in zip(meshes, starts, strict=False)),
        stacked(mesh.normals for mesh in meshes),
        stacked(mesh.colors for mesh in meshes),
        tuple(map(np.concatenate, zip(*(mesh.tex_coords for mesh in meshes), strict=True))),
    )


def attributes_of(mesh: Mesh) -> tuple[bool, int, int]:
    """Equal for meshes that can be joined."""
    return mesh.normals is not None, 0 if mesh.colors is None else mesh.colors.shape[1], len(mesh.tex_coords)


def indexed(mesh: Mesh) -> Mesh:
    whole = len(mesh.positions) // 3 * 3
    return mesh if mesh.indices is not None else replace(mesh, indices=np.arange(whole, dtype=np.uint32))


def read_model(path: Path, diagnostics: Diagnostics) -> Model:
    scene = load(path, diagnostics=diagnostics)
    return nodes_model(scene.nodes, diagnostics, scene.fetcher)


def read_tile(path: Path) -> list[Piece]:
    """What `write_tile` wrote."""
    return [Piece(indexed(part.mesh), part.surface) for part in read_model(path, Diagnostics(None)).parts]


def write_tile(path: Path, pieces: list[Piece], origin: Floats) -> None:
    matrices = affine(np.eye(3), origin)[None]
    path.write_bytes(glb_bytes(Model([Part("", *piece, matrices, [-1]) for piece in pieces])))
