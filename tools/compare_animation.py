"""Compares the fields that ROUTEs drive with X_ITE's values, at several times.

    PEERS=/folder/with/x_ite python tools/compare_animation.py ../shared/peers FOLDER FILE...

The files are paths below FOLDER. Exits with 1 if any field differs.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import x3drt
from x3drt.core.field_types import SFRotation, SFTime
from x3drt.geometry.rotations import matrix_from_axis_angle

TIMES = [0.37, 1.13, 2.71, 5.89, 13.47]
TOLERANCE = 2e-3


def driven_fields(scene):
    ends = dict.fromkeys((route.target, route.target_field) for route in scene.routes)
    numeric = [(node, field) for node, field in ends if field.sends and field.type.dtype and field.type is not SFTime]
    return [(node, field) for node, field in numeric if scene.named.get(node.def_name) is node]


def our_frames(scene, fields):
    with x3drt.Browser(scene, size=(320, 240), fit=False) as browser:
        browser.settle(time=0)
        for time in TIMES:
            browser.settle(time=time)
            yield [np.ravel(getattr(node, field.attribute)).astype(float) for node, field in fields]


def agree(field, ours, theirs):
    if field.type is SFRotation:
        ours, theirs = matrix_from_axis_angle(ours), matrix_from_axis_angle(theirs)
    return ours.shape == theirs.shape and np.allclose(ours, theirs, TOLERANCE, TOLERANCE)


def differences(scene, fields, their_frames):
    found = {}
    for time, ours, theirs in zip(TIMES, our_frames(scene, fields), their_frames, strict=True):
        for (node, field), one, other in zip(fields, ours, theirs, strict=True):
            if not agree(field, one, np.array(other, float)):
                found.setdefault(f"{node.def_name}.{field.name}", f"at {time}: {one[:4]}, but X_ITE has {other[:4]}")
    return found


def main(peer_scripts, folder, *files):
    os.environ["X3DRT_OFFLINE"] = "1"
    scenes = {file: x3drt.load(Path(folder, file), diagnostics=x3drt.Diagnostics(None)) for file in files}
    fields = {file: driven for file, scene in scenes.items() if (driven := driven_fields(scene))}
    names = {file: [(node.def_name, field.name) for node, field in driven] for file, driven in fields.items()}
    command = ["node", Path(__file__).with_name("animation_x_ite.mjs"), peer_scripts, folder]
    request = json.dumps({"times": TIMES, "scenes": names})
    answers = subprocess.run(command, input=request, stdout=subprocess.PIPE, text=True, check=True).stdout
    compared = agreed = 0
    for answer in map(json.loads, answers.splitlines()):
        file = answer["file"]
        if "error" in answer:
            print(f"{file}: X_ITE failed: {answer['error']}")
            continue
        found = differences(scenes[file], fields[file], answer["frames"])
        compared, agreed = compared + 1, agreed + (not found)
        for name, difference in list(found.items())[:3]:
            print(f"{file}: {name} {difference} ({len(found)} of {len(fields[file])} fields differ)")
    print(f"{agreed} of {compared} scenes agree")
    return agreed != compared


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 3 else __doc__)
