import sys
from typing import Any

import click

from x3drt.cli.options import fail_if_incomplete, with_fetcher, with_settings


@click.command()
@click.argument("source")
@click.argument("points", metavar="POINTS.csv")
@click.option("--local", is_flag=True, help="The points are the scene's own x and y (x and z where Y is up).")
@with_fetcher
@with_settings
def command(source: str, points: str, local: bool, fetcher: Any, settings: Any) -> None:
    """Add the surface height to each row of a CSV file.

    The rows hold longitude and latitude in degrees. Heights are metres above the WGS84 ellipsoid, at full detail.
    """
    from x3drt import Browser, load
    from x3drt.core import urls
    from x3drt.formats.point_table import read_point_table
    from x3drt.formats.source import Source

    scene = load(source, fetcher=fetcher)
    file = Source.fetch(urls.from_source(points), fetcher, scene.diagnostics)
    table = read_point_table(file)
    lines, first, second = zip(*table.points.values(), strict=True)
    for line, longitude, latitude in zip(lines, first, second, strict=True):
        if not local and (abs(longitude) > 360 or abs(latitude) > 90):
            raise file.error(f"{longitude:g}, {latitude:g} is not a longitude and a latitude in degrees", line)
    heights = Browser(scene, settings=settings).heights(first, second, local=local)
    sys.stdout.buffer.write(table.with_column("height", heights.tolist()).encode(errors="surrogateescape"))
    fail_if_incomplete(scene.diagnostics, needs_textures=False)
