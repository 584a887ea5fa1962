"""Issues the draw calls of a list of batches."""

from collections.abc import Mapping
from contextlib import nullcontext
from time import perf_counter

from x3drt.geometry.mesh import Primitive
from x3drt.render import gl
from x3drt.render.counters import Counters
from x3drt.render.drawing.batches import BACK_SIDE, BOTH_SIDES, Batch, DrawList
from x3drt.render.drawing.recipes import FIRST_MAP_UNIT, Recipe, recipes
from x3drt.render.drawing.surroundings import Setting
from x3drt.render.programs import Program, Programs
from x3drt.render.resident import modes
from x3drt.render.resident.inventory import Inventory
from x3drt.render.resident.pools import ITEM, Page
from x3drt.render.resident.samplers import Samplers

_MODES = {Primitive.POINTS: gl.POINTS, Primitive.LINES: gl.LINES, Primitive.TRIANGLES: gl.TRIANGLES}


class Painter:
    def __init__(self, inventory: Inventory, programs: Programs, samplers: Samplers) -> None:
        self._styles, self._pages = inventory.looks.styles, inventory.store.pools.pages
        self._programs, self._samplers = programs, samplers
        self._instances = gl.create("Buffers")
        self._in_instances: DrawList | None = None
        self._program: Program | None = None
        self._set_for: tuple[Recipe | None, Setting | None] = None, None

    def paint(self, draws: DrawList, surroundings: Mapping[int, Setting], counters: Counters) -> None:
        self._program, self._set_for, rectangle = None, (None, None), None
        for batch in draws.batches:
            page, setting = self._pages[batch.page], surroundings[batch.scope]
            if setting.rectangle != rectangle:
                rectangle = setting.rectangle
                gl.Viewport(*rectangle)
            style, known = self._styles.style[batch.style], self._styles.recipes[batch.style]
            if page.layout not in known:
                known[page.layout] = recipes(style, page.layout)
            gl.FrontFace(gl.CW if batch.mirrored else gl.CCW)
            draw = self._draw_instances if batch.instanced else _draw_merged
            with modes.applied(style.blending, style.depth) if style.blending or style.depth else nullcontext():
                for recipe in _passes(known[page.layout], batch.side):
                    self._set_up(recipe, setting)
                    began = perf_counter()
                    counters.draw_calls += draw(draws, batch, page)
                    counters.driver_time += perf_counter() - began
            if page.layout.primitive is Primitive.TRIANGLES and batch.side != BACK_SIDE:
                counters.triangles += batch.corners // 3

    def close(self) -> None:
        gl.delete("Buffers", self._instances)

    def _set_up(self, recipe: Recipe, setting: Setting) -> None:
        if self._set_for[0] is recipe and self._set_for[1] is setting:  # another page of the same style
            return
        self._set_for = recipe, setting
        defines = recipe.defines + setting.defines + (setting.light_defines if recipe.lit else ())
        program = self._programs.get(recipe.files, defines)
        if program is not self._program:
            self._program = program
            gl.UseProgram(program.name)
        program.set(setting.uniforms)
        program.set(recipe.uniforms)
        for unit, use in enumerate(recipe.maps, FIRST_MAP_UNIT):
            self._samplers.bind(unit, use.stack.target, use.stack.name, use.sampling)
        if recipe.culled:
            gl.Enable(gl.CULL_FACE)
            gl.CullFace(recipe.culled)
        else:
            gl.Disable(gl.CULL_FACE)

    def _draw_instances(self, draws: DrawList, batch: Batch, page: Page) -> int:
        if self._in_instances is not draws:
            self._in_instances = draws
            gl.stream(self._instances, draws.rows)
        gl.BindVertexArray(page.instanced)
        gl.BindBuffer(gl.ARRAY_BUFFER, self._instances)
        mode, own = _MODES[page.layout.primitive], slice(batch.start, batch.stop)
        columns = draws.firsts[own], draws.counts[own], draws.starts[own], draws.starts[1:][own]
        for first, count, start, stop in zip(*(column.tolist() for column in columns), strict=True):
            gl.VertexAttribIPointer(ITEM, 1, gl.UNSIGNED_INT, 0, 4 * start)  # OpenGL 3.3 has no base instance
            if page.layout.indexed:
                gl.DrawElementsInstanced(mode, count, gl.UNSIGNED_INT, 4 * first, stop - start)
            else:
                gl.DrawArraysInstanced(mode, first, count, stop - start)
        return batch.stop - batch.start


def _passes(passes: list[Recipe], side: int) -> list[Recipe]:
    if side == BOTH_SIDES:
        return passes
    return [passes[0]._replace(culled=gl.FRONT) if side == BACK_SIDE else passes[-1]._replace(culled=gl.BACK)]


def _draw_merged(draws: DrawList, batch: Batch, page: Page) -> int:
    gl.BindVertexArray(page.merged)
    mode, size = _MODES[page.layout.primitive], batch.stop - batch.start
    counts = gl.pointer(draws.counts[batch.start :])
    if page.layout.indexed:
        gl.MultiDrawElements(mode, counts, gl.UNSIGNED_INT, gl.pointer(draws.offsets[batch.start :]), size)
    else:
        gl.MultiDrawArrays(mode, gl.pointer(draws.firsts[batch.start :]), counts, size)
    return 1
