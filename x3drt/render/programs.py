"""Shader programs. Each is compiled from the files in `shaders`, with only the features that its `#define`s name."""

import ctypes
import re
from functools import cache
from pathlib import Path

from x3drt.core.diagnostics import X3DError
from x3drt.geometry.arrays import Array
from x3drt.render import gl

_STAGES = {"vert": gl.VERTEX_SHADER, "geom": gl.GEOMETRY_SHADER, "frag": gl.FRAGMENT_SHADER}
_LOG_BYTES = 2000


class Program:
    """Every uniform is a sampler, or a `vec4` or `uvec4` or an array of them, so one call sets any."""

    def __init__(self, files: tuple[str, ...], defines: tuple[str, ...]) -> None:
        self.name = gl.CreateProgram()
        self._locations: dict[str, int] = {}
        self._values: dict[str, object] = {}
        head = "#version 330 core\n" + "".join(f"#define {define}\n" for define in defines)
        shaders = [_compile(_STAGES[file[-4:]], head + _source(file)) for file in files]
        for shader in shaders:
            gl.AttachShader(self.name, shader)
        gl.LinkProgram(self.name)
        linked = ctypes.c_int()
        gl.GetProgramiv(self.name, gl.LINK_STATUS, ctypes.byref(linked))
        if not linked:
            logs = [*(_log("Shader", shader) for shader in shaders), _log("Program", self.name)]
            raise X3DError(f"the OpenGL driver refuses a shader: {' '.join(' '.join(logs).split())}")
        for shader in shaders:
            gl.DeleteShader(shader)

    def set(self, uniforms: dict[str, Array | int]) -> None:
        """The program must be in use. A value is not sent twice in a row, so never change an array that was given."""
        for name, value in uniforms.items():
            if self._values.get(name) is value:
                continue
            self._values[name] = value
            location = self._locations.get(name)
            if location is None:
                location = self._locations[name] = gl.GetUniformLocation(self.name, name.encode())
            if location < 0:
                continue
            if isinstance(value, int):
                gl.Uniform1i(location, value)
            else:
                send = gl.Uniform4fv if value.dtype.kind == "f" else gl.Uniform4uiv
                send(location, value.size // 4, gl.pointer(value))


class Programs:
    def __init__(self, common_defines: tuple[str, ...]) -> None:
        self._common = common_defines
        self._programs: dict[tuple[tuple[str, ...], tuple[str, ...]], Program] = {}

    def get(self, files: tuple[str, ...], defines: tuple[str, ...]) -> Program:
        program = self._programs.get((files, defines))
        if program is None:
            program = self._programs[files, defines] = Program(files, self._common + defines)
        return program

    def close(self) -> None:
        for program in self._programs.values():
            gl.DeleteProgram(program.name)
        self._programs.clear()


@cache
def _source(file: str) -> str:
    text = (Path(__file__).parent / "shaders" / file).read_text("utf-8")
    return re.sub(r'#include "(.+)"', lambda match: _source(match[1]), text)


def _compile(stage: int, source: str) -> int:
    shader = gl.CreateShader(stage)
    gl.ShaderSource(shader, 1, ctypes.byref(ctypes.c_char_p(source.encode())), None)
    gl.CompileShader(shader)
    return shader


def _log(kind: str, name: int) -> str:
    text = ctypes.create_string_buffer(_LOG_BYTES)
    getattr(gl, f"Get{kind}InfoLog")(name, _LOG_BYTES, None, text)
    return text.value.decode(errors="replace")
