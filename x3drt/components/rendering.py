"""The Rendering component."""

from x3drt.core.field_types import MFColor, MFColorRGBA, MFInt32, MFNode, MFVec3f, SFBool, SFNode
from x3drt.core.fields import INITIALIZE_ONLY, INPUT_ONLY, Field
from x3drt.core.node import Node
from x3drt.core.roles import Geometry


class X3DGeometryNode(Geometry, component="Rendering"):
    pass


class X3DGeometricPropertyNode(Node, component="Rendering"):
    pass


class X3DCoordinateNode(X3DGeometricPropertyNode):
    pass


class Coordinate(X3DCoordinateNode, container_field="coord"):
    point = Field(MFVec3f)


class X3DColorNode(X3DGeometricPropertyNode):
    pass


class Color(X3DColorNode, container_field="color"):
    color = Field(MFColor)


class ColorRGBA(X3DColorNode, container_field="color"):
    color = Field(MFColorRGBA)


class X3DNormalNode(X3DGeometricPropertyNode):
    pass


class Normal(X3DNormalNode, container_field="normal"):
    vector = Field(MFVec3f)


class X3DComposedGeometryNode(X3DGeometryNode):
    attrib = Field(MFNode, accepts="X3DVertexAttributeNode")
    ccw = Field(SFBool, True, INITIALIZE_ONLY)
    color = Field(SFNode, accepts="X3DColorNode")
    colorPerVertex = Field(SFBool, True, INITIALIZE_ONLY)
    coord = Field(SFNode, accepts="X3DCoordinateNode")
    fogCoord = Field(SFNode, accepts="FogCoordinate")
    normal = Field(SFNode, accepts="X3DNormalNode")
    normalPerVertex = Field(SFBool, True, INITIALIZE_ONLY)
    solid = Field(SFBool, True, INITIALIZE_ONLY)
    texCoord = Field(SFNode, accepts="X3DSingleTextureCoordinateNode|MultiTextureCoordinate")


class IndexedTriangleSet(X3DComposedGeometryNode, container_field="geometry"):
    index = Field(MFInt32, access=INITIALIZE_ONLY)
    set_index = Field(MFInt32, access=INPUT_ONLY)


class TriangleSet(X3DComposedGeometryNode, container_field="geometry"):
    pass


class IndexedLineSet(X3DGeometryNode, container_field="geometry"):
    attrib = Field(MFNode, accepts="X3DVertexAttributeNode")
    color = Field(SFNode, accepts="X3DColorNode")
    colorIndex = Field(MFInt32, access=INITIALIZE_ONLY)
    colorPerVertex = Field(SFBool, True, INITIALIZE_ONLY)
    coord = Field(SFNode, accepts="X3DCoordinateNode")
    coordIndex = Field(MFInt32, access=INITIALIZE_ONLY)
    fogCoord = Field(SFNode, accepts="FogCoordinate")
    normal = Field(SFNode, accepts="X3DNormalNode")
    set_colorIndex = Field(MFInt32, access=INPUT_ONLY)
    set_coordIndex = Field(MFInt32, access=INPUT_ONLY)


class PointSet(X3DGeometryNode, container_field="geometry"):
    attrib = Field(MFNode, accepts="X3DVertexAttributeNode")
    color = Field(SFNode, accepts="X3DColorNode")
    coord = Field(SFNode, accepts="X3DCoordinateNode")
    fogCoord = Field(SFNode, accepts="FogCoordinate")
    normal = Field(SFNode, accepts="X3DNormalNode")
