import math

import numpy as np
import pytest
from pytest import approx

import x3drt
from x3drt.components.interpolation import ScalarInterpolator
from x3drt.components.time import TimeSensor

PI = math.pi
STEP = "ScalarInterpolator { key [0 0.3 0.3 1] keyValue [1 2 10 17] }"
CASES = [
    (STEP, -5, 1),
    (STEP, 0.15, 1.5),
    (STEP, 0.3, 10),
    (STEP, 0.4, 11),
    (STEP, 7, 17),
    ("ScalarInterpolator { key 0.5 keyValue 3 }", 0.9, 3),
    ("ScalarInterpolator { key [0 1 2] keyValue [0 4] }", 1.5, 4),
    ("PositionInterpolator { key [0 1] keyValue [0 0 0, 4 8 12] }", 0.25, (1, 2, 3)),
    ("PositionInterpolator2D { key [0 1] keyValue [0 0, 4 8] }", 0.25, (1, 2)),
    ("OrientationInterpolator { key [0 1] keyValue [0 1 0 0, 0 1 0 2] }", 0.25, (0, 1, 0, 0.5)),
    (f"OrientationInterpolator {{ key [0 1] keyValue [0 1 0 0, 0 1 0 {1.5 * PI}] }}", 0.5, (0, -1, 0, PI / 4)),
    ("ColorInterpolator { key [0 1] keyValue [1 0 0, 0 1 0] }", 0.5, (1, 1, 0)),
    ("ColorInterpolator { key [0 1] keyValue [1 0 0, 0 0 1] }", 0.5, (1, 0, 1)),
    ("ColorInterpolator { key [0 1] keyValue [1 1 1, 0 0 1] }", 0.5, (0.5, 0.5, 1)),
    ("CoordinateInterpolator { key [0 1] keyValue [0 0 0, 1 1 1, 2 0 0, 1 3 1] }", 0.5, [(1, 0, 0), (1, 2, 1)]),
    ("CoordinateInterpolator2D { key [0 1] keyValue [0 0, 2 4] }", 0.5, [(1, 2)]),
    ("NormalInterpolator { key [0 1] keyValue [1 0 0, 0 1 0] }", 1 / 3, [(math.sqrt(3) / 2, 0.5, 0)]),
    ("SplineScalarInterpolator { key [0 1] keyValue [0 1] }", 0.25, 0.15625),
    ("SplineScalarInterpolator { key [0 1] keyValue [0 1] keyVelocity [1 1] }", 0.25, 0.25),
    ("SplinePositionInterpolator { key [0 1 2 3] keyValue [0 0 0, 1 2 0, 2 4 0, 3 6 0] }", 1.25, (1.25, 2.5, 0)),
    (
        "SplinePositionInterpolator2D { closed TRUE key [0 1 2 3 4] keyValue [1 0, 0 1, -1 0, 0 -1, 1 0] }",
        0.5,
        (0.625, 0.625),
    ),
    (
        "SquadOrientationInterpolator { key [0 1 2 3] keyValue [1 0 0 0, 1 0 0 1, 1 0 0 2, 1 0 0 3] }",
        1.25,
        (1, 0, 0, 1.25),
    ),
]


@pytest.mark.parametrize(("node", "fraction", "expected"), CASES)
def test_values(run, node, fraction, expected):
    world = run(f"DEF I {node}").at(0)
    world["I"].set_fraction = fraction
    np.testing.assert_allclose(world.at(0).sent("I", "value_changed"), [expected], atol=1e-6)


def test_ease_in_and_out(run):
    world = run("DEF E EaseInEaseOut { key [0 1] easeInEaseOut [0 0.5, 0.5 0] }").at(0)
    for fraction in (0, 0.25, 0.5, 0.75, 1):
        world["E"].set_fraction = fraction
        world.at(0)
    assert world.sent("E", "modifiedFraction_changed") == approx([0, 0.125, 0.5, 0.875, 1])


def test_the_output_reads_as_the_first_value_until_an_event(run):
    assert run("DEF I PositionInterpolator { key [0 1] keyValue [1 2 3, 0 0 0] }")["I"].value_changed == (1, 2, 3)


def test_no_keys_no_events_and_new_keys_count(run):
    world = run(
        "DEF T TimeSensor { loop TRUE } DEF I ScalarInterpolator { } ROUTE T.fraction_changed TO I.set_fraction"
    )
    assert world.at(0).sent("I", "value_changed") == []
    world["I"].key, world["I"].keyValue = [0, 1], [0, 8]
    assert world.at(0.25).sent("I", "value_changed") == [2]


def test_a_batch_of_unlike_tracks_agrees_with_numpy():
    random = np.random.default_rng(1)
    clock = TimeSensor(loop=True)
    sizes = random.integers(0, 9, 200)
    nodes = [ScalarInterpolator(key=np.sort(random.random(size)), keyValue=random.random(size)) for size in sizes]
    scene = x3drt.Scene([clock, *nodes])
    for node in nodes:
        scene.add_route(clock, "fraction_changed", node, "set_fraction")
    with x3drt.Browser(scene) as browser:
        for time in np.cumsum(random.choice([0.0001, 0.001, 0.7], 40)).tolist():
            browser.update(time=time)
            expected = [np.interp(time % 1, node.key, node.keyValue) if len(node.key) else 0 for node in nodes]
            assert [node.value_changed for node in nodes] == approx(expected, abs=1e-6)


def test_an_output_reads_as_its_last_event_whichever_nodes_shared_it():
    random = np.random.default_rng(2)
    nodes = [ScalarInterpolator(key=[0, 0.5, 1], keyValue=[0, 0.5, 1]) for _ in range(4)]
    expected = np.zeros(4)
    with x3drt.Browser(x3drt.Scene(nodes)) as browser:
        browser.update(time=0)
        for _ in range(200):
            field = random.choice(["set_fraction", "value_changed"], p=[0.9, 0.1])
            for index in np.flatnonzero(random.random(4) < 0.7):
                expected[index] = random.random()
                setattr(nodes[index], field, expected[index])
            browser.update(time=0)
            assert [node.value_changed for node in nodes] == approx(expected, abs=1e-6)
