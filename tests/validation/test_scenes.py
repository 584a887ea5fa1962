import pytest

import x3drt
from tests.support.running import write_scene

SQUARE = "coord Coordinate { point [0 0 0, 1 0 0, 1 1 0, 0 1 0] }"


def problems(path):
    return [(problem.severity.value, problem.place.line, problem.message) for problem in x3drt.validate(path)]


def faces(fields):
    return f"Shape {{ geometry IndexedFaceSet {{ {SQUARE} {fields} }} }}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Transfrom { }", "did you mean Transform?"),
        ("Transform { translaton 1 2 3 }", "did you mean translation?"),
        ("Box { }", "a Box cannot be a root node"),
        ("Group { children Material { } }", "Group.children takes X3DChildNode, not Material"),
        ("Shape { appearance Box { } }", "did you mean the field geometry?"),
        ("PROTO P [ ] { Material { } } Group { children P { } }", "not P"),
        ("PROTO P [ ] { Shape { geometry Sphere { radius -1 } } }", "Sphere.radius must lie in (0, inf), but has -1"),
        ("Shape { appearance Appearance { material Material { diffuseColor 255 0 0 } } }", "[0, 1], but has 255"),
        ('Fog { fogType "LINAER" }', "did you mean LINEAR?"),
        ("Transform { translation 1 2 }", "SFVec3f"),
        (faces("coordIndex [0 1 4]"), "coordIndex[2] is 4, but coord has 4 values"),
        (faces("coordIndex [0 1 2] color Color { color [1 0 0] } colorIndex [0 0 1]"), "colorIndex[2] is 1"),
        (faces("coordIndex [0 1 2 -1 0 2 3] colorPerVertex FALSE color Color { color 1 0 0 }"), "for 2 faces"),
        (f"Shape {{ geometry LineSet {{ {SQUARE} vertexCount [2 3] }} }}", "vertexCount adds up to 5"),
        ("Shape { geometry ElevationGrid { xDimension 2 zDimension 3 height [0 0] } }", "2 values for 2 by 3"),
        ("ScalarInterpolator { key [0 1] keyValue [1] }", "1 values for 2 keys"),
        ("ScalarInterpolator { key [1 0] keyValue [1 2] }", "must not decrease"),
        ("DEF T TimeSensor { } DEF X Transform { } ROUTE T.time TO X.scale", "types of a ROUTE must match"),
        ('Inline { url "gone.x3d" }', 'cannot load "gone.x3d": no such file'),
        ('Inline { url "scene.x3dv" }', "includes a file that includes it"),
        ('Background { topUrl "sky.png" }', "sky.png"),
        ('Script { url "code.js" }', "code.js"),
        ('EXTERNPROTO E [ ] "gone.wrl"', "no such file"),
        ("Tile { boundingVolume [1 2 3] }", "has 3 numbers"),
        ('Tile { refine "add more" }', "it takes ADD, REPLACE"),
        ("Tile { geometricError 1 children Tile { geometricError 2 } }", "above its parent's 1"),
        ("Tile { boundingVolume [0 0 0 1] children Tile { boundingVolume [9 0 0 1] } }", "9 m outside its parent's"),
        (f"Tile {{ boundingVolume [0 0 5 2] content {faces('coordIndex [0 1 2]')} }}", "its content reaches 3.2 m"),
    ],
)
def test_each_fault_is_one_error_at_its_line(tmp_path, text, words):
    ((severity, line, message),) = problems(write_scene(tmp_path / "scene.x3dv", "\n" + text))
    assert (severity, line) == ("error", 3)
    assert words in message


def test_a_valid_scene_has_no_problems(tmp_path):
    (tmp_path / "a b.png").write_bytes(b"")
    text = f"""PROTO Quad [ initializeOnly MFInt32 order [0 1 2] ] {{ {faces("coordIndex IS order")} }}
        Quad {{ }} {faces("coordIndex [0 1 2 3 -1]")} ClipPlane {{ plane 0 1 0 25 }} SpotLight {{ cutOffAngle 1.5708 }}
        Shape {{ appearance Appearance {{ texture ImageTexture {{ url ["gone.png" "a b.png"] }}
            textureTransform MultiTextureTransform {{ textureTransform TextureTransform {{ }} }} }} }}
        Inline {{ url "https://example.invalid/far.x3d" }} Anchor {{ url "page.html" }} NavigationInfo {{ type "MINE" }}
        Script {{ url "ecmascript: 1" }} TouchSensor {{ }}"""
    assert problems(write_scene(tmp_path / "scene.x3dv", text)) == []


def test_all_problems_come_in_one_run_with_those_of_inlined_files(tmp_path, x3drt_command):
    write_scene(tmp_path / "part.x3dv", "\n\nBox { }")
    (tmp_path / "scene.x3d").write_text("""<X3D version="4.0" profile="Interchange"><Scene>
        <Shape><Sphere radius="0"/></Shape>
        <Shape><Text strng="a"/></Shape>
        <Inline url='"part.x3dv"'/><Inline url='"part.x3dv"'/>
    </Scene></X3D>""")
    done = x3drt_command("validate", "scene.x3d", "nothing.x3d")
    starts = ["scene.x3d:2: error", "scene.x3d:3: error", "scene.x3d:3: warning", "part.x3dv:4: error"]
    assert [": ".join(line.split(": ")[:2]) for line in done.stdout.splitlines()] == [*starts, "nothing.x3d: error"]
    assert (done.returncode, done.stderr) == (1, "2 files, 4 errors, 1 warning\n")


def test_warnings_fail_only_when_strict(tmp_path, x3drt_command):
    (tmp_path / "old.wrl").write_text("#VRML V2.0 utf8\nBooleanFilter { }")
    assert [x3drt_command("validate", "old.wrl", *more).returncode for more in ([], ["--strict"])] == [0, 1]


@pytest.mark.parametrize("suffix", [".x3d", ".x3dv", ".wrl", ".x3dj", ".x3dz"])
def test_every_encoding_gives_the_fault_with_a_line(tmp_path, suffix):
    x3drt.save(x3drt.load(write_scene(tmp_path / "in.x3dv", faces("coordIndex [0 1 9]"))), tmp_path / f"out{suffix}")
    ((_, line, message),) = problems(tmp_path / f"out{suffix}")
    assert line > 1
    assert "coordIndex[2] is 9" in message
