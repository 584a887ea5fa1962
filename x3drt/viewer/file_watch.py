"""Noticing that a scene's files change."""

from x3drt.core import urls
from x3drt.runtime.world import World

_MOST_WATCHED = 100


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
