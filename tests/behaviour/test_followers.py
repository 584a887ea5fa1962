import math

import numpy as np
import pytest
from pytest import approx

DESTINATIONS = {
    "Scalar{}": 4,
    "Position{}": (1, 2, 3),
    "Position{}2D": (1, 2),
    "Orientation{}": (1, 0, 0, 2),
    "Color{}": (0, 0.5, 1),
    "Coordinate{}": [(1, 2, 3)],
    "TexCoord{}2D": [(1, 2), (3, 4)],
}


def aim(world, destination, time):
    world["F"].set_destination = destination
    return world.at(time)


@pytest.mark.parametrize("kind", ["Chaser", "Damper"])
@pytest.mark.parametrize("name", DESTINATIONS)
def test_every_follower_arrives_and_rests(run, name, kind):
    start = "initialValue [0 0, 0 0] initialDestination [0 0, 0 0]" if name.startswith("Tex") else ""
    world = aim(run(f"DEF F {name.format(kind)} {{ {start} }}").at(0), DESTINATIONS[name], 1).at(1.5)
    assert not np.allclose(world["F"].value_changed, DESTINATIONS[name])
    for time in range(2, 12):
        world.at(time)
    np.testing.assert_allclose(world["F"].value_changed, DESTINATIONS[name], atol=1e-6)
    assert world.sent("F", "isActive") == [True, False]


def test_a_chaser_eases_and_overlapping_moves_add_up(run):
    world = aim(run("DEF F ScalarChaser { duration 2 }").at(0), 10, 0)
    assert world.at(0.5)["F"].value_changed == approx(5 * (1 - math.cos(math.pi / 4)))
    assert aim(world, 30, 1)["F"].value_changed == approx(5)
    assert world.at(2)["F"].value_changed == approx(20)
    assert world.at(3)["F"].value_changed == 30


def test_an_orientation_takes_the_short_way(run):
    world = run("DEF F OrientationChaser { initialValue 0 0 1 0.2 initialDestination 0 0 1 6 }").at(0).at(0.5)
    assert world["F"].value_changed == approx((0, 0, -1, (2 * math.pi - 6.2) / 2))


def test_a_first_order_damper_decays_exponentially(run):
    world = run("DEF F ScalarDamper { order 1 tau 2 initialValue 1 }").at(0).at(0.3).at(2)
    assert world["F"].value_changed == approx(1 / math.e)


def test_set_value_jumps_and_stops(run):
    world = aim(run("DEF F PositionDamper { }").at(0), (5, 0, 0), 0).at(0.2)
    world["F"].set_value = (0, 7, 0)
    assert world.at(0.4).at(0.6)["F"].value_changed == (0, 7, 0)
    assert not world["F"].isActive
