"""Terrain as a tree of glTF tiles, for 3D Tiles and for the Tile node."""

import itertools
import math

import numpy as np

from x3drt.formats.export.model import Layer, Model, Part, Picture, Surface
from x3drt.formats.gltf.writer import glb_bytes
from x3drt.geometry.arrays import Floats
from x3drt.geometry.bounds import around_bounds
from x3drt.geometry.mesh import Mesh, Primitive
from x3drt.geometry.transforms import Y_UP_FROM_Z_UP, affine
from x3drt.tiling.job import Job
from x3drt.tiling.terrain.ground import Ground, read_ground
from x3drt.tiling.terrain.layout import Cell
from x3drt.tiling.terrain.patches import Patch, Texture, make_patch, measure
from x3drt.tiling.terrain.pyramid import Branch, Made, Order, axes_at, extent_along, grow
from x3drt.tiling.tree import TileRecord, TileTree

_TILE_CELLS = 256


def make_tree(job: Job) -> TileTree:
    ground = read_ground(job)
    root = _record(grow(job, ground, _TILE_CELLS, _make_tile))
    assert root is not None  # `grow` refuses ground with no triangles
    return TileTree(root[0], "REPLACE", ground.placement.frame)


def _make_tile(ground: Ground, order: Order) -> Made | None:
    surface = make_patch(ground, order.cell)
    if (errors := measure(ground, order.cell, surface)) is None:
        return None
    patch = surface.skirted(order.cell, order.skirt_depths(ground, errors))
    positions, normals = patch.place(ground)
    # On a binary lattice float32 is exact, so a vertex is the same from the centre of either tile that has it.
    quantum = _quantum(ground, order.cell)
    positions = (positions / quantum).round() * quantum
    if len(patch.triangles):
        centre = (positions.mean(0) / quantum).round() * quantum
        mesh, look = _dressed(patch, positions - centre, normals, patch.texture(ground, order.cell, order.is_leaf))
        part = Part("", mesh, look, affine(np.eye(3), Y_UP_FROM_Z_UP[:3, :3] @ centre)[None], [-1])
        order.path(".glb").write_bytes(glb_bytes(Model([part])))
    axes = axes_at(ground, order.cell)
    return Made(errors, len(surface.triangles), axes, extent_along(axes, positions))


def _quantum(ground: Ground, cell: Cell) -> float:
    grid, level = ground.grid, cell.level
    sides = ground.cell_metres * (grid.columns / level.x.count, grid.rows / level.y.count)
    return 2.0 ** (math.ceil(math.log2(math.hypot(*sides, ground.survey.high - ground.survey.low))) - 24)


def _dressed(patch: Patch, positions: Floats, normals: Floats, texture: Texture) -> tuple[Mesh, Surface]:
    turn = Y_UP_FROM_Z_UP[:3, :3].T
    mesh = Mesh(Primitive.TRIANGLES, (positions @ turn).astype(np.float32), patch.triangles.astype(np.uint32).ravel())
    mesh.normals = (normals @ turn).astype(np.float32)
    if patch.light is not None:
        mesh.colors = patch.light.astype(np.float32)[:, None].repeat(3, 1)
    mesh.tex_coords = (texture.coordinates,)
    layer = Layer(Picture(texture.jpeg, "image/jpeg"), boundary_modes=("CLAMP_TO_EDGE", "CLAMP_TO_EDGE"))
    return mesh, Surface(lit=patch.light is None, color_layer=layer)


def _record(branch: Branch) -> tuple[TileRecord, Floats] | None:
    """With the corners of its box. None: nothing at or below it has a triangle."""
    made, children = branch.made, list(filter(None, map(_record, branch.children)))
    if not (made.triangles or children):
        return None
    extents = np.array([made.extent, *(extent_along(made.axes, corners) for _, corners in children)])
    low, high = around_bounds(extents)
    centre, half_axes = (low + high) / 2 @ made.axes, np.maximum((high - low) / 2, 1e-3)[:, None] * made.axes
    error = max(made.errors.visible, *(child.error for child, _ in children)) if children else 0.0
    uri = f"{branch.order.cell.name}.glb" if made.triangles else ""
    record = TileRecord([*centre.tolist(), *half_axes.ravel().tolist()], error, uri, [child for child, _ in children])
    return record, centre + np.array(list(itertools.product((-1, 1), repeat=3))) @ half_axes
