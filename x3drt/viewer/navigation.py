"""Moving the camera: orbit, pan, zoom and fly. No window is needed for any of it."""

import math
from dataclasses import replace

import numpy as np

from x3drt.geometry.arrays import Floats, normalized
from x3drt.geometry.ellipsoid import WGS84
from x3drt.geometry.rotations import matrix_from_axis_angle
from x3drt.runtime.camera import Camera

#: The view stops this short of straight up or down, where left and right would swap.
_POLE_GAP = 0.02


class Navigator:
    """Keeps the horizon level. Pixels count from the top left."""

    def __init__(self, camera: Camera, pivot: Floats, up: Floats) -> None:
        self.camera, self.pivot = camera, pivot
        self._up = up

    @property
    def up(self) -> Floats:
        """On the globe, it follows the ground."""
        return WGS84.local_frame(self.pivot)[:3, 2] if WGS84.is_near_surface(self.pivot) else self._up

    @property
    def distance(self) -> float:
        return float(np.linalg.norm(self.pivot - self.camera.position)) or 1.0

    def aim_at(self, x: float, y: float, depth: float) -> None:
        """Makes the point under a pixel the pivot. Where nothing is drawn, the pivot stays."""
        if math.isfinite(depth):
            origin, direction = self.camera.bearing(x, y)
            self.pivot = origin + direction * depth

    def orbit(self, dx: float, dy: float) -> None:
        self._turn(self.pivot, -math.pi / self.camera.size[1] * np.array([dx, dy]))

    def look(self, dx: float, dy: float) -> None:
        self._turn(np.array(self.camera.position), self.camera.fovy / self.camera.size[1] * np.array([dx, dy]))

    def pan(self, dx: float, dy: float) -> None:
        """The pivot stays under the pointer."""
        right, up, back, position = self.camera.world_from_eye[:3].T
        self._shift((up * dy - right * dx) * self._metres_per_pixel(abs((position - self.pivot) @ back)))

    def zoom(self, steps: float) -> None:
        kept = 0.8**steps
        self._shift((self.pivot - self.camera.position) * (1 - kept))
        if self.camera.ortho_height:
            self.camera = replace(self.camera, ortho_height=self.camera.ortho_height * kept)

    def fly(self, rightwards: float, upwards: float, forwards: float) -> None:
        """By these shares of the distance to the pivot, so that speed follows the scale of what is seen."""
        right, _, back, _ = self.camera.world_from_eye[:3].T
        step = (right * rightwards + self.up * upwards - back * forwards) * self.distance
        self._shift(step)
        self.pivot = self.pivot + step

    def _metres_per_pixel(self, depth: float) -> float:
        return (1 if self.camera.ortho_height else depth) / self.camera.pixels_per_metre

    def _shift(self, step: Floats) -> None:
        self.camera = replace(self.camera, position=(self.camera.position + step).tolist())

    def _turn(self, centre: Floats, angles: Floats) -> None:
        right, top, back, position = self.camera.world_from_eye[:3].T
        up = normalized(self.up)
        pitch = math.atan2(-back @ up, top @ up)
        steepest = max(math.pi / 2 - _POLE_GAP, abs(pitch))
        tilt = min(max(pitch + angles[1], -steepest), steepest) - pitch
        turn = matrix_from_axis_angle((*up, angles[0])) @ matrix_from_axis_angle((*right, tilt))
        moved = centre + turn @ (position - centre)
        self.camera = replace(
            self.camera, position=moved.tolist(), direction=(turn @ -back).tolist(), up=(turn @ top).tolist()
        )
