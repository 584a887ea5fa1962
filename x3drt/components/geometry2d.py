"""The Geometry2D component."""

import numpy as np

from x3drt.components.geometry_base import X3DGeometryNode
from x3drt.core.field_types import MFVec2f, SFBool, SFFloat, SFString, SFVec2f
from x3drt.core.fields import INITIALIZE_ONLY, Field
from x3drt.geometry.grids import unit_square
from x3drt.geometry.mesh import Mesh, Primitive
from x3drt.geometry.runs import fan_triangles, grid_triangles
from x3drt.geometry.shapes import planar


class X3DPlanarGeometryNode(X3DGeometryNode, component="Geometry2D"):
    pass


class Arc2D(X3DPlanarGeometryNode, container_field="geometry"):
    endAngle = Field(SFFloat, 1.570796, INITIALIZE_ONLY)
    radius = Field(SFFloat, 1, INITIALIZE_ONLY)
    startAngle = Field(SFFloat, 0, INITIALIZE_ONLY)

    def make_mesh(self) -> Mesh | None:
        return _arc(self.radius, self.startAngle, self.endAngle)


class ArcClose2D(X3DPlanarGeometryNode, container_field="geometry"):
    closureType = Field(SFString, "PIE", INITIALIZE_ONLY)
    endAngle = Field(SFFloat, 1.570796, INITIALIZE_ONLY)
    radius = Field(SFFloat, 1, INITIALIZE_ONLY)
    solid = Field(SFBool, False, INITIALIZE_ONLY)
    startAngle = Field(SFFloat, 0, INITIALIZE_ONLY)

    def make_mesh(self) -> Mesh:
        points = planar.arc(self.startAngle, self.endAngle)
        if self.closureType.upper() != "CHORD":
            points = np.vstack([(0, 0), points])
        return planar.face(points, fan_triangles(np.array([0]), np.array([len(points)])), self.radius, self.solid)


class Circle2D(X3DPlanarGeometryNode, container_field="geometry"):
    radius = Field(SFFloat, 1, INITIALIZE_ONLY)

    def make_mesh(self) -> Mesh | None:
        return _arc(self.radius)


class Disk2D(X3DPlanarGeometryNode, container_field="geometry"):
    innerRadius = Field(SFFloat, 0, INITIALIZE_ONLY)
    outerRadius = Field(SFFloat, 1, INITIALIZE_ONLY)
    solid = Field(SFBool, False, INITIALIZE_ONLY)

    def make_mesh(self) -> Mesh | None:
        inner, outer = sorted([abs(self.innerRadius), abs(self.outerRadius)])
        if not inner < outer:
            return _arc(outer)
        rim = planar.arc()
        triangles = grid_triangles(2, len(rim))[:: 1 if inner else 2]
        return planar.face(np.vstack([rim, rim * (inner / outer)]), triangles, outer, self.solid)


class Polyline2D(X3DPlanarGeometryNode, container_field="geometry"):
    lineSegments = Field(MFVec2f, access=INITIALIZE_ONLY)

    def make_mesh(self) -> Mesh | None:
        return planar.polyline(planar.in_space(self.lineSegments))


class Polypoint2D(X3DPlanarGeometryNode, container_field="geometry"):
    point = Field(MFVec2f)

    def make_mesh(self) -> Mesh | None:
        return planar.dots(self.point)


class Rectangle2D(X3DPlanarGeometryNode, container_field="geometry"):
    size = Field(SFVec2f, (2, 2), INITIALIZE_ONLY)
    solid = Field(SFBool, False, INITIALIZE_ONLY)

    def make_mesh(self) -> Mesh:
        return planar.face(_SQUARE, grid_triangles(2, 2), np.divide(self.size, 2), self.solid)


class TriangleSet2D(X3DPlanarGeometryNode, container_field="geometry"):
    solid = Field(SFBool, False, INITIALIZE_ONLY)
    vertices = Field(MFVec2f)

    def make_mesh(self) -> Mesh | None:
        positions = planar.in_space(self.vertices[: len(self.vertices) // 3 * 3])
        return Mesh(Primitive.TRIANGLES, positions, solid=self.solid) if len(positions) else None


_SQUARE = 2 * unit_square(2, 2).reshape(-1, 2) - 1


@np.errstate(all="ignore")
def _arc(radius: float, start: float = 0, end: float = 0) -> Mesh | None:
    return planar.polyline(planar.in_space(planar.arc(start, end) * abs(radius)))
