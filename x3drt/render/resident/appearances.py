"""Reads an Appearance into what differs from item to item, its colours, and what a draw call shares, its Style."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from x3drt.components.cube_map_texturing import GeneratedCubeMapTexture, X3DEnvironmentTextureNode
from x3drt.components.render_modes import BlendMode, DepthMode
from x3drt.components.shape import (
    Appearance,
    FillProperties,
    LineProperties,
    Material,
    PhysicalMaterial,
    PointProperties,
    TwoSidedMaterial,
    UnlitMaterial,
    X3DMaterialNode,
)
from x3drt.components.texturing import (
    MultiTexture,
    MultiTextureTransform,
    TextureProperties,
    TextureTransform,
    X3DSingleTextureNode,
    X3DTextureNode,
)
from x3drt.core.node import K, Node, resolve
from x3drt.geometry.arrays import Ints
from x3drt.geometry.colors import srgb_from_linear
from x3drt.render.resident.cube_maps import cube_image
from x3drt.render.resident.modes import Blending, DepthUse
from x3drt.render.resident.samplers import Sampling
from x3drt.render.resident.textures import Image, Stack, Textures

#: In one shape; as many as there are bytes for their layer numbers.
MOST_TEXTURES = 8
_UNMOVED = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)
_NO_MATERIAL = UnlitMaterial()

#: Each material's texture fields, and the part that each plays in shape.frag.
_SHARED_ROLES = {"emissiveTexture": "EMISSIVE", "normalTexture": "NORMAL", "occlusionTexture": "OCCLUSION"}
_PHONG_ROLES = {"ambientTexture": "AMBIENT", "specularTexture": "SPECULAR", "shininessTexture": "SHININESS"}
_ROLES = {
    "PHONG": {"diffuseTexture": "BASE"} | _PHONG_ROLES | _SHARED_ROLES,
    "PHYSICAL": {"baseTexture": "BASE", "metallicRoughnessTexture": "METALLIC_ROUGHNESS"} | _SHARED_ROLES,
    "UNLIT": {"emissiveTexture": "BASE"},
}


class Map(NamedTuple):
    """One use of a texture."""

    #: As in `_ROLES`, or STAGE for one of a MultiTexture's.
    role: str
    stack: Stack
    sampling: Sampling
    #: The name or the number of its set of coordinates.
    coordinates: str | int
    matrix: tuple[float, ...]
    #: A stage's mode, source and function.
    stage: tuple[str, ...]
    #: A generated cube, which has the world's axes and not the eye's.
    in_world: bool


class Style(NamedTuple):
    #: PHONG, PHYSICAL or UNLIT.
    model: str
    #: An `alphaMode`. AUTO is left only where the vertex colours will decide.
    alpha: str
    #: The shape came from glTF.
    linear: bool
    #: PHONG has a specular colour; PHYSICAL has an emissive one.
    shines: bool
    maps: tuple[Map, ...] = ()
    later_layers: int = 0
    #: Alpha cut-off, occlusion strength and normal scale; a MultiTexture's colour.
    strengths: tuple[float, ...] = ()
    factor: tuple[float, ...] = ()
    #: Width and linetype; scale, least and most size and attenuation; hatch style, colour and `filled`.
    line: tuple[float, ...] = ()
    point: tuple[float, ...] = ()
    fill: tuple[float, ...] = ()
    blending: Blending | None = None
    depth: DepthUse | None = None
    #: The back's style and packed material, if they are not the front's.
    back: "tuple[Style, tuple[int, ...]] | None" = None


class Reading:
    """One Appearance, read. `colors` and `layers` are for `pack_materials`."""

    __slots__ = ("_textures", "colors", "images", "layers", "parts", "style", "textured")

    def __init__(self, appearance: Appearance, linear: bool, textures: Textures) -> None:
        self._textures = textures
        #: The nodes whose changes make this out of date.
        self.parts: list[Node] = [appearance]
        self.images: list[Image] = []
        #: It has a texture, even if that is yet to load.
        self.textured = False
        front = self._part(appearance.material, X3DMaterialNode)
        back = appearance.backMaterial and self._part(appearance.backMaterial, X3DMaterialNode)
        if isinstance(front, TwoSidedMaterial):
            front, back = front.sides()
        linear = linear or (isinstance(front, PhysicalMaterial) and front.from_gltf)
        self.style, self.colors, self.layers = self._side(appearance, front, linear)
        if back:
            style, colors, layers = self._side(appearance, back, linear)
            packed = tuple(pack_materials([style], [colors], [layers])[0].tolist())
            alpha = "BLEND" if style.alpha == "BLEND" else self.style.alpha
            self.style = self.style._replace(alpha=alpha, back=(style, packed))

    def _part(self, field: Node | None, kind: type[K]) -> K | None:
        node = resolve(field, kind)
        if isinstance(node, Node):
            self.parts.append(node)
        return node

    def _side(self, appearance: Appearance, material: Node | None, linear: bool) -> tuple[Style, Sequence[float], int]:
        model, colors, shines = _colors(material)
        first_image, alpha = len(self.images), appearance.alphaMode
        maps: list[Map] = []
        factor: tuple[float, ...] = ()
        if appearance.texture or (material and not _ROLES[model].keys().isdisjoint(material.__dict__)):
            maps, factor = self._maps(appearance, material, model)
        images = self.images[first_image:]
        blend = self._part(appearance.blendMode, BlendMode) if appearance.blendMode else None
        if alpha not in ("OPAQUE", "MASK", "BLEND"):
            tints = [image for image, use in zip(images, maps, strict=True) if use.role in ("BASE", "STAGE")]
            faded = factor and factor[3] < 1 and any("FACTOR" in use.stage for use in maps)
            clear = colors[3] < 1 or faded or (tints and any(one.translucent for one in tints))
            alpha = "BLEND" if clear or blend else "AUTO"
        # Blended shapes are drawn in order of depth, where every change of style would cost a call.
        style, layers = Style(model, alpha, linear, shines or alpha == "BLEND"), 0
        if maps or alpha == "MASK":
            layers = sum(image.layer << 8 * slot for slot, image in enumerate(images))
            occlusion, bumps = getattr(material, "occlusionStrength", 1), getattr(material, "normalScale", 1)
            strengths = appearance.alphaCutoff, occlusion, bumps
            style = style._replace(maps=tuple(maps), later_layers=layers >> 32, strengths=strengths, factor=factor)
        if appearance.lineProperties or appearance.pointProperties or appearance.fillProperties:
            style = self._with_properties(style, appearance)
        if blend:
            style = style._replace(blending=Blending.of(blend))
        if appearance.depthMode and (depth := self._part(appearance.depthMode, DepthMode)):
            style = style._replace(depth=DepthUse.of(depth))
        return style, colors, layers & 0xFFFFFFFF

    def _with_properties(self, style: Style, appearance: Appearance) -> Style:
        line = self._part(appearance.lineProperties, LineProperties)
        if line and line.applied:
            style = style._replace(line=(max(1, line.linewidthScaleFactor), line.linetype))
        if point := self._part(appearance.pointProperties, PointProperties):
            sizes = point.pointSizeScaleFactor, point.pointSizeMinValue, point.pointSizeMaxValue
            style = style._replace(point=(*sizes, *point.attenuation))
        fill = self._part(appearance.fillProperties, FillProperties)
        if fill and (fill.hatched or not fill.filled):
            style = style._replace(fill=(fill.hatched * max(fill.hatchStyle, 1), *fill.hatchColor, fill.filled))
        return style

    def _maps(self, appearance: Appearance, material: Node | None, model: str) -> tuple[list[Map], tuple[float, ...]]:
        uses: list[tuple[str, Node | None, str | int, tuple[str, ...]]] = [
            (role, texture, getattr(material, f"{field}Mapping"), ())
            for field, role in _ROLES[model].items()
            if (texture := getattr(material, field, None))
        ]
        factor: tuple[float, ...] = ()
        if not (uses and uses[0][0] == "BASE"):  # the material's own texture wins over the Appearance's
            if multi := self._part(appearance.texture, MultiTexture):
                factor = (*multi.color, multi.alpha)
                for at, texture in enumerate(multi.texture):
                    stage = tuple("".join(words[at : at + 1]) for words in (multi.mode, multi.source, multi.function))
                    uses.append(("STAGE", texture, at, stage))
            else:
                uses.insert(0, ("BASE", appearance.texture, 0, ()))
        transforms, maps = self._transforms(appearance), []
        for role, field, coordinates, stage in uses[:MOST_TEXTURES]:
            if found := self._image(field):
                image, sampling = found
                self.images.append(image)
                matrix, in_world = _matrix(transforms, coordinates), isinstance(image.key, GeneratedCubeMapTexture)
                maps.append(Map(role, image.stack, sampling, coordinates, matrix, stage, in_world))
        return maps, factor

    def _transforms(self, appearance: Appearance) -> list[TextureTransform | None]:
        multi = self._part(appearance.textureTransform, MultiTextureTransform)
        fields = multi.textureTransform if multi else [appearance.textureTransform]
        return [self._part(field, TextureTransform) for field in fields]

    def _image(self, field: Node | None) -> tuple[Image, Sampling] | None:
        node, image = self._part(field, X3DTextureNode), None
        self.textured |= node is not None
        if isinstance(node, X3DEnvironmentTextureNode):
            image = cube_image(node, self._textures, self.parts)
        elif isinstance(node, X3DSingleTextureNode) and (bitmap := node.bitmap()) is not None:
            image = self._textures.flat(bitmap)
        if image is None:
            return None
        if properties := self._part(getattr(node, "textureProperties", None), TextureProperties):
            return image, Sampling.of(properties)
        repeats = getattr(node, "repeatS", False), getattr(node, "repeatT", False)
        return image, Sampling.plain(*repeats, max(image.stack.shape[:2]))


def pack_materials(styles: Sequence[Style], colors: Sequence[Sequence[float]], layers: Sequence[int]) -> Ints:
    """Four uint32 each: the twelve numbers of `_colors` as bytes, in the terms in which they are shown; the layers."""
    values = np.fmin(np.fmax(np.array(colors, np.float64), 0), 1).reshape(-1, 3, 4)
    linear = np.array([style.linear or style.model == "PHYSICAL" for style in styles])
    if linear.any():
        values[linear, :, :3] = srgb_from_linear(values[linear, :, :3])
    words = (values * 255 + 0.5).astype(np.uint8).view("<u4")[..., 0]
    return np.column_stack([words, np.array(layers, np.uint32)])


def _colors(material: Node | None) -> tuple[str, Sequence[float], bool]:
    """The model; base colour and opacity, emissive colour and one more, specular colour and one more; `shines`."""
    if isinstance(material, Material):
        specular = material.specularColor
        base = (*material.diffuseColor, 1 - material.transparency)
        rest = (*material.emissiveColor, material.ambientIntensity, *specular, material.shininess)
        return "PHONG", base + rest, any(specular)
    if isinstance(material, PhysicalMaterial):
        emissive = material.emissiveColor
        base = (*material.baseColor, 1 - material.transparency)
        return "PHYSICAL", (*base, *emissive, material.metallic, 0, 0, 0, material.roughness), any(emissive)
    unlit = material if isinstance(material, UnlitMaterial) else _NO_MATERIAL
    return "UNLIT", (*unlit.emissiveColor, 1 - unlit.transparency, *[0] * 8), False


def _matrix(transforms: list[TextureTransform | None], coordinates: str | int) -> tuple[float, ...]:
    """The transform with that number, or the last; or the one with that `mapping`."""
    if coordinates and isinstance(coordinates, str):
        chosen = [transform for transform in transforms if transform and transform.mapping == coordinates][:1]
        return chosen[0].texture_matrix() if chosen else _UNMOVED
    transform = transforms[min(int(coordinates or 0), len(transforms) - 1)] if transforms else None
    return transform.texture_matrix() if transform else _UNMOVED
