"""The viewer's frame loop, and what each key and button does."""

import itertools
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import glfw
import numpy as np

from x3drt.api.browser import Browser
from x3drt.components.navigation import NavigationInfo, X3DViewpointNode
from x3drt.core import urls
from x3drt.core.scene import Scene
from x3drt.geometry.framing import up_direction
from x3drt.geometry.transforms import transform_points
from x3drt.render.renderer import Renderer
from x3drt.runtime.camera import Camera
from x3drt.runtime.viewpoints import framing_camera, is_z_up, scene_bounds
from x3drt.streaming.settings import PagerSettings
from x3drt.viewer import overlays
from x3drt.viewer.navigation import Navigator
from x3drt.viewer.scene_keys import SceneKeys
from x3drt.viewer.window import open_window

#: Seconds between frames while nothing changes, so that a TimeSensor still starts about on time.
_IDLE_WAIT = 0.1
_LOADING_WAIT = 0.01
_FLIGHT = {
    (glfw.KEY_D, glfw.KEY_RIGHT): (1, 0, 0),
    (glfw.KEY_A, glfw.KEY_LEFT): (-1, 0, 0),
    (glfw.KEY_E,): (0, 1, 0),
    (glfw.KEY_Q,): (0, -1, 0),
    (glfw.KEY_W, glfw.KEY_UP): (0, 0, 1),
    (glfw.KEY_S, glfw.KEY_DOWN): (0, 0, -1),
}


def view(scene: Scene, *, size: Sequence[int] = (1280, 720), settings: PagerSettings | None = None) -> None:
    """Opens a window on the scene, and returns when it is closed."""
    name = urls.relative(scene.url, scene.url) if scene.url else "scene"
    with open_window(f"{name} - x3drt", size) as window, Browser(scene, size=size, settings=settings) as browser:
        renderer = Renderer(browser.world)
        try:
            Viewer(window, browser, renderer, name).run()
        finally:
            renderer.close()


class Viewer:
    def __init__(self, window: Any, browser: Browser, renderer: Renderer, name: str) -> None:
        self._window, self._browser, self._renderer, self._name = window, browser, renderer, name
        self._world = browser.world
        #: None until the user moves: the view is then the scene's own, and follows its Viewpoint.
        self._navigator: Navigator | None = None
        self._viewpoint: X3DViewpointNode | None = None
        self._camera = Camera()
        self._flying: bool | None = None
        self._show_volumes = False
        self._frozen_reach = 1.0
        self._pointer = (0.0, 0.0)
        self._dirty = True
        self._title = ""
        self._scene_keys = SceneKeys(browser)
        self._world.cascade.watchers.append(self._invalidate)
        self._world.on_touch.append(self._invalidate)
        self._keys: dict[int, Callable[[], object]] = {
            glfw.KEY_ESCAPE: lambda: glfw.set_window_should_close(window, True),
            glfw.KEY_HOME: self._return_to_viewpoint,
            glfw.KEY_PAGE_DOWN: lambda: self._step_viewpoint(1),
            glfw.KEY_PAGE_UP: lambda: self._step_viewpoint(-1),
            glfw.KEY_F12: self._save_picture,
        }
        # By character, since `=` is a different key on each layout.
        self._characters: dict[str, Callable[[], object]] = {
            "=": self._toggle_frozen,
            "b": self._toggle_volumes,
            "f": self._toggle_flying,
            "r": browser.retry,
            "0": lambda: self._take_over(framing_camera(self._world, self._camera.size), None),
        }
        glfw.set_key_callback(window, self._on_key)
        glfw.set_char_callback(window, self._on_character)
        glfw.set_mouse_button_callback(window, self._on_button)
        glfw.set_cursor_pos_callback(window, self._on_motion)
        glfw.set_scroll_callback(window, self._on_wheel)
        glfw.set_window_refresh_callback(window, self._invalidate)

    def run(self) -> None:
        last = time.monotonic()
        while not glfw.window_should_close(self._window):
            now = time.monotonic()
            self._fly(min(now - last, _IDLE_WAIT))
            last = now
            if min(glfw.get_framebuffer_size(self._window)) > 0 and self._frame():
                glfw.poll_events()
            else:
                glfw.wait_events_timeout(_LOADING_WAIT if self._world.busy else _IDLE_WAIT)

    def _frame(self) -> bool:
        """Runs a frame, and draws it if anything has changed."""
        browser, before = self._browser, (self._camera, self._world.tables.revision)
        browser.size = size = glfw.get_framebuffer_size(self._window)
        if self._navigator is not None:
            self._navigator.camera = replace(self._navigator.camera, size=size)
        browser.update(self._navigator.camera if self._navigator else None)
        viewpoint = X3DViewpointNode.bound(self._world)
        if viewpoint is not self._viewpoint:
            self._viewpoint, self._navigator = viewpoint, None
        self._camera = self._navigator.camera if self._navigator else browser.scene_camera()
        changed = self._dirty or before != (self._camera, self._world.tables.revision)
        self._dirty = False
        if changed:
            self._renderer.draw(self._camera, overlay=self._overlay())
            self._renderer.present()
            glfw.swap_buffers(self._window)
        self._update_title()
        return changed

    def _overlay(self) -> overlays.Lines | None:
        parts = overlays.volume_lines(self._world) if self._show_volumes else []
        if self._browser.frozen_camera is not None:
            parts.append(overlays.frustum_lines(self._browser.frozen_camera, self._frozen_reach))
        return overlays.joined(parts)

    def _update_title(self) -> None:
        pager, tiles = self._world.pager, self._world.tiles
        facts = [
            "fly" if self._is_flying else "orbit",
            "frozen" if self._browser.frozen_camera else "",
            f"{len(tiles.selector.drawn_rows())} tiles" if tiles else "",
            f"{pager.resident.bytes / 2**20:.0f} MB" if pager.resident.bytes else "",
            f"loading {pager.pending}" if pager.pending else "",
        ]
        title = f"{self._name} ({', '.join(filter(None, facts))}) - x3drt"
        if title != self._title:
            self._title = title
            glfw.set_window_title(self._window, title)

    @property
    def _is_flying(self) -> bool:
        if self._flying is not None:
            return self._flying
        info = NavigationInfo.bound(self._world)
        return info is not None and info.type[:1] in (("FLY",), ("WALK",))

    def _steer(self) -> Navigator:
        return self._navigator or self._take_over(self._camera, self._viewpoint)

    def _take_over(self, camera: Camera, viewpoint: X3DViewpointNode | None) -> Navigator:
        bounds = scene_bounds(self._world)
        pivot = np.zeros(3) if bounds is None else bounds.mean(0)
        up = up_direction(pivot, z_up=is_z_up(self._world))
        if viewpoint is not None and viewpoint.pivot().any():
            pivot = transform_points(self._world.tables.world_matrix(viewpoint), viewpoint.pivot())
        self._navigator = Navigator(camera, pivot, up)
        return self._navigator

    def _aim(self, x: float, y: float) -> None:
        width, height = self._camera.size
        if 0 <= x < width and 0 <= y < height:
            self._steer().aim_at(x, y, self._renderer.depth_at(int(x), int(y)))

    def _fly(self, seconds: float) -> None:
        step = sum((np.array(way) for keys, way in _FLIGHT.items() if self._pressed(*keys)), np.zeros(3))
        if step.any():
            speed = 2.0 if self._pressed(glfw.KEY_LEFT_SHIFT, glfw.KEY_RIGHT_SHIFT) else 0.5
            self._steer().fly(*(step * speed * seconds))

    def _pressed(self, *keys: int) -> bool:
        return any(glfw.get_key(self._window, key) == glfw.PRESS for key in keys)

    def _invalidate(self, *_: object) -> None:
        self._dirty = True

    def _on_key(self, _window: Any, key: int, _scancode: int, action: int, _modifiers: int) -> None:
        self._scene_keys.key(key, action)
        if action == glfw.PRESS and key in self._keys:
            self._keys[key]()
            self._dirty = True

    def _on_character(self, _window: Any, code: int) -> None:
        self._scene_keys.character(chr(code))
        if chr(code).lower() in self._characters:
            self._characters[chr(code).lower()]()
            self._dirty = True

    def _on_button(self, _window: Any, _button: int, action: int, _modifiers: int) -> None:
        if action == glfw.PRESS:
            self._aim(*self._pointer)

    def _on_motion(self, window: Any, x: float, y: float) -> None:
        density = self._camera.size[0] / max(glfw.get_window_size(window)[0], 1)
        (old_x, old_y), self._pointer = self._pointer, (x * density, y * density)
        drag = self._pointer[0] - old_x, self._pointer[1] - old_y
        left, right, middle = (glfw.get_mouse_button(window, button) == glfw.PRESS for button in range(3))
        if right or middle:
            self._steer().pan(*drag)
        elif left:
            (self._steer().look if self._is_flying else self._steer().orbit)(*drag)

    def _on_wheel(self, _window: Any, _sideways: float, steps: float) -> None:
        if self._steer().camera == self._camera:  # or the depth picture is not of this view yet
            self._aim(*self._pointer)
        self._steer().zoom(steps)

    def _toggle_frozen(self) -> None:
        self._browser.frozen_camera = None if self._browser.frozen_camera else self._camera
        self._frozen_reach = 2 * self._steer().distance

    def _toggle_volumes(self) -> None:
        self._show_volumes = not self._show_volumes

    def _toggle_flying(self) -> None:
        self._flying = not self._is_flying

    def _return_to_viewpoint(self) -> None:
        self._navigator = None

    def _step_viewpoint(self, step: int) -> None:
        tables = self._world.tables
        bindables = tables.leaves("bindable")
        nodes = dict.fromkeys(bindables.node[: bindables.end][tables.shown(bindables)].tolist())
        viewpoints = sorted(
            (node for node in nodes if isinstance(node, X3DViewpointNode)), key=lambda node: node.source_place
        )
        if viewpoints:
            current = viewpoints.index(self._viewpoint) if self._viewpoint in viewpoints else -1
            viewpoints[(current + step) % len(viewpoints)].set_bind = True
            self._navigator = None

    def _save_picture(self) -> None:
        path = next(path for number in itertools.count(1) if not (path := Path(f"x3drt-{number}.png")).exists())
        self._renderer.read().save(path)
        print(path, flush=True)
