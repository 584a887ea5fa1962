"""The window, driven as a user drives it."""

import numpy as np
import pytest

from tests.support.display import Window, virtual_display
from tests.support.quadtree import write_quadtree


@pytest.fixture(scope="module")
def display():
    with virtual_display() as name:
        yield name


def test_zooming_refines_freezing_holds_and_volumes_are_drawn(display, tmp_path):
    path = write_quadtree(tmp_path, 2)
    path.write_text(path.read_text().replace("<Scene>", "<Scene><Viewpoint position='0 0 2000'/>"))
    with Window(display, tmp_path, path, "--size", "320x240") as window:
        window.wait_for_title("orbit, 1 tiles")
        assert np.ptp(window.picture(), axis=2).max() == 0  # white on black
        window.do("key", "b")
        window.until(lambda: np.ptp(window.picture(), axis=2).max() > 50)

        window.point_at(160, 120)
        window.do("click", "--repeat", 6, "--delay", 30, 4)
        window.wait_for_title("4 tiles")
        window.do("key", "equal", "Home")
        window.wait_for_title("frozen, 4 tiles")
        window.do("key", "equal")
        window.wait_for_title("orbit, 1 tiles")

        before = window.picture()
        window.do("mousedown", 1, "sleep", 0.2, "mousemove_relative", 70, 0, "sleep", 0.2, "mouseup", 1)
        window.until(lambda: window.picture().any(2).sum() < 0.8 * before.any(2).sum())  # seen from the side

        window.do("key", "Home", "f", "keydown", "w")
        window.wait_for_title("fly, 4 tiles")
        window.do("keyup", "w", "key", "Escape")
        assert window.process.wait(30) == 0


def test_without_a_display_the_error_names_the_cure(tmp_path, x3drt_command):
    done = x3drt_command(
        "view", write_quadtree(tmp_path, 0), DISPLAY="", WAYLAND_DISPLAY="", XDG_RUNTIME_DIR="/nonexistent"
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].endswith("`x3drt render` draws a picture without one")
