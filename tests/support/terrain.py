"""DEMs to tile, and ways to look into the tiles."""

import json
from collections import Counter

import numpy as np
import pyproj
import rasterio
from rasterio import Affine

import x3drt

UTM = "EPSG:32632"
CORNER = Affine(30, 0, 450_000, 0, -30, 5_200_000)


def hills(rows=70, columns=90, seed=1):
    row, column = np.indices((rows, columns))
    noise = np.random.default_rng(seed).normal(0, 0.7, row.shape)
    return (600 + 90 * np.sin(column / 9) * np.cos(row / 7) + 2 * column + noise).astype(np.float32)


def write_tiff(path, values, crs=UTM, transform=CORNER, **more):
    bands = values.reshape(-1, *values.shape[-2:])
    with rasterio.open(
        path, "w", "GTiff", *bands.shape[:0:-1], len(bands), crs, transform, bands.dtype, **more
    ) as file:
        file.write(bands)
    return path


def tile(inputs, output, **options):
    return x3drt.tile(inputs, output, **{"workers": 1} | options)


def degrees(columns, rows, crs=UTM, transform=CORNER):
    """The longitudes and latitudes of samples."""
    to_degrees = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    return to_degrees.transform(*(transform @ (np.ravel(columns) + 0.5, np.ravel(rows) + 0.5)))


def heights_in(path, first, second, **options):
    with x3drt.Browser(x3drt.load(path)) as browser:
        return browser.heights(first, second, **options)


def tiles_in(folder):
    """Each tile's JSON, parents first."""
    tiles = [json.loads((folder / "tileset.json").read_text())["root"]]
    for one in tiles:
        tiles += one.get("children", [])
    return tiles


def arrays_in(path):
    """A tile's attributes and indices, with positions in the tileset's local coordinates."""
    data = path.read_bytes()
    length = int.from_bytes(data[12:16], "little")
    document, binary = json.loads(data[20 : 20 + length]), data[28 + length :]
    primitive, arrays = document["meshes"][0]["primitives"][0], {}
    for name, index in (primitive["attributes"] | {"indices": primitive["indices"]}).items():
        accessor = document["accessors"][index]
        kind = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}[accessor["type"]]
        start = document["bufferViews"][accessor["bufferView"]]["byteOffset"]
        arrays[name] = np.frombuffer(binary, kind, accessor["count"] * width, start).reshape(-1, width)
    x, y, z = (arrays["POSITION"] + np.sum([node.get("translation", [0.0] * 3) for node in document["nodes"]], 0)).T
    return arrays | {"POSITION": np.column_stack([x, -z, y]), "indices": arrays["indices"].reshape(-1, 3)}


def open_edges(triangles):
    """The directed edges that are left when each cancels one that runs the other way."""
    edges = list(map(tuple, np.reshape(triangles, (-1, 3))[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).tolist()))
    return np.array(list((Counter(edges) - Counter(edge[::-1] for edge in edges)).elements()))


def areas(corners):
    """Signed, of (n, 3, 2) triangles."""
    (ux, uy), (vx, vy) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    return (ux * vy - uy * vx) / 2
