"""Long lists of numbers, read at the speed of memory. Whatever is unusual is refused, and left to numpy."""

import numpy as np
from numba import njit

from x3drt.geometry.arrays import Array

_TENS = np.array([float(10**power) for power in range(23)])  # all exact
_PLUS, _COMMA, _MINUS, _POINT, _ZERO, _LOWER_E, _SPACE = b"+,-.0e "
_INTEGERS, _SINGLES, _DOUBLES = range(3)


def read_numbers(text: memoryview | bytes, dtype: type[np.generic]) -> Array | None:
    """Exactly the numbers that `float` or `int` would give, or None."""
    characters = np.frombuffer(text, np.uint8)
    numbers = np.empty(_count_words(characters), dtype)
    kind = {np.float32: _SINGLES, np.float64: _DOUBLES}.get(dtype, _INTEGERS)
    return numbers if _read(characters, numbers, kind) else None


@njit(nogil=True, cache=True)
def _count_words(text: Array) -> int:
    count = int(len(text) > 0 and text[0] > _SPACE and text[0] != _COMMA)
    before, after = text[:-1], text[1:]
    for i in range(len(after)):
        count += ((before[i] <= _SPACE) | (before[i] == _COMMA)) & (after[i] > _SPACE) & (after[i] != _COMMA)
    return count


@njit(nogil=True, cache=True, inline="always")
def _at(text: Array, at: int) -> int:
    """A space after the end. The index is unsigned, which spares numba's test for one that counts from the end."""
    return np.int64(text[np.uint64(at)]) if at < len(text) else _SPACE  # type: ignore[return-value]


@njit(nogil=True, cache=True, inline="always")
def _digits(text: Array, at: int, value: int) -> tuple[int, int]:
    digit = _at(text, at) - _ZERO
    while 0 <= digit <= 9 and value < 10**17:
        value = value * 10 + digit
        at += 1
        digit = _at(text, at) - _ZERO
    return at, value


@njit(nogil=True, cache=True, inline="always")
def _sign(text: Array, at: int) -> tuple[int, int]:
    character = _at(text, at)
    return at + ((character == _MINUS) | (character == _PLUS)), 1 - 2 * (character == _MINUS)


@njit(nogil=True, cache=True)
def _read(text: Array, numbers: Array, kind: int) -> bool:
    at = 0
    for index in range(len(numbers)):
        while _at(text, at) <= _SPACE or _at(text, at) == _COMMA:
            at += 1
        start, sign = _sign(text, at)
        at, mantissa = _digits(text, start, 0)
        digits, power = at - start, 0
        if kind != _INTEGERS and _at(text, at) == _POINT:
            start = at + 1
            at, mantissa = _digits(text, start, mantissa)
            digits, power = digits + at - start, start - at
        if kind != _INTEGERS and (_at(text, at) | 32) == _LOWER_E:
            start, direction = _sign(text, at + 1)
            at, exponent = _digits(text, start, 0)
            digits, power = min(digits, at - start), power + direction * exponent
        if digits == 0 or abs(power) > 22 or (_at(text, at) > _SPACE and _at(text, at) != _COMMA):
            return False
        if kind == _INTEGERS:
            if mantissa >= 2**31:
                return False
            numbers[index] = sign * mantissa
            continue
        # One operation on two exact doubles is correctly rounded.
        value = mantissa / _TENS[-power] if power < 0 else mantissa * _TENS[power]
        # A longer mantissa was rounded already, which is harmless if the same float32 comes of it either way.
        if mantissa > 2**53 and (
            kind == _DOUBLES or np.float32(value * (1 - 1e-15)) != np.float32(value * (1 + 1e-15))
        ):
            return False
        numbers[index] = sign * value
    return True
