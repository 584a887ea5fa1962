"""Backgrounds, fog, clip planes and layers."""

import math
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.support.pictures import BLACK, BLUE, CAMERA, GREEN, RED, WHITE, moved, near, shape, square, unlit


def looking(angle_from_zenith):
    return replace(CAMERA, direction=(0, math.cos(angle_from_zenith), -math.sin(angle_from_zenith)), fovy=0.01)


def test_sky_and_ground(stage):
    scene = stage('<Background skyAngle="1" skyColor="1 0 0 0 0 1" groundAngle="1" groundColor="0 0 0 0 1 0"/>')
    colors = [scene.color(camera=looking(angle)) for angle in (0.25, 1.5, 2, math.pi - 0.5)]
    assert near(colors, [(191, 0, 64), BLUE, BLUE, (0, 128, 0)])
    assert np.isinf(scene.frame().depth).all()


def test_a_background_turns_with_its_parent_but_does_not_move(stage):
    sky = '<Background skyColor="0 0 1" groundColor="0 1 0"/>'
    assert stage(moved(0, 99, 0, sky, 'rotation="0 0 1 1.5708"')).colors((-1, 0), (1, 0)) == [BLUE, GREEN]


def test_the_panorama_loads_when_its_background_is_bound(stage, tmp_path):
    Image.fromarray(np.array([[(*RED, 255)], [(0, 0, 0, 0)]], np.uint8).repeat(32, 0)).save(tmp_path / "half.png")
    second = """<Background DEF="B" skyColor="0 0 1" frontUrl='"half.png"'/>"""
    scene = stage('<Background skyColor="0 1 0"/>' + second)
    assert scene.color() == GREEN and scene.browser.world.pager.files_loaded == 0
    scene["B"].set_bind = True
    assert scene.colors((0, 1), (0, -1)) == [RED, BLUE]
    scene["B"].frontUrl = ()
    assert scene.color(0, 1) == BLUE


@pytest.mark.parametrize(
    ("fog", "clear"),
    [
        ('<Fog color="0 0 1" visibilityRange="40"/>', 0.75),
        ('<Fog color="0 0 1" visibilityRange="40" fogType="EXPONENTIAL"/>', math.exp(-10 / 30)),
        ('<Fog color="0 0 1" visibilityRange="9"/>', 0),
        ('<Fog color="0 0 1"/>', 1),
        ('<Transform scale="2 2 2"><Fog color="0 0 1" visibilityRange="10"/></Transform>', 0.5),
        ('<Fog visibilityRange="1"/><LocalFog color="0 0 1" visibilityRange="20"/>', 0.5),
        ('<LocalFog color="0 0 1" visibilityRange="20" enabled="false"/>', 1),
        ('<Group><LocalFog color="0 0 1" visibilityRange="20"/></Group>', 1),
    ],
)
def test_fog(stage, fog, clear):
    assert near(stage(fog + shape(unlit(RED))).color(), (255 * clear, 0, 255 * (1 - clear)))


def test_fog_coordinates_stand_for_the_distance(stage):
    geometry = square('<FogCoordinate depth="1 1 1 1"/>')
    assert near(stage('<Fog color="0 0 1" visibilityRange="4"/>' + shape(unlit(RED), geometry)).color(), (191, 0, 64))


def test_clip_planes_add_up_and_keep_to_their_group(stage):
    inner = moved(0, 0.5, 0, '<ClipPlane DEF="Cut" plane="0 1 0 0"/>' + shape(unlit(RED), square(half=3)))
    scene = stage(f'<Group><ClipPlane plane="1 0 0 -0.5"/>{inner}</Group>' + shape(unlit(BLUE), square(half=3, z=-1)))
    assert scene.colors((0.6, 0.6), (0.4, 0.6), (0.6, 0.4)) == [RED, BLUE, BLUE]
    scene["Cut"].enabled = False
    assert scene.color(0.6, 0.4) == RED


def test_layers_are_drawn_in_order_whatever_their_depth(stage):
    layers = f"<Layer>{shape(unlit(RED), square(z=-5))}</Layer><Layer DEF='Top'>{shape(unlit(GREEN))}</Layer>"
    scene = stage(shape(unlit(BLUE), square(z=5)) + f'<LayerSet DEF="Set" order="0 2 1">{layers}</LayerSet>')
    assert scene.color() == RED and scene.frame().depth[32, 32] == pytest.approx(5)
    scene["Set"].order = 0, 1, 2
    assert scene.color() == GREEN
    scene["Top"].visible, scene["Set"].order = False, (2, 0, 7)
    assert scene.color() == BLUE


def test_a_layer_has_its_own_viewport_viewpoint_background_and_lights(stage):
    own = '<Viewpoint position="50 0 10"/><Background skyColor="0 0 1"/><NavigationInfo headlight="false"/>'
    lit = '<DirectionalLight global="true" color="0 1 0"/>' + moved(50, 0, 0, shape('<Material diffuseColor="1 1 1"/>'))
    layer = f'<Layer><Viewport clipBoundary="0.5 1 0.5 1"/>{own}{lit}</Layer>'
    scene = stage(shape('<Material diffuseColor="1 0 1"/>') + f'<LayerSet order="0 1">{layer}</LayerSet>')
    assert scene.colors((1, 1), (0.2, 0.2), (-0.5, -0.5), (-1.5, 1.5)) == [GREEN, BLUE, (255, 0, 255), BLACK]


def test_the_active_layers_viewpoint_is_bound(stage):
    layers = '<Layer><Viewpoint position="1 0 0"/></Layer><Layer><Viewpoint position="2 0 0"/></Layer>'
    scene = stage(f'<LayerSet DEF="Set" activeLayer="2" order="1 2">{layers}</LayerSet>')
    scene.frame()
    assert scene.browser.scene_camera().position == (2, 0, 0)
    scene["Set"].activeLayer = 1
    scene.frame()
    assert scene.browser.scene_camera().position == (1, 0, 0)


def test_an_active_layer_without_a_viewpoint_does_not_take_anothers(stage):
    layers = '<Layer/><Layer><Viewpoint position="2 0 0"/></Layer>'
    scene = stage(f'<LayerSet activeLayer="1" order="1 2">{layers}</LayerSet>')
    scene.frame()
    scene.browser.fit = False
    assert scene.browser.scene_camera().position == (0, 0, 10)


def test_a_viewport_holds_its_children_to_a_part_of_the_picture(stage):
    scene = stage(
        f'<Viewport containerField="children" clipBoundary="0 0.5 0 1">{shape("", square(half=9))}</Viewport>'
    )
    assert scene.colors((-0.1, 0), (0.1, 0)) == [WHITE, BLACK]
