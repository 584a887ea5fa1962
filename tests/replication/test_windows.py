"""`x3drt view` with its options for sharing, in real windows."""

import numpy as np
import pytest

from tests.support.display import Window, virtual_display
from tests.support.quadtree import x3d

BOX = "<Shape><Appearance><Material diffuseColor='1 0.5 0'/></Appearance><Box size='4 3 2'/></Shape>"


def shows(window, expected):
    window.do("windowfocus", "--sync", window.id)
    return window.until(lambda: (np.abs(window.picture() - expected).max(-1) > 8).mean() < 0.005)


def test_a_display_and_a_replay_follow_the_hosts_window(tmp_path):
    (tmp_path / "box.x3d").write_text(x3d(BOX))
    (tmp_path / "scene.x3d").write_text(x3d("<Viewpoint/><Inline url='\"box.x3d\"'/>"))
    with virtual_display() as display:
        with Window(display, tmp_path, "scene.x3d", "--size", "400x300", "--share", "0", "--record", "show") as host:
            address = host.line().removeprefix("Shared at ")
            host.wait_for_title("scene.x3d")
            host.until(lambda: host.picture()[150, 200, 0] > 200)
            before = host.picture()
            host.point_at(220, 150)
            host.do("click", 4)
            pictures = [before]
            host.until(
                lambda: pictures.append(host.picture()) or (len(pictures) > 3 and np.array_equal(*pictures[-2:]))
            )
            assert not np.array_equal(pictures[-1], before)
            with Window(display, tmp_path, "--join", address, "--part", "1,0,2,1", "--size", "200x300") as right:
                right.until(lambda: "scene.x3d" in right.title)
                assert shows(right, pictures[-1][:, 200:])
        with Window(display, tmp_path, "--replay", "show", "--size", "400x300") as replay:
            replay.until(lambda: "scene.x3d" in replay.title)
            assert shows(replay, pictures[-1])


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        ("--share 0", 2, "needs a SOURCE"),
        ("a.x3d --join 1", 2, "only one of"),
        ("a.x3d --part 0,0,2,2", 2, "needs --join"),
        ("--replay none", 1, "no such file"),
        ("missing.x3d --share 0.0.0.0:0", 1, "a key is needed"),
    ],
)
def test_wrong_usage(x3drt_command, words, status, text):
    done = x3drt_command("view", *words.split(), X3DRT_KEY="")
    assert done.returncode == status and text in done.stderr and "Traceback" not in done.stderr
