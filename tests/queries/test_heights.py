"""Heights from Python and from the command, with CSV files as people save them."""

import numpy as np
import pytest

import x3drt
from tests.support.quadtree import x3d
from x3drt.formats.point_table import read_point_table
from x3drt.formats.source import Source


def plateau(folder, origin=""):
    """Ground 120 m above the ellipsoid, around 4.5 east and 51.9 north."""
    points = "51.899 4.499 120 51.899 4.501 120 51.901 4.501 120 51.901 4.499 120"
    coord = f"<GeoCoordinate point='{points}'>{origin}</GeoCoordinate>"
    face = f"<IndexedFaceSet coordIndex='0 1 2 3'>{coord}</IndexedFaceSet>"
    (folder / "ground.x3d").write_text(x3d(f"<Shape>{face}</Shape>"))
    (folder / "scene.x3d").write_text(x3d("<Inline url='\"ground.x3d\"'/>"))
    return folder / "scene.x3d"


@pytest.mark.parametrize("origin", ["", "<GeoOrigin geoCoords='51.9 4.5 0' rotateYUp='true'/>"])
def test_heights_on_the_globe(tmp_path, origin):
    with x3drt.Browser(x3drt.load(plateau(tmp_path, origin))) as browser:
        heights = browser.heights([4.5, 4.499, 4.6, -175.5], [51.9, 51.901, 51.9, -51.9])
    assert heights == pytest.approx([120, 120, np.nan, np.nan], abs=0.01, nan_ok=True)


def test_a_scene_off_the_earth_needs_local_coordinates(tmp_path):
    (tmp_path / "a.x3d").write_text(
        x3d("<Transform translation='0 0 5'><Shape><Box size='2 6 2'/></Shape></Transform>")
    )
    with x3drt.Browser(x3drt.load(tmp_path / "a.x3d")) as browser:
        assert browser.heights([0, 0], [5, 0], local=True) == pytest.approx([3, np.nan], nan_ok=True)
        with pytest.raises(x3drt.X3DError, match="not placed on the Earth"):
            browser.heights(0, 0)


def table_of(data):
    return read_point_table(Source("file:///points.csv", data, None, None))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4.5,51.9\n", "4.5,51.9,7.250\n"),
        ('name,Lat,Lon\r\n\r\n"a, b",51.9,4.5\r\n', 'name,Lat,Lon,height\n\n"a, b",51.9,4.5,7.250\n'),
        (
            "Survey\nid;longitude (°);latitude (°)\n1;4,5;51,9\n;;\n",
            "Survey\nid;longitude (°);latitude (°);height\n1;4,5;51,9;7,250\n;;\n",
        ),
        ("4,5\t51,9\n", "4,5\t51,9\t7,250\n"),
        ('"4,5","51,9"\n', '"4,5","51,9","7,250"\n'),
        ("4.5   51.9\n", "4.5 51.9 7.250\n"),
        ("x,y,note\n4.5,51.9\n", "x,y,note,height\n4.5,51.9,,7.250\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_keeps_its_form(text, expected, encoding):
    table = table_of(text.encode(encoding))
    assert [point[1:] for point in table.points.values()] == [(4.5, 51.9)]
    assert table.with_column("height", [7.25]) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no row has two numbers"), ("lon,lat\n1,2\n3,north\n", ":3: 'north' is not"), ("1,4.5,51.9\n", "row number")],
)
def test_a_table_that_cannot_be_read_says_why(text, message):
    with pytest.raises(x3drt.X3DError, match=message):
        table_of(text.encode())


def test_the_command_leaves_a_miss_empty(tmp_path, x3drt_command):
    (tmp_path / "points.csv").write_text("lon,lat,name\n4.499,51.899,corner\n5,52,away\n,,unknown\n")
    done = x3drt_command("heights", plateau(tmp_path), "points.csv")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == "lon,lat,name,height\n4.499,51.899,corner,120.000\n5,52,away,\n,,unknown,\n"
