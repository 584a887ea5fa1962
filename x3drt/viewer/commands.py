"""What each key does to the scene on show."""

from collections.abc import Callable
from functools import partial

from x3drt.components.navigation import X3DViewpointNode
from x3drt.viewer.desk import Desk
from x3drt.viewer.inspection import Colouring
from x3drt.viewer.navigation.navigator import Mode
from x3drt.viewer.show import Show


def _choose(mode: Mode, desk: Desk, show: Show) -> None:
    show.navigator.choose(mode)
    if show.navigator.mode is not mode:
        desk.say(f"This scene's NavigationInfo does not allow {mode.name}")


def _toggle_flying(desk: Desk, show: Show) -> None:
    grounded = Mode.EXAMINE if show.navigator.ride.ground.earth is None else Mode.GLOBE
    _choose(grounded if show.navigator.mode is Mode.FLY else Mode.FLY, desk, show)


def _visit_next(step: int, desk: Desk, show: Show) -> None:
    viewpoint = show.navigator.visit_next(step)
    desk.say("This scene has no Viewpoints" if viewpoint is None else label_of(viewpoint))


def _toggle(option: str, desk: Desk, _show: Show) -> None:
    setattr(desk.options, option, not getattr(desk.options, option))


def _next_colouring(desk: Desk, _show: Show) -> None:
    order = list(Colouring)
    desk.options.colouring = order[(order.index(desk.options.colouring) + 1) % len(order)]


def label_of(viewpoint: X3DViewpointNode) -> str:
    return viewpoint.description or viewpoint.def_name or viewpoint.type_name


COMMANDS: dict[str, Callable[[Desk, Show], object]] = {
    **{str(mode.value): partial(_choose, mode) for mode in Mode if mode is not Mode.NONE},
    "f": _toggle_flying,
    "PageDown": partial(_visit_next, 1),
    "PageUp": partial(_visit_next, -1),
    "Home": lambda _, show: show.navigator.ride.go_home(),
    "0": lambda _, show: show.navigator.ride.view_all(),
    "=": lambda _, show: show.freeze(show.browser.frozen_camera is None),
    "b": partial(_toggle, "volumes"),
    "x": partial(_toggle, "wireframe"),
    "c": _next_colouring,
    "r": lambda _, show: show.browser.retry(),
    "F5": lambda desk, _: desk.reload(),
    "Backspace": lambda desk, _: desk.go_back(),
}
