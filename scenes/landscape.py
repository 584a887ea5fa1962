"""A quadtree landscape of Tiles and Inlines, to show refinement and unloading: press B in the viewer, then zoom.

python scenes/landscape.py FOLDER [LEVELS]
"""

import sys
from pathlib import Path

import numpy as np

import x3drt
from x3drt import nodes

SIZE = 16_000.0  # metres along a side
CELLS = 24  # along a side of one tile
WAVES = np.random.default_rng(11).uniform(0, 2 * np.pi, (7, 4, 2))  # by octave: directions and phases
SUN = np.array([-0.6, 0.55, -0.3]) / np.linalg.norm([-0.6, 0.55, -0.3])
BANDS = {0: (0.72, 0.68, 0.5), 25: (0.33, 0.52, 0.24), 350: (0.2, 0.38, 0.2), 650: (0.47, 0.42, 0.36), 1000: (1, 1, 1)}


def height(x, z):
    """Ridged waves, halved in height at each octave. The sea lies at 0."""
    total = 0
    for octave, waves in enumerate(WAVES):
        pace = 2.1**octave / 2200
        swell = sum(np.sin(pace * (x * np.cos(way) + z * np.sin(way)) + phase) for way, phase in waves) / 3
        total = total + (0.42 - np.abs(swell)) * 1000 / 2.2**octave
    return np.maximum(total + 30, 0)


def colours(x, y, z, step):
    slope = np.stack(
        [height(x - step, z) - height(x + step, z), 2 * step + 0 * x, height(x, z - step) - height(x, z + step)]
    )
    light = 0.45 + 0.7 * np.clip(SUN @ (slope / np.linalg.norm(slope, axis=0)), 0, 1)
    land = np.stack([np.interp(y, list(BANDS), channel) for channel in zip(*BANDS.values(), strict=True)], 1)
    return np.where(y[:, None] > 0, land * light[:, None], (0.16, 0.36, 0.55)).clip(0, 1).round(2)


def patch(west, north, side):
    """The Shape of one tile, and its lowest and highest point. Its rim hangs down, to close gaps between levels."""
    step, lines = side / CELLS, np.arange(-1, CELLS + 2)
    column, row = (grid.ravel() for grid in np.meshgrid(lines, lines))
    x, z = west + column.clip(0, CELLS) * step, north + row.clip(0, CELLS) * step
    ground = height(x, z)
    y = ground - step * ((np.minimum(column, row) < 0) | (np.maximum(column, row) > CELLS))
    corner = (np.arange(len(lines) - 1)[:, None] * len(lines) + np.arange(len(lines) - 1)).reshape(-1, 1)
    geometry = nodes.IndexedTriangleSet(
        index=(corner + np.array([0, len(lines), 1, 1, len(lines), len(lines) + 1])).ravel(),
        solid=False,
        coord=nodes.Coordinate(point=np.stack([x, y, z], 1).round(1)),
        color=nodes.Color(color=colours(x, ground, z, step / 2)),
    )
    return nodes.Shape(geometry=geometry), y.min() - 1, y.max() + 1


def tile(scene, folder, levels, level=0, column=0, row=0):
    """Writes the files of a tile and those below it. Returns the Tile, and its lowest and highest point."""
    side = SIZE / 2**level
    west, north = column * side - SIZE / 2, row * side - SIZE / 2
    shape, low, high = patch(west, north, side)
    name = f"tiles/{level}-{column}-{row}.x3d"
    x3drt.save(x3drt.Scene([shape]), folder / name)
    quarters = [(2 * column + across, 2 * row + down) for down in (0, 1) for across in (0, 1)]
    finer = [tile(scene, folder, levels, level + 1, *quarter) for quarter in quarters if level + 1 < levels]
    low, high = min([low] + [child[1] for child in finer]), max([high] + [child[2] for child in finer])
    centre = west + side / 2, (low + high) / 2, north + side / 2
    node = nodes.Tile(
        boundingVolume=[*centre, side / 2, 0, 0, 0, (high - low) / 2, 0, 0, 0, side / 2],
        geometricError=2 * side / CELLS if finer else 0,
        content=nodes.Inline(url=[name], load=False),
        children=[child[0] for child in finer],
    )
    scene.add_route(node, "showContent", node.content, "load")
    return node, low, high


if __name__ == "__main__":
    folder, scene = Path(sys.argv[1]), x3drt.Scene()
    root, _, _ = tile(scene, folder, int(sys.argv[2]) if len(sys.argv) > 2 else 6)
    view = nodes.Viewpoint(description="South", position=(0, 2100, 7600), orientation=(1, 0, 0, -0.33))
    sky = nodes.Background(skyColor=[(0.3, 0.5, 0.85), (0.55, 0.72, 0.93), (0.85, 0.9, 0.95)], skyAngle=[1.3, 1.6])
    scene.nodes = [view, sky, root]
    x3drt.save(scene, folder / "scene.x3d")
