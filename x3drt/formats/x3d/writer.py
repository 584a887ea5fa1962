"""What the three writers have in common."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from x3drt.core.field_types import FieldType
from x3drt.formats.x3d.number_text import NOT_FINITE, number_text
from x3drt.formats.x3d.outline import Outline

#: Text in order. A generator yields another in place of calling it, so that a tree can be deeper than Python's stack.
Text: TypeAlias = Iterator["str | Text"]

_INDENTS = ["  " * depth for depth in range(33)]
_PARTS_A_WRITE = 4096


def indent(depth: int) -> str:
    """Deep trees stop stepping in, or their files would grow with the square of the depth."""
    return _INDENTS[depth if depth < 32 else 32]


class Writer:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline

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
            self.outline.report("numbers that are infinite or NaN are written as 0")
            return text.replace(NOT_FINITE, "0")
        return text
