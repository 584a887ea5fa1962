"""Passes the keyboard on to the scene's KeySensors and StringSensors."""

import glfw

from x3drt.api.browser import Browser

_PLAIN = ("Home", "End", "Up", "Down", "Left", "Right", "Enter", "Backspace", "Tab", "Escape", "Delete")
_NAMES = {
    **{getattr(glfw, f"KEY_{name.upper()}"): name for name in (*_PLAIN, *(f"F{n}" for n in range(1, 13)))},
    **{
        getattr(glfw, f"KEY_{side}_{name.upper()}"): name
        for name in ("Shift", "Control", "Alt")
        for side in ("LEFT", "RIGHT")
    },
    glfw.KEY_PAGE_UP: "PageUp",
    glfw.KEY_PAGE_DOWN: "PageDown",
}


class SceneKeys:
    """glfw tells of a key, then of the character that it types, but of no character when the key is let go."""

    def __init__(self, browser: Browser) -> None:
        self._browser = browser
        self._last_key = 0
        self._typed: dict[int, str] = {}

    def key(self, key: int, action: int) -> None:
        self._last_key = key
        name = _NAMES.get(key) or (self._typed.pop(key, None) if action == glfw.RELEASE else None)
        if name is not None:
            self._browser.key(name, action != glfw.RELEASE)

    def character(self, character: str) -> None:
        self._typed[self._last_key] = character
        self._browser.key(character, True)
