from pathlib import Path
from typing import Any

import click

from x3drt.cli.options import fail_if_incomplete, with_fetcher

_POSITIVE = click.FloatRange(0, min_open=True)


@click.command(short_help="Merge, share, compress or page a scene.")
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--merge/--no-merge", default=True, help="Join static shapes that look alike [merge].")
@click.option("--compress-textures", is_flag=True, help="Write images as DDS files, in BC1 or BC3.")
@click.option("--octree", is_flag=True, help="Page the static shapes, the largest first.")
@click.option("--per-tile", type=click.IntRange(1), default=256, metavar="N", help="Objects in a tile [256].")
@click.option("--pixels", type=_POSITIVE, default=1.0, metavar="N", help="The size at which an object loads [1].")
@click.option("--keep", multiple=True, metavar="NAME", help="Leave the node with this DEF name as it is.")
@with_fetcher
def command(source: str, target: Path, **options: Any) -> None:
    """Write IN as X3D that shows the same, with equal nodes shared and static shapes merged.

    x3drt does this by itself as it draws. The result loads sooner, and helps other browsers.
    """
    from x3drt.operations.optimization.optimizing import optimize

    result = optimize(source, target, **options)
    click.echo(f"{'':16}{'before':>15}{'after':>15}")
    for name in ("files", "file_bytes", "nodes", "shapes", "texture_bytes"):
        click.echo(f"{name.replace('_', ' '):16}{getattr(result.before, name):15,}{getattr(result.after, name):15,}")
    fail_if_incomplete(result.diagnostics)
