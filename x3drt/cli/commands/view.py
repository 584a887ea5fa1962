from typing import Any

import click

from x3drt.cli.options import SIZE, with_fetcher, with_settings
from x3drt.viewer.keys import HELP


@click.command(epilog="\b\n" + HELP)
@click.argument("source")
@click.option("--size", type=SIZE, default="1280x720", help="Of the window [1280x720].")
@with_fetcher
@with_settings
def command(source: str, size: tuple[int, int], fetcher: Any, settings: Any) -> None:
    """Open a scene in a window."""
    from x3drt import load, view

    view(load(source, fetcher=fetcher), size=size, settings=settings)
