import json
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.x3d_files import classic, load, read
from tests.x3d.test_writing import EVERYTHING
from x3drt import X3DError
from x3drt.core.node import walk
from x3drt.formats.x3d.writing import write_x3d


def test_info_answers_for_every_file_and_fails_if_one_is_bad(tmp_path, x3drt_command):
    text = "PROTO P [] { Group { } } DEF A Transform { children [ DEF B P { } USE B ] } ROUTE A.scale TO A.center"
    (tmp_path / "a.x3dv").write_text(classic(text))
    run = x3drt_command("info", "gone.x3d", "a.x3dv", "--json")
    bad, good = map(json.loads, run.stdout.splitlines())
    assert (run.returncode, bad["error"]) == (1, "gone.x3d: no such file")
    assert (good["file"], good["nodes"], good["routes"], good["error"]) == ("a.x3dv", {"Transform": 1, "P": 1}, 1, None)
    assert x3drt_command("info", "a.x3dv").stdout.startswith("a.x3dv: 2 nodes, 1 ROUTE, 1 prototype\n")


def test_the_census_of_the_corpus(shared):
    cases = [case for case in json.loads((shared / "reference/x3d/index.json").read_text())["cases"] if "nodes" in case]
    wrong = []
    for case in cases:
        scene = load(shared / "corpus/x3d" / case["file"])
        counts = Counter(node.type_name for node in scene.walk()), len(scene.routes) + len(scene.imported_routes)
        wrong += [case["file"]] * (counts != (case["nodes"], case["routes"]))
    assert len(wrong) <= len(cases) // 100, wrong


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.sampled_from([".x3d", ".x3dv", ".x3dj"]), st.randoms(use_true_random=False))
def test_a_damaged_file_loads_or_says_why_not(tmp_path_factory, suffix, random):
    folder = tmp_path_factory.getbasetemp()
    whole = folder / f"whole{suffix}"
    if not whole.exists():
        write_x3d(read(folder, classic(EVERYTHING)), whole)
    parts = whole.read_text().split("\n" if random.random() < 0.5 else " ")
    for _ in range(random.randint(1, 3)):
        parts[random.randrange(len(parts))] = random.choice(["", random.choice(parts)])
    try:
        scene = read(folder, " ".join(parts).replace("utf8", "utf8\n"))
    except X3DError as error:
        assert "scene.x3d" in str(error)
    else:
        list(walk(scene.nodes, running=True))
        write_x3d(scene, folder / "again.x3dv")
        load(folder / "again.x3dv")
