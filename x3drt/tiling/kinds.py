"""Which tiler an input is for."""

import re
from pathlib import Path

from x3drt.core.diagnostics import X3DError
from x3drt.formats.x3d.writing import X3D_SUFFIXES

RAW_SUFFIXES = (".raw", ".r16")
_MAGIC = {"terrain": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"\x89PNG"), "points": (b"LASF",), "meshes": (b"glTF",)}
_SUFFIXES = {
    "terrain": (".tif", ".tiff", ".png", ".hgt", *RAW_SUFFIXES),
    "points": (".las", ".laz"),
    "meshes": (".obj", ".gltf", ".glb", *X3D_SUFFIXES),
}
_PLY_HEADER_BYTES = 2**16


def kind_of(path: Path) -> str:
    """terrain, points or meshes: the name of the tiler's package."""
    try:
        with path.open("rb") as file:
            head = file.read(_PLY_HEADER_BYTES)
    except OSError as error:
        raise X3DError(f"cannot read {path}: {error.strerror}") from None
    if not head:
        raise X3DError(f"{path} is empty")
    name = path.name.lower()
    if name.endswith(".ply") or re.match(rb"ply\r?\n", head):
        return "meshes" if re.search(rb"element\s+face\s+0*[1-9]", head.partition(b"end_header")[0]) else "points"
    by_name = [kind for kind, suffixes in _SUFFIXES.items() if name.endswith(suffixes)]
    if kinds := by_name or [kind for kind, magic in _MAGIC.items() if head.startswith(magic)]:
        return kinds[0]
    raise X3DError(f"cannot tile {path}: it is not GeoTIFF, PNG, .hgt, .raw, LAS, LAZ, PLY, OBJ, glTF or X3D")


def common_kind(paths: list[Path]) -> str:
    if not paths:
        raise X3DError("there is no input to tile")
    kinds = {kind_of(path): path for path in paths}
    if len(kinds) > 1:
        listed = " and ".join(f"{kind} ({path.name})" for kind, path in kinds.items())
        raise X3DError(f"the inputs hold {listed}; tile each kind by itself")
    return next(iter(kinds))
