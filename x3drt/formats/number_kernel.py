"""Long lists of numbers, read at the speed of memory. Whatever is unusual is refused, and left to numpy."""

from typing import Any

import numpy as np

from x3drt.geometry.arrays import Array
from x3drt.geometry.kernels import kernel

_TENS = np.array([float(10**power) for power in range(23)])  # all exact
_PLUS, _COMMA, _MINUS, _POINT, _ZERO, _LOWER_E, _SPACE = b"+,-.0e "
_INTEGERS, _SINGLES, _DOUBLES = range(3)


def read_numbers(text: memoryview | bytes, dtype: type[np.generic]) -> Array | None:
    """Exactly the numbers that `float` or `int` would give, or None."""
    characters = np.frombuffer(text, np.uint8)
    numbers = np.empty(_count_words(characters), dtype)
    kind = {np.float32: _SINGLES, np.float64: _DOUBLES}.get(dtype, _INTEGERS)
    return numbers if _read(characters, numbers, kind) else None


@kernel
def _count_words(text: Array) -> int:
    count = int(len(text) > 0 and text[0] > _SPACE and text[0] != _COMMA)
    before, after = text[:-1], text[1:]
    for i in range(len(after)):
        count += ((before[i] <= _SPACE) | (before[i] == _COMMA)) & (after[i] > _SPACE) & (after[i] != _COMMA)
    return count


@kernel
def _value(mantissa: int, power: int, kind: int) -> float:
    """NaN where the result might be wrong in its last bit."""
    if kind == _INTEGERS:
        return float(mantissa) if mantissa < 2**31 else np.nan
    if abs(power) > 22:
        return np.nan
    # One operation on two exact doubles is correctly rounded.
    value = mantissa / _TENS[-power] if power < 0 else mantissa * _TENS[power]
    # A longer mantissa was rounded already, which is harmless if the same float32 comes of it either way.
    if mantissa > 2**53 and (kind == _DOUBLES or np.float32(value * (1 - 1e-15)) != np.float32(value * (1 + 1e-15))):
        return np.nan
    return value


@kernel
def _read(text: Array, numbers: Array, kind: int) -> bool:
    """One flat loop: a helper that took the text would count references to it at every character."""
    count = run = digits = 0  # the digits since the start of the mantissa or the exponent, as a number and counted
    sign, point, mantissa, mantissa_sign, power = 0, -1, -1, 0, 0
    for at in range(len(text) + 1):
        character: Any = np.int64(text[at]) if at < len(text) else _SPACE
        if _ZERO <= character <= _ZERO + 9:
            if run >= 10**17:
                return False
            run, digits = run * 10 + character - _ZERO, digits + 1
        elif character <= _SPACE or character == _COMMA:
            if digits:
                if mantissa < 0:
                    value = _value(run, point - digits if point >= 0 else 0, kind)
                else:
                    value, sign = _value(mantissa, power + (-run if sign < 0 else run), kind), mantissa_sign
                if np.isnan(value):
                    return False
                numbers[count] = -value if sign < 0 else value
                count, run, digits, sign, point, mantissa = count + 1, 0, 0, 0, -1, -1
            elif sign or point >= 0 or mantissa >= 0:
                return False
        elif (character == _MINUS or character == _PLUS) and not (digits or sign or point >= 0):  # noqa: SIM109
            sign = -1 if character == _MINUS else 1
        elif kind == _INTEGERS or mantissa >= 0:
            return False
        elif character == _POINT and point < 0:
            point = digits
        elif character | 32 == _LOWER_E and digits:
            mantissa, mantissa_sign, power = run, sign, point - digits if point >= 0 else 0
            run, digits, sign, point = 0, 0, 0, -1
        else:
            return False
    return True
