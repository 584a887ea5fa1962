"""A finished picture."""

from collections.abc import Callable
from functools import cached_property
from os import PathLike
from pathlib import Path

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
