"""Loads numba's kernels on another thread. The first time ever they are compiled, which would freeze the window."""

import threading
from collections.abc import Callable

from x3drt.api.browser import Browser
from x3drt.components.geometry3d import Box
from x3drt.components.shape import Shape
from x3drt.components.tile import Tile
from x3drt.core.scene import Scene


class Kernels:
    """Some kernels, and a tiny job that calls them all."""

    def __init__(self, rehearse: Callable[[], None]) -> None:
        self._rehearse, self._asked, self._done = rehearse, False, threading.Event()

    @property
    def loading(self) -> bool:
        return self._asked and not self._done.is_set()

    def ready(self) -> bool:
        """The first call starts the loading."""
        if not self._asked:
            self._asked = True
            # No daemon: LLVM must not be at work while the process exits.
            threading.Thread(target=self._load, name="x3drt-kernels", daemon=False).start()
        return self._done.is_set()

    def wait(self) -> None:
        self.ready()
        self._done.wait()

    def _load(self) -> None:
        try:
            self._rehearse()
        finally:
            self._done.set()


def _select_tiles() -> None:
    from x3drt.viewer.inspection import Colouring, tile_colours

    with Browser(Scene([Tile(boundingVolume=(0, 0, 0, 1), content=Shape())]), fit=False) as browser:
        browser.update()
        assert browser.world.tiles is not None
        tile_colours(browser.world.tiles, browser.world.tiles.selector.drawn_rows(), Colouring.ERROR)


def _cast_rays() -> None:
    with Browser(Scene([Shape(geometry=Box())]), fit=False) as browser:
        browser.update()
        browser.pick(browser.size[0] / 2, browser.size[1] / 2)


SELECTION, RAYS = Kernels(_select_tiles), Kernels(_cast_rays)
