"""The Followers component: outputs that move smoothly to each new destination."""

import math
from typing import Any, ClassVar

import numpy as np

from x3drt.components.core import X3DChildNode
from x3drt.core.behaviour import Batch, Context, on
from x3drt.core.field_types import (
    FieldType,
    MFVec2f,
    MFVec3f,
    SFBool,
    SFColor,
    SFFloat,
    SFInt32,
    SFRotation,
    SFTime,
    SFVec2f,
    SFVec3f,
)
from x3drt.core.fields import INITIALIZE_ONLY, INPUT_ONLY, OUTPUT_ONLY, Field
from x3drt.geometry import blending
from x3drt.geometry.arrays import Floats

#: What a damper's `tolerance` of -1 stands for.
_USUAL_TOLERANCE = 1e-4
_HIGHEST_ORDER = 5


def _fields(kind: FieldType[Any], initial: object = None) -> tuple[Field[Any], ...]:
    """A follower's two initial values, its two inputs and its output."""
    accesses = INITIALIZE_ONLY, INITIALIZE_ONLY, INPUT_ONLY, INPUT_ONLY, OUTPUT_ONLY
    return tuple(Field(kind, initial, access) for access in accesses)


class X3DFollowerNode(X3DChildNode, component="Followers"):
    isActive = Field(SFBool, access=OUTPUT_ONLY)
    #: Each kind of follower declares these again, with its own type.
    set_destination: Field[Any] = Field(SFFloat, access=INPUT_ONLY)
    set_value: Field[Any] = Field(SFFloat, access=INPUT_ONLY)

    space: ClassVar[blending.Space] = blending.LINEAR

    #: Encoded values, each (n, width), from the one that the output is leaving to the destination.
    _stages: tuple[Floats, ...] = ()
    _moving = False

    @classmethod
    def on_start(cls, nodes: Batch[Any], context: Context) -> None:
        for node in nodes:
            node._jump(node.initialValue, context)
            if not np.array_equal(node.initialValue, node.initialDestination):
                node._aim(node.initialDestination, context)

    @classmethod
    def on_stop(cls, nodes: Batch[Any], context: Context) -> None:
        for node in nodes:
            node._moving = False

    @classmethod
    def on_tick(cls, nodes: Batch[Any], context: Context) -> None:
        with np.errstate(all="ignore"):
            for node in nodes:
                if node._moving:
                    output, arrived = node._advance(context.now)
                    node._send(output, context)
                    node._set_moving(not arrived, context)

    @on("set_value")
    def _on_value(self, value: object, context: Context) -> None:
        self._jump(value, context)

    @on("set_destination")
    def _on_destination(self, value: object, context: Context) -> None:
        self._aim(value, context)

    def _jump(self, value: object, context: Context) -> None:
        self._rest_at(self._encode(value))
        context.emit(self, "value_changed", value)
        self._set_moving(False, context)

    def _aim(self, value: object, context: Context) -> None:
        destination = self._encode(value)
        if not self._stages or destination.shape != self._stages[-1].shape:
            self._jump(value, context)  # lists of different lengths have nothing between them
        else:
            self._head_for(destination, context.now)
            self._set_moving(True, context)

    def _encode(self, value: object) -> Floats:
        width = self.node_fields["value_changed"].type.width
        return self.space.encode(np.array(value, np.float64).reshape(-1, width))

    def _send(self, encoded: Floats, context: Context) -> None:
        value = self.space.decode(encoded)
        context.emit(self, "value_changed", value.item() if value.size == 1 else value)

    def _set_moving(self, moving: bool, context: Context) -> None:
        if moving != self._moving:
            self._moving = moving
            context.emit(self, "isActive", moving)

    def _rest_at(self, value: Floats) -> None:
        raise NotImplementedError

    def _head_for(self, destination: Floats, now: float) -> None:
        raise NotImplementedError

    def _advance(self, now: float) -> tuple[Floats, bool]:
        """The output, and whether it has arrived."""
        raise NotImplementedError


class X3DChaserNode(X3DFollowerNode):
    """Each change of destination eases in over `duration`, and changes that overlap add up."""

    duration = Field(SFTime, 1, INITIALIZE_ONLY)

    #: When each stage but the first became the destination.
    _times: tuple[float, ...] = ()

    def _rest_at(self, value: Floats) -> None:
        self._stages, self._times = (value,), ()

    def _head_for(self, destination: Floats, now: float) -> None:
        if self._times[-1:] == (now,):
            self._stages, self._times = self._stages[:-1], self._times[:-1]
        self._stages, self._times = (*self._stages, destination), (*self._times, now)

    def _advance(self, now: float) -> tuple[Floats, bool]:
        over = sum(not now - time < self.duration for time in self._times)
        self._stages, self._times = self._stages[over:], self._times[over:]
        if not self._times:
            return self._stages[0], True
        progress = (1 - np.cos(np.pi * ((now - np.array(self._times)) / self.duration).clip(0, 1))) / 2
        weights = -np.diff(progress, prepend=1, append=0)
        return self.space.mean(np.array(self._stages)[weights > 0], weights[weights > 0]), False


class X3DDamperNode(X3DFollowerNode):
    """A chain of `order` filters, each of which closes in on the one before it with the time constant `tau`."""

    order = Field(SFInt32, 3, INITIALIZE_ONLY)
    tau = Field(SFTime, 0.3)
    tolerance = Field(SFFloat, -1)

    _time = 0.0

    def _rest_at(self, value: Floats) -> None:
        self._stages = (value,) * (min(max(self.order, 0), _HIGHEST_ORDER) + 1)

    def _head_for(self, destination: Floats, now: float) -> None:
        self._stages = (*self._stages[:-1], destination)
        if not self._moving:
            self._time = now

    def _advance(self, now: float) -> tuple[Floats, bool]:
        kept = np.array(math.exp(min(self._time - now, 0) / self.tau) if self.tau > 0 else 0.0)
        destination = self._stages[-1]
        stages = [destination]
        for stage in self._stages[-2::-1]:
            stages.append(self.space.blend(stages[-1], stage, kept))
        self._stages, self._time = tuple(stages[::-1]), now
        # A blend to its very end gives the destination in the form nearest to each stage: q and -q are one rotation.
        gaps = self.space.blend(np.array(stages), np.array([destination] * len(stages)), np.array(1.0)) - stages
        gap = np.linalg.norm(gaps, axis=-1).max(initial=0)
        if gap > (self.tolerance if self.tolerance >= 0 else _USUAL_TOLERANCE):
            return stages[-1], False
        self._rest_at(destination)
        return destination, True


class ScalarChaser(X3DChaserNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(SFFloat)


class ScalarDamper(X3DDamperNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(SFFloat)


class PositionChaser(X3DChaserNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(SFVec3f)


class PositionDamper(X3DDamperNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(SFVec3f)


class PositionChaser2D(X3DChaserNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(SFVec2f)


class PositionDamper2D(X3DDamperNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(SFVec2f)


class OrientationChaser(X3DChaserNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(SFRotation, (0, 1, 0, 0))
    space = blending.ROTATION


class OrientationDamper(X3DDamperNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(SFRotation, (0, 1, 0, 0))
    space = blending.ROTATION


class ColorChaser(X3DChaserNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(SFColor, (0.8, 0.8, 0.8))
    space = blending.COLOR


class ColorDamper(X3DDamperNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(SFColor, (0.8, 0.8, 0.8))
    space = blending.COLOR


class CoordinateChaser(X3DChaserNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(MFVec3f, [0, 0, 0])


class CoordinateDamper(X3DDamperNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(MFVec3f, [0, 0, 0])


class TexCoordChaser2D(X3DChaserNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(MFVec2f)


class TexCoordDamper2D(X3DDamperNode):
    initialDestination, initialValue, set_destination, set_value, value_changed = _fields(MFVec2f)
