"""Room in a buffer."""

from bisect import bisect

import numpy as np

from x3drt.geometry.arrays import Ints


class Spans:
    """First fit. What was taken in one piece may be given back in several."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._free = [(0, capacity)]  # starts and ends, in order

    @property
    def empty(self) -> bool:
        return self._free == [(0, self.capacity)]

    def fits(self, size: int) -> bool:
        return not size or any(end - start >= size for start, end in self._free)

    def grow(self, size: int) -> None:
        self.give_back(np.array([self.capacity]), np.array([size]))
        self.capacity += size

    def take(self, size: int) -> int:
        """Where the span starts. It must fit."""
        if not size:
            return 0
        at, (start, end) = next((at, free) for at, free in enumerate(self._free) if free[1] - free[0] >= size)
        self._free[at : at + 1] = [(start + size, end)] * (start + size < end)
        return start

    def give_back(self, starts: Ints, sizes: Ints) -> None:
        order = np.argsort(starts)
        starts, sizes = starts[order], sizes[order]
        for first, last in stretches(starts, sizes):
            start, end = int(starts[first]), int(starts[last - 1] + sizes[last - 1])
            low = high = bisect(self._free, (start, end))
            if low and self._free[low - 1][1] == start:
                low, start = low - 1, self._free[low - 1][0]
            if high < len(self._free) and self._free[high][0] == end:
                high, end = high + 1, self._free[high][1]
            self._free[low:high] = [(start, end)]


def clusters(rows: Ints, gap: int) -> list[slice]:
    """Slices that cover some rows, which are in order, and leave out each gap that is wider than that."""
    cuts = np.flatnonzero(np.diff(rows) > gap)
    starts, ends = [*rows[:1].tolist(), *rows[cuts + 1].tolist()], [*rows[cuts].tolist(), *rows[-1:].tolist()]
    return [slice(start, end + 1) for start, end in zip(starts, ends, strict=True)]


def stretches(starts: Ints, sizes: Ints) -> list[tuple[int, int]]:
    """The slices of a list of spans in which each begins where the one before it ends."""
    cuts = (np.flatnonzero(starts[1:] != starts[:-1] + sizes[:-1]) + 1).tolist()
    return list(zip([0, *cuts], [*cuts, len(starts)], strict=True))
