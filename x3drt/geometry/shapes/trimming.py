"""The part of a grid that some outlines leave: whole cells, and pieces of the cells that the outlines run through."""

from collections.abc import Sequence

import numpy as np

from x3drt.geometry.arrays import Floats, Ints
from x3drt.geometry.runs import grid_triangles, run_items
from x3drt.geometry.shapes.filling import Guard, fill, outline_edges, trapezoid_triangles


def trim_grid(rows: int, columns: int, outlines: Sequence[Floats], guard: Guard) -> tuple[Ints, Floats]:
    """Triangles, and the (column, row) of the points that they need beyond the grid's own, which come first.

    Outlines are in units of cells. A counter-clockwise one keeps what is inside it, and a clockwise one cuts that out.
    """
    size = np.array([columns - 1, rows - 1])
    edges = outline_edges(outlines)
    if min(map(_area, outlines)) < -max(map(_area, outlines)):  # the outermost is a hole
        edges = np.concatenate([edges, outline_edges([size * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])])])
    walls = _walls(edges, size, guard)
    parts = fill(np.concatenate([edges, walls]), np.repeat([1, 0], [len(edges), len(walls)]), guard)
    centres = parts.mean(1)
    corners = parts[((centres > 0) & (centres < size)).all(1)]
    low, high = corners[:, 0], corners[:, 2]
    upright = (corners[:, 0, 0] == corners[:, 3, 0]) & (corners[:, 1, 0] == corners[:, 2, 0])
    whole = upright & (corners == corners.round()).all((1, 2)) & (high[:, 1] - low[:, 1] == 1)
    cells = run_items((low[whole] @ (1, size[0])).astype(np.int32), (high - low)[whole, 0].astype(np.int32))
    pieces = corners[~whole]
    kept = grid_triangles(rows, columns).reshape(-1, 6)[cells].reshape(-1, 3)
    return np.concatenate([kept, trapezoid_triangles(pieces) + rows * columns]), pieces.reshape(-1, 2)


def _area(outline: Floats) -> float:
    x, y = outline.T
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def _walls(edges: Floats, size: Ints, guard: Guard) -> Floats:
    """Upright edges one row high: along both sides of the grid, and of every cell that an edge may touch."""
    spans = np.abs(edges[:, 1] - edges[:, 0]).max(1)
    steps = np.fmin(spans, 8 * size.max()).astype(np.int32) + 2
    guard(int(steps.sum()))
    edge = np.repeat(np.arange(len(edges)), steps)
    share = run_items(np.zeros_like(steps), steps) / (steps[edge] - 1)
    samples = edges[edge, 0] + (edges[edge, 1] - edges[edge, 0]) * share[:, None]
    column, row = np.floor(samples).clip(-1, size).astype(np.intp).T
    marked = np.zeros((size[1] + 4, size[0] + 5), bool)  # with a margin of two
    for up, across in np.ndindex(3, 4):  # an edge passes within a cell of a sample
        marked[row + 1 + up, column + 1 + across] = True
    marked[:, [2, -3]] = True
    row, column = np.nonzero(marked[2:-2, 2:-2])
    return np.array([(column, row), (column, row + 1)], np.float64).transpose(2, 0, 1)
