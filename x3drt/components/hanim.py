"""The HAnim component, but for HAnimMotion.

Skin and displacers leave a Coordinate's fields as they are: they give it a `deformation`, applied when it is drawn.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from x3drt.components.core import X3DChildNode
from x3drt.components.geometry_base import (
    X3DCoordinateNode,
    X3DDeformableNode,
    X3DGeometricPropertyNode,
    X3DNormalNode,
)
from x3drt.components.grouping import X3DBoundedObject, X3DGroupingNode, X3DTransformFields
from x3drt.core.behaviour import Batch, Context, on, on_batch
from x3drt.core.field_types import (
    MFBool,
    MFFloat,
    MFInt32,
    MFNode,
    MFRotation,
    MFString,
    MFVec3f,
    SFFloat,
    SFInt32,
    SFNode,
    SFRotation,
    SFString,
    SFVec3f,
)
from x3drt.core.fields import INPUT_ONLY, Field
from x3drt.core.node import Node, resolve
from x3drt.core.roles import Grouping
from x3drt.geometry import transforms
from x3drt.geometry.arrays import Floats
from x3drt.geometry.rotations import matrix_from_axis_angle
from x3drt.geometry.shapes.skinning import Influence, Morph, Pose

Deformations = dict[X3DDeformableNode, Callable[[Floats], Floats]]


class _Dependants(dict[Node, dict["X3DDeformerNode", None]]):
    """For each joint and displacer, the running nodes whose deformations follow it."""


class Humanoids(dict["HAnimHumanoid", None]):
    """Those that run."""


def _deform_again(nodes: Batch[Any], _values: Sequence[Any], context: Context) -> None:
    dependants = context.shared(_Dependants)
    for node in nodes:
        for deformer in dependants.get(node, ()):
            context.call_back(deformer)


class X3DNamedPartNode(Node, component="HAnim"):
    description = Field(SFString)
    name = Field(SFString)


class X3DDeformerNode(X3DNamedPartNode):
    _deformed: Sequence[X3DDeformableNode] = ()
    _followed: Sequence[Node] = ()

    def deformations(self) -> tuple[Deformations, list[Node]]:
        """What the node deforms now, and the nodes which that depends on."""
        raise NotImplementedError

    @classmethod
    def on_start(cls, nodes: Batch[Any], context: Context) -> None:
        cls.on_events_processed(nodes, context)

    @classmethod
    def on_stop(cls, nodes: Batch[Any], context: Context) -> None:
        for node in nodes:
            node._apply({}, [], context)

    @classmethod
    def on_events_processed(cls, nodes: Batch[Any], context: Context) -> None:
        for node in nodes:
            node._apply(*node.deformations(), context)

    def _apply(self, deformations: Deformations, followed: list[Node], context: Context) -> None:
        dependants = context.shared(_Dependants)
        if followed != self._followed:
            for node in set(self._followed):
                del dependants[node][self]
                if not dependants[node]:
                    del dependants[node]
            for node in followed:
                dependants.setdefault(node, {})[self] = None
        changed = [*self._deformed, *deformations]
        for target in changed:
            target.deformation = deformations.get(target)
        self._deformed, self._followed = list(deformations), followed
        if changed:
            context.touch(changed)


class HAnimDisplacer(X3DNamedPartNode, X3DGeometricPropertyNode, container_field="displacers"):
    coordIndex = Field(MFInt32)
    displacements = Field(MFVec3f)
    weight = Field(SFFloat, 0)

    _on_change = on_batch("coordIndex", "displacements", "weight")(staticmethod(_deform_again))

    def morph(self, matrix: Floats = transforms.IDENTITY) -> Morph:
        return Morph(self.coordIndex, transforms.transform_vectors(matrix, self.displacements) * self.weight)


def _displacers(nodes: Sequence[Node]) -> list[HAnimDisplacer]:
    return [displacer for node in nodes if (displacer := resolve(node, HAnimDisplacer))]


class HAnimJoint(X3DNamedPartNode, X3DTransformFields, X3DGroupingNode):
    addChildren = Field(MFNode, access=INPUT_ONLY, accepts="HAnimJoint|HAnimSegment")
    children = Field(MFNode, accepts="HAnimJoint|HAnimSegment")
    displacers = Field(MFNode, accepts="HAnimDisplacer")
    limitOrientation = Field(SFRotation, (0, 0, 1, 0))
    llimit = Field(MFFloat, [0, 0, 0])
    removeChildren = Field(MFNode, access=INPUT_ONLY, accepts="HAnimJoint|HAnimSegment")
    skinCoordIndex = Field(MFInt32)
    skinCoordWeight = Field(MFFloat)
    stiffness = Field(MFFloat, [0, 0, 0])
    ulimit = Field(MFFloat, [0, 0, 0])

    _on_change = on_batch(
        *transforms.TransformParts._fields, "center", "children", "displacers", "skinCoordIndex", "skinCoordWeight"
    )(staticmethod(_deform_again))


class HAnimSite(X3DNamedPartNode, X3DTransformFields, X3DGroupingNode):
    pass


class HAnimSegment(X3DDeformerNode, X3DGroupingNode):
    centerOfMass = Field(SFVec3f, (0, 0, 0))
    coord = Field(SFNode, accepts="Coordinate|CoordinateDouble")
    displacers = Field(MFNode, accepts="HAnimDisplacer")
    mass = Field(SFFloat, 0)
    momentsOfInertia = Field(MFFloat, [0] * 9)

    def deformations(self) -> tuple[Deformations, list[Node]]:
        coord, displacers = resolve(self.coord, X3DCoordinateNode), _displacers(self.displacers)
        pose = Pose([], [displacer.morph() for displacer in displacers if displacer.weight])
        return {coord: pose.move_points} if coord and pose.morphs else {}, [*displacers]

    @on("coord", "displacers")
    def _on_change(self, _value: object, context: Context) -> None:
        context.call_back(self)


class HAnimHumanoid(X3DDeformerNode, X3DTransformFields, X3DChildNode, X3DBoundedObject, Grouping):
    info = Field(MFString)
    jointBindingPositions = Field(MFVec3f)
    jointBindingRotations = Field(MFRotation)
    jointBindingScales = Field(MFVec3f)
    joints = Field(MFNode, accepts="HAnimJoint")
    loa = Field(SFInt32, -1)
    motions = Field(MFNode, accepts="HAnimMotion")
    motionsEnabled = Field(MFBool)
    segments = Field(MFNode, accepts="HAnimSegment")
    sites = Field(MFNode, accepts="HAnimSite")
    skeletalConfiguration = Field(SFString, "BASIC")
    skeleton = Field(MFNode, accepts="HAnimJoint|HAnimSite")
    skin = Field(MFNode, accepts="Group|Transform|Shape|IndexedFaceSet")
    skinBindingCoords = Field(SFNode, accepts="Coordinate|CoordinateDouble")
    skinBindingNormals = Field(SFNode, accepts="X3DNormalNode")
    skinCoord = Field(SFNode, accepts="Coordinate|CoordinateDouble")
    skinNormal = Field(SFNode, accepts="X3DNormalNode")
    version = Field(SFString, "2.0")
    viewpoints = Field(MFNode, accepts="HAnimSite")

    shortfall = "`skinBindingCoords` and `skinBindingNormals` are not used, and geometry in `skin` needs a Shape"

    def group_members(self) -> Sequence[Node]:
        return *self.skeleton, *self.skin, *self.viewpoints

    def joint_parents(self) -> dict[HAnimJoint, HAnimJoint | None]:
        """The joints of the skeleton, each after its parent."""
        parents: dict[HAnimJoint, HAnimJoint | None] = {}
        waiting: list[tuple[Node, HAnimJoint | None]] = [(node, None) for node in self.skeleton]
        while waiting:
            node, parent = waiting.pop()
            joint = resolve(node, HAnimJoint)
            if joint is not None and joint not in parents:
                parents[joint] = parent
                waiting += [(child, joint) for child in joint.children]
        return parents

    def deformations(self) -> tuple[Deformations, list[Node]]:
        coord, normal = resolve(self.skinCoord, X3DCoordinateNode), resolve(self.skinNormal, X3DNormalNode)
        if coord is None:
            return {}, []
        pose, matrices = Pose([], []), self._joint_matrices()
        followed: list[Node] = [*matrices]
        for joint, matrix in matrices.items():
            displacers = _displacers(joint.displacers)
            followed += displacers
            pose.morphs.extend(displacer.morph(matrix) for displacer in displacers if displacer.weight)
            if len(joint.skinCoordIndex):
                pose.influences.append(Influence(matrix, joint.skinCoordIndex, joint.skinCoordWeight))
        return {coord: pose.move_points} | ({normal: pose.turn_normals} if normal else {}), followed

    @classmethod
    def on_start(cls, nodes: Batch[Any], context: Context) -> None:
        context.shared(Humanoids).update(dict.fromkeys(nodes))
        super().on_start(nodes, context)

    @classmethod
    def on_stop(cls, nodes: Batch[Any], context: Context) -> None:
        for node in nodes:
            context.shared(Humanoids).pop(node, None)
        super().on_stop(nodes, context)

    @on(
        "skeleton", "joints", "skinCoord", "skinNormal",
        "jointBindingPositions", "jointBindingRotations", "jointBindingScales",
    )  # fmt: skip
    def _on_change(self, _value: object, context: Context) -> None:
        context.call_back(self)

    def _joint_matrices(self) -> dict[HAnimJoint, Floats]:
        """From the skin at rest to the humanoid's frame."""
        parents = self.joint_parents()
        if not parents:
            return {}
        matrices: dict[HAnimJoint, Floats] = {}
        for (joint, parent), local in zip(parents.items(), HAnimJoint.local_matrices(Batch(parents)), strict=True):
            matrices[joint] = local if parent is None else matrices[parent] @ local
        for node, binding in zip(self.joints, self._bindings(), strict=False):
            if (listed := resolve(node, HAnimJoint)) in matrices:
                matrices[listed] = matrices[listed] @ binding
        return matrices

    def _bindings(self) -> Floats:
        lists = self.jointBindingPositions, self.jointBindingRotations, self.jointBindingScales
        positions, rotations, scales = (
            np.vstack([given, np.tile(default, (max(map(len, lists)) - len(given), 1))])
            for given, default in zip(lists, [(0, 0, 0), (0, 0, 1, 0), (1, 1, 1)], strict=True)
        )
        return transforms.affine(matrix_from_axis_angle(rotations) * scales[:, None], positions)
