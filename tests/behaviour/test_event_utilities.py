import pytest

BOOLEANS = [True, False, True]
STEPS = "IntegerSequencer { key [0 0.3 1] keyValue [4 5 6] }"
FLAGS = "BooleanSequencer { key [0 1] keyValue [FALSE TRUE] }"


@pytest.mark.parametrize(
    ("node", "input", "values", "output", "expected"),
    [
        ("BooleanFilter { }", "set_boolean", BOOLEANS, "inputTrue", [True, True]),
        ("BooleanFilter { }", "set_boolean", BOOLEANS, "inputFalse", [False]),
        ("BooleanFilter { }", "set_boolean", BOOLEANS, "inputNegate", [False, True, False]),
        ("BooleanToggle { }", "set_boolean", BOOLEANS, "toggle", [True, False]),
        ("BooleanTrigger { }", "set_triggerTime", [5], "triggerTrue", [True]),
        ("IntegerTrigger { integerKey 7 }", "set_boolean", BOOLEANS, "triggerValue", [7, 7]),
        ("TimeTrigger { }", "set_boolean", BOOLEANS, "triggerTime", [0, 1, 2]),
        (STEPS, "set_fraction", [-1, 0.2, 0.3, 0.9, 2], "value_changed", [4, 5, 6]),
        (STEPS, "next", [True, False, True, True], "value_changed", [5, 6, 4]),
        (FLAGS, "previous", [True, True], "value_changed", [True, False]),
        ("BooleanSequencer { }", "set_fraction", [0.5], "value_changed", []),
    ],
)
def test_outputs(run, node, input, values, output, expected):
    world = run(f"DEF N {node}").at(0)
    for time, value in enumerate(values):
        setattr(world["N"], input, value)
        world.at(time)
    assert world.sent("N", output) == expected
