"""BlendMode, DepthMode, bboxDisplay and the settings for points."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.pictures import BLACK, BLUE, CAMERA, GREEN, RED, YELLOW, moved, shape, square, unlit


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("", GREEN),
        ('sourceColorFactor="ONE" destinationColorFactor="ONE"', YELLOW),
        ('sourceColorFactor="DST_COLOR" destinationColorFactor="ZERO"', BLACK),
        ('colorEquation="MAX"', YELLOW),
        ('sourceColorFactor="ZERO" destinationColorFactor="CONSTANT_COLOR" blendColor="0.2 0 0 1"', (51, 0, 0)),
        ('sourceColorFactor="nonsense"', GREEN),
    ],
)
def test_blend_modes_hold_for_their_own_shape(stage, fields, expected):
    behind, front = shape(unlit(RED), square(half=2, z=-1)), shape(unlit(GREEN) + f"<BlendMode {fields}/>")
    after = moved(1.6, 0, 0.1, shape(unlit(BLUE, 'transparency="0.2"'), square(half=0.3)))
    assert stage(behind + front + after).colors((0, 0), (1.6, 0)) == [expected, (51, 0, 204)]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("", RED),
        ('depthTest="false"', GREEN),
        ('depthFunction="GREATER"', GREEN),
        ('depthFunction="LESS"', RED),
        ('depthRange="0 0.1"', GREEN),
        ('polygonOffset="0 -100000"', GREEN),
    ],
)
@pytest.mark.parametrize("clip_control", [True, False])
def test_depth_modes(stage, fields, expected, clip_control):
    hidden = shape(unlit(GREEN) + f"<DepthMode {fields}/>", square(z=-0.01))
    scene = stage(hidden + shape(unlit(RED)), clip_control=clip_control)
    scene.browser.render_settings.occlusion = True
    assert scene.color() == expected


@pytest.mark.parametrize("clip_control", [True, False])
@pytest.mark.parametrize(("factor", "expected"), [(-0.5, RED), (-2, GREEN)])
def test_a_polygon_offset_grows_with_the_slope(stage, factor, expected, clip_control):
    def tilted(z, inside):
        return moved(0, 0, z, shape(inside), f'rotation="0 1 0 {np.pi / 4}"')

    a_pixel_behind = tilted(-1 / 16, unlit(GREEN) + f'<DepthMode polygonOffset="{factor} 0"/>')
    assert stage(a_pixel_behind + tilted(0, unlit(RED)), clip_control=clip_control).color() == expected


def test_a_depth_mode_follows_events(stage):
    scene = stage(shape(unlit(GREEN) + '<DepthMode DEF="Mode"/>', square(z=-1)) + shape(unlit(RED)))
    assert scene.color() == RED
    scene["Mode"].depthTest = False
    assert scene.color() == GREEN


def test_bbox_display_outlines_a_group_or_a_shape(stage):
    disk = '<Shape DEF="Disk"><Appearance>' + unlit(RED) + '</Appearance><Disk2D outerRadius="0.5"/></Shape>'
    scene = stage(moved(0.5, 0, 0, disk + moved(-2, 1, 0, '<Shape USE="Disk"/>'), 'DEF="All" bboxDisplay="true"'))

    def outline():
        rows, columns = np.nonzero(scene.frame().color[..., 1])
        return [(int(one.min()), int(one.max())) for one in (rows, columns)] if len(rows) else []

    assert np.allclose(outline(), [(8, 40), (0, 48)], atol=1)
    scene["All"].bboxDisplay = False
    assert outline() == []
    scene["Disk"].bboxDisplay = True
    assert np.allclose(outline(), [(8, 40), (0, 48)], atol=1)
    assert not scene.frame().color[40, 4, 1]


def test_points_may_be_sized_in_metres(stage):
    scene = stage('<Shape><PointSet><Coordinate point="0 0 0"/></PointSet></Shape>')
    scene.browser.render_settings.point_width = 0.5
    cameras = CAMERA, replace(CAMERA, position=(0, 0, 20)), replace(CAMERA, ortho_height=16)
    assert [np.isfinite(scene.frame(camera).depth).sum() for camera in cameras] == [64, 16, 4]


@pytest.mark.parametrize("camera", [CAMERA, replace(CAMERA, ortho_height=4)])
def test_eye_dome_shading_darkens_what_lies_just_behind_an_edge(stage, camera):
    scene = stage(shape() + shape(geometry=square(half=1.9, z=-2)))
    scene.browser.render_settings.eye_dome = 1
    row = scene.frame(camera, (0, 0, 1)).color[32]
    assert np.flatnonzero(row[:, 2] < 200).tolist() == [15, 48]
    assert tuple(row[0, :3]) == BLUE
