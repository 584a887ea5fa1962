"""BlendMode and DepthMode as OpenGL state. A word that is not known stands for the field's default."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from x3drt.components.render_modes import BlendMode, DepthMode
from x3drt.render import gl

_OPERANDS = {"SRC_COLOR": 0x300, "SRC_ALPHA": 0x302, "DST_ALPHA": 0x304, "DST_COLOR": 0x306}
_OPERANDS |= {"CONSTANT_COLOR": 0x8001, "CONSTANT_ALPHA": 0x8003}
_FACTORS = {"ZERO": 0, "ONE": 1, "SRC_ALPHA_SATURATE": 0x308} | _OPERANDS
_FACTORS |= {f"ONE_MINUS_{name}": value + 1 for name, value in _OPERANDS.items()}
_ADD = 0x8006
_EQUATIONS = {"MIN": 0x8007, "MAX": 0x8008, "FUNC_SUBTRACT": 0x800A, "FUNC_REVERSE_SUBTRACT": 0x800B}
#: Each is OpenGL's opposite, since here the nearer thing has the greater depth.
_COMPARISONS = {"NEVER": 0x200, "GREATER": 0x201, "EQUAL": 0x202, "GREATER_EQUAL": 0x203, "LESS": 0x204}
_COMPARISONS |= {"NOT_EQUAL": 0x205, "ALWAYS": 0x207}


class Blending(NamedTuple):
    factors: tuple[int, ...] = gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA
    equations: tuple[int, ...] = _ADD, _ADD
    color: tuple[float, ...] = 0, 0, 0, 0

    @classmethod
    def of(cls, node: BlendMode) -> "Blending":
        words = node.sourceColorFactor, node.destinationColorFactor, node.sourceAlphaFactor, node.destinationAlphaFactor
        equations = _EQUATIONS.get(node.colorEquation, _ADD), _EQUATIONS.get(node.alphaEquation, _ADD)
        return cls(tuple(map(_FACTORS.get, words, cls().factors)), equations, node.blendColor)

    def apply(self) -> None:
        gl.BlendFuncSeparate(*self.factors)
        gl.BlendEquationSeparate(*self.equations)
        gl.BlendColor(*self.color)


class DepthUse(NamedTuple):
    writes: bool = True
    tests: bool = True
    comparison: int = gl.GEQUAL
    span: tuple[float, ...] = 0, 1
    offset: tuple[float, ...] = 0, 0

    @classmethod
    def of(cls, node: DepthMode) -> "DepthUse":
        (near, far), (factor, units) = node.depthRange, node.polygonOffset
        comparison = _COMPARISONS.get(node.depthFunction, gl.GEQUAL)
        return cls(node.depthMask, node.depthTest, comparison, (1 - far, 1 - near), (-factor, -units))

    @property
    def depends_on_order(self) -> bool:
        """Such a shape is drawn after the opaque ones."""
        return not (self.tests and self.writes and self.comparison == gl.GEQUAL)

    def apply(self) -> None:
        (gl.Enable if self.tests else gl.Disable)(gl.DEPTH_TEST)
        (gl.Enable if any(self.offset) else gl.Disable)(gl.POLYGON_OFFSET_FILL)
        gl.DepthMask(self.writes)
        gl.DepthFunc(self.comparison)
        gl.DepthRange(*self.span)
        gl.PolygonOffset(*self.offset)


@contextmanager
def applied(blending: Blending | None, depth: DepthUse | None) -> Iterator[None]:
    usual = DepthUse(writes=bool(gl.integer(gl.DEPTH_WRITEMASK)))
    (blending or Blending()).apply()
    (depth or usual).apply()
    yield
    Blending().apply()
    usual.apply()
