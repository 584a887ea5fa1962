"""The Grouping component."""

from typing import Any, Self

from x3drt.components.core import X3DChildNode
from x3drt.core.behaviour import Batch, Context, on
from x3drt.core.field_types import MFNode, SFBool, SFInt32, SFRotation, SFVec3f
from x3drt.core.fields import INITIALIZE_ONLY, INPUT_ONLY, Field
from x3drt.core.node import Node
from x3drt.core.roles import ALL_MEMBERS, NO_MEMBER, Grouping
from x3drt.geometry import transforms
from x3drt.geometry.arrays import Floats


class X3DBoundedObject(Node, component="Grouping"):
    bboxCenter = Field(SFVec3f, (0, 0, 0), INITIALIZE_ONLY)
    bboxSize = Field(SFVec3f, (-1, -1, -1), INITIALIZE_ONLY)
    bboxDisplay = Field(SFBool, False)
    visible = Field(SFBool, True)


class X3DGroupingNode(X3DChildNode, X3DBoundedObject, Grouping, component="Grouping"):
    addChildren = Field(MFNode, access=INPUT_ONLY, accepts="X3DChildNode")
    removeChildren = Field(MFNode, access=INPUT_ONLY, accepts="X3DChildNode")
    children = Field(MFNode, accepts="X3DChildNode")

    def group_members(self) -> tuple[Node, ...]:
        return self.children

    def chosen_member(self) -> int:
        return ALL_MEMBERS if self.visible else NO_MEMBER

    @on("addChildren")
    def _add_children(self, nodes: tuple[Node, ...], context: Context) -> None:
        present = set(self.children)
        self._replace_children(
            [*self.children, *(node for node in dict.fromkeys(nodes) if node not in present)], context
        )

    @on("removeChildren")
    def _remove_children(self, nodes: tuple[Node, ...], context: Context) -> None:
        gone = set(nodes)
        self._replace_children([child for child in self.children if child not in gone], context)

    def _replace_children(self, children: list[Node], context: Context) -> None:
        # Stored at once, since another addChildren may arrive before the event below does.
        self.__dict__["children"] = tuple(children)
        context.emit(self, "children", children)


class Group(X3DGroupingNode):
    pass


class StaticGroup(X3DChildNode, X3DBoundedObject, Grouping, component="Grouping"):
    children = Field(MFNode, access=INITIALIZE_ONLY, accepts="X3DChildNode")

    def group_members(self) -> tuple[Node, ...]:
        return self.children

    def chosen_member(self) -> int:
        return ALL_MEMBERS if self.visible else NO_MEMBER


class X3DTransformFields(Node):
    """The five fields that Transform shares with its kin in other components."""

    translation = Field(SFVec3f, (0, 0, 0))
    rotation = Field(SFRotation, (0, 0, 1, 0))
    scale = Field(SFVec3f, (1, 1, 1))
    scaleOrientation = Field(SFRotation, (0, 0, 1, 0))
    center = Field(SFVec3f, (0, 0, 0))

    @classmethod
    def local_matrices(cls, nodes: Batch[Any]) -> Floats:
        parts = transforms.TransformParts(*(nodes.column(field) for field in transforms.TransformParts._fields))
        return transforms.compose(parts, nodes.column("center"))


class Transform(X3DTransformFields, X3DGroupingNode, component="Grouping"):
    @classmethod
    def from_matrix(cls, matrix: Floats, children: tuple[Node, ...] = ()) -> Self:
        parts = transforms.decompose(matrix)._asdict()
        return cls.from_values({name: tuple(part.tolist()) for name, part in parts.items()} | {"children": children})


class Switch(X3DGroupingNode):
    whichChoice = Field(SFInt32, -1)

    chooses = True

    def chosen_member(self) -> int:
        return max(self.whichChoice, NO_MEMBER) if self.visible else NO_MEMBER
