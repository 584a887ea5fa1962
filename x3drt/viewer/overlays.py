"""Lines drawn over the scene to show how selection works."""

import colorsys

import numpy as np

from x3drt.geometry.arrays import Floats
from x3drt.geometry.transforms import transform_points
from x3drt.geometry.volumes import outlines
from x3drt.runtime.camera import Camera
from x3drt.runtime.world import World

#: Segments (n, 2, 3) in world coordinates, and their colours (n, 3).
Lines = tuple[Floats, Floats]

_LEVEL_COLOURS = np.array([colorsys.hsv_to_rgb(level * 0.38 % 1, 0.8, 1) for level in range(16)])


def volume_lines(world: World) -> list[Lines]:
    """The volumes of the drawn tiles, in a colour for each level."""
    if world.tiles is None:
        return []
    tree, selector = world.tiles.tree, world.tiles.selector
    rows = selector.drawn_rows()
    matrices = selector.views["world_from_tree"][world.tiles.views_of(rows)]
    colours = _LEVEL_COLOURS.take([tree.entries[row].depth for row in rows.tolist()], 0, mode="wrap")
    return [
        (
            transform_points(matrices[chosen, None, None], segments).reshape(-1, 2, 3),
            colours[chosen].repeat(segments.shape[1], 0),
        )
        for chosen, segments in outlines(tree.volumes.records[tree.rows.records["volume"][rows]])
    ]


def frustum_lines(camera: Camera, reach: float) -> Lines:
    """The edges of what a camera sees, out to a distance."""
    half = np.array(camera.size) / 2 / camera.pixels_per_metre
    rim = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * half
    near, far = (np.column_stack([rim * (1 if camera.ortho_height else z), [-z] * 4]) for z in (0, reach))
    segments = np.concatenate([np.stack([near, far], 1), np.stack([far, np.roll(far, 1, 0)], 1)])
    return transform_points(camera.world_from_eye, segments), np.ones((len(segments), 3))


def joined(parts: list[Lines]) -> Lines | None:
    if not parts:
        return None
    segments, colours = zip(*parts, strict=True)
    return np.concatenate(segments), np.concatenate(colours)
