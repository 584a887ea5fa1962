"""Shows what `convert` writes to other programs: the 3D Tiles and glTF validators, CesiumJS, X_ITE and Castle.

    PEERS=/folder/with/node_modules python tools/check_conversions.py ../shared OUT [tilesets] [portable]

TILES_VALIDATOR names another 3d-tiles-validator, such as one installed with a `sharp` that needs no build step.
The files and the peers' pictures stay in OUT. Exits with 1 if any check fails.
"""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import x3drt

MODULES = Path(os.environ["PEERS"], "node_modules")
TILES_VALIDATOR = os.environ.get("TILES_VALIDATOR", MODULES / ".bin/3d-tiles-validator")
QUIET = x3drt.Diagnostics(None)
GLTF_VALIDATOR = """
const fs = require("fs"), validator = require(process.argv[1]);
(async () => { for (const file of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)));
  if (issues.numErrors) console.log(file, JSON.stringify(issues.messages[0]));
} })();
"""


def shape(geometry, color):
    return f"<Shape><Appearance><Material diffuseColor='{color}'/></Appearance>{geometry}</Shape>"


def tower(x):
    fine = f"<Transform translation='0 2 0'>{shape('<Cone/>', '1 0 0')}</Transform>{shape('<Cylinder/>', '1 1 1')}"
    levels = f"<Group>{fine}</Group>{shape('<Box/>', '0 0 1')}<WorldInfo/>"
    return f"<Transform translation='{x} 1 0'><LOD range='40 400'>{levels}</LOD></Transform>"


def leaf(x):
    content = f"<Transform containerField='content' translation='{x} 0 0'>{shape('<Sphere/>', '1 1 0')}</Transform>"
    return f"<Tile boundingVolume='{x} 0 0 1'>{content}</Tile>"


GROUND = shape("<Box size='30 0.1 8'/>", "0 0.5 0")
HAND_MADE = {
    "tiles": "<Tile boundingVolume='0 0 0 15 0 0 0 1 0 0 0 4' geometricError='5' refine='ADD'>"
    f"<Group containerField='content'>{GROUND}</Group>{leaf(-4)}{leaf(0)}{leaf(4)}</Tile>",
    "lods": GROUND + tower(-5) + tower(0) + tower(5),
    "lod-in-tile": f"<Tile><Group containerField='content'>{GROUND}{tower(0)}</Group></Tile>",
    "on-earth": "<GeoLocation geoCoords='51.92 4.48 40'><GeoOrigin geoCoords='51.92 4.48 0' rotateYUp='true'/>"
    f"{GROUND}{tower(0)}</GeoLocation>",
}
failures = []


def check(what, good, detail=""):
    print("ok  " if good else "FAIL", what, detail)
    failures.extend([what] * (not good))


def run(*words):
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=600, check=False).stdout


def coverage(picture):
    pixels = np.asarray(Image.open(picture).convert("RGB")).astype(int)
    return float((np.abs(pixels - pixels[0, 0]).sum(2) > 20).mean())


def validate_models(folder):
    files = sorted(folder.rglob("*.glb"))
    errors = run("node", "-e", GLTF_VALIDATOR, MODULES / "gltf-validator", *files)
    check(f"{folder.name}: {len(files)} glb files are valid", files and not errors, errors[:400])


def validate_tileset(tileset):
    report = tileset.parent.with_suffix(".report.json")
    run(TILES_VALIDATOR, "--tilesetFile", tileset, "--reportFile", report)
    result = json.loads(report.read_text())
    errors = [issue for issue in result.get("issues", ()) if issue["severity"] == "ERROR"]
    check(f"{tileset.parent.name}: the tileset is valid", not errors, json.dumps(errors)[:600] * bool(errors))


def show_in_cesium(tileset, scripts):
    with x3drt.Browser(x3drt.load(tileset), size=(320, 240)) as browser:
        browser.settle()
        far = browser.scene_camera()
        listed = {"position": far.position, "direction": far.direction, "up": far.up, "fovy": far.fovy}
        cameras = tileset.parent.with_suffix(".cameras.json")
        cameras.write_text(json.dumps([listed | {"size": far.size, "maxScreenSpaceError": 0.5}]))
        browser.settle(x3drt.load_cameras(cameras)[0])
        ours = browser.shown
    pictures = tileset.parent.with_suffix(".cesium")
    theirs = json.loads(run("node", scripts / "cesium_oracle.mjs", tileset, cameras, "--png", pictures))["shown"]
    good = ours and set(ours) == set(theirs) and coverage(pictures / "0.png") > 0.005
    check(f"{tileset.parent.name}: CesiumJS shows the same {len(ours)} files", good)


def check_tilesets(shared, out, city):
    for name, body in HAND_MADE.items():
        (out / f"{name}.x3d").write_text(f"<X3D version='4.0' profile='Full'><Scene>{body}</Scene></X3D>")
        x3drt.convert(out / f"{name}.x3d", out / name / "tileset.json")
        validate_tileset(out / name / "tileset.json")
        validate_models(out / name)
        show_in_cesium(out / name / "tileset.json", shared / "peers")
    west, south, east, north = map(math.degrees, x3drt.load(city).nodes[0].boundingVolume[:4])
    area = west, south, (2 * west + east) / 3, (2 * south + north) / 3
    for target in ("part/tileset.json", "archive/part.3tz", "merged/part.glb"):
        x3drt.convert(city, out / target, area=area, diagnostics=QUIET)
    validate_tileset(out / "part/tileset.json")
    validate_tileset(out / "archive/part.3tz")
    show_in_cesium(out / "part/tileset.json", shared / "peers")
    validate_models(out / "merged")


def check_portable(shared, out, city):
    scenes = []
    for form in ("LOD", "GeoLOD"):
        x3drt.convert(city, out / form / "far.x3d", portable=form, diagnostics=QUIET)
        validate_models(out / form)
        scene = x3drt.load(out / form / "far.x3d")
        view = next(node for node in scene.nodes if node.type_name == "Viewpoint")
        view.position = np.array(view.position) * (1, 0.1, 0.3)
        x3drt.save(scene, out / form / "near.x3d")
        scenes += [f"{form}/far.x3d", f"{form}/near.x3d"]
    count = len(list((out / "LOD").rglob("*.glb")))
    answers = run("node", Path(__file__).with_name("portable_x_ite.mjs"), shared / "peers", out, *scenes).splitlines()
    check("X_ITE opens them all", len(answers) == len(scenes))
    for answer in map(json.loads, answers):
        scene, fetched = answer["scene"], answer["fetched"]
        good = ("near" in scene) < fetched < count and coverage(out / f"{scene}.png") > 0.02
        check(f"{scene}: X_ITE shows it with {fetched} of {count} files", good, answer["warnings"] or "")
    for scene in scenes[:2]:
        picture = out / f"{scene}.castle.png"
        run(
            "xvfb-run",
            "-a",
            "view3dscene",
            out / scene,
            "--no-sound",
            "--geometry",
            "320x240",
            "--screenshot",
            1,
            picture,
        )
        check(f"{scene}: Castle shows it", picture.is_file() and coverage(picture) > 0.02)


def main(shared, out, *parts):
    shared, out = Path(shared).resolve(), Path(out).resolve()
    out.mkdir(parents=True, exist_ok=True)
    run(sys.executable, shared / "generate/tileset.py", out / "city", "--kind", "region", "--depth", 4)
    for name, part in {"tilesets": check_tilesets, "portable": check_portable}.items():
        if name in parts or not parts:
            part(shared, out, out / "city/tileset.json")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main(*sys.argv[1:])
