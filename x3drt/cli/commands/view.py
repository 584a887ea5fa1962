from typing import Any

import click

from x3drt.cli.options import SIZE, with_fetcher, with_settings
from x3drt.viewer.keys import help_text


@click.command(epilog="\b\n" + help_text())
@click.argument("source", required=False)
@click.option("--size", type=SIZE, default="1280x720", help="Of the window [1280x720].")
@with_fetcher
@with_settings
def command(source: str | None, size: tuple[int, int], fetcher: Any, settings: Any) -> None:
    """Open a scene in a window, or an empty window to drop a file on."""
    from x3drt import view

    view(source, size=size, settings=settings, fetcher=fetcher)
