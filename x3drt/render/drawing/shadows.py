"""Shadow maps: the depth of the scene as each light with `shadows` sees it. They are drawn again after a change."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from x3drt.core.diagnostics import Diagnostics
from x3drt.geometry.arrays import Array, Floats
from x3drt.render import gl
from x3drt.render.drawing.lens import Lens
from x3drt.render.drawing.lights import Lights
from x3drt.render.drawing.recipes import FIRST_MAP_UNIT
from x3drt.render.resident.appearances import MOST_TEXTURES
from x3drt.render.resident.cube_maps import FACES
from x3drt.runtime.camera import Camera

#: One for a directional light or a narrow spot, and six for any other.
MOST_MAPS = 24
_UNIT = FIRST_MAP_UNIT + MOST_TEXTURES
_WIDEST_CONE = 1.2  # the largest cut-off angle that one map serves


class Shade(NamedTuple):
    """What lit shapes need to know of the maps."""

    defines: tuple[str, ...]
    uniforms: dict[str, Array | int]
    #: By the light's row.
    first_maps: dict[int, int]


NO_SHADE = Shade((), {}, {})


class Shadows:
    def __init__(self, diagnostics: Diagnostics) -> None:
        self.bytes = 0
        self._diagnostics = diagnostics
        self._texture, self._framebuffer = gl.create("Textures"), gl.create("Framebuffers")
        self._shape = 0, 0
        self._version: object = None
        self._maps: list[tuple[Lens, float, bool]] = []  # with the light's shadowIntensity, and whether it has six
        self._first_maps: dict[int, int] = {}

    def update(self, lights: Lights, around: Floats, version: object, draw: Callable[[Camera], Lens]) -> None:
        """Has `draw` fill each map, unless `version` is as before. `around` is a sphere that holds the scene."""
        if version == self._version:
            return
        self._version, self._maps, self._first_maps = version, [], {}
        # A sun's map spans the whole scene, and there is room to make it finer.
        side = 1024 if lights.in_world[list(lights.casters), 0, 3].any() or len(lights.casters) > 2 else 2048
        planned: list[tuple[Camera, float, bool]] = []
        for row, intensity in lights.casters.items():
            cameras = _cameras(lights.in_world[row], around, side) if lights.shining[row] else []
            if len(planned) + len(cameras) > MOST_MAPS:
                self._diagnostics.warn(f"the lights need more than {MOST_MAPS} shadow maps, so some cast no shadows")
            elif cameras:
                self._first_maps[row] = len(planned)
                planned += [(camera, intensity, len(cameras) > 1) for camera in cameras]
        if planned:
            outer = gl.integer(gl.FRAMEBUFFER_BINDING)
            self._make_room(side, len(planned))
            for layer, (camera, intensity, is_cube) in enumerate(planned):
                gl.FramebufferTextureLayer(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, self._texture, 0, layer)
                self._maps.append((draw(camera), intensity, is_cube))
            gl.BindFramebuffer(gl.FRAMEBUFFER, outer)

    def seen_by(self, viewer: Lens) -> Shade:
        """Binds the maps. See lighting.glsl for the five rows of each."""
        if not self._maps:
            return NO_SHADE
        gl.ActiveTexture(gl.TEXTURE0 + _UNIT)
        gl.BindTexture(gl.TEXTURE_2D_ARRAY, self._texture)
        rows = np.zeros((len(self._maps), 5, 4), np.float32)
        for own, (lens, intensity, is_cube) in zip(rows, self._maps, strict=True):
            own[:4] = lens.clip_from_other_eye(viewer)
            own[4] = intensity, 1 / lens.camera.pixels_per_metre, is_cube, 1 / self._shape[0]
        return Shade((f"SHADOW_MAPS {len(rows)}",), {"shadow_views": rows, "shadow_maps": _UNIT}, self._first_maps)

    def close(self) -> None:
        gl.delete("Framebuffers", self._framebuffer)
        gl.delete("Textures", self._texture)

    def _make_room(self, side: int, layers: int) -> None:
        gl.BindFramebuffer(gl.FRAMEBUFFER, self._framebuffer)
        if self._shape == (side, layers):
            return
        self._shape, self.bytes, kind = (side, layers), 4 * side * side * layers, gl.TEXTURE_2D_ARRAY
        gl.ActiveTexture(gl.TEXTURE0 + _UNIT)
        gl.BindTexture(kind, self._texture)
        gl.TexImage3D(kind, 0, gl.DEPTH_COMPONENT32F, side, side, layers, 0, gl.DEPTH_COMPONENT, gl.FLOAT, None)
        gl.TexParameteri(kind, gl.TEXTURE_MIN_FILTER, gl.LINEAR)
        gl.TexParameteri(kind, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE)
        gl.TexParameteri(kind, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE)
        gl.TexParameteri(kind, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE)
        gl.TexParameteri(kind, gl.TEXTURE_COMPARE_FUNC, gl.GEQUAL)
        gl.DrawBuffer(gl.NONE)
        gl.ReadBuffer(gl.NONE)


def _cameras(light: Floats, around: Floats, side: int) -> list[Camera]:
    """From a light's rows in world coordinates."""
    place, cut_off, axis, size = light[0, :3], light[3, 3], light[4, :3].tolist(), (side, side)
    if not light[0, 3]:
        eye = (around[:3] + place * (2 * around[3] + 1)).tolist()
        possible = any(axis) and around[3] and math.isfinite(sum(eye))
        return [Camera(eye, axis, size=size, ortho_height=2 * around[3])] if possible else []
    if 0 < cut_off <= _WIDEST_CONE and any(axis):
        return [Camera(place.tolist(), axis, fovy=2 * cut_off, size=size)]
    return [Camera(place.tolist(), ahead, up, math.pi / 2, size) for ahead, up in FACES.values()]
