"""The textures of a leaf: just the texels that its triangles use, moved into a picture of its own but not resampled."""

import math
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from x3drt.core.diagnostics import Place
from x3drt.formats.export.model import Layer, Picture
from x3drt.formats.images import decode_image
from x3drt.geometry.arrays import Array, Floats, Ints
from x3drt.tiling.meshes.atlases import BLOCK, atlas_layer, pack, wrapped
from x3drt.tiling.meshes.pieces import Piece, write_tile
from x3drt.tiling.meshes.topology import distinct_rows, group_bounds, islands

#: Texels kept around those in use, for filtering.
_MARGIN = 3
#: The blocks of a JPEG stay aligned, so at this quality they come through all but unchanged.
_JPEG_QUALITY = 95
#: If cropping keeps more of a picture than this, its file is used as it is.
_MOST_SHARE = 0.8


class Texture(NamedTuple):
    """An input's picture in scratch files, from which each worker reads only what it needs."""

    file: Path
    media_type: str

    @property
    def pixels(self) -> Array:
        return np.load(self.file.with_suffix(".npy"), "r")


def unpack(texture: Texture) -> tuple[int, int]:
    """Gives its width and height."""
    pixels = decode_image(texture.file.read_bytes(), Place())
    np.save(texture.file.with_suffix(".npy"), pixels)
    return pixels.shape[1], pixels.shape[0]


def write_leaf(path: Path, pieces: list[tuple[Piece, dict[str, Texture]]], origin: Floats) -> None:
    """The pictures of the pieces' layers are empty. Each piece comes with the texture for each layer."""
    write_tile(path, [_cropped(*pair) for pair in pieces], origin)


def _cropped(piece: Piece, textures: dict[str, Texture]) -> Piece:
    layers, sets = piece.layers, list(piece.mesh.tex_coords)
    for number, points in enumerate(sets):
        sources = {name: textures[name].pixels for name, layer in layers.items() if layer.coordinates == number}
        size = np.max([(1, 1), *(pixels.shape[1::-1] for pixels in sources.values())], 0)
        layout = _lay_out(points, piece.triangles, size)
        for name, pixels in sources.items():
            texture = textures[name]
            if layout is None:
                layers[name] = layers[name]._replace(picture=Picture(texture.file.read_bytes(), texture.media_type))
            else:
                copied = _copy(pixels, size, layers[name], layout)
                layers[name] = atlas_layer(
                    layers[name], copied, _JPEG_QUALITY if "jpeg" in texture.media_type else None
                )
        sets[number] = points if layout is None else layout.tex_coords
    return Piece(replace(piece.mesh, tex_coords=tuple(sets)), piece.surface).with_layers(layers)


class _Layout(NamedTuple):
    #: For each rectangle, in texels: where it is taken from, its size, and where it goes.
    sources: Ints
    sizes: Ints
    corners: Ints
    size: tuple[int, int]
    tex_coords: Floats


def _lay_out(points: Floats, triangles: Ints, size: Ints) -> _Layout | None:
    """A rectangle for each island, or one for all if that is smaller. None if neither is worth it."""
    texels = points.astype(np.float64) * size
    firsts, kinds = distinct_rows(points)
    layouts = []
    for groups in islands(kinds[triangles], len(firsts))[kinds], np.zeros(len(points), np.intp):
        low, high = group_bounds(texels, groups).clip(-(2**30), 2**30)
        sources = np.floor((low - _MARGIN) / BLOCK).astype(np.int64) * BLOCK
        sizes = np.ceil((high + _MARGIN) / BLOCK).astype(np.int64) * BLOCK - sources
        if sizes.prod(1, float).sum() < _MOST_SHARE * size.prod():
            corners, whole = pack(sizes)
            moved = ((texels + (corners - sources)[groups]) / whole).astype(np.float32)
            if math.prod(whole) < size.prod() and max(whole) <= 2 * size.max():
                layouts.append(_Layout(sources, sizes, corners, whole, moved))
    return min(layouts, key=lambda layout: math.prod(layout.size), default=None)


def _copy(pixels: Array, size: Ints, layer: Layer, layout: _Layout) -> Array:
    """A picture smaller than `size` is stretched to it."""
    copied = np.full((*layout.size[::-1], pixels.shape[2]), 255 if pixels.shape[2] % 2 == 0 else 128, np.uint8)
    flat, own_size = np.asarray(pixels).reshape(-1, pixels.shape[2]), pixels.shape[1::-1]
    for source, extent, (left, low) in zip(*(array.tolist() for array in layout[:3]), strict=True):
        columns, rows = (
            wrapped(np.arange(start, start + length), whole, mode) * own // whole
            for start, length, whole, own, mode in zip(
                source, extent, size, own_size, layer.boundary_modes, strict=True
            )
        )
        copied[low : low + extent[1], left : left + extent[0]] = flat.take(rows[:, None] * own_size[0] + columns, 0)
    return copied
