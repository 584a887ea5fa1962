"""Writing the XML encoding."""

import re
from typing import Any

from x3drt.core.field_types import FieldType, MFString, SFString
from x3drt.core.node import Node
from x3drt.formats.x3d.elements import HAS_SCHEME, PAGE_ATTRIBUTES, SOURCE_SCHEMES, STRAYS
from x3drt.formats.x3d.outline import Entry, Kind, Scope, Slot
from x3drt.formats.x3d.values import quoted
from x3drt.formats.x3d.writer import Text, Writer, indent

_SPECIAL = re.compile("[&<>'\x00-\x1f\ufffe\uffff]")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_NOT_FOR_CDATA = re.compile("]]>|[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_SCHEMA = ' xmlns:xsd="http://www.w3.org/2001/XMLSchema-instance" xsd:noNamespaceSchemaLocation="{}"'


class XmlWriter(Writer):
    def file(self) -> Text:
        scene, version = self.outline.scene, self.outline.version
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
        yield self._statements(self.outline.top, 2)
        yield "  </Scene>\n</X3D>\n"

    def _statements(self, scope: Scope, depth: int) -> Text:
        pad = indent(depth)
        yield from (self._prototype(inner, depth) for inner in scope.inner)
        yield from (self._node(scope, node, "", depth) for node in scope.nodes)
        for inline, exported, local in scope.imports():
            yield f'{pad}<IMPORT inlineDEF="{inline}" importedDEF="{exported}" AS="{local}"/>\n'
        for name, exported in scope.exports():
            yield f'{pad}<EXPORT localDEF="{name}" AS="{exported}"/>\n'
        for source, output, target, input in scope.routes():
            yield f'{pad}<ROUTE fromNode="{source}" fromField="{output}" toNode="{target}" toField="{input}"/>\n'

    def _prototype(self, scope: Scope, depth: int) -> Text:
        prototype, pad, inner_pad = scope.prototype, indent(depth), indent(depth + 1)
        assert prototype is not None
        head = f' name="{scope.name}"{self._attributes(prototype.notes.get("", {}))}'
        external = prototype.body is None
        fields = [
            self._field(scope, slot, value, depth + 2 - external, prototype.notes.get(slot.field.name, {}))
            for slot, value in scope.interface()
        ]
        if external:
            yield f"{pad}<ExternProtoDeclare{head} url={self._value(MFString, prototype.urls)}>\n"
            yield from fields
            yield f"{pad}</ExternProtoDeclare>\n"
            return
        yield f"{pad}<ProtoDeclare{head}>\n"
        if fields:
            yield from (f"{inner_pad}<ProtoInterface>\n", *fields, f"{inner_pad}</ProtoInterface>\n")
        yield from (f"{inner_pad}<ProtoBody>\n", self._statements(scope, depth + 2), f"{inner_pad}</ProtoBody>\n")
        yield f"{pad}</ProtoDeclare>\n"

    def _node(self, scope: Scope, node: Node, container: str, depth: int) -> Text:
        kind, name, entry = scope.visit(node)
        tag, pad = "ProtoInstance" if kind.is_instance else kind.name, indent(depth)
        head = f'{pad}<{tag} name="{kind.name}"' if kind.is_instance else f"{pad}<{tag}"
        if name:
            head += f' USE="{name}"' if entry is None else f' DEF="{name}"'
        # The default for metadata changed with X3D 4, so it is never relied on.
        if container and (
            container != ("children" if kind.is_instance else node.container_field) or container == "value"
        ):
            head += f' containerField="{container}"'
        if entry is None:
            yield head + "/>\n"
            return
        source = _take_source(kind, entry) if kind.name in SOURCE_SCHEMES else ""
        if not kind.is_instance:
            for (field_name, field), value in entry.values:
                head += f" {field_name}={self._value(field.type, value)}"
        if entry.verbatim or PAGE_ATTRIBUTES in node.__dict__:
            head += self._attributes(entry.verbatim | node.__dict__.get(PAGE_ATTRIBUTES, {}))
        strays = scope.strays(node) if STRAYS in node.__dict__ else ()
        if not (
            entry.children or entry.links or entry.declared or source or strays or (kind.is_instance and entry.values)
        ):
            yield head + "/>\n"
            return
        yield head + ">\n"
        if entry.declared or entry.links or kind.is_instance:
            yield self._statements_within(scope, kind, entry, depth + 1)
        for slot, nodes in entry.children:
            for child in nodes:
                yield self._node(scope, child, slot.name, depth + 1)
        for child in strays:
            yield self._node(scope, child, "", depth + 1)
        if source:
            yield f"<![CDATA[{source}]]>\n"
        yield f"{pad}</{tag}>\n"

    def _statements_within(self, scope: Scope, kind: Kind, entry: Entry, depth: int) -> Text:
        """Takes from the entry's children those that it writes."""
        pad = indent(depth)
        yield from (self._field(scope, slot, value, depth, {}) for slot, value in entry.declared)
        if kind.is_instance:
            own = [pair for pair in entry.children if pair[0].field is not Node.node_fields["metadata"]]
            entry.children[:] = [pair for pair in entry.children if pair[0].field is Node.node_fields["metadata"]]
            for slot, value in (*entry.values, *own):
                yield self._holder(scope, f'fieldValue name="{slot.name}"', slot, value, depth)
        if entry.links:
            yield f"{pad}<IS>\n"
            for inner, outer in entry.links:
                yield f'{indent(depth + 1)}<connect nodeField="{inner.name}" protoField="{outer.name}"/>\n'
            yield f"{pad}</IS>\n"

    def _field(self, scope: Scope, slot: Slot, value: Any, depth: int, notes: dict[str, str]) -> Text:
        head = f'field name="{slot.name}" type="{slot.field.type}" accessType="{slot.field.access.value}"'
        return self._holder(scope, head + self._attributes(notes), slot, value, depth)

    def _holder(self, scope: Scope, head: str, slot: Slot, value: Any, depth: int) -> Text:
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
        if kind is MFString:
            return self._quote(" ".join(map(quoted, value)))
        return f'"{self.numbers(kind, value)}"'

    def _attributes(self, attributes: dict[str, str]) -> str:
        valid = self.outline.encoding.valid_name
        return "".join(f" {valid(name)}={self._quote(text)}" for name, text in attributes.items())

    def _quote(self, text: str) -> str:
        quote = "'" if '"' in text else '"'

        def escape(special: re.Match[str]) -> str:
            character = special[0]
            if character == "'":
                return "&apos;" if quote == "'" else character
            if character not in _ENTITIES:
                self.outline.drop(f"the character U+{ord(character):04X}")
            return _ENTITIES.get(character, "")

        return quote + (_SPECIAL.sub(escape, text) if _SPECIAL.search(text) else text) + quote


def _take_source(kind: Kind, entry: Entry) -> str:
    """The last URL, if it is source text that reads back the same from a CDATA section."""
    for index, (slot, urls) in enumerate(entry.values):
        if slot.name == "url" and urls and not kind.is_instance:
            text = urls[-1]
            if HAS_SCHEME.match(text) and text == text.strip() and not _NOT_FOR_CDATA.search(text):
                entry.values[index : index + 1] = [(slot, urls[:-1])] * (len(urls) > 1)
                return text
    return ""
