"""Finding the scene to show: reading it in the background, following links, and noticing that its files change."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from x3drt.api.loading import load
from x3drt.components.networking import Anchor
from x3drt.core import urls
from x3drt.core.diagnostics import X3DError
from x3drt.core.fetching import Fetcher
from x3drt.core.node import Node, walk
from x3drt.core.scene import Scene
from x3drt.formats.x3d.writing import X3D_SUFFIXES
from x3drt.runtime.world import World
from x3drt.viewer.kernels import SELECTION

_SCENE_SUFFIXES = (*X3D_SUFFIXES, ".json", ".3tz", ".glb", ".gltf", ".obj", ".ply", ".b3dm", ".i3dm", ".pnts", ".cmpt")
_MOST_WATCHED = 100


class Address(NamedTuple):
    #: Tried in order. A fragment names the Viewpoint to start at.
    urls: Sequence[str]
    #: The file that names them, whose rights apply. Empty if the user does.
    referrer: str = ""

    @property
    def name(self) -> str:
        return file_name(self.urls[0])


class Reading(NamedTuple):
    scene: Scene
    #: The node that the URL's fragment names.
    target: Node | None


def file_name(url: str) -> str:
    return urls.display(url).rstrip("/").rpartition("/")[2] or "scene"


def link_of(anchor: Anchor, scene: Scene) -> tuple[Address | None, str]:
    """The scenes that an Anchor leads to, if any; and its first URL, to show."""
    referrer, targets, scenes = anchor.source_url or scene.url, [], []
    for reference in filter(None, anchor.url):
        with suppress(ValueError):
            url = urls.resolve(referrer, reference)
            targets.append(url)
            parts = urlsplit(url)
            if parts.scheme in ("http", "https", "file") and parts.path.lower().endswith(_SCENE_SUFFIXES):
                scenes.append(url)
    return Address(scenes, referrer) if scenes else None, next(iter(targets), "")


def read_in_background(address: Address, fetcher: Fetcher | None, wake: Callable[[], None]) -> Future[Reading]:
    future: Future[Reading] = Future()

    def work() -> None:
        try:
            future.set_result(_read(address, fetcher))
        except Exception as error:
            future.set_exception(error)
        wake()

    threading.Thread(target=work, name="x3drt-opening", daemon=True).start()
    return future


def _read(address: Address, fetcher: Fetcher | None) -> Reading:
    url, _, fragment = address.urls[0].partition("#")
    try:
        scene = load(url, fetcher=fetcher, referrer=address.referrer)
    except X3DError:
        if len(address.urls) == 1:
            raise
        return _read(address._replace(urls=address.urls[1:]), fetcher)
    if any(node.table_role == "tile" for node in walk(scene.nodes, running=True)):
        SELECTION.wait()
    return Reading(scene, scene.named.get(unquote(fragment)))


class FileWatch:
    """Watches a scene's own file, and the local files that it inlines outside Tiles."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._seen = {url: _stamp(url) for url in [world.scene.url] if urls.is_local(url)}
        self._restless = False

    def changed(self) -> bool:
        """True once a file has changed and then rested for a call, so that half a file is not read."""
        now = {url: _stamp(url) for url in (*self._seen, *self._files()) if urls.is_local(url)}
        was_restless, self._restless = self._restless, any(now[url] != stamp for url, stamp in self._seen.items())
        self._seen = now
        return was_restless and not self._restless

    def _files(self) -> list[str]:
        tables = self._world.tables
        inlines = tables.leaves("inline")
        rows = inlines.used()
        rows = rows[~tables.frames.under_tile[inlines.frame[rows]]][: max(_MOST_WATCHED - len(self._seen), 0)]
        contents = [inline.loaded_content for inline in inlines.node[rows].tolist()]
        return [scene.url for scene in contents if scene is not None]


def _stamp(url: str) -> object:
    try:
        status = urls.to_path(url).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
