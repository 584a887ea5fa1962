"""Values on a regular grid."""

import numpy as np

from x3drt.geometry.arrays import Array, Floats


def unit_square(columns: int, rows: int) -> Floats:
    """(rows, columns, 2): an even grid from 0 to 1."""
    grid = np.empty((rows, columns, 2), np.float32)
    grid[..., 0], grid[..., 1] = np.linspace(0, 1, columns), np.linspace(0, 1, rows)[:, None]
    return grid


def bilinear(grid: Array, column: Floats, row: Floats) -> Floats:
    """The values of a (rows, columns, width) grid between its points."""
    left = np.clip(column, 0, grid.shape[1] - 2).astype(np.intp)
    low = np.clip(row, 0, grid.shape[0] - 2).astype(np.intp)
    across, up = np.clip(column - left, 0, 1)[..., None], np.clip(row - low, 0, 1)[..., None]
    below, above = (grid[at, left] * (1 - across) + grid[at, left + 1] * across for at in (low, low + 1))
    return below * (1 - up) + above * up
