"""A node's fields, to read and to change. Values are written as in the XML encoding."""

from typing import Any

import numpy as np
from slimgui import imgui

from x3drt.core.diagnostics import X3DError
from x3drt.core.field_types import MFString, SFBool, SFColor, SFString
from x3drt.core.fields import Field
from x3drt.core.node import Node
from x3drt.formats.x3d.number_text import number_text
from x3drt.formats.x3d.text import LongLists
from x3drt.formats.x3d.values import Parsers, quoted
from x3drt.viewer.panels import style
from x3drt.viewer.panels.widgets import row, two_columns
from x3drt.viewer.text import counted, legible, well_formed

#: A field with more numbers or characters than this is summed up, and cannot be edited.
_MOST_NUMBERS, _MOST_CHARACTERS = 200, 2000


class FieldEditor:
    def __init__(self) -> None:
        self._parsers = Parsers(LongLists(b""))
        self._refused: tuple[Node, Field[Any], str] | None = None

    def draw(self, node: Node) -> Node | None:
        """Returns a node that the user has asked to see instead."""
        chosen = None
        with two_columns("fields") as in_view:
            for field in sorted(node.node_fields.values(), key=_rank) if in_view else ():
                if field.initializable or field.sends:
                    row(field.name, framed=True)
                    imgui.push_id(f"{node.node_id} {field.name}")
                    chosen = (self._draw_nodes if field.holds_nodes else self._draw_value)(node, field) or chosen
                    imgui.pop_id()
        return chosen

    def _draw_nodes(self, node: Node, field: Field[Any]) -> Node | None:
        if node.is_deferred(field.name):
            imgui.text_disabled("not read yet")
        elif isinstance(value := getattr(node, field.attribute), Node):
            return value if imgui.button(legible(value.type_name)) else None
        else:
            imgui.text_disabled(counted(len(value), "node") if value else "none")
        return None

    def _draw_value(self, node: Node, field: Field[Any]) -> None:
        value = getattr(node, field.attribute)
        text = _text_of(field, value)
        if text is None:
            imgui.text_disabled(f"{field.type.name}, {len(value):,} long")
            return
        imgui.begin_disabled(not field.receives)
        if field.type is SFBool:
            changed, value = imgui.checkbox("", value)
        elif field.type is SFColor:
            changed, value = imgui.color_edit3("", value, imgui.ColorEditFlags.FLOAT | imgui.ColorEditFlags.NO_OPTIONS)
        else:
            changed, text = imgui.input_text(
                "", text, imgui.InputTextFlags.ENTER_RETURNS_TRUE | imgui.InputTextFlags.AUTO_SELECT_ALL
            )
        imgui.end_disabled()
        if changed:
            try:
                node.set_field(field, value if field.type in (SFBool, SFColor) else self._parsers[field.type](text))
                self._refused = None
            except (ValueError, X3DError) as error:
                self._refused = node, field, str(error)
        if self._refused is not None and self._refused[:2] == (node, field):
            imgui.push_style_color(imgui.Col.TEXT, style.FAULT)
            imgui.text_wrapped(legible(self._refused[2]))
            imgui.pop_style_color()


def _rank(field: Field[Any]) -> tuple[bool, bool]:
    """What can be edited comes first."""
    return field.holds_nodes, not field.receives


def _text_of(field: Field[Any], value: Any) -> str | None:
    if field.type in (SFString, MFString):
        text = value if field.type is SFString else " ".join(map(quoted, value))
        return well_formed(text) if len(text) <= _MOST_CHARACTERS else None
    if field.type.dtype is None or np.size(value) > _MOST_NUMBERS:
        return None
    return number_text(field.type, value, " ", ", ")
