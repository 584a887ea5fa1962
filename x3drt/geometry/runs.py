"""Runs of items in one flat array: the corners of faces, the points of polylines, strips and fans."""

import numpy as np

from x3drt.geometry.arrays import Array, Ints


def run_starts(sizes: Ints) -> Ints:
    return np.cumsum(sizes, dtype=np.int32) - sizes.astype(np.int32)


def run_items(starts: Ints, sizes: Ints) -> Ints:
    """The positions of all items of the runs that begin at `starts`."""
    items = np.repeat((starts - run_starts(sizes)).astype(np.int32), sizes)
    items += np.arange(len(items), dtype=np.int32)
    return items


def split_runs(index: Ints) -> tuple[Ints, Ints]:
    """The starts and the sizes of the runs that negative numbers separate. The last run needs none after it."""
    ends = np.append(np.flatnonzero(index < 0), len(index)).astype(np.int32)
    starts = np.append(np.int32(0), ends[:-1] + 1)
    return starts, ends - starts


def split_at_changes(items: Array, keys: Ints) -> list[Array]:
    """The items, in runs whose keys are equal."""
    return np.split(items, np.flatnonzero(np.diff(keys)) + 1)


def counted_runs(counts: Ints, available: int) -> tuple[Ints, Ints]:
    """The starts and the sizes of runs that follow each other, cut off where the items run out."""
    ends = np.minimum(np.cumsum(counts.clip(0), dtype=np.int64), available)
    sizes = np.diff(ends, prepend=0).astype(np.int32)
    return run_starts(sizes), sizes


def separated(rows: Ints) -> Ints:
    """Rows of equal length as one list, with -1 after each."""
    index = np.full((len(rows), rows.shape[1] + 1), -1, np.int32)
    index[:, :-1] = rows
    return index.ravel()


def segments(starts: Ints, sizes: Ints) -> Ints:
    """(n, 2): each item with the next one of its run."""
    first = run_items(starts, np.maximum(sizes - 1, 0))
    return np.stack([first, first + 1], 1)


def fan_triangles(starts: Ints, sizes: Ints) -> Ints:
    """(n, 3): the triangles around the first item of each run."""
    counts = np.maximum(sizes - 2, 0)
    second = run_items(starts + 1, counts)
    return np.stack([np.repeat(starts.astype(np.int32), counts), second, second + 1], 1)


def strip_triangles(starts: Ints, sizes: Ints) -> Ints:
    """(n, 3): every three items in a row, all wound as the first three of their run."""
    counts = np.maximum(sizes - 2, 0)
    first = run_items(starts, counts)
    odd = (first - np.repeat(starts.astype(np.int32), counts)) & 1
    return np.stack([first + odd, first + 1 - odd, first + 2], 1)


def grid_triangles(rows: int, columns: int) -> Ints:
    """(n, 3), two to a cell, over points stored row by row. Counter-clockwise if rows run right and follow upwards."""
    first = np.arange(rows - 1, dtype=np.int32)[:, None] * columns + np.arange(columns - 1, dtype=np.int32)
    steps = np.array([0, 1, columns + 1, 0, columns + 1, columns], np.int32)
    return (first.reshape(-1, 1) + steps).reshape(-1, 3)
