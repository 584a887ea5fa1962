"""glTF animation as TimeSensors, interpolators and ROUTEs."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from x3drt.components.interpolation import (
    CoordinateInterpolator,
    NormalInterpolator,
    OrientationInterpolator,
    PositionInterpolator,
)
from x3drt.components.time import TimeSensor
from x3drt.core.node import Node
from x3drt.core.routes import Route
from x3drt.formats.gltf import schema
from x3drt.formats.gltf.deformation import morphed
from x3drt.formats.gltf.document import Document
from x3drt.formats.gltf.vertices import Vertices
from x3drt.geometry.arrays import Floats
from x3drt.geometry.rotations import axis_angle_from_quaternion

if TYPE_CHECKING:
    from x3drt.formats.gltf.graph import Graph

_PATHS = ("translation", "rotation", "scale", "weights")
_SPLINE_STEPS = 8
#: An interpolator holds a whole mesh for every key. A morph that would need more vertices than this stands still.
_MOST_MORPHED_VERTICES = 10_000_000
#: By attribute: the geometry's field, that node's field, and the interpolator for it.
_MORPHED = {"POSITION": ("coord", "point", CoordinateInterpolator), "NORMAL": ("normal", "vector", NormalInterpolator)}


def animate(graph: "Graph") -> tuple[list[Node], list[Route]]:
    """Each animation loops. One that moves what an earlier one moves is an alternative, and starts disabled."""
    document = graph.document
    nodes: list[Node] = []
    routes: list[Route] = []
    moving: set[schema.ChannelTarget] = set()
    if document.json.skins:
        document.warn("skins are not animated; they keep their first pose")
    for number, animation in enumerate(document.json.animations):
        channels = [
            one for one in animation.channels if one.target.path in _PATHS and one.target.node in graph.transforms
        ]
        tracks = [_track(document, animation.samplers[channel.sampler]) for channel in channels]
        if not tracks:
            continue
        duration = max(*(float(times[-1]) for times, _ in tracks), 0) or 1.0
        enabled = moving.isdisjoint(channel.target for channel in channels)
        moving.update(channel.target for channel in channels if enabled)
        clock = TimeSensor(animation.name or f"Animation{number}", cycleInterval=duration, loop=True, enabled=enabled)
        nodes.append(clock)
        for channel, (times, values) in zip(channels, tracks, strict=True):
            for kind, key_values, target, field in _movers(graph, channel.target, values):
                nodes.append(kind(key=times / duration, keyValue=key_values))
                routes.append(Route.between(clock, "fraction_changed", nodes[-1], "set_fraction"))
                routes.append(Route.between(nodes[-1], "value_changed", target, field))
    return nodes, routes


def _movers(
    graph: "Graph", target: schema.ChannelTarget, values: Floats
) -> Iterator[tuple[type[Node], Floats, Node, str]]:
    """The kind and the values of each interpolator that a channel needs, and where its events go."""
    assert target.node is not None
    if target.path == "rotation":
        yield OrientationInterpolator, axis_angle_from_quaternion(values), graph.transforms[target.node], target.path
    elif target.path != "weights":
        yield PositionInterpolator, values, graph.transforms[target.node], target.path
    else:
        node = graph.document.json.nodes[target.node]
        for shape, primitive, _ in (one for one in graph.origins if one.node is node and node.skin is None):
            vertices = Vertices(graph.document, primitive)
            if vertices.count * len(values) > _MOST_MORPHED_VERTICES:
                graph.document.warn("a morph animation is too large to play")
                continue
            for name, frames in morphed(vertices, values).items():
                holder, field, kind = _MORPHED[name]
                yield kind, frames.reshape(-1, 3), getattr(shape.geometry, holder), field


def _track(document: Document, keyframes: schema.Keyframes) -> tuple[Floats, Floats]:
    """Times, and a row of values for each, between which straight interpolation is right."""
    times, values = document.floats(keyframes.input)[:, 0], document.floats(keyframes.output)
    spline = keyframes.interpolation == "CUBICSPLINE"
    rows = len(times) * (3 if spline else 1)
    if (
        not rows
        or (len(values) % rows if values.shape[1] == 1 else len(values) != rows)
        or not np.isfinite(times).all()
    ):
        raise ValueError("the times of an animation do not match its values")
    values = values.reshape(rows, -1)
    if keyframes.interpolation == "STEP":
        return times.repeat(2)[1:], values.repeat(2, 0)[:-1]
    return _sampled_spline(times, values) if spline else (times, values)


def _sampled_spline(times: Floats, values: Floats) -> tuple[Floats, Floats]:
    arriving, points, leaving = (values[at::3, None] for at in range(3))
    spans = np.diff(times)[:, None, None]
    t = (np.arange(_SPLINE_STEPS) / _SPLINE_STEPS)[:, None]
    ease = t * t * (3 - 2 * t)
    samples = points[:-1] * (1 - ease) + points[1:] * ease
    samples += spans * t * (1 - t) * (leaving[:-1] * (1 - t) - arriving[1:] * t)
    sample_times = np.append(times[:-1, None, None] + spans * t, times[-1])
    return sample_times, np.vstack([samples.reshape(-1, values.shape[1]), points[-1]])
