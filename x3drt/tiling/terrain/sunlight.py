"""Light and cast shadows, to bake into vertex colours.

A point is in shadow if it lies below the *ceiling*: the highest of the sun's rays that graze the ground towards the
sun. Near ground is read around each tile. Far ground comes from one small overview, so memory stays bounded.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from x3drt.core.diagnostics import X3DError
from x3drt.geometry.arrays import Floats
from x3drt.geometry.grids import bilinear
from x3drt.tiling.terrain.layout import Cell
from x3drt.tiling.terrain.mosaic import Heights

#: Lattice points.
_NEAR, _OVERVIEW = 48, 768
#: What ground in shadow gets, of the light that ground facing the sun gets.
_SKY = 0.22
#: Lower than any ground, for where there is none.
_ABYSS = -1e6


@dataclass(frozen=True, eq=False)
class Sun:
    #: The columns and rows crossed in going one metre towards the sun.
    pace: Floats
    #: Columns and rows per metre to the east and to the north.
    cells_from_metres: Floats
    elevation: float
    far_ceiling: Path

    def light(self, heights: Heights, cell: Cell) -> Floats:
        """From 0 to 1 on the cell's lattice, in linear units."""
        margin, spacing = _NEAR + 1, np.array([cell.level.x.spacing, cell.level.y.spacing])
        columns, rows = cell.lattice(margin)
        wide, inner, ring = heights.at(columns, rows), np.s_[margin:-margin], np.s_[_NEAR:-_NEAR]
        near = self.ceiling(wide, spacing, 1.5, _NEAR, margin)
        far, grid = np.load(self.far_ceiling, mmap_mode="r"), heights.grid
        x, y = columns[inner] * (far.shape[1] - 1) / (grid.columns - 1), rows[inner] * (len(far) - 1) / (grid.rows - 1)
        ceiling = np.maximum(near, bilinear(far[..., None], x, y[:, None])[..., 0])
        penumbra = 0.3 * math.tan(self.elevation) / np.abs(self.pace / spacing).max()
        sunlit = np.clip(1 + (wide[inner, inner] - ceiling) / penumbra, 0, 1)
        slopes = gradient(wide[ring, ring], columns[ring], rows[ring])
        rise = math.sin(self.elevation) - math.cos(self.elevation) * (slopes * self.pace).sum(-1)
        facing = rise / np.sqrt(1 + ((slopes @ self.cells_from_metres) ** 2).sum(-1))
        exposure = 1 / math.sin(min(self.elevation + 0.4, math.pi / 2))  # a low sun would leave everything dim
        return _SKY + (1 - _SKY) * sunlit * np.clip(facing * exposure, 0, 1)

    def ceiling(self, heights: Floats, spacing: Floats, first: float, last: float, margin: int) -> Floats:
        """Over all but the margin of a lattice, from the ground between `first` and `last` points away."""
        metres = 1 / np.abs(self.pace / spacing).max()
        rows, columns = len(heights) - 2 * margin, heights.shape[1] - 2 * margin
        ceiling, distance = np.full((rows, columns), _ABYSS), first
        while distance <= last:
            (x, y), (across, up) = np.divmod(margin + distance * metres * self.pace / spacing, 1)
            part = heights[int(y) : int(y) + rows + 1, int(x) : int(x) + columns + 1]
            part = part[:-1] + up * (part[1:] - part[:-1])
            ground = part[:, :-1] + across * (part[:, 1:] - part[:, :-1])
            np.fmax(ceiling, ground - distance * metres * math.tan(self.elevation), out=ceiling)
            distance += max(1, distance / 24)
        return ceiling


def make_sun(angles: tuple[float, ...], heights: Heights, metres_from_cells: Floats) -> Sun:
    if not 0 < angles[1] <= 90:
        raise X3DError("--sun is an azimuth and then an elevation above 0 and up to 90, in degrees")
    azimuth, elevation = np.radians(angles)
    inverse, grid = np.linalg.inv(metres_from_cells), heights.grid
    sun = Sun(inverse @ (np.sin(azimuth), np.cos(azimuth)), inverse, elevation, heights.folder / "ceiling.npy")
    columns, rows = (np.linspace(0, count - 1, min(count, _OVERVIEW)) for count in (grid.columns, grid.rows))
    spacing, reach = np.array([columns[1], rows[1]]), max(len(columns), len(rows))
    overview = np.pad(heights.at(columns, rows).astype(np.float32), reach + 1, constant_values=np.nan)
    np.save(sun.far_ceiling, sun.ceiling(overview, spacing, max(2, _NEAR / spacing.max()), reach, reach + 1))
    return sun


def gradient(ringed: Floats, columns: Floats, rows: Floats) -> Floats:
    """(rows, columns, 2): the rise per column and per row within the ring; one-sided at holes and ends."""
    return np.stack([_slope(ringed[1:-1], columns), _slope(ringed[:, 1:-1].T, rows).T], -1)


def _slope(heights: Floats, places: Floats) -> Floats:
    rises = np.diff(heights)
    missing = np.isnan(rises)
    rises[missing] = 0
    runs = np.diff(places) * ~missing
    return (rises[:, :-1] + rises[:, 1:]) / np.maximum(runs[:, :-1] + runs[:, 1:], 1e-9)
