"""The metadata of a tileset."""

import os

from x3drt.api.loading import load
from x3drt.components.tile import Tile
from x3drt.core.diagnostics import Place, X3DError
from x3drt.core.scene import Scene
from x3drt.formats.tileset.metadata import TilesetMetadata
from x3drt.formats.tileset.notes import TILESET, notes_of
from x3drt.streaming.fetcher import UrlFetcher


def tileset_metadata(source: Scene | str | os.PathLike[str]) -> TilesetMetadata:
    """The schema and the values of a tileset, read directly or converted to X3D."""
    scene = source if isinstance(source, Scene) else load(source)
    root = next((node for node in scene.walk() if isinstance(node, Tile) and TILESET in notes_of(node)), None)
    if root is None:
        raise X3DError("the scene holds no tileset", Place(scene.url))
    return TilesetMetadata(root, scene.fetcher or UrlFetcher(), scene.diagnostics)
