"""A glfw window with an OpenGL 3.3 core context."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import glfw

from x3drt.core.diagnostics import X3DError

_HINTS = {
    glfw.CONTEXT_VERSION_MAJOR: 3,
    glfw.CONTEXT_VERSION_MINOR: 3,
    glfw.OPENGL_PROFILE: glfw.OPENGL_CORE_PROFILE,
    glfw.OPENGL_FORWARD_COMPAT: glfw.TRUE,  # macOS gives no core context without it
}


@contextmanager
def open_window(title: str, size: Sequence[int]) -> Iterator[Any]:
    """Yields the window, with its context current."""
    with warnings.catch_warnings(action="ignore", category=glfw.GLFWError):
        if not glfw.init():
            raise X3DError("there is no display to open a window on; `x3drt render` draws a picture without one")
        for hint, value in _HINTS.items():
            glfw.window_hint(hint, value)
        window = glfw.create_window(*size, title, None, None)
    try:
        if not window:
            raise X3DError("the display has no OpenGL 3.3; on Debian or Ubuntu: apt install libgl1 libgl1-mesa-dri")
        glfw.make_context_current(window)
        glfw.swap_interval(1)
        yield window
    finally:
        glfw.terminate()
