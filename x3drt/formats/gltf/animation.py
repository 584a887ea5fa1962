"""glTF node animation as TimeSensors, interpolators and ROUTEs."""

from collections.abc import Mapping

import numpy as np

from x3drt.components.interpolation import OrientationInterpolator, PositionInterpolator
from x3drt.components.time import TimeSensor
from x3drt.core.node import Node
from x3drt.core.routes import Route
from x3drt.formats.gltf import schema
from x3drt.formats.gltf.document import Document
from x3drt.geometry.arrays import Floats
from x3drt.geometry.rotations import axis_angle_from_quaternion

_PATHS = ("translation", "rotation", "scale")
_SPLINE_STEPS = 8


def animate(document: Document, targets: Mapping[int, Node]) -> tuple[list[Node], list[Route]]:
    """Each animation loops. One that moves what an earlier one moves is an alternative, and starts disabled."""
    nodes: list[Node] = []
    routes: list[Route] = []
    moving: set[schema.ChannelTarget] = set()
    for number, animation in enumerate(document.json.animations):
        channels = [one for one in animation.channels if one.target.path in _PATHS and one.target.node in targets]
        if document.json.skins or any(one.target.path not in _PATHS for one in animation.channels):
            document.warn("only the nodes of a glTF are animated; skins and morph targets keep their first pose")
        tracks = [_track(document, animation.samplers[channel.sampler]) for channel in channels]
        if not tracks:
            continue
        duration = max(float(times[-1]) for times, _ in tracks) or 1.0
        enabled = moving.isdisjoint(channel.target for channel in channels)
        moving.update(channel.target for channel in channels if enabled)
        name = animation.name or f"Animation{number}"
        clock = TimeSensor(DEF=name, cycleInterval=duration, loop=True, enabled=enabled)
        nodes.append(clock)
        for channel, (times, values) in zip(channels, tracks, strict=True):
            assert channel.target.node is not None
            if channel.target.path == "rotation":
                node: Node = OrientationInterpolator(key=times / duration, keyValue=axis_angle_from_quaternion(values))
            else:
                node = PositionInterpolator(key=times / duration, keyValue=values)
            nodes.append(node)
            routes.append(Route.between(clock, "fraction_changed", node, "set_fraction"))
            routes.append(Route.between(node, "value_changed", targets[channel.target.node], channel.target.path))
    return nodes, routes


def _track(document: Document, keyframes: schema.Keyframes) -> tuple[Floats, Floats]:
    """Times and values between which straight interpolation is right."""
    times, values = document.floats(keyframes.input)[:, 0], document.floats(keyframes.output)
    spline = keyframes.interpolation == "CUBICSPLINE"
    if len(values) != len(times) * (3 if spline else 1) or not np.isfinite(times).all():
        raise ValueError("the times of an animation do not match its values")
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
