from typing import Any

import click

from x3drt.cli.options import SIZE, with_fetcher, with_settings
from x3drt.cli.sharing import Sharing, with_sharing
from x3drt.viewer.key_help import help_text


@click.command(epilog="\b\n" + help_text())
@click.argument("source", required=False)
@click.option("--size", type=SIZE, default="1280x720", help="Of the window [1280x720].")
@with_fetcher
@with_settings
@with_sharing
def command(source: str | None, size: tuple[int, int], fetcher: Any, settings: Any, **sharing: Any) -> None:
    """Open a scene in a window, or an empty window to drop a file on."""
    import x3drt

    side = Sharing(**sharing).open(source, fetcher)
    if side is None:
        x3drt.view(source, size=size, settings=settings, fetcher=fetcher)
    else:
        with side:
            x3drt.view_shared(side, size=size, settings=settings)
