"""Keeping Python's cycle collector and its recursion limit out of bulk work."""

import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

#: Several calls for each level of a tree that is 1,000 deep. One in C takes up to 400 bytes, and Python gives a
#: thread 2 MB of stack on Windows, against 8 MB or more on Linux and macOS.
_DEEP_CALLS = 4_000 if sys.platform == "win32" else 8_000
_lock = threading.Lock()
_limits_before: list[int] = []


@contextmanager
def deep_recursion() -> Iterator[None]:
    """For code that must recurse through a tree, as JSON's decoder does. Any thread may use it."""
    with _lock:
        _limits_before.append(sys.getrecursionlimit())
        sys.setrecursionlimit(max(_limits_before[0], _DEEP_CALLS))
    try:
        yield
    finally:
        with _lock:
            sys.setrecursionlimit(_limits_before.pop())


@contextmanager
def collector_paused() -> Iterator[None]:
    """For making very many nodes: the collector would scan them again and again, and doubles the time."""
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
