"""X_ITE's nodes that say how a shape is blended, and how it uses the depth buffer."""

from x3drt.components.shape import X3DAppearanceChildNode
from x3drt.core.field_types import SFBool, SFColorRGBA, SFString, SFVec2f
from x3drt.core.fields import Field


class BlendMode(X3DAppearanceChildNode, component="X_ITE", container_field="blendMode"):
    alphaEquation = Field(SFString, "FUNC_ADD")
    blendColor = Field(SFColorRGBA, (0, 0, 0, 0))
    colorEquation = Field(SFString, "FUNC_ADD")
    destinationAlphaFactor = Field(SFString, "ONE_MINUS_SRC_ALPHA")
    destinationColorFactor = Field(SFString, "ONE_MINUS_SRC_ALPHA")
    sourceAlphaFactor = Field(SFString, "ONE")
    sourceColorFactor = Field(SFString, "SRC_ALPHA")


class DepthMode(X3DAppearanceChildNode, component="X_ITE", container_field="depthMode"):
    depthFunction = Field(SFString, "LESS_EQUAL")
    depthMask = Field(SFBool, True)
    depthRange = Field(SFVec2f, (0, 1))
    depthTest = Field(SFBool, True)
    polygonOffset = Field(SFVec2f, (0, 0))
