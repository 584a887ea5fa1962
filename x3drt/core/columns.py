"""A growing table whose columns are numpy arrays."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import DTypeLike

from x3drt.geometry.arrays import Array, Ints


def column(blank: object, dtype: DTypeLike, shape: tuple[int, ...] = ()) -> Array:
    """Declares a column on a `Columns` class, by the value that an unused row holds."""
    template = np.empty((1, *shape), dtype)
    template[:] = blank
    return template


class Columns:
    """Freed rows are used again. Growing replaces the arrays, so hold on to none across `allocate`."""

    _blanks: ClassVar[dict[str, Array]]

    def __init_subclass__(cls, **options: Any) -> None:
        cls._blanks = {name: value for name, value in vars(cls).items() if isinstance(value, np.ndarray)}

    def __init__(self) -> None:
        #: Rows from here on have never been used.
        self.end = 0
        self._free: list[int] = []
        self._grow(16)

    def __len__(self) -> int:
        return self.end - len(self._free)

    def allocate(self) -> int:
        if self._free:
            return self._free.pop()
        if self.end == self._capacity:
            self._grow(2 * self.end)
        self.end += 1
        return self.end - 1

    def allocate_many(self, count: int) -> Ints:
        kept = max(len(self._free) - count, 0)
        reused, self._free[kept:] = self._free[kept:], []
        start, end = self.end, self.end + count - len(reused)
        if end > self._capacity:
            self._grow(max(end, 2 * self.end))
        self.end = end
        return np.concatenate([np.array(reused[::-1], np.intp), np.arange(start, end)])

    def release(self, rows: list[int]) -> None:
        if rows:
            for name, blank in self._blanks.items():
                getattr(self, name)[rows] = blank
            self._free += rows[::-1]

    def _grow(self, capacity: int) -> None:
        self._capacity = capacity
        for name, blank in self._blanks.items():
            grown = np.empty((capacity, *blank.shape[1:]), blank.dtype)
            grown[: self.end], grown[self.end :] = getattr(self, name)[: self.end], blank
            setattr(self, name, grown)
