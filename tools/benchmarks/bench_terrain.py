"""Tiling terrain: the triangles that a TIN saves, and the time and memory that large DEMs take."""

import re
import sys
from pathlib import Path

from tools.benchmarks import harness
from tools.benchmarks.harness import Figure, Result, benchmark

_CELL = 10  # metres
_STRIP = 500


def write_dem(path, side, seed):
    """Fractal hills in UTM, with about 1,500 m of relief. A strip at a time, as the DEM may not fit in memory."""
    import numpy as np
    import rasterio
    from rasterio.windows import Window

    from x3drt.geometry.grids import bilinear

    side, random = int(side), np.random.default_rng(int(seed))
    octaves = [(2**k, random.uniform(-1, 1, (side // 2**k + 2,) * 2).astype("f4")[..., None]) for k in range(2, 10)]
    place = {"crs": "EPSG:32632", "transform": rasterio.Affine(_CELL, 0, 450_000, 0, -_CELL, 5_200_000)}
    with rasterio.open(path, "w", "GTiff", side, side, 1, dtype="float32", tiled=True, **place) as file:
        for top in range(0, side, _STRIP):
            rows, columns = np.arange(top, min(top + _STRIP, side))[:, None], np.arange(side)
            heights = 1000 + sum(size * bilinear(noise, columns / size, rows / size)[..., 0] for size, noise in octaves)
            file.write(heights.astype("f4"), 1, Window(0, top, side, len(rows)))
    return {}


def dem(run, side):
    return run.written("dem", ".tif", write_dem, side)


def tiling(run, side):
    """The memory is that of the largest process."""
    with harness.scratch() as folder:
        figure = harness.x3drt("tile", dem(run, side), "-o", folder, "--max-error", 3, repeats=1)
    return Result(f"Tile a {side:,} x {side:,} DEM to 3 m", "s", figure)


def triangles(name, path):
    with harness.scratch() as folder:
        summary = harness.output(
            [Path(sys.executable).with_name("x3drt"), "tile", path, "-o", folder, "--max-error", 3]
        )
    share = float(re.search(r"([\d.]+)% of the whole grid", summary)[1])
    return Result(f"Triangles of {name} at 3 m", "%", Figure(share), {"the full grid": Figure(100)})


@benchmark
def terrain(run):
    yield triangles("a 1,000 x 1,000 DEM", dem(run, 1000))
    yield triangles("SRTM N44W072", harness.SHARED / "corpus/survey/dem/N44W072.hgt")
    yield tiling(run, 1000)


@benchmark
def large_terrain(run):
    yield tiling(run, 3000)
    yield tiling(run, 10_000)
