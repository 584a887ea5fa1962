"""Each fault is told with the plug-in's file and line."""

import numpy as np
import pytest

import x3drt
from tests.support.running import write_scene
from x3drt.components.plugins import plugin_fault

CHILD, GROUP = "class Mine(X3DChildNode):\n ", "class Mine(X3DGroupingNode):\n "
FOLLOWER = "class Mine(X3DGroupingNode, ViewDependent):\n @classmethod\n def on_view(cls, sight, context):\n  "
TICKER = CHILD + "out = Field(types.SFVec3f, access=OUTPUT_ONLY)\n @classmethod\n def on_tick(cls, nodes, context):\n  "
GEOMETRY = "class Mine(X3DGeometryNode):\n def make_mesh(self):\n  T, P = Primitive.TRIANGLES, np.eye(3)\n  return "


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("x = 1\ndef (", 4, "SyntaxError"),
        ("import nothing_of_the_kind", 3, "ModuleNotFoundError"),
        ("raise SystemExit", 3, "SystemExit"),
        (CHILD + "size = Field(types.SFVec3f, (1, 2))", 4, "expected 3 numbers"),
        (CHILD + "size = Field('SFFloat')", 4, "write Field"),
        (CHILD + "size = Field(types.SFFloat, within='>0')", 4, "an interval"),
        (
            CHILD + "size = Field(types.SFFloat)\n @on('sise')\n def f(self, value, context): pass",
            3,
            "did you mean size",
        ),
        (CHILD + "def on_tick(self, context): pass", 4, "must be a @classmethod"),
        ("class Mine(X3DGeometryNode): pass", 3, "needs the method make_mesh"),
    ],
)
def test_at_import(plug_in, text, line, cause):
    with pytest.raises(x3drt.X3DError, match=rf"mine\.py:{line}: .*{cause}"):
        plug_in(text)


@pytest.mark.parametrize("name", ["missing.py", "empty.py", "notes.txt"])
def test_a_file_without_nodes_is_named(tmp_path, name):
    (tmp_path / "empty.py").touch()
    (tmp_path / "notes.txt").touch()
    with pytest.raises(x3drt.X3DError, match=name):
        x3drt.load_nodes(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (TICKER + "1 / 0", 7, "ZeroDivisionError"),
        (TICKER + "context.emit(nodes[0], 'outt', (1, 2, 3))", 7, "did you mean out"),
        (TICKER + "context.send(nodes, 'out', [(1, 2)])", 7, "expected 3 numbers"),
        (TICKER + "context.send(nodes, 'out', [])", 7, "0 values for 1 nodes"),
        (TICKER + "context.emit(nodes[0], 'out', (1, 2, 3))\n @on('out')\n def f(self): pass", 8, "takes 1 positional"),
        (GROUP + "def group_members(self): return [1]", 4, "tuple of Node"),
        (GROUP + "def chosen_member(self): pass", 4, "must be an index"),
        (GROUP + "@classmethod\n def local_matrices(cls, nodes): return np.eye(4)", 4, r"\(1, 4, 4\)"),
        (FOLLOWER + "sight.choices = [0, 1]", 4, "sight.choices must have the shape"),
    ],
)
def test_in_a_hook(plug_in, run, text, line, cause):
    plug_in(text)
    with pytest.raises(Exception) as raised:
        assert not run("Mine {}").settled().browser.shown
    error = raised.value if isinstance(raised.value, x3drt.X3DError) else plugin_fault(raised.value)
    with pytest.raises(x3drt.X3DError, match=rf"mine\.py:{line}: .*{cause}"):
        raise error


@pytest.mark.parametrize(
    ("mesh", "cause"),
    [
        ("Mesh(T, P, [0, 1, 3])", "indices run from 0 to 3, but it has 3 positions"),
        ("Mesh(T, P, [0, 1, -1])", "indices run from -1"),
        ("Mesh(T, P, [0, 1, 2**32 + 2])", "indices run from 0"),
        ("Mesh(T, P, [0.0, 1.0, 2.0])", "indices must hold integers, not float64"),
        ("Mesh(T, P, [0, 1])", "2 vertices do not make whole triangles"),
        ("Mesh(T, P.astype(str))", "positions must hold numbers"),
        ("Mesh(T, P.astype(complex))", "positions must hold numbers"),
        ("Mesh(T, P.ravel())", r"positions must have the shape \(n, 3\)"),
        ("Mesh(T, [(0, 0, 0), (1, 1)])", "unequal length"),
        ("Mesh(T, P * 1e300)", "not finite"),
        ("Mesh(T, P, normals=P[:2])", r"normals must have the shape \(3, 3\)"),
        ("Mesh(T, P, colors=P[:, :2])", "colors must have the shape"),
        ("Mesh(T, P, tex_coords=(P[:1],))", "tex_coords must have the shape"),
        ("Mesh(P, P)", "must be a Primitive"),
        ("P", "not a Mesh"),
    ],
)
def test_a_bad_mesh_is_refused(plug_in, run, mesh, cause):
    plug_in(GEOMETRY + mesh)
    with pytest.raises(x3drt.X3DError, match=rf"mine\.py:4: Mine made a bad mesh: .*{cause}"):
        run("Shape { geometry Mine {} }").browser.pick(640, 360)


def test_numbers_of_any_width_and_layout_are_converted(plug_in, run):
    plug_in(GEOMETRY + "Mesh(T, np.array([[-9, 9, 0], [-9, -9, 9], [0, 0, 0]]).T, [(0, 1, 2)], colors=P[[0, 0, 0]])")
    frame = run("Shape { geometry Mine {} }").browser.render(x3drt.Camera(size=(8, 8)))
    assert np.array_equal(frame.color[4, 4], (255, 0, 0, 255))


@pytest.mark.parametrize(("mesh", "line"), [("Mesh(T, P, [0, 1, 10**9])", 4), ("P[7]", 6)])
def test_the_command_says_it_in_one_line_and_draws_nothing(plug_in, tmp_path, x3drt_command, mesh, line):
    plug_in(GEOMETRY + mesh)
    write_scene(tmp_path / "a.x3dv", "Viewpoint {} Shape { geometry Mine {} }")
    done = x3drt_command("render", "a.x3dv", "-o", "a.png", "--nodes", "mine.py")
    assert done.returncode == 1 and not (tmp_path / "a.png").exists()
    assert done.stderr.startswith(f"error: mine.py:{line}: ") and done.stderr.count("\n") == 1


def test_a_plug_ins_own_complaint_costs_one_node_and_names_the_scene(plug_in, run):
    plug_in("class Mine(X3DGeometryNode):\n def make_mesh(self): raise X3DError('too thin')")
    running = run("Shape { geometry Mine {} } Shape { geometry Box {} }").settled()
    assert running.browser.pick(640, 360).distance == pytest.approx([9], abs=0.01)
    assert running.problems[0].endswith("scene.x3dv:2: Mine: too thin")
