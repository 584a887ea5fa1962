import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.geometry import area, area_vectors, by_corner, coordinates, drawn_mesh, make
from x3drt import X3DError

#: A whole unit circle. X3D's control points are multiplied by their weights.
WEIGHTS = np.array([1, math.sqrt(0.5)] * 4 + [1])
SQUARE = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0)])
CIRCLE = {"weight": WEIGHTS, "knot": [0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4], "tessellation": 64}
FLAT = {"uDimension": 2, "vDimension": 2, "uOrder": 2, "vOrder": 2}


def circle_2d(radius=1.0):
    return make("NurbsCurve2D", controlPoint=radius * SQUARE * WEIGHTS[:, None], **CIRCLE)


def trimmed(*outlines, **fields):
    contours = [make("Contour2D", children=make("ContourPolyline2D", controlPoint=points)) for points in outlines]
    corners = coordinates([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)])
    return make("NurbsTrimmedSurface", controlPoint=corners, trimmingContour=contours, **FLAT, **fields).make_mesh()


def test_weights_make_an_exact_circle():
    controls = coordinates(np.insert(SQUARE, 2, 0, 1) * WEIGHTS[:, None])
    points = by_corner(make("NurbsCurve", controlPoint=controls, **CIRCLE).make_mesh())
    assert len(points) == 64
    np.testing.assert_allclose(np.linalg.norm(points, axis=2), 1, atol=1e-6)


@pytest.mark.parametrize(("tessellation", "pieces"), [(0, 6), (-3, 9), (4, 4)])
@pytest.mark.parametrize("knot", [[], [0, 1], [3, 2, 1, 0, 0, 0]])
def test_without_fitting_knots_a_curve_joins_its_end_points(tessellation, pieces, knot):
    controls = coordinates([(0, 0, 0), (1, 2, 0), (2, 0, 0)])
    points = by_corner(make("NurbsCurve", controlPoint=controls, tessellation=tessellation, knot=knot).make_mesh())
    x, y, _ = points.reshape(-1, 3).T
    assert (len(points), x.min(), x.max()) == (pieces, 0, 2)
    np.testing.assert_allclose(y, x * (2 - x), atol=1e-6)


@pytest.mark.parametrize("order", [3, 4])
def test_a_closed_curve_has_no_corner_where_it_joins(order):
    controls = coordinates(np.insert(SQUARE[::2], 2, 0, 1))
    points = make("NurbsCurve", controlPoint=controls, closed=True, order=order, tessellation=40).sample()
    assert (points[0] == points[-1]).all()
    np.testing.assert_allclose(points[10:], np.cross((0, 0, 1), points[:-10]), atol=1e-9)


def test_a_sphere_has_true_normals_even_at_its_poles():
    half, half_weights = np.array([(0, -1), (1, -1), (1, 0), (1, 1), (0, 1)]), WEIGHTS[:5]
    points = np.dstack([half[:, :1, None] * SQUARE, np.tile(half[:, 1:], 9)])
    weights = np.outer(half_weights, WEIGHTS)
    controls = make("CoordinateDouble", point=(points * weights[..., None]).reshape(-1, 3))
    knots = {"uKnot": CIRCLE["knot"], "vKnot": [0, 0, 0, 1, 1, 2, 2, 2]}
    node = make("NurbsPatchSurface", controlPoint=controls, weight=weights, uDimension=9, vDimension=5, **knots)
    mesh = node.make_mesh()
    np.testing.assert_allclose(mesh.normals, mesh.positions + mesh.origin, atol=1e-3)
    assert (np.einsum("ij,ij->i", area_vectors(mesh), by_corner(mesh)[:, 0]) > -1e-9).all()


def test_a_texture_surface_maps_a_patch():
    texture = make("NurbsTextureCoordinate", controlPoint=[(0, 0), (3, 0), (0, 2), (3, 2)], **FLAT)
    mesh = trimmed(texCoord=texture)
    np.testing.assert_allclose(mesh.tex_coords[0], (mesh.positions + mesh.origin)[:, :2] * (3, 2), atol=1e-6)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2**32 - 1), st.integers(1, 40), st.integers(1, 40), st.booleans())
def test_a_contour_keeps_or_cuts_out_its_inside_by_its_direction(seed, across, up, on_grid):
    random = np.random.default_rng(seed)
    angles = (np.arange(7) + random.uniform(0, 0.4, 7)) * math.tau / 7
    x, y = (0.5 + random.uniform(0.25, 0.5, 7) * [np.cos(angles), np.sin(angles)]).round(1 if on_grid else 9)
    inside, outline = (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2, np.stack([x, y], 1)
    hole = [(0.45, 0.45), (0.45, 0.55), (0.55, 0.55), (0.55, 0.45)]
    for outlines, expected in [([outline], inside), ([outline[::-1]], 1 - inside), ([outline, hole], inside - 0.01)]:
        mesh = trimmed(*outlines, uTessellation=across, vTessellation=up)
        assert area(mesh) == pytest.approx(expected, abs=1e-5)
        assert area_vectors(mesh)[:, 2].min() > -1e-7
        assert (np.ptp(by_corner(mesh)[..., :2], axis=1) * (across, up)).max() < 1.001


def test_contours_are_in_the_units_of_the_knots_and_may_leave_the_surface():
    assert area(trimmed([(-50, 0), (3, 0), (3, 90), (-50, 90)], uKnot=[2, 2, 6, 6])) == pytest.approx(0.25)


def test_a_tangle_of_contours_is_refused_before_it_fills_memory():
    with pytest.raises(X3DError, match="over the limit"):
        trimmed(np.random.default_rng(1).random((20_000, 2)))


def test_swept_and_swung_surfaces():
    line = make("NurbsCurve", controlPoint=coordinates([(0, 0, 0), (3, 0, 0)]), order=2)
    tube = make("NurbsSweptSurface", crossSectionCurve=circle_2d(), trajectoryCurve=line).make_mesh()
    assert area(tube) == pytest.approx(6 * math.pi, rel=0.01)
    profile = make("ContourPolyline2D", controlPoint=[(3, 0), (0, 4)])
    cone = make("NurbsSwungSurface", profileCurve=profile, trajectoryCurve=circle_2d()).make_mesh()
    assert area(cone) == pytest.approx(15 * math.pi, rel=0.01)


@pytest.mark.parametrize(
    "fields",
    [
        {"uOrder": 3},
        {"vOrder": 1},
        {"uDimension": 9},
        {"uDimension": -2, "vDimension": -2},
        {"uTessellation": 2**31 - 1},
    ],
)
def test_a_surface_that_makes_no_sense_is_refused(fields):
    with pytest.raises(X3DError):
        make("NurbsPatchSurface", controlPoint=coordinates(np.zeros((4, 3))), **FLAT | fields).make_mesh()


def test_a_set_scales_the_tessellation_of_its_members(run):
    running = run("""
        Shape { geometry DEF C NurbsCurve { tessellation 4 controlPoint Coordinate { point [0 0 0 1 1 0 2 0 0] } } }
        DEF Set NurbsSet { geometry USE C tessellationScale 3 }""").at(0)
    assert len(by_corner(drawn_mesh(running, "C"))) == 12
    running["Set"].removeGeometry = running["C"]
    assert len(by_corner(drawn_mesh(running.at(1), "C"))) == 4


def test_the_interpolators(run):
    running = run("""
        DEF P NurbsPositionInterpolator { controlPoint DEF C Coordinate { point [0 0 0, 1 2 0, 2 0 0] } }
        DEF O NurbsOrientationInterpolator { controlPoint USE C }
        DEF S NurbsSurfaceInterpolator { uDimension 2 vDimension 2 uOrder 2 vOrder 2
            controlPoint Coordinate { point [0 0 0, 4 0 0, 0 0 2, 4 0 2] } }""").at(0)
    running["P"].set_fraction = running["O"].set_fraction = 0.5
    running["S"].set_fraction = (0.25, 7)
    running.at(1)
    assert running["P"].value_changed == pytest.approx((1, 1, 0))
    assert running["O"].value_changed == pytest.approx((0, 1, 0, math.pi / 2))
    assert running["S"].position_changed == pytest.approx((1, 0, 2))
    assert running["S"].normal_changed == pytest.approx((0, -1, 0))
