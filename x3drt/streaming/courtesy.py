"""Keeping the workers and the cycle collector out of a frame's way while content streams in."""

import gc
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

#: Seconds: until a frame gets the GIL back from a worker, and the longest that a worker stands aside for one.
_SWITCH_INTERVAL, _LONGEST_WAIT = 0.0002, 0.05
#: The update and the drawing each take a turn, with no gap between them.
_TURNS = 2
#: A full collection stops a large scene for tenths of a second. It waits for this many times as many new objects.
_PATIENCE = 100


class Courtesy:
    """numpy gives up the GIL many times in a frame, and a busy worker would take it each time."""

    def __init__(self) -> None:
        self._free, self._holder = threading.Event(), 0
        self._free.set()
        self._restore: weakref.finalize[..., Courtesy] | None = None

    @contextmanager
    def frame(self, streaming: bool) -> Iterator[None]:
        """For the main thread, around its own work."""
        self.put_off_collections(streaming)
        if not streaming:
            yield
            return
        usual, self._holder = sys.getswitchinterval(), threading.get_ident()
        sys.setswitchinterval(min(usual, _SWITCH_INTERVAL))
        self._free.clear()
        try:
            yield
        finally:
            self._free.set()
            sys.setswitchinterval(usual)

    def give_way(self) -> None:
        """For a worker, between two steps of its job."""
        for _ in range(_TURNS):
            if not self._free.is_set() and threading.get_ident() != self._holder:
                self._free.wait(_LONGEST_WAIT)

    def put_off_collections(self, wanted: bool) -> None:
        if wanted and self._restore is None:
            young, middle, old = usual = gc.get_threshold()
            if old < _PATIENCE:  # or another Browser has seen to it
                gc.set_threshold(young, middle, old * _PATIENCE)
                self._restore = weakref.finalize(self, gc.set_threshold, *usual)
        elif not wanted and self._restore is not None:
            self._restore()
            self._restore = None
