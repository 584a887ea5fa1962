import json
from typing import Any

import click

from x3drt.cli.options import fail_if_incomplete, with_fetcher, with_settings
from x3drt.cli.progress import progress_bar


@click.command()
@click.argument("source")
@click.option("--cameras", metavar="C.json", help="A list of cameras [the scene's own].")
@click.option("--why", metavar="URI", help="Also say why the tile with this content is drawn or not.")
@with_fetcher
@with_settings
def command(source: str, cameras: str | None, why: str | None, fetcher: Any, settings: Any) -> None:
    """List the tiles that each camera shows, as JSON lines."""
    from x3drt import Browser, X3DError, load
    from x3drt.api.cameras import load_cameras

    views = load_cameras(cameras) if cameras else [None]
    scene = load(source, fetcher=fetcher)
    browser = Browser(scene, settings=settings)
    explained = False
    for camera in views:
        with progress_bar("Loading") as progress:
            browser.settle(camera, progress=progress)
        line: dict[str, object] = {"shown": browser.shown}
        if why:
            line["why"] = reasons = [explanation._asdict() for explanation in browser.explain(why)]
            explained |= bool(reasons)
        click.echo(json.dumps(line))
    fail_if_incomplete(scene.diagnostics)
    if why and not explained:
        raise X3DError(f"no tile has the content {why} in the files that these views read; name it as `shown` does")
