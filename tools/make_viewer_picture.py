"""Writes docs/images/viewer.png: the window on the landscape demo, under Xvfb.

python tools/make_viewer_picture.py
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.support.display import Window, virtual_display  # noqa: E402


def take_picture(folder: Path) -> Image.Image:
    scene = ROOT / "out/landscape/scene.x3d"
    generator = ROOT / "scenes/landscape.py"
    if not scene.exists() or scene.stat().st_mtime < generator.stat().st_mtime:
        subprocess.run([sys.executable, generator, scene.parent], check=True)
    with virtual_display() as display, Window(display, folder, scene, "--size", "1280x720") as window:
        window.wait_for_title("tiles")
        window.do("key", "Tab", "b")
        for _ in range(56):  # which also fills the plots
            window.drag(480, 400, 5, 0)
            window.do("sleep", 0.3)
        window.drag(480, 400, 90, -8)
        window.picture()
        window.wait_for_title("tiles")
        return Image.fromarray(window.picture(panels=True).astype("uint8"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        picture = take_picture(Path(name))
    target = ROOT / "docs/images/viewer.png"
    target.parent.mkdir(exist_ok=True)
    picture.quantize(224, Image.Quantize.MEDIANCUT, kmeans=2).save(target, optimize=True)
    print(f"{target}: {target.stat().st_size // 1000} kB")
