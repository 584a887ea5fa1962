"""The curves of the NURBS component, and what they share with its surfaces."""

from typing import Any

import numpy as np

from x3drt.components.core import X3DChildNode
from x3drt.components.geometry_base import X3DCoordinateNode, X3DGeometryNode
from x3drt.components.grouping import X3DBoundedObject, list_editors
from x3drt.core import limits
from x3drt.core.behaviour import Batch, Context, on
from x3drt.core.diagnostics import X3DError
from x3drt.core.field_types import MFDouble, MFNode, MFVec2d, SFBool, SFFloat, SFInt32, SFNode, SFRotation, SFVec3f
from x3drt.core.fields import INITIALIZE_ONLY, INPUT_ONLY, OUTPUT_ONLY, Field
from x3drt.core.node import Node, resolve
from x3drt.geometry.arrays import Floats
from x3drt.geometry.mesh import Mesh
from x3drt.geometry.shapes import planar
from x3drt.geometry.shapes.polygons import recentred
from x3drt.geometry.shapes.splines import Basis, Curve, fit_basis, homogeneous


def basis(order: int, controls: Floats, knots: Floats, closed: bool) -> tuple[Basis, Floats]:
    if not 2 <= order <= len(controls):
        raise X3DError(f"the order is {order}, but must be from 2 to the number of control points, {len(controls)}")
    limits.SPLINE_ORDER.check(order)
    return fit_basis(order, controls, knots, closed)


def sample_count(tessellation: int, controls: int, order: int, scale: float) -> int:
    """How many points a `tessellation` field asks for."""
    pieces = max(1, scale * (tessellation if tessellation > 0 else (-tessellation or 2) * controls))
    limits.GENERATED_POINTS.check(pieces * order)  # each is a blend of that many
    return int(pieces) + 1


def control_points(field: Node | None) -> Floats:
    node = resolve(field, X3DCoordinateNode)
    return np.zeros((0, 3)) if node is None else node.cartesian_points()


def _curve(node: Any, points: Floats) -> Curve | None:
    controls, closed = homogeneous(points, node.weight), getattr(node, "closed", False)
    return Curve(*basis(node.order, controls, node.knot, closed)) if len(points) else None


@np.errstate(all="ignore")
def _sample(node: Any, points: Floats, scale: float = 1) -> Floats:
    curve = _curve(node, points)
    if curve is None:
        return points
    samples = curve.points(np.linspace(0, 1, sample_count(node.tessellation, len(points), node.order, scale)))
    if np.abs(samples[0] - samples[-1]).max() <= 1e-9 * np.abs(samples).max():
        samples[-1] = samples[0]  # what is swept along it closes only on equal points
    return samples


class X3DNurbsCurveFields(Node, component="NURBS"):
    closed = Field(SFBool, False, INITIALIZE_ONLY)
    knot = Field(MFDouble, access=INITIALIZE_ONLY)
    order = Field(SFInt32, 3, INITIALIZE_ONLY)
    tessellation = Field(SFInt32, 0)
    weight = Field(MFDouble)


class X3DParametricGeometryNode(X3DGeometryNode, component="NURBS"):
    #: Set by the NurbsSet that the node is in.
    tessellation_scale: float = 1


class NurbsCurve(X3DParametricGeometryNode, X3DNurbsCurveFields, container_field="geometry"):
    controlPoint = Field(SFNode, accepts="Coordinate|CoordinateDouble")

    def sample(self, scale: float = 1) -> Floats:
        return _sample(self, control_points(self.controlPoint), scale)

    def make_mesh(self) -> Mesh | None:
        return planar.polyline(*recentred(self.sample(self.tessellation_scale)))


class X3DNurbsControlCurveNode(Node, component="NURBS"):
    controlPoint = Field(MFVec2d)

    def sample(self, scale: float = 1) -> Floats:
        return self.controlPoint


class ContourPolyline2D(X3DNurbsControlCurveNode):
    pass


class NurbsCurve2D(X3DNurbsControlCurveNode, X3DNurbsCurveFields):
    def sample(self, scale: float = 1) -> Floats:
        return _sample(self, self.controlPoint, scale)


class Contour2D(Node, component="NURBS", container_field="trimmingContour"):
    addChildren = Field(MFNode, access=INPUT_ONLY, accepts="NurbsCurve2D|ContourPolyline2D")
    children = Field(MFNode, accepts="NurbsCurve2D|ContourPolyline2D")
    removeChildren = Field(MFNode, access=INPUT_ONLY, accepts="NurbsCurve2D|ContourPolyline2D")

    _add, _remove = list_editors("addChildren", "removeChildren", "children")

    def sample(self, scale: float = 1) -> Floats:
        curves = [resolve(child, X3DNurbsControlCurveNode) for child in self.children]
        return np.concatenate([np.zeros((0, 2)), *(curve.sample(scale) for curve in curves if curve)])


class NurbsSet(X3DChildNode, X3DBoundedObject, component="NURBS"):
    """Draws nothing itself: it scales the tessellation of geometry that Shapes hold."""

    addGeometry = Field(MFNode, access=INPUT_ONLY, accepts="X3DParametricGeometryNode")
    geometry = Field(MFNode, accepts="X3DParametricGeometryNode")
    removeGeometry = Field(MFNode, access=INPUT_ONLY, accepts="X3DParametricGeometryNode")
    tessellationScale = Field(SFFloat, 1)

    _add, _remove = list_editors("addGeometry", "removeGeometry", "geometry")
    _scaled: tuple[X3DParametricGeometryNode, ...] = ()

    @classmethod
    def on_start(cls, nodes: Batch[Any], context: Context) -> None:
        for node in nodes:
            node._scale(context)

    @on("geometry", "tessellationScale")
    def _on_change(self, _value: object, context: Context) -> None:
        self._scale(context)

    def _scale(self, context: Context) -> None:
        members = tuple(filter(None, (resolve(node, X3DParametricGeometryNode) for node in self.geometry)))
        scales = dict.fromkeys(self._scaled, 1.0) | dict.fromkeys(members, self.tessellationScale)
        for node, scale in scales.items():
            node.tessellation_scale = scale
        self._scaled = members
        context.touch(list(scales))


class X3DNurbsInterpolatorNode(X3DChildNode, component="NURBS"):
    controlPoint = Field(SFNode, accepts="Coordinate|CoordinateDouble")
    weight = Field(MFDouble)

    def outputs(self, fractions: Floats) -> dict[str, Any]:
        """The events to send, for one fraction from 0 to 1 in each direction."""
        raise NotImplementedError

    def interpolate(self, fraction: Any, context: Context) -> None:
        try:
            outputs = self.outputs(np.nan_to_num(np.atleast_1d(fraction)).clip(0, 1))
        except X3DError as error:
            context.diagnostics.error(f"{self.type_name}: {error.message}", self.source_place)
            return
        for field, value in outputs.items():
            context.emit(self, field, value)


class X3DNurbsCurveInterpolatorNode(X3DNurbsInterpolatorNode):
    knot = Field(MFDouble)
    order = Field(SFInt32, 3)
    set_fraction = Field(SFFloat, access=INPUT_ONLY)

    _interpolate = on("set_fraction")(X3DNurbsInterpolatorNode.interpolate)


class NurbsPositionInterpolator(X3DNurbsCurveInterpolatorNode):
    value_changed = Field(SFVec3f, access=OUTPUT_ONLY)

    def outputs(self, fractions: Floats) -> dict[str, Any]:
        curve = _curve(self, control_points(self.controlPoint))
        return {"value_changed": curve.points(fractions)} if curve else {}


class NurbsOrientationInterpolator(X3DNurbsCurveInterpolatorNode):
    """Turns +Z along the curve."""

    value_changed = Field(SFRotation, access=OUTPUT_ONLY)

    def outputs(self, fractions: Floats) -> dict[str, Any]:
        curve = _curve(self, control_points(self.controlPoint))
        if curve is None:
            return {}
        x, y, z = curve.tangents(fractions)[0]
        sine = np.hypot(x, y)
        return {"value_changed": (*((-y / sine, x / sine, 0) if sine > 0 else (0, 1, 0)), np.arctan2(sine, z))}
