"""Each example runs without a warning, and draws what it says."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


def run(name, output):
    done = subprocess.run([sys.executable, EXAMPLES / f"{name}.py", output], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def share_of(picture, color):
    """Of the pixels, those of about this hue that are not dark."""
    pixels = np.asarray(Image.open(picture).convert("RGB"), float).reshape(-1, 3)
    lengths = np.linalg.norm(pixels, axis=1)
    return ((lengths > 100) & (pixels @ color > 0.99 * lengths * np.linalg.norm(color))).mean()


@pytest.mark.parametrize(
    ("name", "colors"),
    [
        ("hello_world", [(1, 1, 1), (1, 0.3, 0.3), (0.3, 1, 0.3)]),
        ("particles", [(0.9, 0.5, 0.1), (0.85, 0.28, 0.02)]),
        ("lorenz", [(1, 0.6, 0.15), (0.25, 0.7, 1)]),
    ],
)
def test_pictures(name, colors, tmp_path):
    run(name, tmp_path / "picture.png")
    assert all(0.001 < share_of(tmp_path / "picture.png", color) < 0.3 for color in colors)


def test_the_ball_is_dragged(tmp_path):
    said = run("grabbing", tmp_path / "picture.png")
    x, z = map(float, said.removeprefix("The ball is at ").split(","))
    red, green, blue = Image.open(tmp_path / "picture.png").getpixel((490, 310))
    assert x > 1 and z > 1 and green > max(red, blue) + 40


def test_the_flight_gives_depths(tmp_path):
    run("city_flight", tmp_path / "flight")
    depths = [np.load(path) for path in sorted(tmp_path.glob("flight/*.npy"))]
    assert len(depths) == 4 and len(list(tmp_path.glob("flight/*.png"))) == 8
    assert all(np.isinf(depth[0]).any() and 20 < depth[-1].min() < depth[-1].max() < 200 for depth in depths)
    assert not np.array_equal(depths[0], depths[1])
