"""The window, driven as a user drives it. A picture is asked for by a key, so it shows all that came before."""

import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from tests.support.display import Window
from tests.support.models import Gltf, tile
from tests.support.quadtree import write_quadtree
from tests.support.running import write_scene
from tests.support.server import files_in, serving
from x3drt import nodes
from x3drt.viewer.panels import style

SMALL = "--size", "480x320"
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
LIT, FAULT = (np.multiply(colour[:3], 255) for colour in (style.CHOSEN, style.FAULT))


def cube(colour, name="Paint"):
    paint = f"DEF {name} UnlitMaterial {{ emissiveColor {colour} }}"
    return f"Shape {{ appearance Appearance {{ material {paint} }} geometry Box {{ }} }}"


def where(picture, colour):
    """The middle of the pixels of a colour, as x and y; None if there are none."""
    places = np.argwhere((picture == colour).all(2))
    return tuple(places.mean(0)[::-1].round()) if len(places) else None


def lit_lines(picture):
    """The middle of each run of lines that has something lit in the side panel, below its tabs."""
    lines = np.flatnonzero((np.abs(picture[48:, 740:880] - LIT).sum(2) < 4).any(1)) + 48
    return [int(run.mean()) for run in np.split(lines, np.flatnonzero(np.diff(lines) > 1) + 1) if len(run)]


def tell(window, line):
    """Has `PROGRAM` run a line."""
    window.process.stdin.write(line.encode() + b"\n")


def colourful(picture):
    return (np.ptp(picture, axis=2) > 50).sum()


def test_zooming_refines_freezing_holds_and_tiles_can_be_inspected(display, tmp_path):
    path = write_quadtree(tmp_path, 2)
    path.write_text(path.read_text().replace("<Scene>", "<Scene><Viewpoint position='0 0 2000'/>"))
    with Window(display, tmp_path, path, *SMALL) as window:
        window.wait_for_title("examine, 1 tile)")
        plain = window.picture()
        land = plain.any(2).sum()
        assert colourful(plain) == 0  # white on black
        window.do("key", "b")
        assert 0 < colourful(window.picture()) < 0.1 * land
        window.do("key", "b")
        tints = []
        for _ in range(3):
            window.do("key", "c")
            tints.append(window.picture())
            assert colourful(tints[-1]) == pytest.approx(land, rel=0.05)
        assert [tint[160, 240].argmax() for tint in tints[::2]] == [0, 1]  # the root's level is red; final is green
        window.do("key", "c", "x")
        assert 0 < window.picture().any(2).sum() < 0.1 * land
        window.do("key", "x")
        assert (window.picture() == plain).all()

        window.point_at(240, 160)
        window.do("click", "--repeat", 6, "--delay", 10, 4)
        window.wait_for_title("4 tiles")
        window.do("key", "equal", "Home")
        window.until(
            lambda: (picture := window.picture()).min(2).astype(bool).sum() < 1.2 * land and colourful(picture)
        )
        assert "frozen, 4 tiles" in window.title  # from afar, with the frustum drawn
        window.do("key", "equal")
        window.wait_for_title("examine, 1 tile)")

        window.until(lambda: (window.picture() == plain).all())
        window.drag(240, 160, 100, 0)
        assert window.picture().any(2).sum() < 0.8 * land  # seen from the side

        window.do("key", "Home")
        window.until(lambda: (window.picture() == plain).all())
        window.do("key", "f", "keydown", "w")
        window.until(lambda: "fly" in window.title and ", 1 tile)" not in window.title)
        window.do("keyup", "w", "key", "Escape")
        assert window.process.wait(60) == 0


def test_sensors_have_the_pointer_and_anchors_open_scenes(display, tmp_path):
    write_scene(tmp_path / "next.x3dv", "Viewpoint { position 0 0 -10 } DEF Front Viewpoint { }" + cube("0 0 1"))
    text = f"""Viewpoint {{ }} DEF Slider PlaneSensor {{ description "Drag me" }}
        DEF Moved Transform {{ children {cube("1 0 0")} }} ROUTE Slider.translation_changed TO Moved.translation
        Transform {{ translation 4 0 0 children Anchor {{
            url ["no.wrl" "next.x3dv#Front"] children {cube("0 1 0", "Link")} }} }}"""
    with Window(display, tmp_path, write_scene(tmp_path / "first.x3dv", text), *SMALL) as window:
        window.wait_for_title("first.x3dv")
        before, bare = window.picture(), window.picture(panels=True)
        window.point_at(240, 160)
        window.until(lambda: (window.picture(panels=True) != bare)[165:200, 250:320].any())  # the description
        window.drag(240, 160, -100, 0)
        after = window.picture()
        assert where(after, RED)[0] == pytest.approx(140, abs=12)
        assert where(after, GREEN) == where(before, GREEN)  # the view has not turned
        window.click(*where(after, GREEN))
        window.wait_for_title("next.x3dv")
        assert where(window.picture(), BLUE) == (240, 160)
        window.do("key", "BackSpace")
        window.wait_for_title("first.x3dv")


def test_a_remote_scene_is_awaited_in_the_window_and_may_not_open_local_files(display, tmp_path, capfd):
    local = write_scene(tmp_path / "local.x3dv", cube("0 0 1"))
    links = ((-3, local.as_uri()), (3, "page.html"))
    anchors = [
        f'Transform {{ translation {x} 0 0 children Anchor {{ url "{url}" children {cube("1 0 0", url[:4])} }} }}'
        for x, url in links
    ]
    write_scene(tmp_path / "remote.x3dv", "Viewpoint { }" + "".join(anchors))
    released, errors = threading.Event(), []

    def answer(request):
        released.wait()
        return files_in(tmp_path)(request)

    with serving(answer) as server, Window(display, tmp_path, f"{server.url}/remote.x3dv", *SMALL) as window:
        window.until(lambda: "remote.x3dv (loading)" in window.title)
        released.set()
        window.wait_for_title("remote.x3dv")
        bare = window.picture(panels=True)
        window.click(360, 160)
        window.until(lambda: (window.picture(panels=True) != bare)[200:250, 150:330].any())  # the link is shown
        window.click(120, 145)
        window.until(lambda: errors.append(capfd.readouterr().err) or "may not read local files" in "".join(errors))
        window.wait_for_title("remote.x3dv")
        assert [path for path, _ in server.requests] == ["/remote.x3dv"]


def test_a_changed_file_is_read_again_and_the_view_kept(display, tmp_path, capfd):
    part, errors = write_scene(tmp_path / "part.x3dv", cube("1 0 0")), []
    path = write_scene(tmp_path / "scene.x3dv", 'Viewpoint { } Inline { url "part.x3dv" }')
    with Window(display, tmp_path, path, *SMALL) as window:
        window.until(lambda: "examine" in window.title and where(window.picture(), RED))
        window.drag(240, 160, 90, 40, button=3)
        place = where(window.picture(), RED)
        assert place == pytest.approx((330, 200), abs=10)
        write_scene(path, "Viewpoint { }" + 'Inline { url "part.x3dv" } Background { skyColor 0 0 1 }')
        window.until(lambda: where(picture := window.picture(), BLUE) and where(picture, RED) == place)
        write_scene(part, cube("0 1 0"))
        window.until(lambda: where(window.picture(), GREEN))
        path.write_bytes(b"\x1f\x8b broken")
        window.until(lambda: errors.append(capfd.readouterr().err) or "damaged gzip" in "".join(errors))
        assert where(window.picture(), GREEN) == place


def test_the_panels_edit_fields_and_show_features(display, tmp_path):
    model = Gltf()
    model.add("nodes", mesh=model.mesh(POSITION=[[-9, 0, 9], [9, 0, 9], [0, 0, -9]], _BATCHID=[0, 0, 0]))
    (tmp_path / "house.b3dm").write_bytes(
        tile(b"b3dm", {"BATCH_LENGTH": 1}, {"name": ["Town ## hall %s"]}, model.glb())
    )
    text = 'Transform { children Inline { url "house.b3dm" } } Viewpoint { position 0 0 60 }' + "Group { }" * 20_000
    with Window(display, tmp_path, write_scene(tmp_path / "scene.x3dv", text), "--size", "900x600") as window:
        window.wait_for_title("examine")
        bare = window.picture(panels=True)
        window.click(450, 300)
        window.until(lambda: (window.picture(panels=True) != bare)[60:120, 20:300].any())  # its properties

        def click(x, y):
            window.click(x, y)
            window.picture()  # a key waits until the panels have taken in a click

        def enter(field, text):
            fields = nodes.Transform.node_fields.values()
            editable = [one.name for one in fields if one.sends and one.receives and not one.holds_nodes]
            click(800, 318 + 25 * editable.index(field))
            window.do("type", "--", text)
            window.do("key", "Return")

        window.do("key", "Tab")
        window.until(lambda: window.picture(panels=True)[10:590, 570].all())
        click(685, 32)  # the Scene tab, which opens the tree down to the Shape that was clicked
        (shape,) = window.until(lambda: lit_lines(window.picture(panels=True)))
        click(700, shape - 3 * 19)  # the Transform around the Inline
        enter("translation", "-20 0 0")
        window.until(lambda: window.picture()[300, 450].sum() == 0 and window.picture()[300, 210].any())
        moved = window.picture()
        enter("translation", "0 zero 0")
        window.until(lambda: (np.abs(window.picture(panels=True)[300:, 740:] - FAULT).sum(2) < 30).any())
        assert (window.picture() == moved).all()


def test_a_double_click_goes_closer_however_slow_the_frames(display, tmp_path):
    path = write_scene(tmp_path / "scene.x3dv", f"Viewpoint {{ position 3 0 20 }} {cube('1 0 0')}")
    with Window(display, tmp_path, path, program=("-c", PROGRAM)) as window:
        window.wait_for_title("examine")
        before = window.picture()
        window.point_at(*where(before, RED))
        # One click in each of two frames, which are further apart than a double click allows.
        tell(window, "import subprocess, time; clicks = 2 * [['xdotool', 'click', '1']]")
        tell(window, "browser.on_frame(lambda _: clicks and (subprocess.run(clicks.pop()), time.sleep(0.4)))")
        window.until(lambda: (window.picture() == RED).all(2).sum() > 9 * (before == RED).all(2).sum())
        assert where(window.picture(), RED) == pytest.approx((240, 160), abs=15)


def test_the_sliders_set_the_error_target_and_the_memory(display, tmp_path):
    path = write_quadtree(tmp_path, 1)
    path.write_text(path.read_text().replace("<Scene>", "<Scene><Viewpoint position='0 0 4000'/>"))
    with Window(display, tmp_path, path, program=("-c", PROGRAM.replace("480, 320", "900, 600"))) as window:

        def slide(which, x):
            """The lines above the sliders grow with their numbers, so it may take another try."""
            if len(grips := lit_lines(window.picture(panels=True))) == 2:
                window.drag(805, grips[which], x - 805, 0)
                window.picture()

        def memory():
            tell(window, "print(browser.settings.memory, flush=True)")
            return int(window.line())

        window.wait_for_title("1 tile)")
        window.do("key", "Tab")
        window.until(lambda: slide(0, 750) or "4 tiles" in window.title)
        window.until(lambda: slide(1, 700) or memory() == 16 * 2**20)


SLOW_MESH = """
import sys, x3drt

def make_meshes(nodes):
    print("meshing", flush=True)
    sys.stdin.readline()
    return usual(nodes)

usual, x3drt.nodes.Box.make_meshes = x3drt.nodes.Box.make_meshes, make_meshes
x3drt.view(sys.argv[1], size=(480, 320))
"""


def test_the_window_answers_while_the_first_picture_is_prepared(display, tmp_path):
    path = write_scene(tmp_path / "slow.x3dv", cube("0 0 1"))
    with Window(display, tmp_path, path, program=("-c", SLOW_MESH)) as window:
        assert window.line() == "meshing"
        window.until(lambda: "slow.x3dv (loading)" in window.title)
        window.do("key", "Escape")
        window.until(lambda: not window.do("search", "--onlyvisible", "--pid", window.process.pid))
        window.process.stdin.write(b"\n")
        assert window.process.wait(60) == 0


PROGRAM = """
import sys, threading, x3drt
browser = x3drt.Browser(x3drt.load(sys.argv[1]))
browser.render()
scene = browser.scene

def obey():
    for line in sys.stdin:
        with scene.edit():
            exec(line, globals())

threading.Thread(target=obey, daemon=True).start()
x3drt.view(browser, size=(480, 320))
print(browser.render().color[360, 640, :3].tolist(), flush=True)
"""


def test_a_browser_from_python_runs_its_callbacks_and_rests(display, tmp_path):
    write_scene(tmp_path / "part.x3dv", cube("0 0 1"))
    text = 'Viewpoint { } DEF Clock TimeSensor { cycleInterval 0.1 } DEF Late Inline { load FALSE url "part.x3dv" }'
    path = write_scene(tmp_path / "scene.x3dv", text + f"DEF First Group {{ children {cube('1 0 0')} }}")
    with Window(display, tmp_path, path, program=("-c", PROGRAM)) as window:
        window.wait_for_title("examine")
        tell(window, "browser.on_change(scene['Clock'], 'isActive', lambda on: print(on, flush=True))")
        tell(window, "import time; scene['Clock'].startTime = time.time() + 0.5")
        assert (window.line(), window.line()) == ("True", "False")
        tell(window, "def paint(_): scene['Paint'].emissiveColor = 0, 1, 0; stop()")
        tell(window, "stop = browser.on_frame(paint)")
        window.until(lambda: where(window.picture(), GREEN))
        tell(window, "scene['First'].visible = False; scene['Late'].load = True")
        window.until(lambda: where(window.picture(), BLUE))
        if sys.platform == "linux":

            def ticks():
                return sum(map(int, Path(f"/proc/{window.process.pid}/stat").read_text().split()[13:15]))

            window.until(lambda: -ticks() + (time.sleep(1) or ticks()) <= 1)
        window.do("key", "Escape")
        assert window.process.stdout.readline().strip() == b"[0, 0, 255]"


def test_a_scene_with_a_key_sensor_has_the_letters(display, tmp_path):
    script = "function typed(text) { if (text == 'fx0') colour = new SFColor(0, 1, 0); }"
    text = f"""Viewpoint {{ }} {cube("1 0 0")} DEF Keys StringSensor {{ }}
        DEF Judge Script {{ inputOnly SFString typed outputOnly SFColor colour url "ecmascript: {script}" }}
        ROUTE Keys.finalText TO Judge.typed ROUTE Judge.colour TO Paint.emissiveColor"""
    with Window(display, tmp_path, write_scene(tmp_path / "scene.x3dv", text), *SMALL) as window:
        window.wait_for_title("examine")
        red = (window.picture() == RED).all(2)
        window.do("key", "f", "x", "w", "BackSpace", "0", "Return")
        window.until(lambda: ((window.picture() == GREEN).all(2) == red).all())
        assert "examine" in window.title


#: xdotool cannot drag a file, so this program calls what glfw would.
DROPPING = """
import sys, glfw, x3drt
glfw.set_drop_callback = lambda window, dropped: dropped(window, sys.argv[1:])
x3drt.view(size=(480, 320))
"""


def test_a_dropped_file_opens(display, tmp_path):
    path = write_scene(tmp_path / "caf\u00e9 #1.x3dv", cube("0 0 1"))
    with Window(display, tmp_path, path, program=("-c", DROPPING)) as window:
        window.wait_for_title("#1.x3dv (examine)")
        assert where(window.picture(), BLUE) == (240, 160)


def test_a_file_that_cannot_be_read_ends_the_command(display, x3drt_command):
    done = x3drt_command("view", "missing.x3d", DISPLAY=display, WAYLAND_DISPLAY="")
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "error: missing.x3d: no such file")


def test_without_a_display_the_error_names_the_cure(tmp_path, x3drt_command):
    done = x3drt_command(
        "view", write_quadtree(tmp_path, 0), DISPLAY="", WAYLAND_DISPLAY="", XDG_RUNTIME_DIR="/nonexistent"
    )
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].endswith("`x3drt render` draws a picture without one")
