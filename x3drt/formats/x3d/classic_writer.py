"""Writing the Classic encoding, and VRML97."""

from typing import Any

from x3drt.core.field_types import FieldType, MFBool, MFString, SFBool, SFString
from x3drt.core.fields import INPUT_OUTPUT
from x3drt.core.node import Node
from x3drt.formats.x3d.outline import Entry, Scope, Slot
from x3drt.formats.x3d.values import quoted
from x3drt.formats.x3d.vrml97 import ACCESS_WORDS
from x3drt.formats.x3d.writer import Text, Writer, indent


class ClassicWriter(Writer):
    def file(self) -> Text:
        outline, scene = self.outline, self.outline.scene
        if outline.is_vrml:
            yield "#VRML V2.0 utf8\n"
            if scene.meta:
                outline.drop("the header's meta data")
        else:
            yield f"#X3D V{outline.version} utf8\nPROFILE {scene.profile}\n"
            yield from (f"COMPONENT {name}:{level}\n" for name, level in scene.components.items())
            for meta in scene.meta:
                yield f"META {quoted(meta.get('name', ''))} {quoted(meta.get('content', ''))}\n"
                for name in meta.keys() - {"name", "content"}:
                    outline.drop(f"the {name} of a meta statement")
        yield "\n"
        yield self._statements(outline.top, 0)

    def _statements(self, scope: Scope, depth: int) -> Text:
        pad = indent(depth)
        yield from (self._prototype(inner, depth) for inner in scope.inner)
        yield from (self._node(scope, node, pad, depth) for node in scope.nodes)
        yield from (f"{pad}IMPORT {inline}.{exported} AS {local}\n" for inline, exported, local in scope.imports())
        yield from (f"{pad}EXPORT {name} AS {exported}\n" for name, exported in scope.exports())
        yield from (f"{pad}ROUTE {source}.{out} TO {target}.{into}\n" for source, out, target, into in scope.routes())

    def _prototype(self, scope: Scope, depth: int) -> Text:
        prototype, pad = scope.prototype, indent(depth)
        assert prototype is not None
        if prototype.notes:
            self.outline.drop("the appinfo and documentation of prototypes", prototype.place)
        yield f"{pad}{'EXTERNPROTO' if prototype.body is None else 'PROTO'} {scope.name} [\n"
        for slot, value in scope.interface():
            yield self._member(scope, self._declaration(slot, depth + 1), slot, value, depth + 1)
        if prototype.body is None:
            yield f"{pad}] {self._value(MFString, prototype.urls)}\n"
        else:
            yield from (f"{pad}] {{\n", self._statements(scope, depth + 1), f"{pad}}}\n")

    def _node(self, scope: Scope, node: Node, lead: str, depth: int) -> Text:
        kind, name, entry = scope.visit(node)
        if entry is None:
            yield f"{lead}USE {name}\n"
            return
        head = f"{lead}DEF {name} {kind.name} {{" if name else f"{lead}{kind.name} {{"
        values = [f"{field_name} {self._value(field.type, value)}" for (field_name, field), value in entry.values]
        if entry.verbatim:
            values += [f"{field_name} {text}" for field_name, text in entry.verbatim.items()]
        if not (entry.children or entry.declared or entry.links) and len(values) < 4:
            yield " ".join([head, *values, "}\n"])
            return
        pad = indent(depth + 1)
        yield head + "\n"
        if entry.declared or entry.links:
            yield self._declarations_and_links(scope, entry, depth + 1)
        yield "".join([f"{pad}{value}\n" for value in values])
        for slot, nodes in entry.children:
            yield self._member(scope, pad + slot.name, slot, nodes, depth + 1)
        yield indent(depth) + "}\n"

    def _declarations_and_links(self, scope: Scope, entry: Entry, depth: int) -> Text:
        links = list(entry.links)
        for slot, value in entry.declared:
            if self.outline.is_vrml and slot.field.access is INPUT_OUTPUT:
                self.outline.report(
                    "a Script's inputOutput fields are written as exposedField, which few VRML97 browsers allow"
                )
            own = [
                link for link in links if link[0] == slot and link[1].field.initializable == slot.field.initializable
            ]
            if own and value is None:
                links.remove(own[0])
                yield f"{self._declaration(slot, depth)} IS {own[0][1].name}\n"
            else:
                given = (() if slot.field.holds_nodes else slot.field.default) if value is None else value
                yield self._member(
                    scope, self._declaration(slot, depth), slot, given if slot.field.initializable else None, depth
                )
        yield from (f"{indent(depth)}{inner.name} IS {outer.name}\n" for inner, outer in links)

    def _declaration(self, slot: Slot, depth: int) -> str:
        access = ACCESS_WORDS[slot.field.access] if self.outline.is_vrml else slot.field.access.value
        return f"{indent(depth)}{access} {slot.field.type} {slot.name}"

    def _member(self, scope: Scope, lead: str, slot: Slot, value: Any, depth: int) -> Text:
        kind = slot.field.type
        if value is None:
            yield lead + "\n"
        elif not slot.field.holds_nodes:
            yield f"{lead} {self._value(kind, value)}\n"
        elif not value:
            yield lead + (" [ ]\n" if kind.many else " NULL\n")
        elif kind.many:
            yield lead + " [\n"
            for node in value:
                yield self._node(scope, node, indent(depth + 1), depth + 1)
            yield indent(depth) + "]\n"
        else:
            yield self._node(scope, value[0], lead + " ", depth)

    def _value(self, kind: FieldType[Any], value: Any) -> str:
        if kind is SFString:
            return quoted(value)
        text = " ".join(map(quoted, value)) if kind is MFString else self.numbers(kind, value)
        if kind is SFBool or kind is MFBool:
            text = text.upper()
        return f"[ {text} ]" if kind.many else text
