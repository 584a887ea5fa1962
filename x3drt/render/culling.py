"""Which items a camera can see."""

from typing import NamedTuple

import numpy as np

from x3drt.geometry.arrays import Bools, Floats
from x3drt.render.inventory import Inventory
from x3drt.runtime.camera import SELECTION_NEAR, Camera


class Seen(NamedTuple):
    #: For each item.
    in_view: Bools
    culled: int
    #: All that is shown lies between these distances along the view.
    nearest: float
    farthest: float


class Culler:
    """Tests the box around everything first, and then each item's sphere against the planes that cut that box."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._measured: tuple[int, Bools | None] = -1, None

    def cull(self, camera: Camera) -> Seen:
        items, shown = self._inventory.items, self._inventory.shown
        if self._measured[0] != items.motion or self._measured[1] is not shown:
            self._measure(shown)
        if not self._count:
            return Seen(self._shown, 0, 1.0, 1.0)
        normals = camera.frustum[:, :3] @ camera.world_from_eye[:3, :3].T
        lengths = np.sqrt((normals * normals).sum(1))
        normals /= lengths[:, None]
        offsets = camera.frustum[:, 3] / lengths - normals @ camera.position
        offsets[-1] += SELECTION_NEAR  # through the eye: the near plane is not chosen yet
        middle, spread = normals @ self._centre + offsets, np.abs(normals) @ self._half_size
        in_view, cutting = self._shown, middle < spread
        if cutting.any():
            planes = np.column_stack([normals[cutting], np.ones(cutting.sum())])
            in_view = in_view & (planes @ self._spheres >= -offsets[cutting, None]).all(0)
        culled = self._count - np.count_nonzero(in_view)
        return Seen(in_view, int(culled), float(middle[-1] - spread[-1]), float(middle[-1] + spread[-1]))

    def around(self) -> Floats:
        """The centre and the radius of a sphere around all that was shown at the last `cull`."""
        return np.append(self._centre, np.linalg.norm(self._half_size)) if self._count else np.zeros(4)

    def _measure(self, shown: Bools) -> None:
        items = self._inventory.items
        self._measured = items.motion, shown
        self._spheres = np.ascontiguousarray(items.sphere[: items.end].T)
        self._shown = shown & (self._spheres[3] >= 0)
        self._count = int(np.count_nonzero(self._shown))
        if self._count:
            spheres = self._spheres if self._count == len(shown) else self._spheres.compress(self._shown, 1)
            low, high = (spheres[:3] - spheres[3]).min(1), (spheres[:3] + spheres[3]).max(1)
            self._centre, self._half_size = (low + high) / 2, (high - low) / 2
