"""A node's entry in the X3D Unified Object Model."""

import math

from lxml import etree

from x3drt.components.object_model import FieldFacts, Interval
from x3drt.core.fields import INITIALIZE_ONLY, INPUT_OUTPUT
from x3drt.operations.workbench.declarations import Declaration, xml_default

#: The object model lists these attributes of the XML encoding as fields of every node.
_ATTRIBUTES = {"DEF": "xs:ID", "USE": "xs:IDREF", "class": "xs:NMTOKENS", "id": "xs:NMTOKEN", "style": ""}


def uom_fragment(node: Declaration) -> str:
    """A `ConcreteNode` element, for `ConcreteNodes`."""
    facts, bases, descriptions = node.facts, node.bases, node.descriptions()
    top = etree.Element("ConcreteNode", name=facts.name)
    interface = _add(top, "InterfaceDefinition", appinfo=node.summary)
    _add(interface, "componentInfo", name=facts.component, level=str(facts.level))
    for base in bases:
        _add(interface, "Inheritance" if base is bases[0] else "AdditionalInheritance", baseType=base.name)
    inherited = {"accessType": "inputOutput", "inheritedFrom": "X3DNode"}
    _add(interface, "field", name="IS", type="SFNode", default="NULL", acceptableNodeTypes="IS", **inherited)
    for name, field in sorted(facts.fields.items()):
        home = "X3DNode" if name == "metadata" else next((base.name for base in bases if name in base.fields), "")
        element = _add(interface, "field", **_field(field), inheritedFrom=home, description=descriptions.get(name, ""))
        for choice in field.choices:
            _add(element, "enumeration", value=choice)
    for name, base_type in _ATTRIBUTES.items():
        _add(interface, "field", name=name, type="SFString", **inherited, baseType=base_type)
    _add(interface, "containerField", default=facts.container_field, type="xs:NMTOKEN")
    model = _add(interface, "ContentModel")
    _add(model, "GroupContentModel", name="ChildContentModelCore", minOccurs="0")
    held = [f for f in facts.fields.values() if f.name != "metadata" and f.access in (INITIALIZE_ONLY, INPUT_OUTPUT)]
    for kind in dict.fromkeys(kind for field in held for kind in field.accepts):
        many = "unbounded" * any(field.type.many for field in held if kind in field.accepts)
        if kind == "X3DChildNode":
            _add(model, "GroupContentModel", name="ChildContentModel", minOccurs="0", maxOccurs=many)
        else:
            _add(model, "NodeContentModel", name=kind, minOccurs="0", maxOccurs=many)
    return etree.tostring(top, encoding="unicode", pretty_print=True)


def facets(interval: Interval | None) -> dict[str, str]:
    """An interval in the words of XML Schema."""
    if interval is None:
        return {}
    ends = ("min", interval.low, interval.includes_low), ("max", interval.high, interval.includes_high)
    return {f"{end}{'In' if has else 'Ex'}clusive": f"{at:.15g}" for end, at, has in ends if math.isfinite(at)}


def _field(field: FieldFacts) -> dict[str, str]:
    return {
        "name": field.name,
        "type": field.type.name,
        "accessType": field.access.value,
        "default": xml_default(field) if field.access in (INITIALIZE_ONLY, INPUT_OUTPUT) else "",
        **facets(field.interval),
        "acceptableNodeTypes": "|".join(field.accepts),
        "additionalEnumerationValuesAllowed": str(not field.closed).lower() if field.choices else "",
    }


def _add(parent: etree._Element, tag: str, /, **attributes: str) -> etree._Element:
    return etree.SubElement(parent, tag, {name: value for name, value in attributes.items() if value})
