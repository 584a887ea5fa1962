"""Which reader a file goes to. The first bytes decide; the name matters only where a format has no mark."""

from x3drt.core.scene import Scene
from x3drt.formats.source import Source


def read_scene(source: Source) -> Scene:
    raise source.error("not a format that x3drt reads")
