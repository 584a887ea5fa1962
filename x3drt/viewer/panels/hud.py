"""Where each panel lies, and the small ones: the tool bar, progress, messages, credits and the picked feature."""

import time
from collections.abc import Sequence

from slimgui import imgui

from x3drt.core.diagnostics import Severity
from x3drt.core.node import Node
from x3drt.geometry.arrays import Array
from x3drt.viewer import keys
from x3drt.viewer.commands import label_of
from x3drt.viewer.desk import Desk, Message
from x3drt.viewer.events import Event, Motion
from x3drt.viewer.inspection import LEGENDS
from x3drt.viewer.navigation.navigator import Mode
from x3drt.viewer.opening import file_name
from x3drt.viewer.panels import style
from x3drt.viewer.panels.gui import Gui
from x3drt.viewer.panels.scene_tree import SceneTree
from x3drt.viewer.panels.statistics import draw_statistics
from x3drt.viewer.panels.style import facts, legible, toggle
from x3drt.viewer.show import Show
from x3drt.viewer.status import Status, counted
from x3drt.viewer.window import Window

_MARGIN, _SIDE_WIDTH, _CARD_WIDTH, _BELOW_TOOLS = 10, 330, 300, 54
_STATISTICS_HEIGHT = 690
_TABS = "Statistics", "Scene", "Warnings", "Keys"
_MOST_PROBLEMS, _MOST_PROPERTIES, _MOST_CREDITS = 200, 200, 12


class Hud:
    def __init__(self, window: Window, desk: Desk) -> None:
        self._gui, self._window, self._desk = Gui(window), window, desk
        self._tab, self._open = _TABS[0], False
        self._tree: SceneTree | None = None
        self._describing = False

    @property
    def pointer(self) -> tuple[float, float]:
        return self._gui.pointer

    @property
    def stale(self) -> bool:
        """It needs drawing again."""
        return self._gui.frames_owed > 0

    @stale.setter
    def stale(self, stale: bool) -> None:
        self._gui.frames_owed = max(self._gui.frames_owed, stale)

    @property
    def lists_fields(self) -> bool:
        return self._open and self._tab == "Scene"

    def must_wait(self, event: Event) -> bool:
        return self._gui.must_wait(event)

    def takes(self, event: Event) -> bool:
        self.stale |= self._describing and isinstance(event, Motion)
        return self._gui.takes(event)

    def toggle_panel(self, tab: str | None) -> None:
        self._open, self._tab = not (self._open and tab in (None, self._tab)), tab or self._tab
        self.stale = True

    def draw(self, status: Status, sensors: Sequence[Node]) -> None:
        gui, desk, show = self._gui, self._desk, self._desk.show
        if show is None or show.camera is None:
            gui.painter.clear(style.BACKDROP)
        with gui.frame("HAND" if sensors else "ARROW"):
            width, height = gui.size
            free = width - (_SIDE_WIDTH + _MARGIN) * self._open
            if show is not None and show.camera is not None:
                self._draw_over(show, free, height)
                self._describe(sensors)
            elif not (status.text or desk.message):
                with gui.panel("empty", (width / 2, height / 2), (0.5, 0.5)):
                    imgui.text_disabled("Drop an X3D, VRML, glTF or 3D Tiles file here")
            if status.text:
                middle = show is None or show.camera is None
                place = (width / 2, height / 2) if middle else (_MARGIN, height - _MARGIN)
                with gui.panel("progress", place, (0.5, 0.5) if middle else (0, 1)):
                    imgui.text(legible(status.text, 60))
                    share = -(time.monotonic() % 1000) / 2 if status.share is None else status.share
                    imgui.progress_bar(share, (max(imgui.get_item_rect_size()[0], 150), 4), "")
            if desk.message is not None:
                with gui.panel("message", (free / 2, height - 70), (0.5, 1)):
                    self._draw_message(desk.message, free * 0.7)

    def read(self) -> Array:
        """The window's pixels, panels and all."""
        return self._gui.painter.read(self._window.size)

    def close(self) -> None:
        self._gui.close()

    def _draw_over(self, show: Show, free: float, height: float) -> None:
        gui = self._gui
        imgui.push_style_var(imgui.StyleVar.WINDOW_PADDING, (5, 5))
        with gui.panel("tools", (_MARGIN, _MARGIN), (0, 0)):
            self._draw_tools(show)
            tools_width = imgui.get_window_width()
        if (legend := LEGENDS[show.options.colouring]) and show.world.tiles is not None:
            with gui.panel("legend", (free - _MARGIN, _BELOW_TOOLS), (1, 0)):
                imgui.text_disabled(f" Tiles by {show.options.colouring.value}")
                for name, colour in legend.items():
                    imgui.same_line(spacing=10)
                    imgui.text_colored((*colour, 1), name)
        if show.credits:
            with gui.panel("credits", (free - _MARGIN, height - _MARGIN), (1, 1)):
                imgui.push_font(None, 14)
                _wrapped(legible(" · ".join(show.credits[:_MOST_CREDITS]), 1000), free * 0.6)
                imgui.pop_font()
        imgui.pop_style_var()
        if show.picked is not None and ((properties := show.picked.properties(0)) or self._open):
            with gui.panel("picked", (_MARGIN, _BELOW_TOOLS), (0, 0), (_CARD_WIDTH, 0)):
                _draw_picked(show, properties)
        if self._open:
            top = _MARGIN if free > tools_width + _MARGIN else _BELOW_TOOLS
            fits = self._tab == "Statistics" and height - top > _STATISTICS_HEIGHT
            with gui.panel("side", (free, top), (0, 0), (_SIDE_WIDTH, 0 if fits else height - top - _MARGIN)):
                self._draw_side(show, fits)

    def _draw_tools(self, show: Show) -> None:
        navigator, viewpoints = show.navigator, show.navigator.viewpoints
        for mode in navigator.modes:
            if mode is not Mode.NONE:
                hint = "\n".join(": ".join(pair) for pair in keys.MOUSE[mode.name.lower()].items())
                if toggle(mode.name.capitalize(), mode is navigator.mode, hint):
                    navigator.choose(mode)
                imgui.same_line(spacing=2)
        if viewpoints:
            bound = navigator.ride.viewpoint
            imgui.set_next_item_width(140)
            if imgui.begin_combo("##viewpoints", legible(label_of(bound), 60) if bound else "Viewpoints"):
                for index, viewpoint in enumerate(viewpoints):
                    imgui.push_id(index)
                    if imgui.selectable(legible(label_of(viewpoint), 80), viewpoint is bound)[0]:
                        navigator.visit(viewpoint)
                    imgui.pop_id()
                imgui.end_combo()
            imgui.same_line(spacing=2)
        if toggle("View all", False, "0"):
            navigator.ride.view_all()
        imgui.same_line(spacing=2)
        if toggle("Panel", self._open, "Tab; F1 lists the keys"):
            self.toggle_panel(None)
        if count := len(show.world.diagnostics.problems):
            imgui.same_line(spacing=2)
            imgui.push_style_color(imgui.Col.TEXT, style.WARNING)
            if toggle(f"{counted(count, 'warning')}###warnings", False):
                self.toggle_panel("Warnings")
            imgui.pop_style_color()

    def _draw_side(self, show: Show, fits: bool) -> None:
        for tab in _TABS:
            self._tab = tab if toggle(tab, tab == self._tab) else self._tab
            imgui.same_line(spacing=2)
        imgui.new_line()
        imgui.begin_child(self._tab, child_flags=imgui.ChildFlags.AUTO_RESIZE_Y if fits else imgui.ChildFlags.NONE)
        if self._tab == "Statistics":
            draw_statistics(show)
        elif self._tab == "Scene":
            self._tree = self._tree if self._tree and self._tree.show is show else SceneTree(show)
            self._tree.draw()
        elif self._tab == "Warnings":
            _draw_warnings(show)
        else:
            mode = show.navigator.mode.name
            for title, uses in ({mode.capitalize(): keys.MOUSE.get(mode.lower(), {})} | keys.SECTIONS).items():
                imgui.separator_text(title)
                facts(title, uses, 0.36)
        imgui.end_child()

    def _draw_message(self, message: Message, width: float) -> None:
        if message.is_link:
            imgui.text_disabled("This link leads out of the viewer")
        _wrapped(legible(message.text, 1000), width)
        if message.until is None:
            if imgui.button("Copy"):
                self._window.copy(message.text.encode(errors="replace").decode())
            imgui.same_line()
            if imgui.button("Close"):
                self._desk.message = None

    def _describe(self, sensors: Sequence[Node]) -> None:
        texts = [getattr(sensor, "description", "") or next(iter(getattr(sensor, "url", ())), "") for sensor in sensors]
        self._describing = any(texts)
        if self._describing and imgui.begin_tooltip():
            _wrapped(legible("\n".join(dict.fromkeys(filter(None, texts)))), 400)
            imgui.end_tooltip()


def _wrapped(text: str, width: float) -> None:
    imgui.push_text_wrap_pos(max(width, 50))
    imgui.text(text)
    imgui.pop_text_wrap_pos()


def _draw_picked(show: Show, properties: dict[str, object]) -> None:
    hits = show.picked
    assert hits is not None
    feature, shape = int(hits.feature[0]), hits.node[0]
    imgui.text_colored(
        style.ACCENT, f"Feature {feature}" if feature >= 0 else legible(shape.def_name or shape.type_name)
    )
    imgui.same_line(_CARD_WIDTH - 40)
    if imgui.small_button("\N{MULTIPLICATION SIGN}"):
        show.picked = None
    if place := show.navigator.ride.ground.geodetic(hits.point[0]):
        where = {"longitude": f"{place[0]:.6f}°", "latitude": f"{place[1]:.6f}°", "height": f"{place[2]:,.2f} m"}
    else:
        where = {axis: f"{value:.8g}" for axis, value in zip("xyz", hits.point[0], strict=True)}
    if properties:
        facts("properties", dict(list(properties.items())[:_MOST_PROPERTIES]))
        imgui.separator()
    facts("place", where | {"file": file_name(hits.scene[0].url)})


def _draw_warnings(show: Show) -> None:
    problems = show.world.diagnostics.problems
    if not problems:
        imgui.text_disabled("None")
    if show.world.diagnostics.missing and imgui.button("Retry the files that failed"):
        show.browser.retry()
    for problem in problems[:_MOST_PROBLEMS]:
        place = file_name(problem.place.url) + (f":{problem.place.line}" if problem.place.line else "")
        imgui.text_colored(style.WARNING if problem.severity is Severity.WARNING else style.FAULT, legible(place))
        imgui.text_wrapped(legible(problem.message, 600))
        imgui.separator()
    if len(problems) > _MOST_PROBLEMS:
        imgui.text_disabled(f"and {len(problems) - _MOST_PROBLEMS:,} more, on the terminal")
