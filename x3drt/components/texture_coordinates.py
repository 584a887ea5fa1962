"""The Texturing component."""

from x3drt.components.rendering import X3DGeometricPropertyNode
from x3drt.core.field_types import MFNode, MFVec2f, SFString
from x3drt.core.fields import Field


class X3DTextureCoordinateNode(X3DGeometricPropertyNode, component="Texturing"):
    pass


class X3DSingleTextureCoordinateNode(X3DTextureCoordinateNode):
    mapping = Field(SFString)


class TextureCoordinate(X3DSingleTextureCoordinateNode, container_field="texCoord"):
    point = Field(MFVec2f)


class MultiTextureCoordinate(X3DTextureCoordinateNode, container_field="texCoord"):
    texCoord = Field(MFNode, accepts="X3DSingleTextureCoordinateNode")
