"""The small parts that several panels share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from slimgui import imgui

from x3drt.viewer.panels.style import CHOSEN, HOVERED, UNSEEN
from x3drt.viewer.text import legible


def toggle(label: str, on: bool, hint: str = "") -> bool:
    """A button that is lit while it is on. True when it is clicked."""
    imgui.push_style_color(imgui.Col.BUTTON, CHOSEN if on else UNSEEN)
    imgui.push_style_color(imgui.Col.BUTTON_HOVERED, CHOSEN if on else HOVERED)
    clicked = imgui.button(label)
    imgui.pop_style_color(2)
    if hint and imgui.is_item_hovered():
        imgui.set_tooltip(hint)
    return clicked


@contextmanager
def two_columns(name: str, share: float = 0.42) -> Iterator[bool]:
    """Yields whether the table is in view. Each row begins with `row`."""
    in_view = imgui.begin_table(name, 2, imgui.TableFlags.SIZING_STRETCH_PROP)
    if in_view:
        imgui.table_setup_column("name", imgui.TableColumnFlags.WIDTH_STRETCH, share)
        imgui.table_setup_column("value", imgui.TableColumnFlags.WIDTH_STRETCH, 1 - share)
    yield in_view
    if in_view:
        imgui.end_table()


def row(name: str, *, framed: bool = False) -> None:
    """`framed` is for a control, which then fills the second column."""
    imgui.table_next_column()
    if framed:
        imgui.align_text_to_frame_padding()
    imgui.push_text_wrap_pos(0)
    imgui.text_disabled(legible(name))
    imgui.pop_text_wrap_pos()
    imgui.table_next_column()
    if framed:
        imgui.set_next_item_width(-1)


def facts(name: str, values: Mapping[str, object], share: float = 0.42) -> None:
    with two_columns(name, share) as in_view:
        for key, value in values.items() if in_view else ():
            row(key)
            imgui.text_wrapped(legible(value))


def wrapped(text: str, width: float) -> None:
    imgui.push_text_wrap_pos(max(width, 50))
    imgui.text(text)
    imgui.pop_text_wrap_pos()
