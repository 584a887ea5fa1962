"""The Navigation component."""

from typing import Any

import numpy as np

from x3drt.components.core import X3DBindableNode
from x3drt.components.grouping import X3DGroupingNode, column
from x3drt.core.behaviour import Batch, Context
from x3drt.core.field_types import (
    MFFloat,
    MFString,
    SFBool,
    SFFloat,
    SFInt32,
    SFNode,
    SFRotation,
    SFString,
    SFTime,
    SFVec3f,
)
from x3drt.core.fields import INITIALIZE_ONLY, OUTPUT_ONLY, Field
from x3drt.core.roles import Sight, ViewDependent
from x3drt.geometry import transforms
from x3drt.geometry.arrays import Floats, Ints
from x3drt.geometry.rotations import matrix_from_axis_angle


class X3DViewpointNode(X3DBindableNode, component="Navigation"):
    description = Field(SFString)
    orientation = Field(SFRotation, (0, 0, 1, 0))
    nearDistance = Field(SFFloat, -1)
    farDistance = Field(SFFloat, -1)
    jump = Field(SFBool, True)
    retainUserOffsets = Field(SFBool, False)
    viewAll = Field(SFBool, False)
    navigationInfo = Field(SFNode, accepts="NavigationInfo")

    binding_stack = "viewpoint"

    def eye_matrix(self) -> Floats:
        """From the viewer's frame to the one that the node stands in."""
        raise NotImplementedError

    def pivot(self) -> Floats:
        """The centre of rotation, in the frame that the node stands in."""
        raise NotImplementedError


class X3DCartesianViewpointNode(X3DViewpointNode):
    position = Field(SFVec3f, (0, 0, 10))
    centerOfRotation = Field(SFVec3f, (0, 0, 0))

    def eye_matrix(self) -> Floats:
        return transforms.affine(matrix_from_axis_angle(self.orientation), self.position)

    def pivot(self) -> Floats:
        return np.array(self.centerOfRotation)


class Viewpoint(X3DCartesianViewpointNode):
    fieldOfView = Field(SFFloat, 0.7854)


class OrthoViewpoint(X3DCartesianViewpointNode):
    fieldOfView = Field(MFFloat, [-1, -1, 1, 1])


class NavigationInfo(X3DBindableNode, component="Navigation"):
    type = Field(MFString, ["EXAMINE", "ANY"])
    avatarSize = Field(MFFloat, [0.25, 1.6, 0.75])
    headlight = Field(SFBool, True)
    speed = Field(SFFloat, 1)
    visibilityLimit = Field(SFFloat, 0)
    transitionType = Field(MFString, ["LINEAR"])
    transitionTime = Field(SFTime, 1)
    transitionComplete = Field(SFBool, access=OUTPUT_ONLY)

    binding_stack = "navigation"


class LOD(X3DGroupingNode, ViewDependent, component="Navigation"):
    center = Field(SFVec3f, (0, 0, 0), INITIALIZE_ONLY)
    range = Field(MFFloat, access=INITIALIZE_ONLY)
    forceTransitions = Field(SFBool, False, INITIALIZE_ONLY)
    level_changed = Field(SFInt32, -1, OUTPUT_ONLY)

    chooses = True

    @classmethod
    def on_view(cls, sight: Sight, context: Context) -> None:
        nodes = sight.nodes
        version = context.version(cls, "center", "range", "children")
        centers, ranges = nodes.keep("ranges", version, lambda: (column(nodes, "center"), _switching_ranges(sight)))
        viewer = transforms.inverse(sight.eye_from_local)[:, :3, 3]
        levels = (np.linalg.norm(viewer - centers, axis=1)[:, None] >= ranges).sum(1)
        sight.choices = levels
        announce_levels(sight, levels, context)


def announce_levels(sight: Sight, levels: Ints, context: Context) -> None:
    """Sends `level_changed` where it has. Of a node's shown instances, the one with the lowest level speaks."""
    nodes = sight.nodes
    shown = np.where(sight.shown, levels, -1)
    before = nodes.keep("levels", None, lambda: np.full(len(nodes), -2))
    moved = {nodes[index] for index in np.flatnonzero(shown != before).tolist()}
    before[:] = shown
    if moved:
        instances = nodes.keep("instances", None, lambda: _instances(nodes))
        lowest = {node: min(shown[instances[node]].tolist(), key=lambda level: (level < 0, level)) for node in moved}
        changed = [node for node in sorted(moved, key=instances.__getitem__) if -1 < lowest[node] != node.level_changed]
        context.send(changed, "level_changed", [lowest[node] for node in changed])


def _instances(nodes: Batch[Any]) -> dict[Any, list[int]]:
    instances: dict[Any, list[int]] = {}
    for index, node in enumerate(nodes):
        instances.setdefault(node, []).append(index)
    return instances


def _switching_ranges(sight: Sight) -> Floats:
    """A row per node, padded with infinity; ranges past the last child's are left out."""
    lists = [node.range[: max(len(node.children) - 1, 0)] for node in sight.nodes]
    ranges = np.full((len(lists), max(map(len, lists))), np.inf)
    for row, own in zip(ranges, lists, strict=True):
        row[: len(own)] = own
    return ranges
