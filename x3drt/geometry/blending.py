"""Ways to go from one value to another: along a line, round a sphere, or through hues.

Values lie along the last axis, and a weight has the shape of the other axes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from x3drt.geometry import rotations
from x3drt.geometry.arrays import Floats, normalized


class Space(NamedTuple):
    """`blend` works on what `encode` makes of a field's values, and `decode` turns its result back."""

    encode: Callable[[Floats], Floats]
    blend: Callable[[Floats, Floats, Floats], Floats]
    decode: Callable[[Floats], Floats]

    def mean(self, values: Floats, weights: Floats) -> Floats:
        """The weighted mean of (k, n, width) encoded values, by blending neighbours. Weights are above zero."""
        while len(values) > 1:
            paired = len(values) // 2 * 2
            sums = weights[:paired:2] + weights[1:paired:2]
            blended = self.blend(values[:paired:2], values[1:paired:2], (weights[1:paired:2] / sums)[:, None])
            values, weights = np.concatenate([blended, values[paired:]]), np.concatenate([sums, weights[paired:]])
        return values[0]


def lerp(start: Floats, end: Floats, weight: Floats) -> Floats:
    weight = weight[..., None]
    return start * (1 - weight) + end * weight  # exact at both ends


def hsv_from_rgb(rgb: Floats) -> Floats:
    """The hue is in turns."""
    red, green, blue = np.moveaxis(rgb, -1, 0)
    value, chroma = rgb.max(-1), np.ptp(rgb, axis=-1)
    sixths = np.choose(rgb.argmax(-1), [green - blue, blue - red + 2 * chroma, red - green + 4 * chroma])
    hue = sixths / np.where(chroma > 0, 6 * chroma, 1) % 1
    return np.stack([hue, chroma / np.where(value > 0, value, 1), value], -1)


def rgb_from_hsv(hsv: Floats) -> Floats:
    sector = (np.array([5, 3, 1]) + 6 * hsv[..., :1]) % 6
    return hsv[..., 2:] * (1 - hsv[..., 1:2] * np.minimum(sector, 4 - sector).clip(0, 1))


def _blend_hsv(start: Floats, end: Floats, weight: Floats) -> Floats:
    """The shorter way round the hues. A grey has no hue, so it takes the other colour's."""
    first = np.where(start[..., 1] > 0, start[..., 0], end[..., 0])
    turn = np.where(end[..., 1] > 0, end[..., 0] - first, 0)
    blended = lerp(start, end, weight)
    blended[..., 0] = (first + (turn - turn.round()) * weight) % 1
    return blended


def _hermite(start: Floats, end: Floats, weight: Floats) -> Floats:
    """Each knot is a value, the tangent that leaves it and the tangent that arrives."""
    width, s = start.shape[-1] // 3, weight[..., None]
    ends = lerp(start[..., :width], end[..., :width], weight * weight * (3 - 2 * weight))
    return ends + s * (1 - s) * (start[..., width : 2 * width] * (1 - s) - end[..., 2 * width :] * s)


def _squad(start: Floats, end: Floats, weight: Floats) -> Floats:
    """Each knot is a quaternion and its control point; see `squad_knots`."""
    outer = rotations.shortest_slerp(start[..., :4], end[..., :4], weight)
    inner = rotations.shortest_slerp(start[..., 4:], end[..., 4:], weight)
    return rotations.shortest_slerp(outer, inner, 2 * weight * (1 - weight))


def squad_knots(axis_angles: Floats, closed: bool) -> Floats:
    """Shoemake's control points, which give a path of rotations no corners at its keys."""
    points = rotations.quaternion_from_axis_angle(axis_angles)
    before, after = neighbours(points, closed)
    bend = -(_arc(points, before) + _arc(points, after)) / 4
    if not closed:
        bend[[0, -1]] = 0
    angle = np.linalg.norm(bend, axis=-1, keepdims=True)
    return np.hstack([points, points * np.cos(angle) + bend * np.sinc(angle / np.pi)])


def _arc(start: Floats, end: Floats) -> Floats:
    """The tangent at one quaternion that leads the shorter way to another, as long as the way is."""
    cosine = np.einsum("...i,...i->...", start, end)[..., None]
    return normalized(end - start * cosine) * np.copysign(np.arccos(np.abs(cosine).clip(0, 1)), cosine)


def neighbours(points: Floats, closed: bool) -> tuple[Floats, Floats]:
    """The point before each and the one after. A closed path's last point is its first again."""
    first, last = (points[-2:-1], points[1:2]) if closed and len(points) > 1 else (points[:1], points[-1:])
    return np.concatenate([first, points[:-1]]), np.concatenate([points[1:], last])


LINEAR = Space(np.asarray, lerp, np.asarray)
COLOR = Space(hsv_from_rgb, _blend_hsv, rgb_from_hsv)
DIRECTION = Space(normalized, rotations.slerp, np.asarray)
ROTATION = Space(rotations.quaternion_from_axis_angle, rotations.shortest_slerp, rotations.axis_angle_from_quaternion)
HERMITE = Space(np.asarray, _hermite, np.asarray)
SQUAD = Space(np.asarray, _squad, rotations.axis_angle_from_quaternion)
