"""A finished picture."""

from collections.abc import Callable, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np

from x3drt.core.diagnostics import X3DError
from x3drt.formats.output import replacing
from x3drt.geometry.arrays import Array, Floats

_OPTIONS: dict[str, dict[str, int]] = {
    ".png": {"compress_level": 3},
    ".jpg": {"quality": 92},
    ".jpeg": {"quality": 92},
    ".webp": {"quality": 92},
}


class Frame:
    """Rows run from the top."""

    def __init__(self, color: Array, make_depth: Callable[[], Floats]) -> None:
        #: uint8 (height, width, 4); opaque, unless the background was given an alpha.
        self.color = color
        self._make_depth = make_depth

    @classmethod
    def from_buffers(
        cls, color: Array, depth: Floats, depth_offset: Sequence[float], metres: Callable[[Floats], Floats]
    ) -> Self:
        """From OpenGL's buffers: bottom row first, colour premultiplied, depth taken a little off each centre."""
        color = color[::-1].copy()
        alpha = color[..., 3:]
        if alpha.min() < 255:
            color[..., :3] = (color[..., :3] * np.float32(255) / np.maximum(alpha, 1) + 0.5).clip(0, 255)
        return cls(color, lambda: metres(_centred(depth, depth_offset)[::-1]))

    @cached_property
    def depth(self) -> Floats:
        """float32 (height, width): metres along the view axis, infinite where nothing is drawn."""
        return self._make_depth()

    def save(self, path: str | PathLike[str]) -> None:
        """As PNG, JPEG or WebP, by the suffix."""
        from PIL import Image

        path = Path(path)
        suffix = path.suffix.lower()
        if suffix not in _OPTIONS:
            raise X3DError(f"cannot write {path}: a picture's name ends in .png, .jpg or .webp")
        kind, image = suffix[1:].replace("jpg", "jpeg"), Image.fromarray(self.color)
        if kind == "jpeg" or self.color[..., 3].min() == 255:
            image = image.convert("RGB")
        with replacing(path) as file:
            image.save(file, kind, **_OPTIONS[suffix])

    def _repr_png_(self) -> bytes:
        from x3drt.formats.images import encode_png

        return encode_png(self.color[::-1])

    def save_depth(self, path: str | PathLike[str]) -> None:
        """As a .npy file."""
        with replacing(Path(path)) as file:
            np.save(file, self.depth)


def _centred(depth: Floats, offset: Sequence[float]) -> Floats:
    """Moves each value to its pixel's centre, along the gentler of the slopes on either side, so not across an edge.

    The depth buffer is linear over a plane, so there the result is exact.
    """
    result = depth.copy()
    for shift, values, moved in ((offset[0], depth.T, result.T), (offset[1], depth, result)):
        if shift and len(values) > 2:
            steps = np.diff(values, axis=0)
            before, after = np.concatenate([steps[1:2], steps]), np.concatenate([steps, steps[-2:-1]])
            gentler = np.where(np.abs(before) < np.abs(after), before, after)
            moved += shift * np.where((np.sign(before) == np.sign(after)) & (values > 0), gentler, 0)
    return result
