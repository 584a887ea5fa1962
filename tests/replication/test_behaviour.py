"""Which side runs what."""

import json
import zipfile

import numpy as np
import pytest

import x3drt
from tests.support.quadtree import above, names, write_quadtree
from tests.support.sharing import Room, digest, problems
from tests.support.tilesets import quiet
from x3drt import nodes

BOX = "<Shape><Appearance><Material diffuseColor='1 0.5 0'/></Appearance><Box/></Shape>"
CAMERA = x3drt.Camera(size=(160, 120))


def route(source, target):
    return "<ROUTE fromNode='{}' fromField='{}' toNode='{}' toField='{}'/>".format(
        *source.split("."), *target.split(".")
    )


WANDERER = f"""<Transform DEF='T'>{BOX}</Transform><TimeSensor DEF='Clock' loop='true'/>
<Script DEF='S'><field name='tick' type='SFTime' accessType='inputOnly'/>
<field name='place' type='SFVec3f' accessType='outputOnly'/><![CDATA[ecmascript:
var x = 0; function tick() {{ x += Math.random() / 4; place = new SFVec3f(x, 0, 0); }}]]></Script>
{route("Clock.time", "S.tick")}{route("S.place", "T.translation")}"""


def same_picture(room, guest):
    ours, theirs = (browser.render(CAMERA).color for browser in (room.browser, room.browsers[guest]))
    return ours[..., :3].any() and np.array_equal(ours, theirs)


def test_a_script_with_memory_and_chance_runs_once(room_of):
    room = room_of(WANDERER)
    early = room.join()
    for room.time in range(1, 6):
        room.agree()
    late = room.join()
    room.time = 6
    room.agree()
    assert room.scene["T"].translation[0] > 0
    assert digest(early.scene) == digest(late.scene) == digest(room.scene)
    assert room.browsers[late].world.now == 6


def test_the_body_of_a_prototype_runs_on_the_host_too(room_of, tmp_path):
    declaration = f"<ProtoDeclare name='Wanderer'><ProtoBody>{WANDERER}</ProtoBody></ProtoDeclare>"
    room = room_of(declaration + "<ProtoInstance name='Wanderer'/><Mystery size='3'><Group/></Mystery>")
    for room.time in range(1, 6):
        room.step()
    guest = room.join()
    assert same_picture(room, guest)
    guest.scene.add(nodes.Transform(translation=(-3, 0, 0), children=[guest.scene.prototypes[0].node_class()]))
    for room.time in range(6, 9):
        room.agree()
    assert same_picture(room, guest) and room.browser.render(CAMERA).color[60, 40, 0] > 100
    for name, scene in (("host.x3d", room.scene), ("guest.x3d", guest.scene)):
        x3drt.save(scene, tmp_path / name)
    assert digest(x3drt.load(tmp_path / "guest.x3d")) == digest(x3drt.load(tmp_path / "host.x3d"))


def test_a_guests_pointer_works_the_hosts_sensors(room_of):
    sensors = "<PlaneSensor DEF='P'/><TouchSensor DEF='Touch'/><BooleanToggle DEF='Toggle'/>"
    routes = route("P.translation_changed", "T.translation") + route("Touch.isActive", "Toggle.set_boolean")
    room = room_of(f"<Group>{sensors}<Transform DEF='T'>{BOX}</Transform></Group>{routes}")
    guest, other = room.join(), room.join()
    for x, pressed in ((80, False), (80, True), (100, True), (100, False)):
        room.browsers[guest].point(x, 60, pressed, CAMERA)
    room.agree()
    assert room.scene["T"].translation[0] > 1 and other.scene["Toggle"].toggle
    assert digest(guest.scene) == digest(other.scene) == digest(room.scene)


def test_an_animation_that_a_guest_adds_runs_on_the_host(room_of):
    room = room_of("<Transform DEF='T'/>")
    guest = room.join()
    clock = guest.scene.add(nodes.TimeSensor(loop=True, cycleInterval=10))
    path = guest.scene.add(nodes.PositionInterpolator(key=[0, 1], keyValue=[(0, 0, 0), (10, 0, 0)]))
    guest.scene.add_route(clock, "fraction_changed", path, "set_fraction")
    guest.scene.add_route(path, "value_changed", "T", "translation")
    room.agree()
    room.time = 5
    room.agree()
    assert guest.scene["T"].translation == room.scene["T"].translation == (5, 0, 0)


def test_guests_follow_the_hosts_bindings_but_choose_their_own_viewpoint(room_of):
    room = room_of("<Viewpoint DEF='V1'/><Viewpoint DEF='V2'/><Background DEF='B1'/><Background DEF='B2'/>")
    room.step()
    room.scene["B2"].set_bind = True
    guest = room.join()
    guest.scene["V2"].set_bind = True
    room.agree()
    bound = [[name for name in ("V1", "V2", "B1", "B2") if scene[name].isBound] for scene in (room.scene, guest.scene)]
    assert bound == [["V1", "B2"], ["V2", "B2"]]


def test_each_side_pages_its_own_tiles(tmp_path):
    with Room(x3drt.load(write_quadtree(tmp_path, depth=2), diagnostics=quiet())) as room:
        guest, there = room.join(), above(400, 400, 100)
        room.camera, browser = above(-400, -400, 100), room.browsers[guest]
        room.browser.settle(room.camera)
        room.agree()
        browser.settle(there)
        guest.update(browser, there)
        room.step()
        assert (names(room.browser), names(browser)) == (["r00"], ["r33"])
        assert room.scene["r00_file"].load and not guest.scene["r00_file"].load and not room.scene["r33_file"].load
        assert problems(guest.scene) == ""


def test_a_textured_model_looks_the_same(tmp_path):
    texture = nodes.PixelTexture(image=np.random.default_rng(1).integers(0, 255, (8, 8, 3)))
    shape = nodes.Shape(appearance=nodes.Appearance(material=nodes.Material(), texture=texture), geometry=nodes.Box())
    x3drt.save(x3drt.Scene([shape]), tmp_path / "box.glb")
    with Room(x3drt.load(tmp_path / "box.glb")) as room:
        assert same_picture(room, room.join())


def test_a_recording_replays_frame_by_frame(room_of, tmp_path):
    (tmp_path / "shared/box.x3d").write_text(f"<X3D version='4.0' profile='Full'><Scene>{BOX}</Scene></X3D>")
    room = room_of(WANDERER + "<Inline url='\"box.x3d\"'/>", record=tmp_path / "shared/show.x3drec")
    guest, live = room.join(), {}
    for room.time in range(1, 6):
        guest.scene.add(nodes.Group())
        room.agree()
        live[room.host.frame] = digest(room.scene)
    moved = (tmp_path / "shared").rename(tmp_path / "moved")
    for cut in (0, 3):
        (moved / "copy").write_bytes((moved / "show.x3drec").read_bytes()[: -cut or None])
        with x3drt.replay(moved / "copy", diagnostics=quiet()) as replay, x3drt.Browser(replay.scene) as browser:
            played = {}
            while not replay.finished:
                replay.update(browser)
                played[replay.frame] = digest(replay.scene)
            browser.settle()
            assert "box.x3d" in browser.shown
        assert [played.get(frame) == scene for frame, scene in live.items()] == [True] * 4 + [not cut]
        assert ("ends in the middle" in problems(replay.scene)) == bool(cut)


@pytest.mark.parametrize("name", ["tiles/tileset.json", "tiles/city.3tz"])
def test_a_tileset_is_shared_by_reference(tmp_path, name):
    (tmp_path / "tiles").mkdir()
    x3drt.save(x3drt.Scene([nodes.Shape(geometry=nodes.Box())]), tmp_path / "tiles/box.glb")
    leaf = {"boundingVolume": {"sphere": [0, 0, 0, 2]}, "geometricError": 0, "content": {"uri": "box.glb"}}
    root = {"boundingVolume": leaf["boundingVolume"], "geometricError": 99, "refine": "ADD", "children": [leaf]}
    tileset = json.dumps({"asset": {"version": "1.1"}, "geometricError": 99, "root": root})
    (tmp_path / "tiles/tileset.json").write_text(tileset)
    with zipfile.ZipFile(tmp_path / "tiles/city.3tz", "w") as archive:
        archive.writestr("tileset.json", tileset)
        archive.write(tmp_path / "tiles/box.glb", "box.glb")
    with Room(tmp_path / name) as room:
        guest = room.join()
        assert same_picture(room, guest) and room.browsers[guest].shown == ["box.glb"]
        assert guest.scene.tree() == "Inline"
