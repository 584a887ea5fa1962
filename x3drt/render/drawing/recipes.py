"""How to draw one Style on meshes of one Layout: which features of the shaders, and with which values."""

from typing import NamedTuple

import numpy as np

from x3drt.components.shape import CLOUD_POINT_SIZE
from x3drt.geometry.arrays import Array
from x3drt.geometry.mesh import Primitive
from x3drt.render import gl
from x3drt.render.resident.appearances import Map, Style
from x3drt.render.resident.items import ITEMS_UNIT
from x3drt.render.resident.pools import COLOR, FIRST_UV, FOG_DEPTH, MOST_UV_SETS, NORMAL, POSITION, Generator, Layout

FIRST_MAP_UNIT = ITEMS_UNIT + 1

#: By their number in texturing.glsl; any other word is MODULATE.
STAGE_MODES = {"REPLACE": 1, "SELECTARG1": 1, "SELECTARG2": 2, "OFF": 2, "MODULATE2X": 3, "MODULATE4X": 4, "ADD": 5}
STAGE_MODES |= {"ADDSIGNED": 6, "ADDSIGNED2X": 7, "ADDSMOOTH": 8, "SUBTRACT": 9, "BLENDDIFFUSEALPHA": 10}
STAGE_MODES |= {"BLENDTEXTUREALPHA": 11, "BLENDFACTORALPHA": 12, "BLENDCURRENTALPHA": 13, "MODULATEALPHA_ADDCOLOR": 14}
STAGE_MODES |= {"MODULATEINVALPHA_ADDCOLOR": 15, "MODULATEINVCOLOR_ADDALPHA": 16, "DOTPRODUCT3": 17}
_SOURCES = {"DIFFUSE": "diffuse", "SPECULAR": "vec4(specular.rgb, diffuse.a)", "FACTOR": "texture_factor"}
_FUNCTIONS = {"COMPLEMENT": "(1.0 - {})", "ALPHAREPLICATE": "{}.aaaa"}

_MIRRORED = "reflect(normalize(surface.position), normal)"
#: TextureCoordinateGenerator's modes. `SET` is the number of the set, and `FIRST` its first four parameters.
_GENERATORS = {
    "SPHERE": "on_sphere(normal)",
    "CAMERASPACENORMAL": "normal",
    "CAMERASPACEPOSITION": "surface.position",
    "CAMERASPACEREFLECTIONVECTOR": _MIRRORED,
    "SPHERE-LOCAL": "on_sphere(surface.local_normal)",
    "COORD": "surface.local_position",
    "COORD-EYE": "surface.position",
    "NOISE": "solid_noise(surface.local_position, SET)",
    "NOISE-EYE": "solid_noise(surface.position, SET)",
    "SPHERE-REFLECT": "refract(normalize(surface.position), normal, FIRST.x)",
    "SPHERE-REFLECT-LOCAL": "refract(normalize(surface.local_position - FIRST.yzw), surface.local_normal, FIRST.x)",
}

#: By `linetype`, in pixels on and off; the other types are drawn solid.
_DASHES = {2: (9, 7), 3: (2, 2), 4: (8, 3, 2, 3), 5: (6, 2, 2, 2, 2, 2), 10: (12, 3, 6, 3), 11: (14, 3, 4, 3)}
_DASHES |= {12: (6, 3), 13: (9, 3, 3, 3, 3, 3)}
#: By `hatchStyle`, as shape.frag's bits; the other styles are drawn as the first.
_HATCHES = {0: 0, 1: 1, 2: 2, 3: 4, 4: 8, 5: 3, 6: 12}


class Recipe(NamedTuple):
    files: tuple[str, ...]
    defines: tuple[str, ...]
    lit: bool
    uniforms: dict[str, Array | int]
    maps: tuple[Map, ...]
    #: The side that is not drawn: `gl.BACK`, `gl.FRONT` or 0.
    culled: int


def recipes(style: Style, layout: Layout) -> list[Recipe]:
    """One for each pass: two if back faces show and have a material of their own."""
    if layout.primitive is not Primitive.TRIANGLES or layout.solid or style.back is None:
        return [_recipe(style, style.alpha, layout, gl.BACK if layout.solid else 0)]
    back = _recipe(style.back[0], style.alpha, layout, gl.FRONT)
    back.uniforms["back_material"] = np.array(style.back[1], np.uint32)
    return [back._replace(defines=(*back.defines, "BACK_SIDE")), _recipe(style, style.alpha, layout, gl.BACK)]


def _recipe(style: Style, alpha: str, layout: Layout, culled: int) -> Recipe:
    faces = layout.primitive is Primitive.TRIANGLES
    lit = style.model != "UNLIT" and (faces or layout.has(NORMAL))
    maps = tuple(use for use in style.maps if lit or use.role in ("BASE", "STAGE"))
    physical = lit and style.model == "PHYSICAL"
    features = {
        layout.primitive.name: True,
        "LIT": lit,
        "PHYSICAL": physical,
        "DAYLIGHT": physical and style.linear,
        "EMISSIVE" if physical else "SPECULAR": lit and style.shines,
        "EMISSIVE_AS_BASE": not lit and style.model == "PHONG",
        "NORMALS": layout.has(NORMAL) and (lit or bool(layout.generators) or any(map(_is_cube, maps))),
        "COLORS": layout.has(COLOR),
        "LINEAR_COLORS": layout.has(COLOR) and (style.linear or style.model == "PHYSICAL"),
        "FOG_DEPTHS": layout.has(FOG_DEPTH),
        "OWN_BLENDING": style.blending is not None,
        "MASKED": alpha == "MASK",
        "BLENDED": alpha == "BLEND" or (alpha == "AUTO" and layout.translucent),
    }
    defines = [name for name, wanted in features.items() if wanted]
    values: dict[str, tuple[float, ...]] = {"strengths": style.strengths}
    files: tuple[str, ...] = "shape.vert", "shape.frag"
    if style.depth:
        defines.append("DEPTH_MODE")
        values["depth_mode"] = *np.clip(style.depth.span, 0, 1), *style.depth.offset
    if layout.primitive is Primitive.POINTS:
        point = style.point or (*[CLOUD_POINT_SIZE if style.linear else 1] * 3, 1, 0, 0)
        values |= {"point_size": point[:3], "point_attenuation": point[3:]}
        defines += ["PLAIN_POINTS"] * (not style.point)
    elif layout.primitive is Primitive.LINES and style.line and (style.line[0] > 1 or style.line[1] in _DASHES):
        files += ("wide_line.geom",)
        defines += ["DASHED"] * (style.line[1] in _DASHES)
        values["line_style"] = style.line[0], *_dash_bits(_DASHES.get(int(style.line[1]), (1,)))
    elif faces and style.fill:
        defines.append(f"HATCH {_HATCHES.get(int(style.fill[0]), 1)}")
        values["hatch"] = style.fill[1:]
    uniforms: dict[str, Array | int] = {name: _vectors([value]) for name, value in values.items()}
    if maps:
        defines += _texture_defines(maps, layout)
        uniforms |= _texture_uniforms(style, maps, layout)
    return Recipe(files, tuple(defines), lit, uniforms | {"items": ITEMS_UNIT}, maps, culled if faces else 0)


def _dash_bits(lengths: tuple[int, ...]) -> tuple[int, int]:
    """A bit for each pixel, lowest first, and their number."""
    bits = "".join("10"[at % 2] * length for at, length in enumerate(lengths))
    return int(bits[::-1], 2), len(bits)


def _texture_defines(maps: tuple[Map, ...], layout: Layout) -> list[str]:
    defines, stages = [f"TEXTURES {len(maps)}"], []
    samplers = [f"uniform sampler{'Cube' if _is_cube(use) else '2DArray'} map{slot};" for slot, use in enumerate(maps)]
    for slot, use in enumerate(maps):
        coordinates = _coordinates(use, layout)
        look_up = f"look_up(map{slot}, {slot}, {coordinates})"
        if use.role == "STAGE":
            stages.append(_stage(look_up, *use.stage))
        else:
            defines.append(f"{use.role}_MAP {look_up}")
        if use.role == "NORMAL":
            defines.append(f"NORMAL_MAP_UV transformed({slot}, {coordinates})")
    if stages:
        defines.append(f"MULTI_TEXTURE {' '.join(stages)}")
    text = " ".join(defines)
    sets = [number for number in range(MOST_UV_SETS) if f"uv[{number}]" in text]
    defines += [f"UV_SETS {sets[-1] + 1}"] if sets else []
    defines += ["LOCAL_FRAME"] * ("surface.local" in text) + ["NOISE"] * ("solid_noise" in text)
    return [*defines, f"SAMPLERS {' '.join(samplers)}"]


def _coordinates(use: Map, layout: Layout) -> str:
    """A GLSL expression. Words from the file only ever choose among fixed ones."""
    widths = layout.widths[FIRST_UV - POSITION :]
    wanted = use.coordinates
    if isinstance(wanted, str):
        wanted = layout.mappings.index(wanted) if wanted and wanted in layout.mappings else 0
    number = min(wanted, len(widths) - 1)
    generator = layout.generators[number] if number < len(layout.generators) else None
    if generator is not None:
        mode = generator.mode.replace("WORLDSPACE", "CAMERASPACE")  # an extension that cube maps are often made for
        text = _GENERATORS.get(mode, _GENERATORS["SPHERE"]).replace("SET", str(number))
        text = text.replace("FIRST", f"generator_parameters[{2 * number}]")
        return f"in_world({text})" if mode != generator.mode or (use.in_world and "local" not in text) else text
    if _is_cube(use) and widths[number] < 3:
        return f"in_world({_MIRRORED})" if use.in_world else _MIRRORED
    if layout.primitive is Primitive.POINTS:
        return "vec3(gl_PointCoord.x, 1.0 - gl_PointCoord.y, 0.0)"
    return f"surface.uv[{number}]"


def _stage(look_up: str, mode: str, source: str, function: str) -> str:
    modes = [STAGE_MODES.get(word, 0) for word in mode.replace(",", " ").replace("/", " ").split()] or [0]
    argument = _FUNCTIONS.get(function, "{}").format(_SOURCES.get(source, look_up))
    return f"base = stage({modes[0]}, {modes[-1]}, {argument}, base, diffuse);"


def _texture_uniforms(style: Style, maps: tuple[Map, ...], layout: Layout) -> dict[str, Array | int]:
    parameters = [_parameters(generator) for generator in layout.generators[:MOST_UV_SETS]]
    return {
        "texture_matrices": _vectors([row for use in maps for row in (use.matrix[:3], use.matrix[3:])]),
        "generator_parameters": _vectors([half for six in parameters for half in (six[:4], six[4:])] or [()]),
        "later_layers": np.array([style.later_layers, 0, 0, 0], np.uint32),
        "texture_factor": _vectors([style.factor]),
    } | {f"map{slot}": FIRST_MAP_UNIT + slot for slot in range(len(maps))}


def _parameters(generator: Generator | None) -> tuple[float, ...]:
    given = generator.parameter[:6] if generator else ()
    usual = (1, 1, 1, 0, 0, 0) if generator and generator.mode.startswith("NOISE") else (1, 0, 0, 0, 0, 0)
    return given + usual[len(given) :]


def _is_cube(use: Map) -> bool:
    return use.stack.target == gl.TEXTURE_CUBE_MAP


def _vectors(rows: list[tuple[float, ...]]) -> Array:
    return np.array([(*row, 0, 0, 0, 0)[:4] for row in rows], np.float32)
