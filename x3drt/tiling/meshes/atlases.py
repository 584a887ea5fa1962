"""Rectangles packed into one picture, and its file."""

import math

import numpy as np

from x3drt.formats.export.model import Layer, Picture
from x3drt.formats.images import encode_jpeg, encode_png
from x3drt.geometry.arrays import Array, Ints

#: JPEG works on squares of this side.
BLOCK = 8


def pack(sizes: Ints) -> tuple[Ints, tuple[int, int]]:
    """The low corner of each (width, height), on shelves; and the size of the whole, in whole blocks."""
    order = np.argsort(-sizes[:, 1], kind="stable")
    widths, heights = sizes[order].T
    ends, side = np.cumsum(widths), math.sqrt(sizes.prod(1).sum())
    packings = []
    for width in sorted({max(int(side * stretch), int(widths.max())) for stretch in (1, 1.1, 1.25, 1.5)}):
        corners, first, top = np.empty_like(sizes), 0, 0
        while first < len(order):
            left = ends[first] - widths[first]
            shelf = slice(first, int(np.searchsorted(ends, left + width, "right")))
            corners[order[shelf], 0], corners[order[shelf], 1] = ends[shelf] - widths[shelf] - left, top
            first, top = shelf.stop, top + heights[first]
        across, up = (-(-(corners + sizes).max(0) // BLOCK) * BLOCK).tolist()
        packings.append((corners, (across, up)))
    return min(packings, key=lambda packing: math.prod(packing[1]))


def atlas_layer(like: Layer, pixels: Array, quality: int | None) -> Layer:
    """As a JPEG of this quality; as a PNG if that is None or the pixels have alpha."""
    if quality is None or pixels.shape[2] % 2 == 0:
        picture = Picture(encode_png(pixels), "image/png")
    else:
        picture = Picture(encode_jpeg(pixels, quality), "image/jpeg")
    return like._replace(picture=picture, boundary_modes=("CLAMP_TO_EDGE", "CLAMP_TO_EDGE"))


def wrapped(indices: Ints, size: int, boundary_mode: str) -> Ints:
    """The rows or columns of a picture that lie at these, which may be beyond its edges."""
    if boundary_mode == "MIRRORED_REPEAT":
        return np.minimum(indices % (2 * size), (-1 - indices) % (2 * size))
    return indices % size if boundary_mode == "REPEAT" else indices.clip(0, size - 1)
