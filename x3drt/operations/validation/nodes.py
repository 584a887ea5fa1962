"""What the standard asks of nodes: where they may stand, and which values their fields may have."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from x3drt.components.inert import X3DUnknownNode
from x3drt.components.object_model import FieldFacts, declared_facts, is_a, node_facts
from x3drt.components.plugin_checks import is_plugin
from x3drt.core.diagnostics import Severity, did_you_mean
from x3drt.core.field_types import MFString, SFString
from x3drt.core.fields import Field
from x3drt.core.node import Node, walk
from x3drt.core.per_class import per_class
from x3drt.core.prototypes import PrototypeInstance
from x3drt.core.scene import Scene
from x3drt.formats.x3d import vrml97
from x3drt.operations.validation.instances import filled_nodes
from x3drt.operations.validation.lists import check_lists

_INTERCHANGE = "Core Time Networking Grouping Rendering Shape Geometry3D Lighting Texturing Interpolation Navigation"
_INTERCHANGE += " EnvironmentalEffects"
_INTERACTIVE = f"{_INTERCHANGE} PointingDeviceSensor KeyDeviceSensor EnvironmentalSensor EventUtilities"
#: The components of each profile but Full.
_PROFILES = {
    "Core": "Core",
    "Interchange": _INTERCHANGE,
    "Interactive": _INTERACTIVE,
    "MPEG4Interactive": _INTERACTIVE,
    "Immersive": f"{_INTERACTIVE} Geometry2D Text Sound Scripting",
    "MedicalInterchange": f"{_INTERCHANGE} Geometry2D Text EventUtilities Texturing3D VolumeRendering",
    "CADInterchange": "Core Networking Grouping Rendering Shape Lighting Texturing Navigation Shaders CADGeometry",
}
_ROOT_KINDS = ("X3DChildNode", "X3DMetadataObject", "LayerSet")
#: A field that has limits, after its attribute.
_Rule = tuple[str, Field[Any], FieldFacts | None]


def check_nodes(scene: Scene) -> list[Node]:
    """Reports to the scene's diagnostics. Gives its nodes, those of its prototypes, and those that IS fills in."""
    report, linked = scene.diagnostics.error, dict(_links(scene))
    nodes = list(walk(_roots(scene)))
    for root in scene.nodes:
        if not _fits(type(root), _ROOT_KINDS):
            report(f"a {root.type_name} cannot be a root node", root.source_place)
    checked: set[tuple[Field[Any], int]] = set()
    instances = []
    for node in nodes:
        _check_values(node, _rules(type(node)), scene, checked)
        if linked and any(part in linked for part in walk([node])):
            continue  # it is checked with the values of each instance
        if isinstance(node, PrototypeInstance):
            instances.append(node)
        elif not node.own_fields:
            _check_lists(node, scene)
    _check_profile(scene, {type(node): node for node in reversed(nodes)})
    for instance, node, fields in filled_nodes(instances):
        _check_values(node, [rule for rule in _rules(type(node)) if rule[1] in fields], scene, checked, instance)
        if not node.own_fields:
            _check_lists(node, scene, instance)
        nodes.append(node)
    return nodes


def _report(scene: Scene, severity: Severity, message: str, node: Node, instance: Node | None) -> None:
    """A value that came through IS is reported at the instance that gave it."""
    prefix = f"in this {instance.type_name}, " if instance else ""
    scene.diagnostics.report(severity, prefix + message, (instance or node).source_place)


def _check_lists(node: Node, scene: Scene, instance: Node | None = None) -> None:
    for severity, fault in check_lists(node):
        _report(scene, severity, f"{node.type_name}: {fault}", node, instance)


def _check_values(
    node: Node, rules: list[_Rule], scene: Scene, checked: set[tuple[Field[Any], int]], instance: Node | None = None
) -> None:
    for attribute, field, facts in rules:
        value = node.__dict__.get(attribute)
        if value is None:
            continue
        if field.holds_nodes:
            _check_places(node, field, value if field.type.many else (value,), scene, instance)
        elif facts is not None and (field, id(value)) not in checked:  # readers share values that recur
            if fault := _value_fault(facts, value):
                _report(scene, Severity.ERROR, f"{node.type_name}.{field.name} {fault}", node, instance)
            else:
                checked.add((field, id(value)))


def _roots(scene: Scene) -> Iterator[Node]:
    yield from scene.nodes
    for prototype in scene.prototypes:
        for defaults in prototype.default_nodes.values():
            yield from defaults
        if prototype.body is not None:
            yield from _roots(prototype.body)


def _links(scene: Scene) -> Iterator[tuple[Node, object]]:
    """The nodes that get values through IS."""
    for prototype in scene.prototypes:
        yield from prototype.links.items()
        if prototype.body is not None:
            yield from _links(prototype.body)


@per_class
def _rules(cls: type[Node]) -> list[_Rule]:
    standard = None if issubclass(cls, PrototypeInstance) else node_facts(cls.type_name)
    standard = declared_facts(cls) if is_plugin(cls) else standard
    rules = []
    for name, field in cls.node_fields.items():
        facts = standard.fields.get(name) if standard and name not in cls.own_fields else None
        limited = facts is not None and facts.type is field.type and (facts.interval is not None or facts.closed)
        limited &= not (name == "size" and is_a(cls, ("X3DEnvironmentalSensorNode",)))  # X3D 4.1 has -1 for no bounds
        if field.initializable and (limited or field.accepts):
            rules.append((field.attribute, field, facts))
    return rules


def _check_places(
    parent: Node, field: Field[Any], children: tuple[Node, ...], scene: Scene, instance: Node | None
) -> None:
    for child in children:
        if not _fits(type(child), _accepted(type(parent), field)):
            homes = [name for name, other in parent.node_fields.items() if other.accepts and other.initializable]
            homes = [name for name in homes if _fits(type(child), parent.node_fields[name].accepts)]
            hint = f"; did you mean the field {homes[0]}?" if homes else ""
            kinds = " or ".join(field.accepts)
            message = f"{parent.type_name}.{field.name} takes {kinds}, not {child.type_name}{hint}"
            _report(scene, Severity.ERROR, message, child, instance)


@per_class
def _accepted(cls: type[Node], field: Field[Any]) -> tuple[str, ...]:
    facts = node_facts(cls.type_name)
    kinds = field.accepts + (facts.fields[field.name].accepts if facts and field.name in facts.fields else ())
    # The object model names this type, but derives no node from it.
    return kinds + ("X3DTextureTransformNode",) * ("X3DSingleTextureTransformNode" in kinds)


@per_class
def _fits(cls: type[Node], kinds: tuple[str, ...]) -> bool:
    """An instance is of the type of its body's first node. What is unknown is let pass."""
    while issubclass(cls, PrototypeInstance):
        body = cls.prototype.body
        if body is None or not body.nodes:
            return True
        cls = type(body.nodes[0])
    return issubclass(cls, X3DUnknownNode) or is_a(cls, kinds)


def _value_fault(facts: FieldFacts, value: Any) -> str:
    if facts.type is SFString or facts.type is MFString:
        known = [choice.strip('"') for listed in facts.choices for choice in listed.split('" "')]
        wrong = [word for word in (value if facts.type is MFString else [value]) if word and word not in known]
        hint = wrong and (did_you_mean(wrong[0], known) or f"; it takes {', '.join(dict.fromkeys(known))}")
        return f"cannot be {wrong[0]!r}{hint}" if wrong and facts.closed else ""
    if facts.interval is None or facts.type.equal(value, facts.default):
        return ""
    numbers = np.ravel(value[:3] if facts.name == "plane" else value)  # a plane's distance has no limit
    # Limits such as pi/2 are written to a few digits, in files and in the standard alike.
    outside = numbers[~facts.interval.holds(numbers)]
    for limit in facts.interval[:2]:
        if np.isfinite(limit) and limit != round(limit):
            outside = outside[~np.isclose(outside, limit, rtol=1e-3)]
    return f"must lie in {facts.interval}, but has {outside[0]:g}" if len(outside) else ""


def _check_profile(scene: Scene, first_of_class: dict[type[Node], Node]) -> None:
    declared = {*_PROFILES.get(scene.profile, "").split(), *(name.replace("-", "") for name in scene.components)}
    for cls, node in sorted(first_of_class.items(), key=lambda pair: pair[1].source_line):
        facts = None if issubclass(cls, PrototypeInstance) else node_facts(cls.type_name)
        if facts is None or cls.type_name in {prototype.name for prototype in scene.prototypes}:
            continue
        if scene.version == "2.0" and cls.type_name not in vrml97.NODES:
            scene.diagnostics.warn(f"{cls.type_name} is an X3D node, which VRML97 does not have", node.source_place)
        elif scene.version >= "3" and scene.profile in _PROFILES and facts.component not in declared:
            message = f"{cls.type_name} is outside the profile {scene.profile}; declare the component {facts.component}"
            scene.diagnostics.report(Severity.WARNING, message, node.source_place, once=(scene.url, facts.component))
