import json

import x3drt
from tests.support.quadtree import above, write_quadtree
from tests.support.running import write_scene

MOVER = """
DEF Clock TimeSensor { cycleInterval 2 loop TRUE } DEF Box Transform {} DEF Near ProximitySensor { size 4 4 4 }
DEF Path PositionInterpolator { key [0 1] keyValue [0 0 0, 4 0 0] }
ROUTE Clock.fraction_changed TO Path.set_fraction ROUTE Path.value_changed TO Box.translation
"""


def test_the_command_lists_each_event_with_its_routes(tmp_path, x3drt_command):
    write_scene(tmp_path / "a.x3dv", MOVER)
    (tmp_path / "c.json").write_text(json.dumps([{"position": [0, 0, z], "direction": [0, 0, -1]} for z in (9, 1)]))
    done = x3drt_command("trace", "a.x3dv", "--events", "--cameras", "c.json", "--step", 0.5, "--frames", 3)
    events = [tuple(json.loads(line).values()) for line in done.stdout.splitlines()]
    chain = [event for event in events if event[0] == 0.5 and (event[2] or "Box" in event[1])]
    assert chain == [
        (0.5, "Clock.fraction_changed", ["Path.set_fraction"], 0.25),
        (0.5, "Path.value_changed", ["Box.translation"], [1, 0, 0]),
        (0.5, "Box.translation", [], [1, 0, 0]),
    ]
    assert [event for event in events if event[1] == "Near.isActive"] == [(0.5, "Near.isActive", [], True)]
    assert events[-1][0] == 1
    assert x3drt_command("trace", "a.x3dv", "--step", 1).returncode == 2


def test_a_loop_is_traced_once_round_and_nodes_without_names_get_their_place(tmp_path):
    text = "DEF A Group {} DEF B Group {} ROUTE A.children TO B.children ROUTE B.children TO A.children\nShape {}"
    scene = x3drt.load(write_scene(tmp_path / "a.x3dv", text))

    def times():
        yield 0
        scene["A"].children = [scene.nodes[-1]]
        yield 1

    shape = ["Shape(a.x3dv:3)"]
    expected = [(1, "A.children", ["B.children"], shape), (1, "B.children", ["A.children"], shape)]
    assert list(x3drt.trace_events(scene, times())) == expected


def test_a_trace_with_paging_is_the_same_every_time(tmp_path):
    path, cameras = write_quadtree(tmp_path), [above(x, 0, height) for x, height in ((0, 900), (90, 100), (-300, 60))]
    first, *others = [list(x3drt.trace_events(x3drt.load(path), range(3), cameras)) for _ in range(3)]
    assert (0, "r.showContent", ["r_file.load"], True) in first and len(first) > 50
    assert others == [first, first]
