"""The Geometry3D component."""

from x3drt.components.rendering import X3DComposedGeometryNode, X3DGeometryNode
from x3drt.core.field_types import MFInt32, SFBool, SFFloat, SFVec3f
from x3drt.core.fields import INITIALIZE_ONLY, INPUT_ONLY, Field


class Box(X3DGeometryNode, component="Geometry3D", container_field="geometry"):
    size = Field(SFVec3f, (2, 2, 2), INITIALIZE_ONLY)
    solid = Field(SFBool, True, INITIALIZE_ONLY)


class Sphere(X3DGeometryNode, component="Geometry3D", container_field="geometry"):
    radius = Field(SFFloat, 1, INITIALIZE_ONLY)
    solid = Field(SFBool, True, INITIALIZE_ONLY)


class Cone(X3DGeometryNode, component="Geometry3D", container_field="geometry"):
    bottom = Field(SFBool, True)
    bottomRadius = Field(SFFloat, 1, INITIALIZE_ONLY)
    height = Field(SFFloat, 2, INITIALIZE_ONLY)
    side = Field(SFBool, True)
    solid = Field(SFBool, True, INITIALIZE_ONLY)


class Cylinder(X3DGeometryNode, component="Geometry3D", container_field="geometry"):
    bottom = Field(SFBool, True)
    height = Field(SFFloat, 2, INITIALIZE_ONLY)
    radius = Field(SFFloat, 1, INITIALIZE_ONLY)
    side = Field(SFBool, True)
    solid = Field(SFBool, True, INITIALIZE_ONLY)
    top = Field(SFBool, True)


class IndexedFaceSet(X3DComposedGeometryNode, component="Geometry3D", container_field="geometry"):
    colorIndex = Field(MFInt32, access=INITIALIZE_ONLY)
    convex = Field(SFBool, True, INITIALIZE_ONLY)
    coordIndex = Field(MFInt32, access=INITIALIZE_ONLY)
    creaseAngle = Field(SFFloat, 0, INITIALIZE_ONLY)
    normalIndex = Field(MFInt32, access=INITIALIZE_ONLY)
    set_colorIndex = Field(MFInt32, access=INPUT_ONLY)
    set_coordIndex = Field(MFInt32, access=INPUT_ONLY)
    set_normalIndex = Field(MFInt32, access=INPUT_ONLY)
    set_texCoordIndex = Field(MFInt32, access=INPUT_ONLY)
    texCoordIndex = Field(MFInt32, access=INITIALIZE_ONLY)
