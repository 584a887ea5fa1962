"""Images on the GPU. Small ones of one size are layers of one array texture, so that tiles need no calls between."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from x3drt.geometry.arrays import Array
from x3drt.render import gl

_FORMATS = {1: (gl.R8, gl.RED), 2: (gl.RG8, gl.RG), 3: (gl.RGB8, gl.RGB), 4: (gl.RGBA8, gl.RGBA)}
_SWIZZLES = {1: (gl.RED, gl.RED, gl.RED, gl.ONE), 2: (gl.RED, gl.RED, gl.RED, gl.GREEN)}
#: An item's row has a byte for each layer number, and 256 is also all that OpenGL 3.3 promises.
_MOST_LAYERS = 256
_MOST_TEXELS = 2**23  # in a stack of several layers


class Stack:
    """An OpenGL texture: an array of layers of one shape, or a cube."""

    def __init__(self, target: int, shape: tuple[int, ...], layers: int) -> None:
        self.name, self.target, self.shape, self.layers = gl.create("Textures"), target, shape, layers
        self.free = list(range(layers))[::-1]
        height, width, components = shape
        texel = 4 if components == 3 else components
        self.bytes = height * width * texel * (6 if target == gl.TEXTURE_CUBE_MAP else layers) * 4 // 3
        self.bind_for_writing()
        for channel, source in enumerate(_SWIZZLES.get(components, ())):
            gl.TexParameteri(target, gl.TEXTURE_SWIZZLE_R + channel, source)
        if target == gl.TEXTURE_2D_ARRAY:
            storage, channels = _FORMATS[components]
            for level, size in enumerate(_level_sizes(width, height)):
                gl.TexImage3D(target, level, storage, *size, layers, 0, channels, gl.UNSIGNED_BYTE, None)

    def bind_for_writing(self) -> None:
        gl.ActiveTexture(gl.TEXTURE0)
        gl.BindTexture(self.target, self.name)
        gl.PixelStorei(gl.UNPACK_ALIGNMENT, 1)


@dataclass(slots=True, eq=False)
class Image:
    key: Hashable
    #: What the key was made from, kept so that no other object takes its identity.
    source: object
    stack: Stack
    layer: int
    translucent: bool
    users: int = 0


class Textures:
    """An image is uploaded once, however many nodes hold its array, and stays until `free_unused` is given it."""

    def __init__(self) -> None:
        self.bytes = 0
        #: The cubes that the renderer draws into, by their node.
        self.generated: dict[Hashable, Image] = {}
        self._images: dict[Hashable, Image] = {}
        self._stacks: dict[tuple[int, ...], list[Stack]] = {}
        self._largest = gl.integer(gl.MAX_TEXTURE_SIZE)

    def find(self, key: Hashable) -> Image | None:
        return self._images.get(key)

    def flat(self, source: Array) -> Image:
        """The array's `id` is its key."""
        image = self._images.get(id(source))
        if image is None:
            height, width, components = source.shape
            pixels = resized(source, min(width, self._largest), min(height, self._largest))
            stack = self._stack_with_room(pixels.shape)
            image = self._images[id(source)] = Image(id(source), source, stack, stack.free.pop(), _translucent(pixels))
            stack.bind_for_writing()
            for level, (size, data) in enumerate(_mipmaps(pixels)):
                channels = _FORMATS[components][1]
                gl.TexSubImage3D(stack.target, level, 0, 0, image.layer, *size, 1, channels, gl.UNSIGNED_BYTE, data)
        return image

    def cube(self, key: Hashable, source: object, faces: Sequence[Array]) -> Image:
        """From RGBA faces in OpenGL's order and orientation, which are brought to one size."""
        side = min(max(max(face.shape[:2]) for face in faces), self._largest)
        stack = Stack(gl.TEXTURE_CUBE_MAP, (side, side, 4), 1)
        self.bytes += stack.bytes
        image = self._images[key] = Image(key, source, stack, stack.free.pop(), any(map(_translucent, faces)))
        write_cube(stack, [resized(face, side, side) for face in faces])
        return image

    def free_unused(self, images: Sequence[Image]) -> None:
        for image in images:
            if not image.users and self._images.get(image.key) is image:
                del self._images[image.key]
                self.generated.pop(image.key, None)
                stack = image.stack
                stack.free.append(image.layer)
                if len(stack.free) == stack.layers:
                    gl.delete("Textures", stack.name)
                    self.bytes -= stack.bytes
                    if stack.target == gl.TEXTURE_2D_ARRAY:
                        self._stacks[stack.shape].remove(stack)

    def close(self) -> None:
        gl.delete("Textures", *{image.stack.name for image in self._images.values()})
        self._images.clear()

    def _stack_with_room(self, shape: tuple[int, ...]) -> Stack:
        stacks = self._stacks.setdefault(shape, [])
        stack = next((stack for stack in stacks if stack.free), None)
        if stack is None:
            layers = min(sum(stack.layers for stack in stacks), _MOST_LAYERS, _MOST_TEXELS // (shape[0] * shape[1]))
            stack = Stack(gl.TEXTURE_2D_ARRAY, shape, max(layers, 1))
            stacks.append(stack)
            self.bytes += stack.bytes
        return stack


def write_cube(stack: Stack, faces: Sequence[Array]) -> None:
    stack.bind_for_writing()
    for target, face in enumerate(faces, gl.TEXTURE_CUBE_MAP_POSITIVE_X):
        for level, (size, data) in enumerate(_mipmaps(face)):
            gl.TexImage2D(target, level, gl.RGBA8, *size, 0, gl.RGBA, gl.UNSIGNED_BYTE, data)


def resized(pixels: Array, width: int, height: int) -> Array:
    if pixels.shape[:2] == (height, width):
        return pixels
    from PIL import Image as Pillow

    picture = Pillow.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
    return np.atleast_3d(np.asarray(picture.resize((width, height), Pillow.Resampling.BILINEAR)))


def _translucent(pixels: Array) -> bool:
    return pixels.shape[2] in (2, 4) and bool(pixels[..., -1].min() < 255)


def _level_sizes(width: int, height: int) -> list[tuple[int, int]]:
    return [(max(width >> level, 1), max(height >> level, 1)) for level in range(max(width, height).bit_length())]


def _mipmaps(pixels: Array) -> Iterator[tuple[tuple[int, int], int | bytes]]:
    """Each level's size and data. OpenGL could make them, but only for all the layers of a stack at once."""
    from PIL import Image as Pillow

    pixels = np.ascontiguousarray(pixels)
    height, width, components = pixels.shape
    whole, *smaller = _level_sizes(width, height)
    yield whole, gl.pointer(pixels)
    # The modes with a small "a" are averaged channel by channel, as an alpha that is no opacity needs.
    mode = ("L", "La", "RGB", "RGBa")[components - 1]
    picture = Pillow.frombytes(mode, whole, pixels.data)
    for size in smaller:
        halves = picture.size == (2 * size[0], 2 * size[1])
        picture = picture.reduce(2) if halves else picture.resize(size, Pillow.Resampling.BOX)
        yield size, picture.tobytes()
