"""Saving a scene."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from x3drt.api.bundling import paths
from x3drt.api.bundling.bundle import Bundle
from x3drt.api.bundling.folder import Output, writing
from x3drt.api.bundling.store import Progress
from x3drt.core.diagnostics import X3DError
from x3drt.core.memory import collector_paused
from x3drt.core.scene import Scene
from x3drt.formats.export import MODEL_SUFFIXES

Folders = Iterable[str | os.PathLike[str]]

TILESET_SUFFIXES = (".json", ".3tz")


def save(
    scene: Scene,
    path: str | os.PathLike[str],
    *,
    allow: Folders = (),
    self_contained: bool = False,
    progress: Progress | None = None,
) -> None:
    """Writes the scene in the format that the suffix names: X3D in any encoding, a tileset, .3tz, .glb or .obj.

    The files of a tileset are copied beside it; local ones only from the scene's folder and those in `allow`. With
    `self_contained`, a tileset refers to the copies of files from elsewhere rather than to where they came from.
    What could not be had is in `scene.diagnostics.missing`. `progress` is told the numbers of files done and to do.
    """
    with writing(scene, checked_path(path), allow, progress) as output:
        write_scene(scene, output, self_contained=self_contained)


def checked_path(path: str | os.PathLike[str]) -> Path:
    path = Path(path)
    if path.suffix.lower() not in (*TILESET_SUFFIXES, *MODEL_SUFFIXES) and not paths.is_x3d(path.name):
        known = ".x3d, .x3dv, .x3dj, .wrl, .json (a tileset), .3tz, .glb or .obj"
        raise X3DError(f"cannot tell a format from the name {path.name}; end it in {known}")
    return path


def write_scene(scene: Scene, output: Output, *, self_contained: bool) -> None:
    suffix = output.path.suffix.lower()
    if suffix in MODEL_SUFFIXES:
        _write_model(scene, output)
        return
    with collector_paused():
        if suffix in TILESET_SUFFIXES:
            from x3drt.api.bundling.tileset_draft import TilesetDraft

            Bundle(output, partial(TilesetDraft, self_contained=self_contained or suffix == ".3tz")).write(scene)
        else:
            from x3drt.api.bundling.x3d_draft import X3DDraft

            Bundle(output, X3DDraft).write(scene)


def _write_model(scene: Scene, output: Output) -> None:
    from x3drt.api.exporting import export_model

    # The store learns which files are inputs. A model is not a copy of them, so they may lie anywhere.
    fetcher, scene.fetcher, output.store.allowed = scene.fetcher, output.store, None
    try:
        with output.drafts() as draft:
            export_model(scene, draft)
    finally:
        scene.fetcher = fetcher
