"""Field values from their text, in the syntax of XML attributes. Classic and JSON write numbers the same way."""

import math
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from x3drt.core import limits
from x3drt.core.field_types import FieldType, MFBool, MFImage, MFString, SFBool, SFImage, SFInt32, SFString, frozen
from x3drt.formats.x3d.text import WINDOWS_NAN, LongLists
from x3drt.geometry.arrays import Array

#: Raises ValueError, with words for the user.
Parser = Callable[[str], Any]

# Loading the kernel takes as long as numpy needs for about this many bytes.
_FILE_WORTH_A_KERNEL = 8_000_000
_LIST_WORTH_A_KERNEL = 256
_QUOTED = {quote: re.compile(rf"{quote}((?:[^{quote}\\]|\\.)*+){quote}", re.DOTALL) for quote in "\"'"}
_ESCAPE = re.compile(r'\\(["\\])')
_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}


class PartlyRead(ValueError):
    """The text is at fault, but most of it can be used."""

    def __init__(self, message: str, value: object) -> None:
        super().__init__(message)
        self.value = value


class Parsers(dict[FieldType[Any], Parser]):
    """The parser of each field type, for one file. Values that recur are parsed once and shared."""

    def __init__(self, long_lists: LongLists) -> None:
        self._long_lists = long_lists
        self._use_kernel = long_lists.file_size >= _FILE_WORTH_A_KERNEL

    def release(self) -> None:
        self._long_lists.release()

    def __missing__(self, kind: FieldType[Any]) -> Parser:
        parser = self[kind] = self._parser(kind) if kind is SFString else lru_cache(256)(self._parser(kind))
        return parser

    def _parser(self, kind: FieldType[Any]) -> Parser:
        restore = self._long_lists.restore
        special: dict[FieldType[Any], Parser] = {
            SFString: restore if self._long_lists else str,
            MFString: lambda text: strings(restore(text)),
            SFBool: _boolean,
            MFBool: lambda text: MFBool.coerce([_boolean(word) for word in words(restore(text).strip("[]"))]),
            SFInt32: lambda text: _integer(text.strip()),
            SFImage: self._image,
            MFImage: self._images,
        }
        if kind in special:
            return special[kind]
        if kind.dtype is None:
            return _no_nodes
        if kind.many:
            return partial(self._array, kind.dtype, kind.width)
        return float if kind.width == 1 else partial(_vector, kind.width)

    def _array(self, dtype: type[np.generic], width: int, text: str) -> Array:
        text = text.strip("[]")
        is_long = "@" in text or len(text) >= _LIST_WORTH_A_KERNEL
        numbers = self._long_array(dtype, text) if is_long else _short_array(dtype, text)
        numbers.setflags(write=False)
        if width == 1:
            return numbers
        if extra := len(numbers) % width:
            raise PartlyRead(f"{len(numbers)} numbers do not make rows of {width}", numbers[:-extra].reshape(-1, width))
        return numbers.reshape(-1, width)

    def _long_array(self, dtype: type[np.generic], text: str) -> Array:
        if self._use_kernel:
            from x3drt.formats.number_kernel import read_numbers

            numbers = read_numbers(self._long_lists.find(text) or text.encode(), dtype)
            if numbers is not None:
                return numbers
        return _short_array(dtype, self._long_lists.restore(text))

    def _image(self, text: str) -> Array:
        first, *others = self._images(text) or [SFImage.initial]
        if others:
            raise PartlyRead("there are more pixels than the size calls for", first)
        return first

    def _images(self, text: str) -> tuple[Array, ...]:
        numbers, images = self._array(np.int32, 1, text), list[Array]()
        while len(numbers):
            if len(numbers) < 3 or numbers[:3].min() < 0 or numbers[2] > 4:
                if images:
                    return (*images, SFImage.initial)
                raise ValueError("an image starts with its width, its height and 1 to 4 components")
            width, height, components = numbers[:3].tolist()
            pixels, numbers = numbers[3 : 3 + width * height], numbers[3 + width * height :]
            if len(pixels) < width * height or max(width, height) > limits.IMAGE_PIXELS.most:
                raise ValueError(f"an image of {width} by {height} has only {len(pixels)} pixels")
            channels = pixels.astype(">i4").view(np.uint8).reshape(height, width, 4)
            images.append(frozen(np.ascontiguousarray(channels[..., 4 - components :])))
        return tuple(images)


def words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def unescape(text: str) -> str:
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def strings(text: str) -> tuple[str, ...]:
    """Real files also leave the inner quotes out, or use single ones."""
    bare = text.strip()
    if not bare:
        return ()
    if bare[0] == bare[-1] == '"' and bare.count('"') == 2 and "\\" not in bare:  # by far the commonest
        return (bare[1:-1],)
    found = _QUOTED[bare[0]].findall(bare) if bare[0] in _QUOTED else None
    return tuple(map(unescape, found)) if found else (text,)


def _short_array(dtype: type[np.generic], text: str) -> Array:
    given = text.replace(",", " ").split()
    try:
        return np.array(given, dtype)
    except (ValueError, OverflowError):
        return np.array(list(map(_integer if dtype is np.int32 else _real, given)), dtype)


def _real(word: str) -> float:
    return math.nan if re.fullmatch(WINDOWS_NAN, word) else float(word)


def _vector(width: int, text: str) -> tuple[float, ...]:
    vector = tuple(map(float, text.replace(",", " ").split()))
    if len(vector) != width:
        message = f"expected {width} numbers, not {len(vector)}"
        raise PartlyRead(message, vector[:width]) if len(vector) > width else ValueError(message)
    return vector


def _integer(word: str) -> int:
    """Hexadecimal too, and `3.0` as some exporters write it. Pixels use all 32 bits, and wrap around."""
    number = int(word, 16) if "x" in word.lower() else float(word)
    if not (-(2**31) <= number < 2**32 and number == int(number)):
        raise ValueError(f"{word[:30]} is not a 32-bit integer")
    return (int(number) + 2**31) % 2**32 - 2**31


def _boolean(word: str) -> bool:
    value = _BOOLEANS.get(word.strip().lower())
    if value is None:
        raise ValueError(f"expected true or false, not {word[:30]!r}")
    return value


def _no_nodes(text: str) -> object:
    raise ValueError(f"expected a node, not {text[:30]!r}")
