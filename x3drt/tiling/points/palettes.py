"""The colour that a point is written with: linear and of 16 bits, whatever its file holds."""

from functools import cache
from typing import NamedTuple

import numpy as np

from x3drt.geometry.arrays import Array, Floats
from x3drt.geometry.colors import linear_from_srgb

_DARKEST_GREY = 0.2
_BLOCK = 2**13


class Palette(NamedTuple):
    #: "color"; or for points without one, the field that chooses a grey.
    source: str
    black: float
    white: float

    def paint(self, records: Array) -> None:
        for start in range(0, len(records), _BLOCK):
            block = records[start : start + _BLOCK]
            if self.source == "color":
                for channel in "red", "green", "blue":
                    block[channel] = _linear(self.white).take(block[channel])
            else:
                share = np.nan_to_num((block[self.source] - self.black) / (self.white - self.black)).clip(0, 1)
                grey = ((_DARKEST_GREY + (1 - _DARKEST_GREY) * share) * 255).astype(np.intp)
                block["red"] = block["green"] = block["blue"] = _linear(255).take(grey)

    def describe(self) -> str:
        if self.source == "color":
            return "from the file, " + ("16-bit" if self.white == 65535 else "8-bit")
        return "none in the file; grey by " + ("height" if self.source == "z" else self.source)


def color_palette(bits: int) -> Palette | None:
    """By the bits that are set anywhere in a file: many put 8-bit colours in the low or the high half of 16."""
    return Palette("color", 0, 255 if bits < 256 else 65535 if bits & 255 else 255 * 256) if bits else None


def grey_palette(intensities: Floats, heights: Floats) -> Palette:
    """White points on their own would show no shape."""
    intensities = intensities[np.isfinite(intensities)]
    dark, bright = np.percentile(intensities, (2, 98)).tolist() if len(intensities) else (0, 0)
    if dark < bright:
        return Palette("intensity", dark, bright)
    return Palette("z", float(heights[0]), float(heights[0] + max(heights[1] - heights[0], 1e-6)))


@cache
def _linear(white: float) -> Array:
    return np.rint(linear_from_srgb(np.arange(2**16) / white) * 65535).astype(np.uint16)
