"""One terrain three ways, under a sky dome: the full grid, TINs in cells, and the view-dependent Terrain node.

python scenes/terrain.py FOLDER
x3drt view --nodes nodes FOLDER/scene.x3d

Keys: 1, 2 and 3 choose the way; L draws the triangles' edges; C draws the cells' bounds; H holds the dynamic mesh.
"""

import itertools
import sys
from pathlib import Path

import numpy as np
from landscape import SIZE, SUN, colours, height

import x3drt
from x3drt import nodes
from x3drt.geometry.runs import grid_triangles
from x3drt.plugin import INITIALIZE_ONLY, INPUT_ONLY, OUTPUT_ONLY, Field, types
from x3drt.tiling.terrain import tin
from x3drt.tiling.terrain.strips import to_strips

SAMPLES, CELL, MAX_ERROR = 257, 64, 8.0
STEP = SIZE / (SAMPLES - 1)
CONTROLS = """ecmascript:
var dynamicCount = 0, chosen = 2, lines = false, bounds = false, following = true;
function initialize() { show(); }
function count(triangles) { dynamicCount = triangles; show(); }
function key(name) {
  name = name.toLowerCase();
  if (name >= "1" && name <= "3") chosen = name - 1;
  if (name == "l") lines = !lines;
  if (name == "c") bounds = !bounds;
  if (name == "h") following = !following;
  show();
}
function show() {
  var names = ["1  full grid: ", "2  TIN: ", "3  dynamic: "], counts = [gridCount, tinCount, dynamicCount];
  var rows = names.map(function (name, at) { return name + counts[at] + " triangles" + (at == chosen ? "  <" : ""); });
  text = new MFString(rows[0], rows[1], rows[2], "L edges   C cells   H " + (following ? "hold" : "follow"));
  way = chosen; showLines = lines; showBounds = bounds; enabled = following;
}"""


def ink(geometry, colour):
    return nodes.Shape(
        appearance=nodes.Appearance(material=nodes.UnlitMaterial(emissiveColor=colour)), geometry=geometry
    )


def line_set(coord, lines):
    return nodes.IndexedLineSet(coord=coord, coordIndex=np.pad(lines, ((0, 0), (0, 1)), constant_values=-1).ravel())


def points_at(columns, rows, heights):
    return nodes.Coordinate(point=np.column_stack([columns * STEP, heights[rows, columns], rows * STEP]))


def cell(ringed, column, row):
    """A TIN in strips, its edges, its bounds, and its count of triangles."""
    net = tin.fit(ringed[row : row + CELL + 3, column : column + CELL + 3], MAX_ERROR)
    columns, rows, triangles = net.columns + column, net.rows + row, net.triangles[:, ::-1]  # Z runs south
    coord = points_at(columns, rows, ringed[1:, 1:])
    places = nodes.TextureCoordinate(point=np.column_stack([columns, rows]) / (SAMPLES - 1))
    strips = nodes.IndexedTriangleStripSet(index=to_strips(triangles), coord=coord, texCoord=places)
    corners = nodes.Coordinate(point=list(itertools.product(*zip(coord.point.min(0), coord.point.max(0), strict=True))))
    box = line_set(corners, [(at, at | bit) for at in range(8) for bit in (1, 2, 4) if not at & bit])
    return strips, line_set(coord, triangles[:, [0, 1, 2, 0]]), box, len(triangles)


def painted(folder):
    """All three ways share one texture, so that only their shapes differ."""
    from PIL import Image

    x, z = (grid.ravel() for grid in np.meshgrid(*[np.linspace(-SIZE / 2, SIZE / 2, 640)] * 2))
    pixels = colours(x, height(x, z), z, SIZE / 1280).reshape(640, 640, 3)[::-1]
    folder.mkdir(parents=True, exist_ok=True)
    Image.fromarray((pixels * 255).astype(np.uint8)).save(folder / "ground.jpg", quality=90)
    return nodes.Appearance(texture=nodes.ImageTexture(url=["ground.jpg"], repeatS=False, repeatT=False))


def sky_dome():
    """Pale at the horizon, with a glow around the sun and streaks of cloud. It reaches below the horizon too."""
    turn, rise = (grid.ravel() for grid in np.meshgrid(np.linspace(0, 2 * np.pi, 97), np.linspace(-0.9, np.pi / 2, 64)))
    x, y, z = ways = np.array([np.cos(rise) * np.cos(turn), np.sin(rise), np.cos(rise) * np.sin(turn)])
    blue = np.clip(y, 0, 1) ** 0.5
    clouds = np.clip(np.sin(9 * x + 3 * np.sin(5 * z) + 22 * y) * np.sin(4 * z + 9 * y), 0, 1) ** 2
    blue *= (1 - 0.8 * clouds) * (1 - np.clip(SUN @ ways, 0, 1) ** 24)
    colour = nodes.Color(color=((0.88, 0.92, 0.96) - blue[:, None] * (0.66, 0.47, 0.1)).round(2))
    coord = nodes.Coordinate(point=(ways.T * 4 * SIZE).round())
    return nodes.Shape(
        geometry=nodes.IndexedTriangleSet(index=grid_triangles(64, 97).ravel(), coord=coord, color=colour, solid=False)
    )


def caption(scene, text):
    """Keeps the text in a corner of the view."""
    place = nodes.Transform(translation=(-50, 37, -100), children=[ink(text, (0.05, 0.1, 0.2))])
    sensor, carrier = nodes.ProximitySensor(size=(1e6, 1e6, 1e6)), nodes.Transform(children=[place])
    scene.add_route(sensor, "position_changed", carrier, "translation")
    scene.add_route(sensor, "orientation_changed", carrier, "rotation")
    return sensor, carrier


def controls(grid_count, tin_count):
    outputs = {"way": types.SFInt32, "text": types.MFString} | dict.fromkeys(
        ["showLines", "showBounds", "enabled"], types.SFBool
    )
    fields = {name: Field(kind, access=OUTPUT_ONLY) for name, kind in outputs.items()}
    fields |= {"key": Field(types.SFString, access=INPUT_ONLY), "count": Field(types.SFInt32, access=INPUT_ONLY)}
    fields |= {
        "gridCount": Field(types.SFInt32, grid_count, INITIALIZE_ONLY),
        "tinCount": Field(types.SFInt32, tin_count, INITIALIZE_ONLY),
    }
    return nodes.Script.derive("Script", fields)(url=[CONTROLS])


def build(folder):
    places = np.arange(-1, SAMPLES + 1) * STEP - SIZE / 2
    ringed = height(*np.meshgrid(places, places)).round(1)
    heights, starts = ringed[1:-1, 1:-1], range(0, SAMPLES - 1, CELL)
    grid = {"xDimension": SAMPLES, "zDimension": SAMPLES, "xSpacing": STEP, "zSpacing": STEP, "height": heights.ravel()}
    strips, edges, boxes, counts = zip(*(cell(ringed, column, row) for row in starts for column in starts), strict=True)
    full = tin.whole(heights)
    full_edges = line_set(points_at(full.columns, full.rows, heights), full.triangles[:, [0, 1, 2, 0]])
    dynamic = nodes.Terrain(DEF="Dynamic", maxTriangles=12_000, **grid)
    dynamic_edges = nodes.Terrain(maxTriangles=12_000, wireframe=True, **grid)
    look = painted(folder)

    def switch(ways, dress):
        return nodes.Switch(whichChoice=2, children=[nodes.Group(children=list(map(dress, way))) for way in ways])

    ground = switch(
        [[nodes.ElevationGrid(**grid)], strips, [dynamic]], lambda part: nodes.Shape(appearance=look, geometry=part)
    )
    wires = switch([[full_edges], edges, [dynamic_edges]], lambda part: ink(part, (0.1, 0.1, 0.1)))
    lines = nodes.Transform(translation=(0, 3, 0), visible=False, children=[wires])
    bounds = nodes.Group(visible=False, children=[ink(box, (1, 0.45, 0)) for box in boxes])
    text = nodes.Text(DEF="Counts", fontStyle=nodes.FontStyle(family=["SANS"], size=3))
    scene, script, keys = x3drt.Scene(), controls(len(full.triangles), sum(counts)), nodes.KeySensor()
    scene.add_route(keys, "keyPress", script, "key")
    scene.add_route(dynamic, "triangleCount", script, "count")
    for output, target, field in [
        ("way", ground, "whichChoice"),
        ("way", wires, "whichChoice"),
        ("showLines", lines, "visible"),
        ("showBounds", bounds, "visible"),
        ("enabled", dynamic, "enabled"),
        ("enabled", dynamic_edges, "enabled"),
        ("text", text, "string"),
    ]:
        scene.add_route(script, output, target, field)
    view = nodes.Viewpoint(description="South", position=(0, 1900, 7600), orientation=(1, 0, 0, -0.2))
    land = nodes.Transform(translation=(-SIZE / 2, 0, -SIZE / 2), children=[ground, lines, bounds])
    scene.nodes = [view, sky_dome(), land, *caption(scene, text), keys, script]
    return scene


if __name__ == "__main__":
    x3drt.load_nodes(Path(__file__).resolve().parents[1] / "nodes/Terrain")
    x3drt.save(build(Path(sys.argv[1])), Path(sys.argv[1], "scene.x3d"))
