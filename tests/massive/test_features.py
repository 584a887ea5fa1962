"""Styles, and the ids of nodes and features in a Frame."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import x3drt
from tests.support.models import Gltf, tile
from tests.support.pictures import BLACK, BLUE, CAMERA, GREEN, RED, WHITE, moved, shape, square, unlit
from x3drt.cli.main import x3drt as command_line

UNLIT = {"extensions": {"KHR_materials_unlit": {}}, "doubleSided": True}
LEFT, RIGHT = (-1, 0), (1, 0)


def around(x):
    """A triangle in glTF's frame, which a tile turns to face +Z."""
    return [(x - 0.8, 0, 0.8), (x + 0.8, 0, 0.8), (x, 0, -0.8)]


@pytest.fixture(params=["b3dm", "i3dm"])
def houses(request, stage, tmp_path):
    """Two features, 5 and 50 high, in a tile that loads once `Later` is told to."""
    if request.param == "b3dm":
        model = Gltf().shape(POSITION=around(-1) + around(1), _BATCHID=[0, 0, 0, 1, 1, 1], material=UNLIT)
        header = {"BATCH_LENGTH": 2}
    else:
        model = Gltf().shape(POSITION=around(0), material=UNLIT)
        header = {"INSTANCES_LENGTH": 2, "POSITION": np.array([(-1, 0, 0), (1, 0, 0)], "f4")}
    data = tile(request.param.encode(), header, {"height": [5, 50], "age": [None, 3]}, model.glb())
    (tmp_path / "houses.bin").write_bytes(data)
    floor = moved(0, 0, -1, shape(unlit(BLUE), square(half=3)).replace("<Shape>", '<Shape DEF="Floor">'))
    return stage(
        floor + '<Tile contentUpAxis="Y"><Inline DEF="Later" containerField="content" url="houses.bin"/></Tile>'
    )


def by_height(table):
    return x3drt.FeatureStyle(color=np.where(table["height"][:, None] > 10, (1, 0, 0), (0, 1, 0)))


def test_a_style_colours_features_as_they_stream_in(houses):
    houses["Later"].load = False
    houses.browser.style = by_height
    assert houses.colors(LEFT, RIGHT) == [BLUE, BLUE]
    houses["Later"].load = True
    assert houses.colors(LEFT, RIGHT) == [GREEN, RED]
    houses.browser.style = lambda table: x3drt.FeatureStyle(table["age"][:, None] * np.array([0, 1, 0]))
    assert houses.colors(LEFT, RIGHT) == [WHITE, GREEN]
    houses.browser.style = None
    assert houses.colors(LEFT, RIGHT) == [WHITE, WHITE]


@pytest.mark.parametrize("shown", [[True, False], [False, True], [False, False]])
def test_hidden_features_are_neither_drawn_nor_hit(houses, shown):
    browser = houses.browser
    houses.frame()
    assert browser.pick(48, 32, CAMERA).feature[0] == 1
    browser.style = lambda table: x3drt.FeatureStyle(show=shown)
    assert houses.colors(LEFT, RIGHT) == [WHITE if one else BLUE for one in shown]
    features = np.where(shown, [0, 1], -1).tolist()
    assert browser.raycast([(-1, 0, 5), (1, 0, 5)], (0, 0, -1)).feature.tolist() == features
    assert [browser.pick(x, 32, CAMERA).feature[0] for x in (16, 48)] == features
    assert browser.render(CAMERA, ids=True).ids.feature[32, [16, 48]].tolist() == features


def test_a_wrong_style_is_explained(houses):
    houses.browser.style = lambda table: x3drt.FeatureStyle(color=table["height"])
    with pytest.raises(ValueError, match="one RGB colour"):
        houses.frame()
    houses.browser.style = by_height
    assert houses.colors(LEFT, RIGHT) == [GREEN, RED]


def test_a_frame_tells_the_node_and_the_feature_at_each_pixel(houses):
    frame = houses.browser.render(CAMERA, ids=True)
    ids = frame.ids
    assert ids.shapes[ids.node[0, 0]] is houses["Floor"] is not ids.shapes[ids.node[32, 16]]
    assert [ids.properties(x, 32).get("height") for x in (16, 32, 48)] == [5, None, 50]
    assert frame.counters.triangles == 4
    assert not houses.browser.render(x3drt.Camera(direction=(0, 0, 1), size=(8, 8)), ids=True).ids.node.any()
    with pytest.raises(x3drt.X3DError, match="ids=True"):
        _ = houses.frame().ids


def test_the_command_draws_a_whole_camera_list(stage, tmp_path, monkeypatch):
    glass = shape(unlit(RED, 'transparency="0.5"')).replace("<Shape>", '<Shape DEF="Glass">')
    assert stage(glass).color(1.5) == BLACK
    view = {"direction": [0, 0, -1], "size": [40, 40], "orthoHeight": 4}
    (tmp_path / "c.json").write_text(json.dumps([view | {"position": [0, 0, z]} for z in (5, 9)]))
    monkeypatch.chdir(tmp_path)
    words = "render scene0.x3d --cameras c.json -o out/{}.png --depth out/{}.npy --ids out/{}.npz"
    assert CliRunner().invoke(command_line, words, catch_exceptions=False).exit_code == 0
    for number, distance in enumerate((5, 9)):
        ids = np.load(f"out/{number}.npz")
        assert ((ids["shape"] == 0).sum(), ids["shape"][0, 0], ids["names"].tolist()) == (400, -1, ["Glass"])
        assert np.load(f"out/{number}.npy")[20, 20] == pytest.approx(distance, 1e-4)
    assert len(list(tmp_path.glob("out/*.png"))) == 2
