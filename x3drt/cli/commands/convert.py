from pathlib import Path
from typing import Any

import click

from x3drt.cli.options import Numbers, fail_if_incomplete, with_fetcher
from x3drt.cli.progress import progress_bar

_FOLDER = click.Path(exists=True, file_okay=False)


@click.command(short_help="Convert between X3D, VRML, 3D Tiles, glTF and OBJ.")
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--area", type=Numbers("WEST,SOUTH,EAST,NORTH", (4,)), help="Keep this rectangle, in degrees.")
@click.option("--box", type=Numbers("X0,Y0,Z0,X1,Y1,Z1", (6,)), help="Keep this box, in IN's coordinates.")
@click.option("--detail", type=click.FloatRange(0), default=0.0, metavar="METRES", help="An error that is fine enough.")
@click.option("--max-size", type=click.FloatRange(0, min_open=True), metavar="MB", help="Keep the detail that fits.")
@click.option("--portable", is_flag=True, help="Write standard X3D and plain glTF only, for other browsers.")
@click.option("--geo-lod", is_flag=True, help="Portable, with GeoLOD in place of LOD.")
@click.option("--allow", type=_FOLDER, multiple=True, metavar="FOLDER", help="Copy files from this folder too.")
@click.option("--self-contained", is_flag=True, help="A tileset refers to copies of the files from elsewhere.")
@with_fetcher
def command(source: str, target: Path, portable: bool, geo_lod: bool, **options: Any) -> None:
    """Convert IN to the format that OUT's suffix names.

    That is .x3d, .x3dv, .x3dj, .wrl (each also gzipped), .json for a tileset, .3tz, .glb or .obj. The files of a
    tileset are copied beside OUT. If a download is interrupted, run the same command again to go on.
    """
    from x3drt.operations.conversion.converting import convert

    if options["area"] and options["box"]:
        raise click.UsageError("give --area or --box, not both")
    form: Any = "GeoLOD" if geo_lod else "LOD" if portable else None
    with progress_bar("Converting") as progress:
        diagnostics = convert(source, target, portable=form, progress=progress, **options)
    fail_if_incomplete(diagnostics)
