"""A node's interface as text: the standard's table, a description, and an EXTERNPROTO."""

import math

from x3drt.components.inert import X3DInertNode
from x3drt.components.object_model import FieldFacts
from x3drt.core.fields import INITIALIZE_ONLY, INPUT_ONLY, INPUT_OUTPUT, OUTPUT_ONLY
from x3drt.formats.x3d.values import quoted
from x3drt.operations.workbench.declarations import Declaration, classic_default

#: In the order of the standard's tables.
_ACCESS = {INPUT_ONLY: "[in]", INPUT_OUTPUT: "[in,out]", OUTPUT_ONLY: "[out]", INITIALIZE_ONLY: "[]"}


def interface_table(node: Declaration) -> str:
    rows = [[f.type.name, _ACCESS[f.access], f.name, _default(f), _limits(f)] for f in _in_the_standards_order(node)]
    bases = ", ".join(base.name for base in node.bases)
    return f"{node.facts.name} : {bases} {{\n{aligned(rows, '  ')}}}\n"


def description(node: Declaration) -> str:
    facts = node.facts
    about = f"{facts.name}: {status(node)}; component {facts.component}; containerField {facts.container_field}\n"
    notes = [[name, text] for name, text in node.descriptions().items() if text]
    notes += [[other, f"Another name for {name}."] for name, f in node.cls.node_fields.items() for other in f.also]
    return "\n".join(filter(None, [about, node.summary and node.summary + "\n", interface_table(node), aligned(notes)]))


def status(node: Declaration) -> str:
    return node.origin + ", without behaviour" * issubclass(node.cls, X3DInertNode)


def externproto(node: Declaration, url: str) -> str:
    """In the Classic encoding. `metadata` is left out, as every prototype has it."""
    fields = [field for field in _in_the_standards_order(node) if field.name != "metadata"]
    rows = [[field.access.value, field.type.name, field.name] for field in fields]
    return f"EXTERNPROTO {node.facts.name} [\n{aligned(rows, '  ')}] [{quoted(url)}]\n"


def aligned(rows: list[list[str]], indent: str = "") -> str:
    """Columns. A matrix or another long cell runs on, and does not widen its column."""
    widths = [max([len(cell) for cell in column if len(cell) <= 28], default=0) for column in zip(*rows, strict=True)]
    return "".join([indent + "  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows])


def _in_the_standards_order(node: Declaration) -> list[FieldFacts]:
    return sorted(node.facts.fields.values(), key=lambda field: (list(_ACCESS).index(field.access), field.name))


def _default(field: FieldFacts) -> str:
    return classic_default(field) if field.access in (INITIALIZE_ONLY, INPUT_OUTPUT) else ""


def _limits(field: FieldFacts) -> str:
    if field.interval is not None:
        low, high, includes_low, includes_high = field.interval
        opening, closing = "(["[includes_low and low > -math.inf], ")]"[includes_high and high < math.inf]
        return f"{opening}{low:g},{high:g}{closing}".replace("inf", "∞")
    words = [word if '"' in word else quoted(word) for word in field.choices]
    words += ["..."] * bool(words and not field.closed)
    return f"[{'|'.join(words or field.accepts)}]" if words or field.accepts else ""
