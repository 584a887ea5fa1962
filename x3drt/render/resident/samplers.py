"""How a texture is filtered and wrapped."""

from typing import NamedTuple

import numpy as np

from x3drt.components.texturing import TextureProperties
from x3drt.render import gl

#: Below this size an image with no TextureProperties shows its texels as squares, as PixelTextures are meant to.
_SMALLEST_SMOOTH = 16
_USUAL_ANISOTROPY, _MOST_ANISOTROPY = 8.0, 16.0
#: Towards the finer mipmap: blending two levels blurs more than the pixels ask for.
_SHARPENING = -0.5

_WRAPS = {
    "CLAMP": gl.CLAMP_TO_EDGE,
    "CLAMP_TO_EDGE": gl.CLAMP_TO_EDGE,
    "CLAMP_TO_BOUNDARY": gl.CLAMP_TO_BORDER,
    "MIRRORED_REPEAT": gl.MIRRORED_REPEAT,
}
#: Without mipmaps, and with them.
_SMOOTH = gl.LINEAR, gl.LINEAR_MIPMAP_LINEAR
_FILTERS = {
    "FASTEST": (gl.NEAREST, gl.NEAREST),
    "NEAREST_PIXEL": (gl.NEAREST, gl.NEAREST),
    "NEAREST_PIXEL_NEAREST_MIPMAP": (gl.NEAREST, gl.NEAREST_MIPMAP_NEAREST),
    "NEAREST_PIXEL_AVG_MIPMAP": (gl.NEAREST, gl.NEAREST_MIPMAP_LINEAR),
    "AVG_PIXEL": (gl.LINEAR, gl.LINEAR),
    "AVG_PIXEL_NEAREST_MIPMAP": (gl.LINEAR, gl.LINEAR_MIPMAP_NEAREST),
}


class Sampling(NamedTuple):
    wrap_s: int = gl.CLAMP_TO_EDGE
    wrap_t: int = gl.CLAMP_TO_EDGE
    magnify: int = gl.LINEAR
    minify: int = gl.LINEAR_MIPMAP_LINEAR
    anisotropy: float = _USUAL_ANISOTROPY
    border: tuple[float, ...] = (0, 0, 0, 0)

    @classmethod
    def plain(cls, repeat_s: bool, repeat_t: bool, size: int) -> "Sampling":
        wraps = gl.REPEAT if repeat_s else gl.CLAMP_TO_EDGE, gl.REPEAT if repeat_t else gl.CLAMP_TO_EDGE
        return cls(*wraps, gl.NEAREST if size < _SMALLEST_SMOOTH else gl.LINEAR)

    @classmethod
    def of(cls, properties: TextureProperties) -> "Sampling":
        return cls(
            _WRAPS.get(properties.boundaryModeS, gl.REPEAT),
            _WRAPS.get(properties.boundaryModeT, gl.REPEAT),
            _FILTERS.get(properties.magnificationFilter, _SMOOTH)[0],
            _FILTERS.get(properties.minificationFilter, _SMOOTH)[properties.generateMipMaps],
            min(_MOST_ANISOTROPY, max(1.0, properties.anisotropicDegree)),
            properties.borderColor,
        )


class Samplers:
    def __init__(
        self,
    ) -> None:
        # In software it would take most of a frame.
        software = b"llvmpipe" in gl.GetString(gl.RENDERER)
        self._anisotropic = not software and "GL_EXT_texture_filter_anisotropic" in gl.extensions()
        self._samplers: dict[Sampling, int] = {}

    def bind(self, unit: int, target: int, texture: int, sampling: Sampling) -> None:
        gl.ActiveTexture(gl.TEXTURE0 + unit)
        gl.BindTexture(target, texture)
        gl.BindSampler(unit, self._samplers.get(sampling) or self._make(sampling))

    def close(self) -> None:
        gl.delete("Samplers", *self._samplers.values())
        self._samplers.clear()

    def _make(self, sampling: Sampling) -> int:
        sampler = self._samplers[sampling] = gl.create("Samplers")
        names = gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T, gl.TEXTURE_MAG_FILTER, gl.TEXTURE_MIN_FILTER
        for name, value in zip(names, sampling, strict=False):
            gl.SamplerParameteri(sampler, name, value)
        border = np.array(sampling.border, np.float32)
        gl.SamplerParameterfv(sampler, gl.TEXTURE_BORDER_COLOR, gl.pointer(border))
        gl.SamplerParameterf(sampler, gl.TEXTURE_LOD_BIAS, _SHARPENING)
        if self._anisotropic and sampling.magnify == gl.LINEAR:  # some drivers would smooth the squares
            gl.SamplerParameterf(sampler, gl.TEXTURE_MAX_ANISOTROPY, sampling.anisotropy)
        return sampler
