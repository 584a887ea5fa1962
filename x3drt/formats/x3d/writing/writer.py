"""What the three writers have in common."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from x3drt.core.field_types import FieldType
from x3drt.core.node import Node
from x3drt.core.scene import Scene
from x3drt.formats.x3d.number_text import NOT_FINITE, number_text
from x3drt.formats.x3d.writing.dialect import Dialect
from x3drt.formats.x3d.writing.outline import Children, Outline, Values

#: Text in order. A generator yields another in place of calling it, so that a tree can be deeper than Python's stack.
Text: TypeAlias = Iterator["str | Text"]

_INDENTS = ["  " * depth for depth in range(33)]
_PARTS_A_WRITE = 4096


def indent(depth: int) -> str:
    """Deep trees stop stepping in, or their files would grow with the square of the depth."""
    return _INDENTS[depth if depth < 32 else 32]


def instance_parts(values: Values, children: Children) -> tuple[Values, Children]:
    """What XML and JSON give an instance through `fieldValue`, and the metadata, which they give as to any node."""
    metadata = [pair for pair in children if pair[0].field is Node.node_fields["metadata"]]
    return [*values, *(pair for pair in children if pair not in metadata)], metadata


class Writer:
    def __init__(self, scene: Scene, dialect: Dialect) -> None:
        self.scene, self.dialect, self.outline = scene, dialect, Outline(scene, dialect)

    def file(self) -> Text:
        raise NotImplementedError

    def chunks(self) -> Iterator[bytes]:
        stack, parts = [self.file()], []
        while stack:
            for part in stack[-1]:
                if type(part) is not str:
                    stack.append(part)  # type: ignore[arg-type]
                    break
                parts.append(part)
                if len(parts) > _PARTS_A_WRITE or len(part) > 100_000:
                    yield "".join(parts).encode(errors="replace")
                    parts.clear()
            else:
                stack.pop()
        yield "".join(parts).encode(errors="replace")

    def numbers(self, kind: FieldType[Any], value: Any, gap: str = " ", row_gap: str = ", ") -> str:
        text = number_text(kind, value, gap, row_gap)
        if NOT_FINITE in text:
            self.dialect.report("numbers that are infinite or NaN are written as 0")
            return text.replace(NOT_FINITE, "0")
        return text
