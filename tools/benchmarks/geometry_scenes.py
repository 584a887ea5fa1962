"""One X3D file for each kind of geometry, with about as many triangles, lines or points as asked for.

python tools/benchmarks/geometry_scenes.py FOLDER [TRIANGLES]
"""

import math
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

from x3drt.geometry.arrays import Array, Floats, Ints
from x3drt.geometry.runs import grid_triangles, separated


def write_scenes(folder: Path, triangles: int) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for name, make in KINDS.items():
        paths.append(folder / f"{name}.x3d")
        shape = f"<Shape><Appearance><Material emissiveColor='.2 .2 .2'/></Appearance>{make(triangles)}</Shape>"
        scene = f"<Scene>{_OTHER_VIEWS.get(name, _VIEW)}{shape}</Scene>"
        paths[-1].write_text(f"<?xml version='1.0' encoding='UTF-8'?>\n<X3D profile='Full' version='4.0'>{scene}</X3D>")
    return paths


_VIEW = "<Viewpoint position='0 -1.5 2.4' orientation='1 0 0 .56'/>"
_OTHER_VIEWS = {
    "faces_concave": "<Viewpoint position='0 -1500 2400' orientation='1 0 0 .56'/>",
    "elevation_grid": "<Viewpoint position='1 2.4 2.5' orientation='1 0 0 -1.01'/>",
    "geo_elevation_grid": "<GeoViewpoint position='46.05 7.05 16000' orientation='1 0 0 -1.57'/>",
}


def _node(kind: str, *children: str, **fields: object) -> str:
    return f"<{kind} {' '.join(_attribute(*field) for field in fields.items())}>{''.join(children)}</{kind}>"


def _attribute(name: str, value: object) -> str:
    if isinstance(value, np.ndarray):
        value = (("%d " if value.dtype.kind == "i" else "%.6g ") * value.size) % tuple(value.ravel().tolist())
    return f"{name}='{value}'"


def _side(cells: float) -> int:
    """Points along one side of a square of about this many cells."""
    return max(round(math.sqrt(cells)), 3) + 1


def _hills(x: Array, y: Array) -> Floats:
    """Gentle slopes with sharp valleys, so that a crease angle has both to deal with."""
    return 0.15 * np.abs(np.sin(5 * x)) + 0.05 * np.sin(9 * y)


def _land(side: int) -> Floats:
    x, y = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    return np.stack([x, y, _hills(x, y)], -1).reshape(-1, 3)


def _coordinates(points: Floats, **fields: object) -> str:
    return _node("Coordinate", point=points, **fields)


def _quads(side: int) -> Ints:
    return grid_triangles(side, side).reshape(-1, 6)[:, [0, 1, 2, 5]]


def _strips(side: int) -> Ints:
    rows = np.arange(side * side).reshape(side, side)
    return np.stack([rows[1:], rows[:-1]], -1).reshape(side - 1, -1)


def _concave(triangles: int) -> str:
    """Blocks of three by two cells, each two L-shaped faces of eight corners."""
    blocks = _side(triangles / 12) - 1
    x, y = np.meshgrid(np.linspace(-1, 1, 3 * blocks + 1), np.linspace(-1, 1, 2 * blocks + 1))
    outline = np.array([(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2), (0, 1)])
    pair = np.array([outline, (3, 2) - outline]) @ (1, x.shape[1])
    index = np.arange(x.size).reshape(x.shape)[:-1:2, :-1:3].reshape(-1, 1, 1) + pair
    points = _coordinates(1000 * np.stack([x, y, _hills(x, y)], -1))  # Castle drops small concave faces
    return _node("IndexedFaceSet", points, coordIndex=separated(index.reshape(-1, 8)), convex="false", creaseAngle=0.5)


def _indexed(kind: str, field: str, cells: float, index: Callable[[int], Ints], **fields: object) -> str:
    side = _side(cells)
    return _node(kind, _coordinates(_land(side)), **{field: index(side)}, **fields)


def _listed(kind: str, cells: float, runs: Callable[[int], Ints], counts: str = "") -> str:
    side = _side(cells)
    rows = runs(side)
    return _node(kind, _coordinates(_land(side)[rows]), **{counts: np.full(*rows.shape)} if counts else {})


def _elevation_grid(triangles: int) -> str:
    side = _side(triangles / 2)
    layout = {"xSpacing": 2 / side, "zSpacing": 2 / side, "xDimension": side, "zDimension": side}
    return _node("ElevationGrid", height=_land(side)[:, 2], creaseAngle=0.5, **layout)


def _geo_elevation_grid(triangles: int) -> str:
    side = _side(triangles / 2)
    layout = {"xSpacing": 0.1 / side, "zSpacing": 0.1 / side, "xDimension": side, "zDimension": side}
    return _node("GeoElevationGrid", height=5000 * _land(side)[:, 2], geoGridOrigin="46 7 0", creaseAngle=0.5, **layout)


def _extrusion(triangles: int) -> str:
    side = _side(triangles / 2)
    angles = np.linspace(0, 2 * np.pi, side)
    section = 0.1 * np.stack([np.cos(angles), -np.sin(angles)], 1).round(6)
    spine = np.stack([0.8 * np.cos(3 * angles), 0.8 * np.sin(3 * angles), angles / 8 - 0.4], 1)
    return _node("Extrusion", crossSection=section, spine=spine, creaseAngle=0.5)


def _nurbs(kind: str, triangles: int, *children: str) -> str:
    pieces, controls = _side(triangles / 2) - 1, _coordinates(_land(12), containerField="controlPoint")
    return _node(kind, controls, *children, uDimension=12, vDimension=12, uTessellation=pieces, vTessellation=pieces)


def _trimmed_nurbs(triangles: int) -> str:
    angles = np.linspace(0, 2 * np.pi, 101)
    hole = _node("ContourPolyline2D", controlPoint=0.5 + 0.1 * np.stack([np.cos(angles), -np.sin(angles)], 1))
    border = _node("ContourPolyline2D", controlPoint="0 0 1 0 1 1 0 1 0 0")
    return _nurbs("NurbsTrimmedSurface", triangles, _node("Contour2D", border), _node("Contour2D", hole))


def _text(triangles: int) -> str:
    """A glyph has about 100 triangles here; other fonts and browsers differ."""
    lines = _side(triangles / 200) - 1
    line = ("The quick brown fox jumps over a lazy dog. " * lines)[: 2 * lines]
    style = _node("FontStyle", size=2 / lines, justify='"MIDDLE" "MIDDLE"')
    return _node("Text", style, string=f'"{line}" ' * lines)


def _triangles(side: int) -> Ints:
    return grid_triangles(side, side)


def _rows(side: int) -> Ints:
    return np.arange(side * side).reshape(side, side)


KINDS: dict[str, Callable[[int], str]] = {
    "faces_concave": _concave,
    "faces_creased": lambda n: _indexed(
        "IndexedFaceSet", "coordIndex", n / 2, lambda side: separated(_triangles(side)), creaseAngle=0.5
    ),
    "faces_flat": lambda n: _indexed("IndexedFaceSet", "coordIndex", n / 2, lambda side: separated(_quads(side))),
    "indexed_triangles": lambda n: _indexed("IndexedTriangleSet", "index", n / 2, _triangles),
    "indexed_strips": lambda n: _indexed("IndexedTriangleStripSet", "index", n / 2, lambda s: separated(_strips(s))),
    "indexed_fans": lambda n: _indexed("IndexedTriangleFanSet", "index", n / 2, lambda side: separated(_quads(side))),
    "indexed_quads": lambda n: _indexed("IndexedQuadSet", "index", n / 2, _quads),
    "indexed_lines": lambda n: _indexed("IndexedLineSet", "coordIndex", n, lambda side: separated(_rows(side))),
    "triangles": lambda n: _listed("TriangleSet", n / 2, _triangles),
    "strips": lambda n: _listed("TriangleStripSet", n / 2, _strips, "stripCount"),
    "fans": lambda n: _listed("TriangleFanSet", n / 2, _quads, "fanCount"),
    "quads": lambda n: _listed("QuadSet", n / 2, _quads),
    "lines": lambda n: _listed("LineSet", n, _rows, "vertexCount"),
    "points": lambda n: _listed("PointSet", n, _rows),
    "triangles_2d": lambda n: _node("TriangleSet2D", vertices=_land(_side(n / 2))[_triangles(_side(n / 2)), :2]),
    "elevation_grid": _elevation_grid,
    "geo_elevation_grid": _geo_elevation_grid,
    "extrusion": _extrusion,
    "nurbs_patch": lambda n: _nurbs("NurbsPatchSurface", n),
    "nurbs_trimmed": _trimmed_nurbs,
    "text": _text,
}

if __name__ == "__main__":
    print(*write_scenes(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1_000_000), sep="\n")
