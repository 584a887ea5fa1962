"""Draws loose triangles and lines that are no shapes: the sky, the panorama and the overlay."""

import numpy as np

from x3drt.geometry.arrays import Floats
from x3drt.render import gl
from x3drt.render.drawing.lens import Lens
from x3drt.render.drawing.recipes import FIRST_MAP_UNIT
from x3drt.render.programs import Programs
from x3drt.render.resident.samplers import Samplers, Sampling
from x3drt.render.resident.textures import Image

_FILES = "plain.vert", "plain.frag"


class Sketch:
    def __init__(self, programs: Programs, samplers: Samplers) -> None:
        self._programs, self._samplers = programs, samplers
        self._buffer, self._array = gl.create("Buffers"), gl.create("VertexArrays")
        gl.BindVertexArray(self._array)
        gl.BindBuffer(gl.ARRAY_BUFFER, self._buffer)
        for location, (width, offset) in enumerate([(3, 0), (4, 12)]):
            gl.EnableVertexAttribArray(location)
            gl.VertexAttribPointer(location, width, gl.FLOAT, False, 28, offset)

    def draw(self, mode: int, lens: Lens, positions: Floats, paints: Floats, image: Image | None = None) -> None:
        """Positions are in the eye's frame; for `paints` see plain.vert."""
        program = self._programs.get(_FILES, ("IMAGE",) if image else ())
        gl.UseProgram(program.name)
        program.set(lens.uniforms(lens.position) | {"image": FIRST_MAP_UNIT})
        if image:
            self._samplers.bind(FIRST_MAP_UNIT, image.stack.target, image.stack.name, Sampling())
        gl.stream(self._buffer, np.concatenate([positions, paints], 1, dtype=np.float32))
        gl.BindVertexArray(self._array)
        gl.Disable(gl.CULL_FACE)
        gl.DrawArrays(mode, 0, len(positions))

    def close(self) -> None:
        gl.delete("VertexArrays", self._array)
        gl.delete("Buffers", self._buffer)
