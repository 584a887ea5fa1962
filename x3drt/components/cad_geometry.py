"""The CADGeometry component."""

import math
from collections.abc import Sequence

import numpy as np

from x3drt.components.core import X3DChildNode
from x3drt.components.geometry_base import X3DComposedGeometryNode, points_in, setter_of
from x3drt.components.grouping import X3DBoundedObject, X3DGroupingNode, X3DTransformFields
from x3drt.core.field_types import MFInt32, MFNode, SFNode, SFString
from x3drt.core.fields import INITIALIZE_ONLY, INPUT_ONLY, Field
from x3drt.core.node import Node
from x3drt.core.roles import Grouping
from x3drt.geometry.arrays import Ints
from x3drt.geometry.runs import separated
from x3drt.geometry.shapes.polygons import Polygons, face_style


class X3DProductStructureChildNode(X3DChildNode, component="CADGeometry"):
    name = Field(SFString)


class CADAssembly(X3DProductStructureChildNode, X3DGroupingNode):
    pass


class CADPart(X3DProductStructureChildNode, X3DTransformFields, X3DGroupingNode):
    addChildren = Field(MFNode, access=INPUT_ONLY, accepts="CADFace")
    children = Field(MFNode, accepts="CADFace")
    removeChildren = Field(MFNode, access=INPUT_ONLY, accepts="CADFace")


class CADFace(X3DProductStructureChildNode, X3DBoundedObject, Grouping):
    shape = Field(SFNode, accepts="Shape|LOD|Transform")

    def group_members(self) -> Sequence[Node]:
        return () if self.shape is None else (self.shape,)


class CADLayer(X3DGroupingNode, component="CADGeometry"):
    name = Field(SFString)


class X3DQuadGeometryNode(X3DComposedGeometryNode, component="CADGeometry"):
    def quads(self, corners: Ints, crease_angle: float) -> Polygons | None:
        index = separated(corners[: len(corners) // 4 * 4].reshape(-1, 4))
        return self.compose(index, face_style(self.ccw, self.solid, True, crease_angle))


class IndexedQuadSet(X3DQuadGeometryNode, container_field="geometry"):
    index = Field(MFInt32, access=INITIALIZE_ONLY)
    set_index = Field(MFInt32, access=INPUT_ONLY)

    _set_index = setter_of("index")

    def describe(self) -> Polygons | None:
        return self.quads(self.index, math.pi * self.normalPerVertex)


class QuadSet(X3DQuadGeometryNode, container_field="geometry"):
    def describe(self) -> Polygons | None:
        return self.quads(np.arange(len(points_in(self.coord)[0]), dtype=np.int32), 0)
