"""What a file will say, apart from how it is spelled. All the writers follow this one traversal.

It settles the names, what is DEFined and what is USEd, and what the encoding cannot hold, and reports each loss.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from x3drt.components.inert import X3DUnknownNode
from x3drt.components.object_model import node_facts
from x3drt.components.shape import X3DShapeNode
from x3drt.core.diagnostics import NOWHERE, Place, Severity
from x3drt.core.fields import Field
from x3drt.core.imports import Import
from x3drt.core.node import Node
from x3drt.core.prototypes import Prototype, PrototypeInstance
from x3drt.core.scene import Scene
from x3drt.formats.x3d import vrml97
from x3drt.formats.x3d.builder import field_named
from x3drt.formats.x3d.elements import PAGE_ATTRIBUTES, STRAYS
from x3drt.formats.x3d.names import Names
from x3drt.formats.x3d.standard_form import StandardForms
from x3drt.formats.x3d.vrml97_forms import FORMS


class Encoding(NamedTuple):
    name: str
    valid_name: Callable[[str], str]
    #: Whose unknown nodes it can write.
    syntax: str


class Slot(NamedTuple):
    """A field, under the name that the file gives it."""

    name: str
    field: Field[Any]


@dataclass(slots=True)
class Kind:
    """How the nodes of one class are written."""

    name: str
    #: They are instances of a prototype that the file declares.
    is_instance: bool
    #: The fields that can be written, by attribute.
    slots: dict[str, Slot]
    #: A Script's or a shader's own fields.
    declared: list[Slot]


class Entry(NamedTuple):
    """A node, the first time that it is written."""

    values: list[tuple[Slot, Any]]
    children: list[tuple[Slot, tuple[Node, ...]]]
    #: Own fields with their values; that of a node field is a tuple. None: there is no value to write.
    declared: list[tuple[Slot, Any]]
    #: IS: the node's field, and the prototype's.
    links: list[tuple[Slot, Slot]]
    #: Names and text that are written as they were read.
    verbatim: dict[str, str]


class Outline:
    def __init__(self, scene: Scene, encoding: Encoding) -> None:
        self.scene, self.encoding = scene, encoding
        self.is_vrml = encoding.name == "VRML97"
        self.version = "2.0" if self.is_vrml else scene.version if scene.version >= "3" else "4.0"
        self.forms = StandardForms()
        self.prototype_names: dict[Prototype, str] = {}
        #: The built-in nodes that the file uses without declaring them.
        self.built_in: set[str] = set()
        self.top = Scope(self, scene, None, {})
        self.top.settle_names(set(), set())

    def report(self, message: str, place: Place = NOWHERE) -> None:
        self.scene.diagnostics.report(Severity.WARNING, message, place, once=(message, id(self)))

    def drop(self, what: str, place: Place = NOWHERE) -> None:
        self.report(f"{what} is dropped: {self.encoding.name} cannot hold it", place)

    def field_name(self, name: str) -> str:
        """For a field that a prototype or a Script declares."""
        valid = self.encoding.valid_name(name)
        if valid != name:
            self.report(f"the field {name} is renamed {valid}")
        return valid


class Scope:
    """The file's top level, or a prototype's interface and body."""

    def __init__(
        self, outline: Outline, scene: Scene, prototype: Prototype | None, visible: dict[type, Prototype]
    ) -> None:
        self.outline, self.prototype = outline, prototype
        self.inner: list[Scope] = []
        self.names: dict[Node | Import, str] = {}
        self._scene, self._visible = scene, dict(visible)
        self._kinds: dict[type[Node], Kind | None] = {}
        self._swapped: dict[Node, Node | None] = {}
        self._unwritten: dict[Node, None] = {}
        self._needs_name: dict[Node, None] = {}
        self._links = prototype.links if prototype else {}
        for declared in scene.prototypes:
            self._declare(declared)
        defaults = [node for nodes in prototype.default_nodes.values() for node in nodes] if prototype else []
        self._survey([*defaults, *scene.nodes])
        self.nodes = self._kept(scene.nodes)
        self._routes = self._writable_routes()
        self._imports = [one for one in scene.imports.values() if self._has(one.inline, "IMPORT")]
        self._exports = {name: node for name, node in scene.exports.items() if self._has(node, "EXPORT")}

    @property
    def name(self) -> str:
        assert self.prototype is not None
        return self.outline.prototype_names[self.prototype]

    def visit(self, node: Node) -> tuple[Kind, str, Entry | None]:
        """A node's kind, its name if it needs one, and its content unless this is a USE. Call it in the file's order."""
        kind, name = self._kinds[type(node)], self.names.get(node, "")
        assert kind is not None
        if self._unwritten.pop(node, self) is self:
            return kind, name, None
        entry = Entry([], [], [], [], {})
        state = node.__dict__
        if node in self._links or kind.declared or PAGE_ATTRIBUTES in state or isinstance(node, X3DUnknownNode):
            state = self._unusual_parts(node, kind, entry)
        slots = kind.slots
        for attribute, value in state.items():
            slot = slots.get(attribute)
            if slot is None or not (field := slot.field).initializable:
                continue
            if field.holds_nodes:
                nodes = self._kept(value)
                if nodes or kind.is_instance:
                    entry.children.insert(0 if attribute == "metadata" else len(entry.children), (slot, nodes))
            elif kind.is_instance or not _is_default(field, value):
                entry.values.append((slot, value))
        return kind, name, entry

    def strays(self, node: Node) -> tuple[Node, ...]:
        return self._kept(tuple(node.__dict__.get(STRAYS, ())))

    def interface(self) -> Iterator[tuple[Slot, Any]]:
        """The prototype's fields, as `Entry.declared` has them."""
        prototype = self.prototype
        assert prototype is not None
        for slot in self._declarable(prototype.fields):
            field = slot.field
            default = self._kept(prototype.default_nodes.get(field.name)) if field.holds_nodes else field.default
            yield slot, default if field.initializable and prototype.body is not None else None

    def imports(self) -> list[tuple[str, str, str]]:
        """The Inline, the exported name and the local name."""
        valid = self.outline.encoding.valid_name
        return [(self.names[one.inline], valid(one.exported_name), self.names[one]) for one in self._imports]

    def exports(self) -> list[tuple[str, str]]:
        valid = self.outline.encoding.valid_name
        for name in self._exports:
            if valid(name) != name:
                self.outline.report(f"the EXPORT {name} is renamed {valid(name)}")
        return [(self.names[self._final(node)], valid(name)) for name, node in self._exports.items()]

    def routes(self) -> Iterator[tuple[str, str, str, str]]:
        names = self.names
        return ((names[source], output, names[target], input) for source, output, target, input in self._routes)

    def settle_names(self, node_names: set[str], prototype_names: set[str]) -> None:
        """The sets hold the names that are not to be had."""
        outline = self.outline
        names = Names(outline.encoding.valid_name, node_names)
        wanted: dict[Node | Import, str] = {node: node.def_name for node in self._unwritten if node.def_name}
        wanted |= {one: one.local_name for one in self._imports}
        # Of two nodes with one name, the scene knows the later by it.
        self.names = {holder: name for holder, name in reversed(wanted.items()) if names.claim(name)}
        for holder, name in wanted.items():
            if holder not in self.names:
                self.names[holder] = names.make(name)
                outline.report(f"{name} is renamed {self.names[holder]}", getattr(holder, "source_place", NOWHERE))
        for node in self._needs_name:
            if node not in self.names:
                self.names[node] = names.make(node.type_name)
        # In Classic a prototype would hide the built-in node of its name. In XML, DEF names are IDs of the whole file.
        taken = prototype_names | (outline.built_in if outline.encoding.syntax == "Classic" else set())
        names = Names(outline.encoding.valid_name, taken)
        for scope in self.inner:
            assert scope.prototype is not None
            name = scope.prototype.name
            outline.prototype_names[scope.prototype] = valid = name if names.claim(name) else names.make(name)
            if valid != name:
                outline.report(f"the prototype {name} is renamed {valid}", scope.prototype.place)
            scope.settle_names(node_names if outline.encoding.name == "XML" else set(), taken)
        for cls, kind in self._kinds.items():
            if kind is not None and kind.is_instance:
                kind.name = outline.prototype_names[self._visible[cls]]

    def _declare(self, prototype: Prototype) -> None:
        cls = prototype.node_class
        if any(
            getattr(cls.field_spellings.get(name), "type", f.type) is not f.type for name, f in prototype.fields.items()
        ):
            self.outline.report(f"EXTERNPROTO {prototype.name} is dropped for the built-in node", prototype.place)
            return
        self.inner.append(Scope(self.outline, prototype.body or Scene(), prototype, self._visible))
        self._visible[cls] = prototype

    def _survey(self, roots: list[Node]) -> None:
        """Finds every node that will be written, and those that will be written more than once."""
        stack, seen, kinds, swapped = roots[::-1], self._unwritten, self._kinds, self._swapped
        is_vrml = self.outline.is_vrml
        while stack:
            node: Node | None = stack.pop()
            assert node is not None
            if node not in swapped and node not in seen:
                if is_vrml or node.table_role == "shape" or kinds.get(type(node)) is None or node.own_fields:
                    form = self._form(node)
                    if form is not node:
                        swapped[node] = form
            node = swapped.get(node, node)
            if node in seen:
                self._needs_name[node] = None
            elif node is not None:
                seen[node] = None
                stack += self._members(node)

    def _members(self, node: Node) -> list[Node]:
        state, attributes, kind = node.__dict__, node.node_attributes, self._kinds[type(node)]
        assert kind is not None
        if "_make_children" in state:
            getattr(node, "children")  # noqa: B009 - reading makes them
        overridden = self._overridden(node) if node in self._links else ()
        members = [*state.get(STRAYS, ())]
        for attribute in reversed(state):
            if attribute in attributes and attribute in kind.slots and attribute not in overridden:
                value = state[attribute] if kind.slots[attribute].field.initializable else None
                members += value[::-1] if type(value) is tuple else (value,) * (value is not None)
        return members

    def _form(self, node: Node) -> Node | None:
        """The node, or what is written in its place, or None."""
        outline, form = self.outline, node
        if isinstance(node, X3DShapeNode) and type(node) not in self._visible and node not in self._links:
            form = outline.forms.of_shape(node)
        if outline.is_vrml and form.type_name in FORMS and not (form.own_fields or node in self._links):
            form = FORMS[form.type_name](form)
            if form.type_name != node.type_name:
                outline.report(f"{node.type_name} is written as {form.type_name}", node.source_place)
        cls = type(form)
        if cls not in self._kinds:
            self._kinds[cls] = self._kind(cls)
        kind = self._kinds[cls]
        if kind is None or (isinstance(form, X3DUnknownNode) and form.written_in != outline.encoding.syntax):
            outline.drop(node.type_name, node.source_place)
            return None
        if outline.is_vrml:
            for field, value in form.given_fields():
                if field.attribute not in kind.slots and (not field.holds_nodes or value):
                    outline.drop(f"{form.type_name}.{field.name}", node.source_place)
        return form

    def _kind(self, cls: type[Node]) -> Kind | None:
        outline = self.outline
        if issubclass(cls, PrototypeInstance) and cls not in self._visible:  # it was brought from another scene
            self._declare(cls.prototype)
        prototype, unknown = self._visible.get(cls), issubclass(cls, X3DUnknownNode)
        own = self._declarable(cls.own_fields)
        names = {field: field.name for field in cls.node_fields.values() if field.name not in cls.own_fields}
        if prototype is not None:
            names = {} if outline.is_vrml else names
            names |= {
                field: slot.name
                for slot in self._declarable(prototype.fields)
                if (field := field_named(cls, slot.field.name))
            }
        elif not unknown:
            if outline.is_vrml and cls.type_name not in vrml97.NODES:
                return None
            outline.built_in.add(cls.type_name)
            names = _built_in_names(cls, names, outline.version)
        names |= {slot.field: slot.name for slot in own}
        slots = {field.attribute: Slot(name, field) for field, name in names.items()}
        return Kind(cls.type_name, prototype is not None, slots, [] if prototype or unknown else own)

    def _declarable(self, fields: dict[str, Field[Any]]) -> list[Slot]:
        slots = []
        for name, field in fields.items():
            if self.outline.is_vrml and field.type.name not in vrml97.FIELD_TYPES:
                self.outline.drop(f"the {field.type} field {name}")
            else:
                slots.append(Slot(self.outline.field_name(name), field))
        return slots

    def _unusual_parts(self, node: Node, kind: Kind, entry: Entry) -> dict[str, Any]:
        """Fills in all but the plain values and nodes of the entry, and gives the state that is left for those."""
        outline, state = self.outline, dict(node.__dict__)
        if node in self._links and self.prototype is not None:
            outer_slots = {slot.field: slot for slot in self._declarable(self.prototype.fields)}
            for inner, outer in self._links[node]:
                if inner.attribute in kind.slots and outer in outer_slots:
                    entry.links.append((kind.slots[inner.attribute], outer_slots[outer]))
                else:
                    outline.drop(f"{node.type_name}.{inner.name} IS {outer.name}", node.source_place)
        overridden = self._overridden(node)
        for slot in kind.declared:
            field = slot.field
            value = state.pop(field.attribute, field.default)
            value = self._kept(value) if field.holds_nodes else value
            entry.declared.append((slot, value if field.initializable and field.attribute not in overridden else None))
        if isinstance(node, X3DUnknownNode):
            entry.verbatim.update(node.written_fields)
        if PAGE_ATTRIBUTES in state and outline.encoding.syntax == "Classic":
            outline.drop(f"the attribute {' and '.join(state[PAGE_ATTRIBUTES])}", node.source_place)
        return {attribute: value for attribute, value in state.items() if attribute not in overridden}

    def _overridden(self, node: Node) -> set[str]:
        """The attributes whose values come from the instance."""
        return {inner.attribute for inner, outer in self._links.get(node, ()) if outer.initializable}

    def _kept(self, value: Any) -> tuple[Node, ...]:
        nodes = value if type(value) is tuple else (value,) * (value is not None)
        if not self._swapped:
            return nodes
        return tuple([form for node in nodes if (form := self._swapped.get(node, node)) is not None])

    def _final(self, node: Node) -> Any:
        if node in self._unwritten or node in self.names:
            return node
        node = self.outline.forms.made.get(node, node) if node not in self._swapped else node
        return self._swapped.get(node, node)

    def _has(self, node: Node, statement: str) -> bool:
        """Whether a statement about the node can be written. If so, the node will have a name."""
        form = self._final(node)
        if form not in self._unwritten or (self.outline.is_vrml and statement != "ROUTE"):
            self.outline.report(f"{statement} is dropped with {node.def_name or node.type_name}", node.source_place)
            return False
        self._needs_name[form] = None
        return True

    def _writable_routes(self) -> list[tuple[Any, str, Any, str]]:
        routes: list[tuple[Any, str, Any, str]] = []
        for source, output, target, input in self._scene.routes:
            first, second = self._end(source, output), self._end(target, input)
            if first and second:
                routes.append(first + second)
        for route in self._scene.imported_routes:
            first, second = self._named_end(route.source, route.output), self._named_end(route.target, route.input)
            if first and second:
                routes.append(first + second)
        return routes

    def _end(self, node: Node, field: Field[Any]) -> tuple[Any, str] | None:
        if node in self._unwritten:
            self._needs_name[node] = None
            form = node
        elif self._has(node, "ROUTE"):
            form = self._final(node)
        else:
            return None
        slot = self._kinds[type(form)].slots.get(field.attribute)  # type: ignore[union-attr]
        if slot is None or slot.field.type is not field.type:
            self.outline.drop(f"a ROUTE at {node.type_name}.{field.name}", node.source_place)
            return None
        return form, slot.name

    def _named_end(self, end: Node | Import, name: str) -> tuple[Any, str] | None:
        if isinstance(end, Import):
            known = self._scene.imports.get(end.local_name) == end and self._has(end.inline, "IMPORT")
            return (end, name) if known else None
        field = field_named(type(end), name)
        return self._end(end, field) if field else None


def _is_default(field: Field[Any], value: Any) -> bool:
    if type(value) is np.ndarray:
        return value.shape == field.default.shape and field.type.equal(value, field.default)
    return field.type.equal(value, field.default) if field.type.dtype is None else value == field.default


def _built_in_names(cls: type[Node], names: dict[Field[Any], str], version: str) -> dict[Field[Any], str]:
    facts = node_facts(cls.type_name)
    if version >= "4" or facts is None:
        return names
    if version >= "3":
        return {field: getattr(facts.fields.get(name), "former_name", "") or name for field, name in names.items()}
    former = {new: old for old, new in vrml97.FORMER_NAMES.get(cls.type_name, {}).items()}
    return {field: former.get(name, name) for field, name in names.items() if name in vrml97.NODES[cls.type_name]}
