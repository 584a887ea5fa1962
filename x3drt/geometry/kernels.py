"""How numba kernels are declared. Importing this takes a third of a second, so small jobs must not."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own raises errors on a full disk or a damaged file. The kernel can always be compiled instead."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):
            super().save_overload(*arguments)


def _cached(**options: Any) -> Callable[[Any], Any]:
    def declare(function: Any) -> Any:
        dispatcher = njit(**options)(function)
        with suppress(RuntimeError):  # no folder can be written to
            dispatcher._cache = _Cache(function)
        return dispatcher

    return declare


#: Called from Python, and kept on disk once compiled.
kernel = _cached(nogil=True, error_model="numpy")
#: For a kernel of well under a millisecond that makes no arrays: getting the GIL back from a worker can take five.
brief_kernel = _cached(error_model="numpy", _nrt=False)
#: Called only by kernels, and makes no arrays. It compiles faster, and counts no references in inner loops.
helper = njit(error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)


class _FirstRunNotice(event.Listener):  # type: ignore[misc]
    """Says why the first run after installing is slow."""

    def on_start(self, happening: Any) -> None:
        if happening.data["dispatcher"].py_func.__module__.startswith("x3drt") and "X3DRT_QUIET" not in os.environ:
            os.environ["X3DRT_QUIET"] = "1"  # once, for worker processes too
            print("Compiling for this machine. It takes some seconds, on the first run only.", file=sys.stderr)

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())
