"""The six faces of a cube map texture.

In X3D the cube is seen from inside, as a panorama is: the front lies towards -Z. OpenGL's cube is that with Z
reversed, which the shader undoes, and its images have their top row first.
"""

import numpy as np

from x3drt.components.cube_map_texturing import (
    ComposedCubeMapTexture,
    GeneratedCubeMapTexture,
    ImageCubeMapTexture,
    X3DEnvironmentTextureNode,
)
from x3drt.components.texturing import X3DSingleTextureNode
from x3drt.core.node import Node, resolve
from x3drt.core.rasters import pixels_of
from x3drt.formats.mipmaps import as_rgba
from x3drt.geometry.arrays import Array
from x3drt.render.resident.textures import Image, Textures

#: In OpenGL's order: the way each face lies, and which way is up in it.
FACES = {
    "right": ((1, 0, 0), (0, 1, 0)),
    "left": ((-1, 0, 0), (0, 1, 0)),
    "top": ((0, 1, 0), (0, 0, 1)),
    "bottom": ((0, -1, 0), (0, 0, -1)),
    "front": ((0, 0, -1), (0, 1, 0)),
    "back": ((0, 0, 1), (0, 1, 0)),
}
#: The column and the row from the top of each face in a cross four wide and three high.
_CROSS = (2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (3, 1)
_LARGEST_GENERATED = 2048


def cube_image(node: X3DEnvironmentTextureNode, textures: Textures, parts: list[Node]) -> Image | None:
    """None until all its pixels are there. The nodes that it is made from are added to `parts`."""
    if isinstance(node, GeneratedCubeMapTexture):
        if node not in textures.generated:
            side = min(max(node.size, 1), _LARGEST_GENERATED)
            textures.generated[node] = textures.cube(node, node, [np.full((side, side, 4), 255, np.uint8)] * 6)
        return textures.generated[node]
    sources = []
    if isinstance(node, ImageCubeMapTexture):
        sources = [node.loaded_content]
    elif isinstance(node, ComposedCubeMapTexture):
        sides = [resolve(getattr(node, f"{face}Texture"), X3DSingleTextureNode) for face in FACES]
        parts += filter(None, sides)
        sources = [side and side.bitmap() for side in sides]
    if not sources or any(source is None for source in sources):
        return None
    key = tuple(map(id, sources))
    if image := textures.find(key):
        return image
    upright = [as_rgba(pixels_of(source)[::-1]) for source in sources]
    return textures.cube(key, sources, upright if len(upright) == len(FACES) else _cut_up(upright[0]))


def _cut_up(picture: Array) -> list[Array]:
    """A strip of six faces, a cross, or else a map of longitude and latitude."""
    height, width = picture.shape[:2]
    if width == 6 * height or height == 6 * width:
        return np.split(picture, 6, int(width > height))
    if 3 * width == 4 * height:
        side = width // 4
        return [picture[row * side :][:side, column * side :][:, :side] for column, row in _CROSS]
    side = max(width // 4, 1)
    steps = (np.arange(side) + 0.5) * 2 / side - 1
    faces = []
    for ahead, up in FACES.values():
        rays = ahead + steps[:, None] * np.cross(ahead, up) - steps[:, None, None] * np.array(up)
        x, y, z = np.moveaxis(rays, -1, 0)
        columns = (np.arctan2(x, -z) / (2 * np.pi) + 0.5) * width
        rows = np.arctan2(np.hypot(x, z), y) / np.pi * height
        faces.append(picture[rows.astype(int).clip(0, height - 1), columns.astype(int) % width])
    return faces
