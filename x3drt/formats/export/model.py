"""A flat model, in glTF's terms: colours are linear, and vertex colours tint the surface."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from x3drt.core.field_types import Vector
from x3drt.geometry import transforms
from x3drt.geometry.arrays import Array, Floats
from x3drt.geometry.bounds import around_bounds
from x3drt.geometry.mesh import Mesh


class Picture(NamedTuple):
    """A PNG or JPEG file."""

    data: bytes
    media_type: str


class Layer(NamedTuple):
    """A texture on a surface. The modes and filters have the names of TextureProperties."""

    picture: Picture
    #: Which of the mesh's `tex_coords` it uses.
    coordinates: int = 0
    boundary_modes: tuple[str, str] = ("REPEAT", "REPEAT")
    magnification: str = "DEFAULT"
    minification: str = "DEFAULT"


class Surface(NamedTuple):
    name: str = ""
    color: Vector = (1.0, 1.0, 1.0, 1.0)
    lit: bool = False
    metallic: float = 0.0
    roughness: float = 1.0
    emissive: Vector = (0.0, 0.0, 0.0)
    #: OPAQUE, MASK or BLEND.
    alpha_mode: str = "OPAQUE"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    color_layer: Layer | None = None
    metallic_roughness_layer: Layer | None = None
    emissive_layer: Layer | None = None
    normal_layer: Layer | None = None
    occlusion_layer: Layer | None = None


class Group(NamedTuple):
    name: str
    #: An earlier group, or -1.
    parent: int


class Part(NamedTuple):
    """A mesh with a surface, and each place where it stands. The mesh's `origin` is zero."""

    name: str
    mesh: Mesh
    surface: Surface
    #: (n, 4, 4), to the model's coordinates.
    matrices: Floats
    #: For each place, the group that it is listed under, or -1. Groups move nothing.
    groups: list[int]
    #: A record of numbers for each vertex, which glTF keeps as property attributes. All parts have the same fields.
    properties: Array | None = None


@dataclass
class Model:
    parts: list[Part] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    #: A line for the file's header, such as where on the Earth its origin lies.
    note: str = ""

    def bounds(self) -> Floats | None:
        """A low and a high corner around everything, or None if there is nothing."""
        if not self.parts:
            return None
        own = {mesh: mesh.bounds() for mesh in {part.mesh for part in self.parts}}
        local = np.repeat([own[part.mesh] for part in self.parts], [len(part.matrices) for part in self.parts], 0)
        boxes = transforms.transform_bounds(np.concatenate([part.matrices for part in self.parts]), local)
        return around_bounds(boxes)

    def moved(self, matrix: Floats) -> "Model":
        return Model([part._replace(matrices=matrix @ part.matrices) for part in self.parts], self.groups, self.note)

    def clipped(self, planes: Floats) -> "Model":
        """What lies inside all the planes, (k, 4), where `plane @ (x, y, z, 1) >= 0`. Triangles are cut."""
        return Model([piece for part in self.parts for piece in _clip(part, planes)], self.groups, self.note)


def _clip(part: Part, planes: Floats) -> list[Part]:
    from x3drt.geometry.clipping import clip_mesh

    local, bounds = planes @ part.matrices, part.mesh.bounds()
    middle = local[..., :3] @ bounds.mean(0) + local[..., 3]
    reach = np.abs(local[..., :3]) @ ((bounds[1] - bounds[0]) / 2)
    inside, groups = (middle >= reach).all(1), np.array(part.groups)
    pieces = [part._replace(matrices=part.matrices[inside], groups=groups[inside].tolist())] if inside.any() else []
    for at in np.flatnonzero(~inside & (middle >= -reach).all(1)).tolist():
        if (mesh := clip_mesh(part.mesh, local[at])) is not None:
            pieces.append(part._replace(mesh=mesh, matrices=part.matrices[at, None], groups=[part.groups[at]]))
    return pieces
