"""The framebuffers that a picture is drawn into."""

from collections.abc import Sequence

import numpy as np

from x3drt.core.diagnostics import X3DError
from x3drt.geometry.arrays import Array, Floats
from x3drt.render import gl

_BYTES_PER_SAMPLE = 8


class Target:
    """A multisampled framebuffer to draw in, and a plain one to read it through. Rows count from the bottom."""

    def __init__(self, size: Sequence[int], samples: int) -> None:
        self.size = width, height = tuple(size)
        largest = gl.integer(gl.MAX_RENDERBUFFER_SIZE)
        if max(size) > largest:
            raise X3DError(f"a picture of {width}x{height} is too large: this OpenGL draws {largest} pixels a side")
        samples = min(samples, gl.integer(gl.MAX_SAMPLES)) if samples > 1 else 0
        self.bytes = width * height * _BYTES_PER_SAMPLE * (samples + 1)
        self._renderbuffers: list[int] = []
        self._framebuffers: list[int] = []
        self._resolved = self._add_framebuffer(0)
        self._drawn = self._add_framebuffer(samples)
        place = np.full(2, 0.5, np.float32)
        if samples:
            gl.GetMultisamplefv(gl.SAMPLE_POSITION, 0, gl.pointer(place))
        #: From the sample that a pixel's depth is taken at to the pixel's centre, in pixels right and up.
        self.depth_offset: list[float] = (0.5 - place).tolist()

    def bind(self) -> None:
        gl.BindFramebuffer(gl.FRAMEBUFFER, self._drawn)

    def resolve(self, what: int) -> None:
        """Makes the colour or the depth, as drawn so far, the one to be read."""
        self._blit(self._drawn, self._resolved, what)
        gl.BindFramebuffer(gl.READ_FRAMEBUFFER, self._resolved)

    def present(self) -> None:
        self.resolve(gl.COLOR_BUFFER_BIT)
        self._blit(self._resolved, 0, gl.COLOR_BUFFER_BIT)
        gl.BindFramebuffer(gl.FRAMEBUFFER, 0)

    def read_color(self) -> Array:
        self.resolve(gl.COLOR_BUFFER_BIT)
        pixels = np.empty((*self.size[::-1], 4), np.uint8)
        gl.ReadPixels(0, 0, *self.size, gl.RGBA, gl.UNSIGNED_BYTE, gl.pointer(pixels))
        return pixels

    def read_depth(self, x: int, y: int, width: int, height: int) -> Floats:
        """Of the depth that was last resolved."""
        gl.BindFramebuffer(gl.READ_FRAMEBUFFER, self._resolved)
        depth = np.empty((height, width), np.float32)
        gl.ReadPixels(x, y, width, height, gl.DEPTH_COMPONENT, gl.FLOAT, gl.pointer(depth))
        return depth

    def close(self) -> None:
        gl.delete("Framebuffers", *self._framebuffers)
        gl.delete("Renderbuffers", *self._renderbuffers)

    def _blit(self, source: int, destination: int, what: int) -> None:
        gl.Disable(gl.SCISSOR_TEST)
        gl.BindFramebuffer(gl.READ_FRAMEBUFFER, source)
        gl.BindFramebuffer(gl.DRAW_FRAMEBUFFER, destination)
        gl.BlitFramebuffer(0, 0, *self.size, 0, 0, *self.size, what, gl.NEAREST)

    def _add_framebuffer(self, samples: int) -> int:
        self._framebuffers.append(gl.create("Framebuffers"))
        gl.BindFramebuffer(gl.FRAMEBUFFER, self._framebuffers[-1])
        for attachment, storage in (gl.COLOR_ATTACHMENT0, gl.RGBA8), (gl.DEPTH_ATTACHMENT, gl.DEPTH_COMPONENT32F):
            self._renderbuffers.append(gl.create("Renderbuffers"))
            gl.BindRenderbuffer(gl.RENDERBUFFER, self._renderbuffers[-1])
            gl.RenderbufferStorageMultisample(gl.RENDERBUFFER, samples, storage, *self.size)
            gl.FramebufferRenderbuffer(gl.FRAMEBUFFER, attachment, gl.RENDERBUFFER, self._renderbuffers[-1])
        if gl.CheckFramebufferStatus(gl.FRAMEBUFFER) != gl.FRAMEBUFFER_COMPLETE or gl.GetError() == gl.OUT_OF_MEMORY:
            self.close()
            raise X3DError(f"OpenGL has no room for a picture of {self.size[0]}x{self.size[1]}: try a smaller size")
        return self._framebuffers[-1]
