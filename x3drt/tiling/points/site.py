"""Where the clouds of one job lie: a frame that they share, and the octree's cube in it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from x3drt.core.diagnostics import X3DError
from x3drt.geometry.arrays import Floats
from x3drt.geometry.bounds import around_points
from x3drt.tiling.options import Options
from x3drt.tiling.placement import Placement, place
from x3drt.tiling.points.clouds import Cloud
from x3drt.tiling.points.morton import Cube

_LATTICE = np.reshape(np.meshgrid(*(np.linspace(0, 1, count) for count in (5, 5, 2))), (3, -1)).T
#: Doubles could tell apart far less than any scanner does. Metres, and a share of the whole for small things.
_FINEST, _FINEST_SHARE = 1e-4, 2**-22


class Site(NamedTuple):
    #: One for each cloud, all with the same frame.
    placements: list[Placement]
    cube: Cube
    #: The lowest and the highest local z.
    heights: Floats
    #: Metres between positions that the files can tell apart.
    resolution: float

    @property
    def tolerance(self) -> float:
        """How far placing may move a point."""
        return self.resolution / 10


def lay_out(files: list[Cloud], options: Options) -> Site:
    """The clouds have bounds. Those that state the same reference are placed as one."""
    groups: dict[object, list[Cloud]] = {}
    for cloud in files:
        groups.setdefault(_reference(cloud), []).append(cloud)
    placed = {reference: _place(group, options) for reference, group in groups.items()}
    first = placed[_reference(files[0])]
    if odd := [cloud for cloud in files if bool(placed[_reference(cloud)].crs) != bool(first.crs)]:
        names = f"{files[0].path.name} and {odd[0].path.name}"
        raise X3DError(f"only one of {names} has a CRS; give the one of both with --crs")
    placements = [replace(placed[_reference(cloud)], frame=first.frame) for cloud in files]
    local = np.concatenate([_outline(cloud, one) for cloud, one in zip(files, placements, strict=True)])
    low, high = np.nanmin(local, 0), np.nanmax(local, 0)
    side = float((high - low).max()) or 1.0
    if side > 1e12:
        raise X3DError(f"the points are {side:.3g} m apart, which cannot be right", files[0].place)
    resolution = min(_resolution(cloud, one) for cloud, one in zip(files, placements, strict=True))
    cube = Cube(low - side / 1000, side * 1.002)
    return Site(placements, cube, np.array([low[2], high[2]]), max(resolution, min(_FINEST, side * _FINEST_SHARE)))


def _reference(cloud: Cloud) -> object:
    return cloud.crs, cloud.height_unit, cloud.ellipsoidal


def _bounds(cloud: Cloud) -> Floats:
    assert cloud.bounds is not None
    return cloud.bounds


def _place(group: list[Cloud], options: Options) -> Placement:
    cloud, corners = group[0], np.concatenate(list(map(_bounds, group)))
    stated = cloud.ellipsoidal and not (options.heights or options.origin)
    chosen = replace(options, heights="ellipsoid") if stated else options
    placement = place(chosen, around_points(corners), cloud.crs, cloud.place, cloud.height_unit)
    if stated and "heights" in placement.facts:
        placement.facts["heights"] = placement.facts["heights"].replace("--heights", "the file")
    return placement


def _outline(cloud: Cloud, placement: Placement) -> Floats:
    low, high = _bounds(cloud)
    local = placement.to_local(*(low + (high - low) * _LATTICE).T)
    return np.where(np.isfinite(local), local, np.nan)


def _resolution(cloud: Cloud, placement: Placement) -> float:
    middle, steps = _bounds(cloud).mean(0), cloud.steps(_bounds(cloud))
    moves = placement.to_local(*(middle + np.diag(steps)).T) - placement.to_local(*middle)
    return float(np.nan_to_num(np.linalg.norm(moves, axis=1)).min())
