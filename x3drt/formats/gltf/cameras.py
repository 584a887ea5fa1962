"""glTF cameras as Viewpoints."""

import math

from x3drt.components.navigation import OrthoViewpoint, Viewpoint
from x3drt.core.node import Node
from x3drt.formats.gltf import schema


def viewpoints(camera: schema.Camera) -> list[Node]:
    common = {"description": camera.name or "", "position": (0, 0, 0)}
    if lens := camera.perspective:
        smaller_angle = 2 * math.atan(math.tan(lens.yfov / 2) * min(lens.aspectRatio or 1, 1))
        return [Viewpoint("", fieldOfView=smaller_angle, **common)]
    if box := camera.orthographic:
        return [OrthoViewpoint("", fieldOfView=(-box.xmag, -box.ymag, box.xmag, box.ymag), **common)]
    return []
