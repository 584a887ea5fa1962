"""Writing the XML encoding."""

import re
from collections.abc import Mapping
from typing import Any

from x3drt.core.field_types import FieldType, MFString, SFBool, SFString
from x3drt.core.node import Node
from x3drt.formats.x3d.reading.elements import HAS_SCHEME, SOURCE_SCHEMES
from x3drt.formats.x3d.values import quoted
from x3drt.formats.x3d.writing.dialect import Kind, Slot
from x3drt.formats.x3d.writing.outline import NO_EXTRAS, Content, Outline, Values
from x3drt.formats.x3d.writing.writer import Text, Writer, indent, instance_parts

_SPECIAL = re.compile("[&<>\x00-\x1f\ufffe\uffff]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_NOT_FOR_CDATA = re.compile("]]>|[\x00-\x08\x0b-\x1f\ufffe\uffff]")
#: The schema wants the elements of some fields before others.
_ORDER = {"metadata": -4, "layout": -3, "viewport": -2, "pickingGeometry": -2, "appearance": -2, "geometry": -1}
_ORDER |= {"emitter": 1, "physics": 2, "texCoord": 3, "texCoordRamp": 3}
_SCHEMA = ' xmlns:xsd="http://www.w3.org/2001/XMLSchema-instance" xsd:noNamespaceSchemaLocation="{}"'


class XmlWriter(Writer):
    def file(self) -> Text:
        scene, version = self.scene, self.dialect.version
        schema = _SCHEMA.format(f"https://www.web3d.org/specifications/x3d-{version}.xsd")
        yield '<?xml version="1.0" encoding="UTF-8"?>\n'
        yield f"<X3D{self._attributes({'profile': scene.profile, 'version': version})}{schema}>\n"
        if scene.components or scene.meta:
            yield "  <head>\n"
            for name, level in scene.components.items():
                yield f"    <component{self._attributes({'name': name, 'level': str(level)})}/>\n"
            yield from (f"    <meta{self._attributes(meta)}/>\n" for meta in scene.meta)
            yield "  </head>\n"
        yield "  <Scene>\n"
        yield self._statements(self.outline, 2)
        yield "  </Scene>\n</X3D>\n"

    def _statements(self, scope: Outline, depth: int) -> Text:
        pad = indent(depth)
        yield from (self._prototype(inner, depth) for inner in scope.inner)
        yield from (self._node(scope, node, "", depth) for node in scope.nodes)
        for inline, exported, local in scope.imports():
            yield f'{pad}<IMPORT inlineDEF="{inline}" importedDEF="{exported}" AS="{local}"/>\n'
        for name, exported in scope.exports():
            yield f'{pad}<EXPORT localDEF="{name}" AS="{exported}"/>\n'
        for source, output, target, input in scope.routes():
            yield f'{pad}<ROUTE fromNode="{source}" fromField="{output}" toNode="{target}" toField="{input}"/>\n'

    def _prototype(self, scope: Outline, depth: int) -> Text:
        prototype, pad, inner_pad = scope.prototype, indent(depth), indent(depth + 1)
        assert prototype is not None
        head = f' name="{scope.name}"{self._attributes(prototype.notes)}'
        external = prototype.body is None
        fields = [self._field(scope, slot, value, depth + 2 - external) for slot, value in scope.interface()]
        if external:
            yield f"{pad}<ExternProtoDeclare{head} url={self._value(MFString, prototype.urls)}>\n"
            yield from fields
            yield f"{pad}</ExternProtoDeclare>\n"
            return
        yield f"{pad}<ProtoDeclare{head}>\n"
        if fields:
            yield f"{inner_pad}<ProtoInterface>\n"
            yield from fields
            yield f"{inner_pad}</ProtoInterface>\n"
        yield f"{inner_pad}<ProtoBody>\n"
        yield self._statements(scope, depth + 2)
        yield f"{inner_pad}</ProtoBody>\n"
        yield f"{pad}</ProtoDeclare>\n"

    def _node(self, scope: Outline, node: Node, container: str, depth: int) -> "str | Text":
        kind, name, content = scope.visit(node)
        is_instance, pad = kind.is_instance, indent(depth)
        head = f'{pad}<ProtoInstance name="{kind.name}"' if is_instance else f"{pad}<{kind.name}"
        if name:
            head += f' USE="{name}"' if content is None else f' DEF="{name}"'
        # The default for metadata changed with X3D 4, so it is never relied on.
        if container and (container != ("children" if is_instance else node.container_field) or container == "value"):
            head += f' containerField="{container}"'
        if content is None:
            return head + "/>\n"
        values, children, extras = content
        source = _take_source(values) if kind.name in SOURCE_SCHEMES and not is_instance else ""
        if not is_instance:
            for (field_name, field), value in values:
                head += f" {field_name}={self._value(field.type, value)}"
        if extras is not NO_EXTRAS:
            head += self._attributes(extras.verbatim | extras.page_attributes)
        if children or source or (is_instance and values) or extras.declared or extras.links or extras.strays:
            return self._element(scope, head, kind, content, source, depth)
        return head + "/>\n"

    def _element(self, scope: Outline, head: str, kind: Kind, content: Content, source: str, depth: int) -> Text:
        values, children, extras = content
        yield head + ">\n"
        for slot, value in extras.declared:
            yield self._field(scope, slot, value, depth + 1)
        if kind.is_instance:
            given, children = instance_parts(values, children)
            yield from (self._holder(scope, f'fieldValue name="{s.name}"', s, value, depth + 1) for s, value in given)
        if extras.links:
            yield f"{indent(depth + 1)}<IS>\n"
            for inner, outer in extras.links:
                yield f'{indent(depth + 2)}<connect nodeField="{inner.name}" protoField="{outer.name}"/>\n'
            yield f"{indent(depth + 1)}</IS>\n"
        if len(children) > 1:
            children.sort(key=lambda pair: _ORDER.get(pair[0].name, 0))
        for slot, nodes in children:
            for child in nodes:
                yield self._node(scope, child, slot.name, depth + 1)
        for child in extras.strays:
            yield self._node(scope, child, "", depth + 1)
        if source:
            yield f"<![CDATA[{source}]]>\n"
        yield f"{indent(depth)}</{'ProtoInstance' if kind.is_instance else kind.name}>\n"

    def _field(self, scope: Outline, slot: Slot, value: Any, depth: int) -> Text:
        head = f'field name="{slot.name}" type="{slot.field.type}" accessType="{slot.field.access.value}"'
        return self._holder(scope, head + self._attributes(slot.field.notes), slot, value, depth)

    def _holder(self, scope: Outline, head: str, slot: Slot, value: Any, depth: int) -> Text:
        """A `field` or a `fieldValue`."""
        pad = indent(depth)
        if value is not None and not slot.field.holds_nodes:
            yield f"{pad}<{head} value={self._value(slot.field.type, value)}/>\n"
        elif not value:
            yield f"{pad}<{head}/>\n"
        else:
            yield f"{pad}<{head}>\n"
            yield from (self._node(scope, node, "", depth + 1) for node in value)
            yield f"{pad}</{head.partition(' ')[0]}>\n"

    def _value(self, kind: FieldType[Any], value: Any) -> str:
        if kind is SFString:
            return self._quote(value)
        if kind is SFBool:
            return '"true"' if value else '"false"'
        if kind is MFString:
            return self._quote(" ".join(map(quoted, value)))
        return f'"{self.numbers(kind, value)}"'

    def _attributes(self, attributes: Mapping[str, str]) -> str:
        valid = self.dialect.valid_name
        return "".join(f" {valid(name)}={self._quote(text)}" for name, text in attributes.items())

    def _quote(self, text: str) -> str:
        if _SPECIAL.search(text):
            text = _SPECIAL.sub(self._entity, text)
        return "'" + text.replace("'", "&apos;") + "'" if '"' in text else f'"{text}"'

    def _entity(self, special: re.Match[str]) -> str:
        if special[0] not in _ENTITIES:
            self.dialect.drop(f"the character U+{ord(special[0]):04X}")
        return _ENTITIES.get(special[0], "")


def _take_source(values: Values) -> str:
    """Takes out the last URL, if it is source text that reads back the same from a CDATA section."""
    for index, (slot, urls) in enumerate(values):
        if slot.name == "url" and slot.field.type is MFString and urls:
            text = urls[-1]
            if HAS_SCHEME.match(text) and text == text.strip() and not _NOT_FOR_CDATA.search(text):
                values[index : index + 1] = [(slot, urls[:-1])] * (len(urls) > 1)
                return text
    return ""
