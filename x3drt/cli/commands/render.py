from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from x3drt.cli.options import SIZE, Numbers, fail_if_incomplete, with_fetcher, with_settings
from x3drt.cli.progress import progress_bar

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("source")
@click.option("--output", "-o", type=_FILE, required=True, help="The picture: .png, .jpg or .webp.")
@click.option("--size", type=SIZE, help="In pixels [the camera's, or 1280x720].")
@click.option("--time", type=float, default=0.0, help="Seconds on the scene's clock [0].")
@click.option("--fit/--no-fit", default=True, help="Without a Viewpoint, frame the whole scene [fit].")
@click.option("--background", type=Numbers("R,G,B[,A]", (3, 4)), help="From 0 to 1, in place of the scene's.")
@click.option("--cameras", metavar="C.json", help="A list of cameras.")
@click.option("--camera-index", type=click.IntRange(0), default=0, metavar="N", help="Which of them [0].")
@click.option("--depth", type=_FILE, help="Also write the depth in metres, as a .npy array.")
@click.option("--strict", is_flag=True, help="Exit with 1 if a file or a node is missing from the picture.")
@with_fetcher
@with_settings
def command(
    source: str,
    output: Path,
    size: tuple[int, int] | None,
    time: float,
    fit: bool,
    background: tuple[float, ...] | None,
    cameras: str | None,
    camera_index: int,
    depth: Path | None,
    strict: bool,
    fetcher: Any,
    settings: Any,
) -> None:
    """Draw a picture, with no display."""
    from x3drt import Browser, load
    from x3drt.api.cameras import load_cameras

    camera = None
    if cameras:
        listed = load_cameras(cameras)
        if camera_index >= len(listed):
            raise click.BadParameter(f"{cameras} has {len(listed)} cameras", param_hint="--camera-index")
        camera = replace(listed[camera_index], size=size or listed[camera_index].size)
    scene = load(source, fetcher=fetcher)
    # The Browser is left open: the process ends here, and taking a large scene apart first only costs time.
    browser = Browser(scene, size=size or (1280, 720), fit=fit, settings=settings)
    with progress_bar("Loading") as progress:
        if time > 0:  # what starts with the scene starts at 0
            browser.settle(camera, 0, progress=progress)
        browser.settle(camera, time, progress=progress)
    frame = browser.render(camera, background=background)
    frame.save(output)
    if depth:
        frame.save_depth(depth)
    if strict:
        fail_if_incomplete(scene.diagnostics)
