"""The Interpolation component."""

from x3drt.components.core import X3DChildNode
from x3drt.core.field_types import MFFloat, MFRotation, MFVec3f, SFFloat, SFRotation, SFVec3f
from x3drt.core.fields import INPUT_ONLY, OUTPUT_ONLY, Field


class X3DInterpolatorNode(X3DChildNode, component="Interpolation"):
    key = Field(MFFloat)
    set_fraction = Field(SFFloat, access=INPUT_ONLY)


class PositionInterpolator(X3DInterpolatorNode):
    keyValue = Field(MFVec3f)
    value_changed = Field(SFVec3f, access=OUTPUT_ONLY)


class OrientationInterpolator(X3DInterpolatorNode):
    keyValue = Field(MFRotation)
    value_changed = Field(SFRotation, access=OUTPUT_ONLY)
