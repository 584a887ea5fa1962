"""From a file's coordinates to the Earth.

Tiles are made in *local* coordinates: metres east, north and up from a point of the data. `Placement.frame`, the
root tile's transform, takes them to Earth-centred ones. Data with no CRS and no origin stays flat.
"""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyproj
from numpy.typing import ArrayLike

from x3drt.core.diagnostics import NOWHERE, Place, X3DError
from x3drt.geometry.arrays import Floats
from x3drt.geometry.ellipsoid import WGS84, east_north_up
from x3drt.geometry.geoid import geoid_height
from x3drt.geometry.transforms import IDENTITY, affine
from x3drt.tiling.options import METRES_IN, Options

#: Metres above or below the ellipsoid.
_FAR_FROM_SURFACE = 100_000


@dataclass(frozen=True, eq=False)
class Placement:
    """Make one with `place`. It can be pickled. x is always the easting or the longitude, and z is up."""

    #: The WKT of the horizontal or geocentric CRS. Empty: x, y and z are local already.
    crs: str
    #: Metres in a unit of x and y where there is no CRS, and in a unit of z.
    unit: float
    height_unit: float
    above_sea: bool
    frame: Floats
    #: Lines for the summary.
    facts: dict[str, str]
    geocentric: bool = False

    def to_local(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
        """(..., 3) float64. Points that the CRS cannot hold are not finite."""
        if not self.crs:
            return np.stack(np.broadcast_arrays(x, y, z), -1) * np.array([self.unit, self.unit, self.height_unit])
        return (self._to_earth(x, y, z) - self.frame[:3, 3]) @ self.frame[:3, :3]

    def to_geodetic(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """Radians, and metres above the ellipsoid. Only for data that is not flat."""
        if not self.crs or self.geocentric:
            return WGS84.to_geodetic(self.to_local(x, y, z) @ self.frame[:3, :3].T + self.frame[:3, 3])
        longitude, latitude = np.radians(transformer(self.crs, "EPSG:4326").transform(x, y))
        latitude = np.where(np.abs(latitude) <= np.pi / 2 + 1e-9, latitude, np.nan)
        longitude = np.where(np.isfinite(longitude), longitude, np.nan)
        height = np.multiply(z, self.height_unit, dtype=np.float64)
        return longitude, latitude, height + geoid_height(longitude, latitude) if self.above_sea else height

    def centred_at(self, longitude: ArrayLike, latitude: ArrayLike, height: ArrayLike) -> "Placement":
        """For data with a CRS: with local coordinates that start at another point."""
        frame = WGS84.local_frame(WGS84.to_cartesian(longitude, latitude, height))
        source = self.facts["placed"].partition(", ")[2]
        return replace(self, frame=frame, facts=self.facts | {"placed": f"at {_position(frame)}, {source}"})

    @property
    def is_flat(self) -> bool:
        return not self.frame[:3, 3].any()

    def _to_earth(self, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
        if self.geocentric:
            return np.stack(np.broadcast_arrays(x, y, z), -1) * self.unit
        return WGS84.to_cartesian(*self.to_geodetic(x, y, z))


@lru_cache(16)
def transformer(source: str, target: str) -> pyproj.Transformer:
    # Or the result would depend on what could be downloaded.
    pyproj.network.set_network_enabled(False)  # type: ignore[attr-defined]
    return pyproj.Transformer.from_crs(source, target, always_xy=True)


def place(
    options: Options, bounds: ArrayLike, file_crs: Any = None, where: Place = NOWHERE, height_unit: float | None = None
) -> Placement:
    """Places data whose low and high corners are `bounds`, in its own coordinates with z up.

    `file_crs` is whatever pyproj reads, and `height_unit` the metres in a unit of z, if the file states them.
    Add the result's `facts` to the job's.
    """
    if options.height_unit:
        height_unit = METRES_IN[options.height_unit]
    stated = options.crs or file_crs
    if options.origin or stated is None or str(stated).lower() in ("", "none"):
        return _without_crs(options, METRES_IN[options.unit or "m"], height_unit)
    try:
        crs = pyproj.CRS.from_user_input(stated)
        if crs.is_engineering:
            unit = METRES_IN[options.unit] if options.unit else crs.axis_info[0].unit_conversion_factor
            return _without_crs(options, unit, height_unit)
        return _centred(_with_crs(options, crs, height_unit), np.asarray(bounds, np.float64), crs.name, where)
    except pyproj.exceptions.ProjError as error:
        raise X3DError(f"cannot use the CRS ({error}); give the right one with --crs", where) from None


def _without_crs(options: Options, unit: float, height_unit: float | None) -> Placement:
    flat = Placement("", unit, height_unit or unit, False, IDENTITY, {"placed": "flat, as there is no CRS or --origin"})
    if not options.origin:
        return flat
    longitude, latitude, heading = np.radians([*options.origin[:2], options.heading])
    above_sea = options.heights != "ellipsoid"
    height = sum(options.origin[2:]) + above_sea * geoid_height(longitude, latitude)
    turn = np.array([[np.cos(heading), np.sin(heading), 0], [-np.sin(heading), np.cos(heading), 0], [0, 0, 1]])
    frame = affine(east_north_up(longitude, latitude) @ turn, WGS84.to_cartesian(longitude, latitude, height))
    facts = {
        "placed": f"at {_position(frame)}, heading {options.heading:g}°",
        "heights": _describe_heights(above_sea, "--heights" if options.heights else "assumed", frame),
    }
    return replace(flat, above_sea=above_sea, frame=frame, facts=facts)


def _with_crs(options: Options, crs: pyproj.CRS, height_unit: float | None) -> Placement:
    unit = 1.0 if crs.is_geographic else crs.axis_info[0].unit_conversion_factor
    if crs.is_geocentric:
        return Placement(crs.to_wkt(), unit, unit, False, IDENTITY, {"heights": "the CRS"}, geocentric=True)
    above_sea, reason = True, "assumed"
    if vertical := [axis for axis in crs.axis_info if axis.direction in ("up", "down")]:
        above_sea, reason = "ellipsoid" not in vertical[0].name.lower(), "the CRS"
        stated = height_unit if options.height_unit and height_unit else vertical[0].unit_conversion_factor
        height_unit = -stated if vertical[0].direction == "down" else stated
    if options.heights:
        above_sea, reason = options.heights == "sea-level", "--heights"
    return Placement(crs.to_2d().to_wkt(), unit, height_unit or unit, above_sea, IDENTITY, {"heights": reason})


def _centred(placement: Placement, bounds: Floats, name: str, where: Place) -> Placement:
    """With its frame, and its facts in full."""
    longitude, latitude, height = placement.to_geodetic(*bounds.mean(0))
    if not (np.isfinite(longitude + latitude) and abs(height) < _FAR_FROM_SURFACE):
        message = f"read in the CRS {name!r}, the data lies far from the Earth's surface"
        raise X3DError(f"{message}; give the right one with --crs, or --crs none to keep it flat", where)
    frame = WGS84.local_frame(WGS84.to_cartesian(longitude, latitude, height))
    unit = next((name for name, size in METRES_IN.items() if abs(abs(placement.height_unit) - size) < 1e-9), "units")
    heights = f"in {unit} {_describe_heights(placement.above_sea, placement.facts['heights'], frame)}"
    return replace(placement, frame=frame, facts={"placed": f"at {_position(frame)}, by {name!r}", "heights": heights})


def _position(frame: Floats) -> str:
    longitude, latitude = np.degrees(WGS84.to_geodetic(frame[:3, 3])[:2])
    return f"{abs(longitude):.5f}° {'EW'[int(longitude < 0)]} {abs(latitude):.5f}° {'NS'[int(latitude < 0)]}"


def _describe_heights(above_sea: bool, reason: str, frame: Floats) -> str:
    reason = reason if reason == "assumed" else f"says {reason}"
    if not above_sea:
        return f"above the ellipsoid ({reason})"
    shift = geoid_height(*WGS84.to_geodetic(frame[:3, 3])[:2])
    return f"above sea level ({reason}), made ellipsoidal with EGM96 ({shift:+.1f} m)"
