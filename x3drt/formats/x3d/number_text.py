"""Numbers as text: the fewest digits that read back as the same bits."""

from typing import Any

import msgspec
import numpy as np

from x3drt.core.field_types import FieldType, SFImage
from x3drt.geometry.arrays import Array

_encode = msgspec.json.Encoder(enc_hook=lambda number: number.item()).encode
_NUMBERS_A_LINE = 3 * 2**12
_SHORT = 64
_TENS = 10.0 ** np.arange(23)

#: Stands for NaN and the infinities, which no encoding can write.
NOT_FINITE = "null"


def number_text(kind: FieldType[Any], value: Any, gap: str, row_gap: str) -> str:
    """For numbers, booleans and images, with no brackets. Booleans are in lower case."""
    if type(value) is not np.ndarray:
        if kind.dtype is None:
            return row_gap.join([_image(image, gap) for image in ([value] if kind is SFImage else value)])
        return _plain(value, gap, row_gap) if kind.width > 1 else _encode(value).decode().removesuffix(".0")
    if kind is SFImage:
        return _image(value, gap)
    if value.size <= _SHORT:
        return _plain(_short_list(value), gap, row_gap)
    step = _NUMBERS_A_LINE // kind.width
    parts = (value[start : start + step] for start in range(0, len(value), step))
    return (row_gap.rstrip() + "\n").join([_plain(_shortened(part).tolist(), gap, row_gap) for part in parts])


def _plain(numbers: Any, gap: str, row_gap: str) -> str:
    text = _encode(numbers).decode().replace(".0,", ",").replace(".0]", "]").strip("[]")
    if gap != ",":
        text = text.replace(",", gap)
    return text.replace(f"]{gap}[", row_gap) if "]" in text else text


def _short_list(array: Array) -> list[Any]:
    if array.dtype != np.float32:
        return array.tolist()
    doubles = np.array([float(str(number)) for number in array.flat]).reshape(array.shape)
    return (doubles if doubles.astype(np.float32).tobytes() == array.tobytes() else array).tolist()


def _shortened(array: Array) -> Array:
    """float32 as the doubles with the fewest decimal digits that round to them; numpy's own `str` is far slower."""
    if array.dtype != np.float32:
        return array
    with np.errstate(all="ignore"):
        singles = array.ravel()
        result = singles.astype(np.float64)
        magnitude = np.nan_to_num(np.floor(np.log10(np.abs(result))), nan=0, posinf=0, neginf=0).astype(np.int64)
        waiting = np.arange(len(singles))
        for digits in range(6, 10):
            scale = _TENS[np.clip(digits - 1 - magnitude[waiting], 0, 22)]
            rounded = np.rint(result[waiting] * scale) / scale
            same = rounded.astype(np.float32) == singles[waiting]
            result[waiting[same]] = rounded[same]
            waiting = waiting[~same]
    return result.reshape(array.shape)


def _image(image: Array, gap: str) -> str:
    height, width, components = image.shape
    channels = np.zeros((height * width, 4), np.uint8)
    channels[:, 4 - components :] = image.reshape(height * width, components)
    pixel = "%d" if gap == "," else f"0x%0{2 * components}X"  # JSON has no hexadecimal
    pixels = channels.view(">u4").ravel().tolist()
    return gap.join(["%d"] * 3 + [pixel] * len(pixels)) % (width, height, components, *pixels)
