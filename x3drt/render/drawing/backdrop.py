"""The bound Background: sky, ground and panorama."""

import math
from dataclasses import replace

import numpy as np

from x3drt.components.environmental_effects import PANORAMA_SIDES, X3DBackgroundNode
from x3drt.components.texturing import MultiTexture, X3DSingleTextureNode
from x3drt.core.node import Node, resolve
from x3drt.core.rasters import Bitmap
from x3drt.geometry.arrays import Array, Floats, normalized
from x3drt.geometry.runs import grid_triangles
from x3drt.render import gl
from x3drt.render.drawing.lens import Lens, Reach
from x3drt.render.drawing.sketch import Sketch
from x3drt.render.resident.cube_maps import FACES
from x3drt.render.resident.textures import Image, Textures
from x3drt.runtime.camera import Camera

#: Of the spheres, in a full circle.
_STEPS = 48
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)], np.float64)


class Backdrop:
    def __init__(self, sketch: Sketch, textures: Textures) -> None:
        self._sketch, self._textures = sketch, textures
        self._domes: dict[X3DBackgroundNode, tuple[tuple[Array, ...], Floats, Floats]] = {}
        self._drawn: list[X3DBackgroundNode] = []
        self._images: list[Image] = []
        self._earlier_images: list[Image] = []

    def draw(self, node: X3DBackgroundNode, matrix: Floats, camera: Camera) -> int:
        """Blends it into the viewport, with no regard to depth. Gives the number of draw calls."""
        opacity, calls = min(1.0, 1 - node.transparency), 0
        if not opacity > 0:
            return 0
        self._drawn.append(node)
        lens = Lens(replace(camera, ortho_height=None), Reach(near=0.01), 0, 2)
        turn = (lens.rotation @ normalized(matrix[:3, :3].T).T).T
        if len(node.skyColor) > 1 or len(node.groundColor) or opacity < 1:
            points, colors = self._dome(node)
            self._sketch.draw(gl.TRIANGLES, lens, points @ turn, np.insert(colors, 3, opacity, 1))
            calls += 1
        elif len(node.skyColor):
            gl.ClearColor(*node.skyColor[0].tolist(), 1)
            gl.Clear(gl.COLOR_BUFFER_BIT)
        for side, texture in zip(PANORAMA_SIDES, node.panorama(), strict=False):
            if (bitmap := _bitmap(texture)) is not None:
                image, (ahead, up) = self._textures.flat(bitmap), FACES[side]
                image.users += 1
                self._images.append(image)
                corners = ahead + (2 * _SQUARE - 1) @ [np.cross(ahead, up), up]
                paints = np.column_stack([_SQUARE, [(image.layer, opacity)] * len(_SQUARE)])
                self._sketch.draw(gl.TRIANGLES, lens, corners @ turn, paints, image)
                calls += 1
        return calls

    def end_frame(self) -> None:
        """Lets go of what the frame has not used."""
        for image in self._earlier_images:
            image.users -= 1
        self._textures.free_unused(self._earlier_images)
        self._earlier_images, self._images = self._images, []
        self._domes = {node: dome for node, dome in self._domes.items() if node in self._drawn}
        self._drawn = []

    def _dome(self, node: X3DBackgroundNode) -> tuple[Floats, Floats]:
        fields = node.skyAngle, node.skyColor, node.groundAngle, node.groundColor
        known = self._domes.get(node)
        if known is None or any(old is not new for old, new in zip(known[0], fields, strict=True)):
            # The ground ends at its last angle, or with only one colour at the horizon.
            horizon = node.groundAngle.max() if len(node.groundAngle) else math.pi / 2
            sky, ground = _bands(*fields[:2], math.pi, 1), _bands(*fields[2:], min(math.pi / 2, horizon), -1)
            known = self._domes[node] = fields, np.concatenate([sky[0], ground[0]]), np.concatenate([sky[1], ground[1]])
        return known[1:]


def _bands(angles: Floats, colors: Floats, last: float, pole: int) -> tuple[Floats, Floats]:
    """The corners and colours of triangles on the unit sphere, from a pole to the angle `last`."""
    if not (len(colors) and last > 0):
        return np.zeros((0, 3)), np.zeros((0, 3))
    keys = np.maximum.accumulate(np.nan_to_num(np.append(0, angles[: len(colors) - 1])))
    keys += 1e-6 * np.arange(len(keys))  # an angle given twice is a sharp edge
    rings = np.sort(np.append(np.linspace(0, last, _STEPS // 2 + 1), keys[keys < last]))
    around = np.linspace(0, 2 * math.pi, _STEPS + 1)
    radius, height = np.sin(rings)[:, None], pole * np.cos(rings)[:, None]
    points = np.stack(np.broadcast_arrays(radius * np.sin(around), height, radius * np.cos(around)), -1)
    shades = np.column_stack([np.interp(rings, keys, channel) for channel in colors[: len(keys)].T])
    corners = grid_triangles(len(rings), len(around)).ravel()
    return points.reshape(-1, 3)[corners], shades[corners // len(around)]


def _bitmap(field: Node | None) -> Bitmap | None:
    multi = resolve(field, MultiTexture)
    texture = resolve(multi.texture[0] if multi and multi.texture else field, X3DSingleTextureNode)
    return texture.bitmap() if texture else None
