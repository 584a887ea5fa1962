"""The EnvironmentalEffects component."""

from x3drt.components.core import X3DBindableNode
from x3drt.core.field_types import MFColor, MFFloat, MFString, SFFloat
from x3drt.core.fields import Field


class X3DBackgroundNode(X3DBindableNode, component="EnvironmentalEffects"):
    groundAngle = Field(MFFloat)
    groundColor = Field(MFColor)
    skyAngle = Field(MFFloat)
    skyColor = Field(MFColor, [0, 0, 0])
    transparency = Field(SFFloat, 0)

    binding_stack = "background"


class Background(X3DBackgroundNode):
    backUrl = Field(MFString)
    bottomUrl = Field(MFString)
    frontUrl = Field(MFString)
    leftUrl = Field(MFString)
    rightUrl = Field(MFString)
    topUrl = Field(MFString)
