"""The part of a world to keep."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from x3drt.core.diagnostics import X3DError
from x3drt.geometry.arrays import Floats
from x3drt.geometry.transforms import IDENTITY
from x3drt.geometry.volumes import REGION, corners_of, place_volumes


class Area(NamedTuple):
    #: (k, 4), in the tileset's coordinates; a point inside has `plane @ (x, y, z, 1) >= 0` for all of them.
    planes: Floats
    #: West, south, east and north in radians, if it was given so.
    rectangle: Sequence[float] | None = None

    @classmethod
    def of_box(cls, box: Sequence[float], scene_from_tileset: Floats) -> "Area":
        low, high = np.array(box[:3], np.float64), np.array(box[3:], np.float64)
        if len(box) != 6 or not (np.isfinite(box).all() and (low <= high).all()):
            raise X3DError("a box is the low corner and then the high one: X0,Y0,Z0,X1,Y1,Z1")
        planes = np.block([[np.eye(3), -low[:, None]], [-np.eye(3), high[:, None]]])
        return cls(planes @ scene_from_tileset)

    @classmethod
    def of_rectangle(cls, degrees: Sequence[float]) -> "Area":
        west, south, east, north = degrees if len(degrees) == 4 else (math.nan,) * 4
        if not (-90 <= south < north <= 90 and max(abs(west), abs(east)) <= 180 and 0 < (east - west) % 360 < 180):
            raise X3DError("an area is WEST,SOUTH,EAST,NORTH in degrees, and less than 180 wide")
        rectangle = np.radians(degrees).tolist()
        return cls(-place_volumes(np.array([[*rectangle, 0, 0]]), IDENTITY[None])["walls"][0], rectangle)

    def touches(self, volume: Floats, matrix: Floats) -> bool:
        """May say so of a volume that only comes close."""
        if self.rectangle is not None and len(volume) == REGION:
            west, south, east, north = self.rectangle
            width = volume[2] - volume[0] + math.tau * (volume[2] < volume[0])
            starts_within = (volume[0] - west) % math.tau <= (east - west) % math.tau
            return (
                volume[1] <= north and volume[3] >= south and (starts_within or (west - volume[0]) % math.tau <= width)
            )
        corners = corners_of(volume, matrix)
        return not len(corners) or bool((corners @ self.planes[:, :3].T + self.planes[:, 3] >= 0).any(0).all())


EVERYWHERE = Area(np.zeros((0, 4)))
