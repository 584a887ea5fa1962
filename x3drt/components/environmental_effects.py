"""The EnvironmentalEffects component."""

from collections.abc import Sequence

from x3drt.components.core import X3DBindableNode, X3DChildNode
from x3drt.components.geometry_base import X3DGeometricPropertyNode
from x3drt.components.texturing import ImageTexture
from x3drt.core.behaviour import Context, on
from x3drt.core.field_types import MFColor, MFFloat, MFString, SFBool, SFColor, SFFloat, SFNode, SFString
from x3drt.core.fields import Field
from x3drt.core.node import Node

#: The faces of a panorama, in the order of `X3DBackgroundNode.panorama`.
PANORAMA_SIDES = "front", "back", "left", "right", "top", "bottom"


class X3DBackgroundNode(X3DBindableNode, component="EnvironmentalEffects"):
    groundAngle = Field(MFFloat)
    groundColor = Field(MFColor)
    skyAngle = Field(MFFloat)
    skyColor = Field(MFColor, [0, 0, 0])
    transparency = Field(SFFloat, 0)

    binding_stack = "background"

    def panorama(self) -> Sequence[Node | None]:
        """A texture for each of `PANORAMA_SIDES`, or none at all."""
        raise NotImplementedError


class Background(X3DBackgroundNode):
    backUrl = Field(MFString)
    bottomUrl = Field(MFString)
    frontUrl = Field(MFString)
    leftUrl = Field(MFString)
    rightUrl = Field(MFString)
    topUrl = Field(MFString)

    def panorama(self) -> Sequence[Node | None]:
        return self.hidden_nodes

    @on("isBound", *(f"{side}Url" for side in PANORAMA_SIDES))
    def _load_panorama(self, _value: object, context: Context) -> None:
        """The images are fetched when the node is first bound: a scene may have many that it never shows."""
        urls = [getattr(self, f"{side}Url") for side in PANORAMA_SIDES]
        if self.hidden_nodes:
            for texture, url in zip(self.hidden_nodes, urls, strict=True):
                if isinstance(texture, ImageTexture) and texture.url != url:
                    context.emit(texture, "url", url)
        elif self.isBound and any(urls):
            place = {"source_url": self.source_url, "source_line": self.source_line}
            self.hidden_nodes = [ImageTexture.from_values({"url": url, **place}) for url in urls]
            context.touch([self])


class TextureBackground(X3DBackgroundNode):
    backTexture = Field(SFNode, accepts="X3DTexture2DNode|MultiTexture")
    bottomTexture = Field(SFNode, accepts="X3DTexture2DNode|MultiTexture")
    frontTexture = Field(SFNode, accepts="X3DTexture2DNode|MultiTexture")
    leftTexture = Field(SFNode, accepts="X3DTexture2DNode|MultiTexture")
    rightTexture = Field(SFNode, accepts="X3DTexture2DNode|MultiTexture")
    topTexture = Field(SFNode, accepts="X3DTexture2DNode|MultiTexture")

    def panorama(self) -> Sequence[Node | None]:
        return [getattr(self, f"{side}Texture") for side in PANORAMA_SIDES]


class X3DFogObject(Node, component="EnvironmentalEffects"):
    color = Field(SFColor, (1, 1, 1))
    fogType = Field(SFString, "LINEAR")
    visibilityRange = Field(SFFloat, 0)


class Fog(X3DBindableNode, X3DFogObject, component="EnvironmentalEffects"):
    binding_stack = "fog"


class LocalFog(X3DChildNode, X3DFogObject, component="EnvironmentalEffects"):
    enabled = Field(SFBool, True)

    table_role = "effect"


class FogCoordinate(X3DGeometricPropertyNode, component="EnvironmentalEffects", container_field="fogCoord"):
    depth = Field(MFFloat)
