"""The Texturing and CubeMapTexturing components."""

import numpy as np
import pytest
from PIL import Image

from tests.support.pictures import (
    BLACK,
    BLUE,
    CAMERA,
    CYAN,
    GREEN,
    MAGENTA,
    QUARTERS,
    RED,
    WHITE,
    YELLOW,
    flat,
    moved,
    near,
    shape,
    square,
    unlit,
)

#: Bottom left, bottom right, top left, top right.
CORNERS = (-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)
SIDES = {"right": RED, "left": GREEN, "top": BLUE, "bottom": YELLOW, "front": CYAN, "back": MAGENTA}


def at(s, t, more=""):
    return f'<TextureCoordinate point="{f"{s} {t} " * 4}" {more}/>'


def in_field(field, texture):
    return texture.replace("/>", f' containerField="{field}"/>')


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        ("", [RED, GREEN, BLUE, WHITE]),
        ('<TextureTransform translation="0.5 0"/>', [GREEN, RED, WHITE, BLUE]),
        ('<TextureTransform scale="0.5 1" translation="1 0"/>', [GREEN, GREEN, WHITE, WHITE]),
        ('<TextureTransform rotation="1.5708" center="-0.5 -0.5"/>', [GREEN, WHITE, RED, BLUE]),
    ],
)
def test_texture_transforms(stage, transform, expected):
    assert stage(shape(QUARTERS + transform)).colors(*CORNERS) == expected


def test_an_image_file_is_upright_and_follows_its_url(stage, tmp_path):
    Image.fromarray(np.array([[BLUE, WHITE], [RED, GREEN]], np.uint8)).save(tmp_path / "a.png")
    Image.new("RGB", (37, 21), YELLOW).save(tmp_path / "b.png")
    scene = stage(shape("""<ImageTexture DEF="T" url='"a.png"'/>"""))
    assert scene.colors(*CORNERS) == [RED, GREEN, BLUE, WHITE]
    scene["T"].url = "b.png"
    assert scene.color() == YELLOW
    scene["T"].url = "missing.png"
    assert scene.color() == WHITE


@pytest.mark.parametrize(
    ("texel", "expected"),
    [((128,), (128, 64, 0)), ((128, 128), (64, 32, 0)), ((0, 255, 255), (0, 128, 0)), ((*WHITE, 128), (128, 64, 0))],
)
def test_a_texture_multiplies_the_diffuse_colour(stage, texel, expected):
    assert near(stage(shape('<Material diffuseColor="1 0.5 0"/>' + flat(texel))).color(), expected)


@pytest.mark.parametrize(
    ("fields", "properties", "expected"),
    [
        ("", "", [RED, GREEN]),
        ('repeatS="false"', "", [GREEN, GREEN]),
        ("", '<TextureProperties boundaryModeS="MIRRORED_REPEAT"/>', [GREEN, RED]),
        ("", '<TextureProperties boundaryModeS="CLAMP_TO_BOUNDARY" borderColor="0 0 1 1"/>', [BLUE, BLUE]),
    ],
)
def test_wrapping(stage, fields, properties, expected):
    texture = f'<PixelTexture image="2 1 3 0xFF0000 0x00FF00" {fields}>{properties}</PixelTexture>'
    assert stage(shape(texture + '<TextureTransform translation="1 0"/>')).colors(*CORNERS[:2]) == expected


def test_filtering(stage, tmp_path):
    Image.fromarray((np.indices((500, 500)).sum(0) % 2 * 255).astype(np.uint8)).save(tmp_path / "fine.png")
    fine = stage(shape("""<ImageTexture url='"fine.png"'/>""")).frame().color[20:44, 20:44, 0]
    assert near(fine, 128, 6)
    smooth = '<PixelTexture image="2 1 1 0 255"><TextureProperties magnificationFilter="AVG_PIXEL"/></PixelTexture>'
    assert near(stage(shape(smooth)).color(), 135)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("", (41, 41, 0)),
        ("""mode='"REPLACE" "REPLACE"'""", (51, 102, 153)),
        ("""mode='"REPLACE" "ADD"'""", (255, 204, 153)),
        ("""mode='"REPLACE" "OFF"'""", (204, 102, 0)),
        ("""mode='"REPLACE" "MODULATE2X"'""", (82, 82, 0)),
        ("""mode='"REPLACE" "ADDSIGNED / REPLACE"'""", (128, 77, 26)),
        ("""mode='"REPLACE" "SUBTRACT, REPLACE"'""", (0, 0, 153)),
        ("""mode='"REPLACE" "SUBTRACT"' alpha="0.25" """, (0, 0, 153)),
        ("""mode='"REPLACE" "BLENDFACTORALPHA"' alpha="0.25" """, (166, 102, 38)),
        ("""mode='"REPLACE" "REPLACE"' source='"" "FACTOR"' color="0 1 0" """, GREEN),
        ("""mode='"REPLACE" "REPLACE / SELECTARG2"' function='"" "COMPLEMENT"'""", (204, 153, 102)),
        ("""mode='"REPLACE" "); discard; //"'""", (41, 41, 0)),
    ],
)
def test_multi_texture(stage, fields, expected):
    stages = f"<MultiTexture {fields}>{flat((204, 102, 0))}{flat((51, 102, 153))}</MultiTexture>"
    assert near(stage(shape(stages)).color(), expected)


def test_each_stage_has_its_own_coordinates_and_transform(stage):
    stages = f"""<MultiTexture mode='"REPLACE" "ADD"'>{QUARTERS * 2}</MultiTexture>"""
    moves = '<MultiTextureTransform><TextureTransform/><TextureTransform translation="0.5 0"/></MultiTextureTransform>'
    sets = f"<MultiTextureCoordinate>{at(0.2, 0.2)}{at(0.7, 0.7)}</MultiTextureCoordinate>"
    assert stage(shape(stages + moves, square(sets))).color() == MAGENTA


def test_eight_stages_keep_their_own_images(stage):
    textures = "".join(flat((1 << bit, 0, 0)) for bit in range(8))
    stages = f"""<MultiTexture mode='"REPLACE" {'"ADD" ' * 7}'>{textures}</MultiTexture>"""
    assert stage(shape(stages)).color() == RED


def test_a_material_asks_for_coordinates_by_name(stage):
    material = f'<UnlitMaterial emissiveTextureMapping="b">{in_field("emissiveTexture", QUARTERS)}</UnlitMaterial>'
    sets = at(0.2, 0.2, 'mapping="a"') + at(0.7, 0.2, 'mapping="b"')
    assert stage(shape(material, square(f"<MultiTextureCoordinate>{sets}</MultiTextureCoordinate>"))).color() == GREEN


@pytest.mark.parametrize(
    ("material", "fields", "field", "texel", "expected"),
    [
        ("Material", 'diffuseColor="1 1 1"', "diffuseTexture", RED, RED),
        ("Material", 'diffuseColor="0 0 0" emissiveColor="1 1 0"', "emissiveTexture", CYAN, GREEN),
        ("Material", 'diffuseColor="0 0 0" specularColor="1 1 0"', "specularTexture", CYAN, GREEN),
        ("Material", 'diffuseColor="1 1 1" occlusionStrength="0.5"', "occlusionTexture", BLACK, (128,) * 3),
        ("Material", 'diffuseColor="1 1 1"', "normalTexture", (204, 128, 230), (204,) * 3),
        ("Material", 'diffuseColor="1 1 1" normalScale="0"', "normalTexture", (204, 128, 230), WHITE),
        ("PhysicalMaterial", 'baseColor="1 1 1"', "metallicRoughnessTexture", GREEN, (149,) * 3),
        ("PhysicalMaterial", 'baseColor="0 0 0" emissiveColor="1 1 1"', "emissiveTexture", (0, 99, 0), (0, 99, 0)),
    ],
)
def test_the_materials_own_textures(stage, material, fields, field, texel, expected):
    assert near(stage(shape(f"<{material} {fields}>{in_field(field, flat(texel))}</{material}>")).color(), expected)


def test_a_normal_map_leans_the_way_its_coordinates_run(stage):
    material = f'<Material diffuseColor="1 1 1">{in_field("normalTexture", flat((204, 128, 230)))}</Material>'
    light = '<NavigationInfo headlight="false"/><DirectionalLight direction="-3 0 -4"/>'
    assert near(stage(light + shape(material)).color(), WHITE)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("SPHERE", [RED, GREEN, BLUE, WHITE]),
        ("SPHERE-LOCAL", [WHITE, BLUE, GREEN, RED]),
        ("COORD", [RED, GREEN, BLUE, WHITE]),
        ("COORD-EYE", [WHITE, BLUE, GREEN, RED]),
        ("CAMERASPACENORMAL", [WHITE, BLUE, GREEN, RED]),
    ],
)
def test_generated_coordinates(stage, mode, expected):
    """On a square that is turned upside down, and whose normals spread outwards."""
    normals = '<Normal vector="-1 -1 2 1 -1 2 1 1 2 -1 1 2"/>'
    geometry = square(f'<TextureCoordinateGenerator mode="{mode}"/>{normals}')
    scene = stage(moved(0, 0, 0, shape(QUARTERS, geometry), 'rotation="0 0 1 3.14159"'))
    assert scene.colors(*np.array(CORNERS) / 2) == expected


@pytest.mark.parametrize("mode", ["NOISE", "NOISE-EYE", "SPHERE-REFLECT", "SPHERE-REFLECT-LOCAL"])
def test_the_other_generators_vary_over_the_surface(stage, mode):
    geometry = square(f'<TextureCoordinateGenerator mode="{mode}" parameter="{3 if "NOISE" in mode else 0.9} 0 0 4"/>')
    color = stage(shape(QUARTERS, geometry)).frame().color[18:46, 18:46]
    assert len(np.unique(color.reshape(-1, 4), axis=0)) > 1


def mirror_ball_colors(scene):
    """What a ball shows of the right, left, top, bottom and back, as the viewer looks at the front."""
    return scene.colors((0.7, 0), (-0.7, 0), (0, 0.7), (0, -0.7), (0, 0))


def test_a_composed_cube_map_is_mirrored_in_a_ball(stage):
    faces = "".join(in_field(f"{side}Texture", flat(color)) for side, color in SIDES.items())
    scene = stage(shape(f"<ComposedCubeMapTexture>{faces}</ComposedCubeMapTexture>", "<Sphere/>"))
    assert mirror_ball_colors(scene) == [RED, GREEN, BLUE, YELLOW, MAGENTA]


@pytest.mark.parametrize("side", SIDES)
def test_a_cube_maps_faces_lie_as_a_panoramas_do(stage, side):
    faces = "".join(in_field(f"{name}Texture", QUARTERS) for name in SIDES)
    around = '<TextureCoordinateGenerator mode="COORD"/><Coordinate point="1 1 1 1 -1 -1 -1 1 -1 -1 -1 1"/>'
    room = f'<IndexedTriangleSet solid="false" index="0 1 2 0 1 3 0 2 3 1 2 3">{around}</IndexedTriangleSet>'
    ahead = {"right": (1, 0, 0), "left": (-1, 0, 0), "top": (0, 1, 0), "bottom": (0, -1, 0), "back": (0, 0, 1)}
    camera = type(CAMERA)((0, 0, 0), ahead.get(side, (0, 0, -1)), (0, 1, 0.01), size=(64, 64))
    cube = stage(shape(f"<ComposedCubeMapTexture>{faces}</ComposedCubeMapTexture>", room))
    panorama = stage(f"<TextureBackground>{faces}</TextureBackground>")
    assert np.array_equal(
        *(np.array(one.colors(*3 * np.array(CORNERS), camera=camera)) > 127 for one in (cube, panorama))
    )


@pytest.mark.parametrize("layout", ["cross", "strip", "map"])
def test_a_cube_map_from_one_image(stage, tmp_path, layout):
    rows = {
        "cross": [[BLACK, BLUE, BLACK, BLACK], [GREEN, CYAN, RED, MAGENTA], [BLACK, YELLOW, BLACK, BLACK]],
        "strip": [list(SIDES.values())],
        "map": [[BLUE] * 8, *[[MAGENTA, GREEN, GREEN, CYAN, CYAN, RED, RED, MAGENTA]] * 2, [YELLOW] * 8],
    }
    Image.fromarray(np.array(rows[layout], np.uint8).repeat(8, 0).repeat(8, 1)).save(tmp_path / "sky.png")
    scene = stage(shape("""<ImageCubeMapTexture url='"sky.png"'/>""", "<Sphere/>"))
    assert near(mirror_ball_colors(scene), [RED, GREEN, BLUE, YELLOW, MAGENTA], 20)


def test_a_generated_cube_map_shows_the_scene_when_it_was_last_updated(stage):
    wall = shape(unlit(RED, 'DEF="Paint"'), '<Box size="1 6 6"/>')
    ball = shape('<GeneratedCubeMapTexture DEF="Map" size="32" update="NEXT_FRAME_ONLY"/>', "<Sphere/>")
    scene = stage('<Background skyColor="0 0 1"/>' + moved(4, 0, 0, wall) + ball)
    assert mirror_ball_colors(scene) == [RED, BLUE, BLUE, BLUE, BLUE]
    scene["Paint"].emissiveColor = (0, 1, 0)
    assert scene.color(0.7, 0) == RED and scene["Map"].update == "NONE"
    scene["Map"].update = "ALWAYS"
    assert scene.color(0.7, 0) == GREEN
    assert scene.color(-0.7, 0, type(CAMERA)((0, 0, -10), (0, 0, 1), fovy=CAMERA.fovy, size=(64, 64))) == GREEN
