#!/usr/bin/env python3
"""Writes x3drt/components/object_model.txt from Web3D's X3dUnifiedObjectModel-4.0.xml.

usage: make_object_model.py X3dUnifiedObjectModel-4.0.xml
"""

import sys
from pathlib import Path
from xml.etree import ElementTree

TABLE = Path(__file__).parent.parent / "x3drt/components/object_model.txt"
HEADER = """\
# The node types of X3D 4.0, from the Web3D Consortium's X3D Unified Object Model. Made by tools/make_object_model.py.
# A type: name, component, level, containerField (- if abstract), bases. Then the fields in which it differs from those:
# name; type; access; default; range; accepted node types; choices (ending in ... if others are allowed); former name.
# A name alone is a field of a base that the type lacks."""
# The model lists these parts of the XML syntax as if they were fields.
SYNTAX = {"IS", "DEF", "USE", "class", "id", "style", "field", "sourceCode"}


def is_real(field: ElementTree.Element) -> bool:
    return field.get("name") not in SYNTAX or field.get("default") == "PLAIN"  # a font's style is not CSS


def interval(field: ElementTree.Element) -> str:
    low = field.get("minInclusive", field.get("minExclusive", ""))
    high = field.get("maxInclusive", field.get("maxExclusive", ""))
    opening, closing = "(["["minInclusive" in field.attrib], ")]"["maxInclusive" in field.attrib]
    return f"{opening}{low},{high}{closing}" if low or high else ""


def row(field: ElementTree.Element) -> str:
    choices = [choice.get("value", "") for choice in field.findall("enumeration")]
    if choices and field.get("additionalEnumerationValuesAllowed") != "false":
        # Long open lists, such as the names of a body's joints, are only suggestions.
        choices = [*choices, "..."] if len(choices) <= 20 else []
    kind, default = field.get("type", "").replace("xs:NMTOKEN", "SFString"), field.get("default", "")
    columns = [field.get("name", ""), kind, field.get("accessType", ""), default.replace("NULL", ""), interval(field)]
    columns += [field.get("acceptableNodeTypes", ""), "|".join(choices), field.get("synonym", "")]
    assert not any(";" in column for column in columns)
    return ";".join(columns).rstrip(";")


def table(model: Path) -> str:
    root = ElementTree.parse(model).getroot()
    groups = ("AbstractObjectTypes", "AbstractNodeTypes", "ConcreteNodes")
    types = {kind.get("name", ""): kind for group in groups for kind in root.findall(f"{group}/*")}
    del types["ProtoInstance"]  # a statement

    def bases(name: str) -> list[str]:
        named = [part.get("baseType", "") for part in types[name][0] if "Inheritance" in part.tag]
        return [base for base in named if base in types]

    def inherited(name: str) -> dict[str, str]:
        return {key: value for base in bases(name) for key, value in rows(base).items()}

    def rows(name: str) -> dict[str, str]:
        own = {field.get("name", ""): row(field) for field in types[name][0].findall("field") if is_real(field)}
        return own if types[name].tag == "ConcreteNode" else inherited(name) | own

    blocks = [HEADER]
    for name, kind in types.items():
        component, container = kind[0].find("componentInfo"), kind[0].find("containerField")
        home = component.attrib if component is not None else {"name": "Core", "level": "1"}
        slot = container.get("default", "") if container is not None and kind.tag == "ConcreteNode" else "-"
        above, here = inherited(name), rows(name)
        lines = [" ".join([name, home["name"], home["level"], slot, *bases(name)])]
        lines += [line for key, line in here.items() if above.get(key) != line]
        blocks.append("\n ".join(lines + [key for key in above if key not in here]))
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    TABLE.write_text(table(Path(sys.argv[1])), encoding="utf-8", newline="\n")
