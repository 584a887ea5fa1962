"""A cross-section carried along a spine, by the rules of the Extrusion node."""

import numpy as np

from x3drt.geometry.arrays import Bools, Floats, Ints, normalized
from x3drt.geometry.grids import unit_square
from x3drt.geometry.polygons import Binding, Polygons, Style
from x3drt.geometry.rotations import matrix_from_axis_angle
from x3drt.geometry.runs import separated

_STRAIGHT = 1e-5  # the sine of a bend that is only the rounding of the points' digits


def spine_frames(spine: Floats) -> Floats:
    """(n, 3, 3): the X, Y and Z axes, as columns, of the plane of each spine point."""
    moves = np.append(True, (spine[1:] != spine[:-1]).any(1))
    points = spine[moves].astype(np.float64)  # coincident points share a plane
    if len(points) < 2:
        return np.tile(np.eye(3), (len(spine), 1, 1))
    steps = np.diff(points, axis=0)
    closed = (points[0] == points[-1]).all()
    before = np.concatenate([steps[-1:] if closed else steps[:1], steps])
    after = np.concatenate([steps, steps[:1] if closed else steps[-1:]])
    y, z = normalized(before + after), np.cross(normalized(before), normalized(after))
    bends = np.linalg.norm(z, axis=1) > _STRAIGHT
    if not bends.any():
        return np.tile(_turn_from_y(normalized(steps[0])), (len(spine), 1, 1))
    y, z = y[_last_defined(y.any(1))], normalized(z[_last_defined(bends)])
    z[1:] *= np.cumprod(np.where(np.einsum("ij,ij->i", z[1:], z[:-1]) < 0, -1, 1))[:, None]
    if closed:
        z[-1] = z[0]
    return np.stack([normalized(np.cross(y, z)), y, z], -1)[np.cumsum(moves) - 1]


@np.errstate(all="ignore")
def sweep(section: Floats, spine: Floats, scales: Floats, orientations: Floats) -> Floats:
    """(spine, section, 3). A list that is too short repeats its last value."""
    rows = np.arange(len(spine))
    frames = spine_frames(spine)
    if len(orientations):
        frames = frames @ matrix_from_axis_angle(orientations).take(rows, 0, mode="clip")
    axes = frames[:, :, ::2].swapaxes(1, 2)
    if len(scales):
        axes = axes * scales.take(rows, 0, mode="clip")[:, :, None]
    return section @ axes + spine[:, None]


@np.errstate(all="ignore")
def skin(rings: Floats, section: Floats, caps: tuple[bool, bool], style: Style) -> Polygons:
    """The sides between the rings, and the caps on the first and the last. The edge of a cap stays sharp."""
    rows, columns, _ = rings.shape
    texels = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    joints, closed = texels.copy(), bool((section[0] == section[-1]).all())
    if closed:
        joints[:, -1] = joints[:, 0]
    if np.abs(rings[0] - rings[-1]).max() <= 1e-6 * np.ptp(rings[0], axis=0).max():
        joints[-1] = joints[0]
    points, tex_coords = [rings.reshape(-1, 3)], [unit_square(columns, rows)]
    index, tex_index = [_quads(joints)], [_quads(texels)]
    outline = section[: columns - closed]
    for wanted, ring, turn in zip(caps, (rings[0], rings[-1]), (-1, 1), strict=True):
        if wanted:
            face = separated(sum(map(len, points)) + np.arange(len(outline))[None, ::turn])
            points.append(ring[: len(outline)])
            tex_coords.append((outline - outline.min(0)) / (np.ptp(outline, axis=0).max() or 1))
            index.append(face)
            tex_index.append(face)
    mapped = np.concatenate([part.reshape(-1, 2) for part in tex_coords], dtype=np.float32)
    texture = Binding(mapped, np.concatenate(tex_index))
    return Polygons(np.concatenate(points, dtype=np.float32), np.concatenate(index), style, tex_coords=(texture,))


def _quads(grid: Ints) -> Ints:
    return separated(np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], -1).reshape(-1, 4))


def _last_defined(defined: Bools) -> Ints:
    """For each item, itself or the last one before it that is defined; or else the first that is."""
    return np.maximum.accumulate(np.where(defined, np.arange(len(defined)), defined.argmax()))


def _turn_from_y(direction: Floats) -> Floats:
    x, y, z = direction
    axis = (z, 0, -x) if x or z else (0, 0, 1)
    return matrix_from_axis_angle((*axis, np.arctan2(np.hypot(x, z), y)))
