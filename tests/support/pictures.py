"""Small scenes written as XML, drawn in a real OpenGL context."""

import numpy as np

import x3drt
from x3drt.render.offscreen import OffscreenRenderer

BLACK, WHITE, RED, GREEN, BLUE = (0, 0, 0), (255, 255, 255), (255, 0, 0), (0, 255, 0), (0, 0, 255)
YELLOW, CYAN, MAGENTA = (255, 255, 0), (0, 255, 255), (255, 0, 255)

#: It shows x and y from -2 to 2 on the plane z = 0, at 16 pixels to the metre.
CAMERA = x3drt.Camera(position=(0, 0, 10), fovy=2 * np.arctan(0.2), size=(64, 64))
#: Bottom row first: red, green; blue, white.
QUARTERS = '<PixelTexture image="2 2 3 0xFF0000 0x00FF00 0x0000FF 0xFFFFFF"/>'


def square(inside="", half=1, z=0, fields=""):
    points = f"{-half} {-half} {z} {half} {-half} {z} {half} {half} {z} {-half} {half} {z}"
    return f'<IndexedFaceSet coordIndex="0 1 2 3" {fields}><Coordinate point="{points}"/>{inside}</IndexedFaceSet>'


def shape(appearance="", geometry=None, fields=""):
    return f"<Shape><Appearance {fields}>{appearance}</Appearance>{geometry or square()}</Shape>"


def unlit(color, more=""):
    return f'<UnlitMaterial emissiveColor="{" ".join(str(part / 255) for part in color)}" {more}/>'


def flat(color, more=""):
    """A texture of one colour."""
    return f'<PixelTexture image="1 1 {len(color)} 0x{bytes(color).hex()}" {more}/>'


def moved(x, y, z, inside, more=""):
    return f'<Transform translation="{x} {y} {z}" {more}>{inside}</Transform>'


class Stage:
    """A running scene and its renderer."""

    def __init__(self, scene, settings=None, **options):
        self.scene, self.browser = scene, x3drt.Browser(scene, settings=settings)
        self.renderer = OffscreenRenderer(self.browser.world, **options)

    def __getitem__(self, name):
        return self.scene[name]

    @property
    def counters(self):
        return self.renderer.counters

    def frame(self, camera=CAMERA, background=None):
        self.browser.settle(camera, 0)
        return self.renderer.render(camera, background)

    def colors(self, *places, camera=CAMERA):
        """At points (x, y) of the plane z = 0."""
        frame = self.frame(camera)
        return [color_at(frame, *place) for place in places]

    def color(self, x=0.0, y=0.0, camera=CAMERA):
        return color_at(self.frame(camera), x, y)

    def close(self):
        self.renderer.close()
        self.browser.close()


def color_at(frame, x, y):
    return tuple(frame.color[int(32 - 16 * y), int(32 + 16 * x), :3].tolist())


def near(color, expected, levels=3):
    return np.abs(np.subtract(color, expected)).max() <= levels
