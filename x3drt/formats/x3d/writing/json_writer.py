"""Writing the JSON encoding."""

import json
from collections.abc import Iterable
from typing import Any

from x3drt.core.field_types import FieldType, MFString, SFImage, SFString
from x3drt.core.node import Node
from x3drt.formats.x3d.writing.dialect import Kind, Slot
from x3drt.formats.x3d.writing.outline import NO_EXTRAS, Content, Outline
from x3drt.formats.x3d.writing.writer import Text, Writer, indent, instance_parts

_dumps = json.JSONEncoder(ensure_ascii=False).encode
_Items = Iterable["str | Text"]


class JsonWriter(Writer):
    def file(self) -> Text:
        scene = self.scene
        components = [_plain({"name": name, "level": level}) for name, level in scene.components.items()]
        lists = {"meta": list(map(_plain, scene.meta)), "component": components}
        head = [_listed(f'"{name}": [', items, "]", 2) for name, items in lists.items() if items]
        members: list[str | Text] = ['"encoding": "UTF-8"', f'"@profile": {_dumps(scene.profile)}']
        members.append(f'"@version": {_dumps(self.dialect.version)}')
        members += [_listed('"head": {', head, "}", 1)] * bool(head)
        members.append(_listed('"Scene": { "-children": [', self._statements(self.outline, 2), "] }", 1))
        yield _listed('{ "X3D": {', members, "} }\n", 0)

    def _statements(self, scope: Outline, depth: int) -> _Items:
        yield from (self._prototype(inner, depth) for inner in scope.inner)
        yield from (self._node(scope, node, "", depth) for node in scope.nodes)
        for inline, exported, local in scope.imports():
            yield f'{{ "IMPORT": {_plain({"inlineDEF": inline, "importedDEF": exported, "AS": local})} }}'
        for name, exported in scope.exports():
            yield f'{{ "EXPORT": {_plain({"localDEF": name, "AS": exported})} }}'
        for source, output, target, input in scope.routes():
            ends = f'"@fromNode": "{source}", "@fromField": "{output}", "@toNode": "{target}", "@toField": "{input}"'
            yield f'{{ "ROUTE": {{ {ends} }} }}'

    def _prototype(self, scope: Outline, depth: int) -> Text:
        prototype = scope.prototype
        assert prototype is not None
        members: list[str | Text] = [*_attributes({"name": scope.name} | prototype.notes)]
        fields = [self._field(scope, slot, value, depth + 2) for slot, value in scope.interface()]
        if prototype.body is None:
            members.append(f'"@url": {_dumps(prototype.urls)}')
            members += [_listed('"field": [', fields, "]", depth + 1)] * bool(fields)
            return _listed('{ "ExternProtoDeclare": {', members, "} }", depth)
        members += [_listed('"ProtoInterface": { "field": [', fields, "] }", depth + 1)] * bool(fields)
        members.append(_listed('"ProtoBody": { "-children": [', self._statements(scope, depth + 2), "] }", depth + 1))
        return _listed('{ "ProtoDeclare": {', members, "} }", depth)

    def _node(self, scope: Outline, node: Node, lead: str, depth: int) -> "str | Text":
        kind, name, content = scope.visit(node)
        plain = [f'"@name": "{kind.name}"'] if kind.is_instance else []
        if name:
            plain.append(f'"@USE": "{name}"' if content is None else f'"@DEF": "{name}"')
        nested: _Items = ()
        if content is not None:
            values, children, extras = content
            if not kind.is_instance:
                plain += [f'"@{field_name}": {self._value(field.type, value)}' for (field_name, field), value in values]
            if extras is not NO_EXTRAS:
                plain += [f"{_dumps('@' + field_name)}: {text}" for field_name, text in extras.verbatim.items()]
                plain += _attributes(extras.page_attributes)
            if children or extras.declared or extras.links or (kind.is_instance and values):
                nested = self._nested(scope, kind, content, depth + 1)
        head = f'{lead}{{ "{"ProtoInstance" if kind.is_instance else kind.name}": {{ {", ".join(plain)}'
        return _listed(head + "," * bool(plain), nested, "} }", depth) if nested else head + " } }"

    def _nested(self, scope: Outline, kind: Kind, content: Content, depth: int) -> _Items:
        values, children, extras = content
        if extras.declared:
            fields = (self._field(scope, slot, value, depth + 1) for slot, value in extras.declared)
            yield _listed('"field": [', fields, "]", depth)
        if kind.is_instance:
            given, children = instance_parts(values, children)
            holders = (self._holder(scope, {"name": slot.name}, slot, value, depth + 1) for slot, value in given)
            yield _listed('"fieldValue": [', holders, "]", depth)
        if extras.links:
            links = [_plain({"nodeField": inner.name, "protoField": outer.name}) for inner, outer in extras.links]
            yield _listed('"IS": { "connect": [', links, "] }", depth)
        for (name, field), nodes in children:
            if field.type.many:
                yield _listed(f'"-{name}": [', (self._node(scope, node, "", depth + 1) for node in nodes), "]", depth)
            elif nodes:
                yield self._node(scope, nodes[0], f'"-{name}": ', depth)

    def _field(self, scope: Outline, slot: Slot, value: Any, depth: int) -> Text:
        attributes = {"name": slot.name, "type": slot.field.type.name, "accessType": slot.field.access.value}
        return self._holder(scope, attributes | dict(slot.field.notes), slot, value, depth)

    def _holder(self, scope: Outline, attributes: dict[str, str], slot: Slot, value: Any, depth: int) -> Text:
        """A `field` or a `fieldValue`."""
        head = "{ " + ", ".join(_attributes(attributes))
        if value is not None and not slot.field.holds_nodes:
            yield f'{head}, "@value": {self._value(slot.field.type, value)} }}'
        elif not value:
            yield head + " }"
        else:
            nodes = (self._node(scope, node, "", depth + 1) for node in value)
            yield _listed(head + ', "-children": [', nodes, "] }", depth)

    def _value(self, kind: FieldType[Any], value: Any) -> str:
        if kind is SFString or kind is MFString:
            return _dumps(value)
        text = self.numbers(kind, value, ",", ", ")
        return f"[{text}]" if kind.many or kind.width > 1 or kind is SFImage else text


def _listed(opening: str, items: _Items, closing: str, depth: int) -> Text:
    """Items with commas between them, each on a line of its own."""
    gap = "\n" + indent(depth + 1)
    lead = opening + gap
    for item in items:
        yield lead
        yield item
        lead = "," + gap
    yield f"\n{indent(depth)}{closing}" if lead[0] == "," else opening + closing


def _attributes(attributes: dict[str, Any]) -> list[str]:
    return [f"{_dumps('@' + name)}: {_dumps(value)}" for name, value in attributes.items()]


def _plain(attributes: dict[str, Any]) -> str:
    return f"{{ {', '.join(_attributes(attributes))} }}"
