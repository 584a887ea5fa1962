"""The EventUtilities component."""

from typing import Any

import numpy as np

from x3drt.components.core import X3DChildNode
from x3drt.core.behaviour import Context, on
from x3drt.core.field_types import MFBool, MFFloat, MFInt32, SFBool, SFFloat, SFInt32, SFTime
from x3drt.core.fields import INPUT_ONLY, OUTPUT_ONLY, Field


class BooleanFilter(X3DChildNode, component="EventUtilities"):
    set_boolean = Field(SFBool, access=INPUT_ONLY)
    inputFalse = Field(SFBool, access=OUTPUT_ONLY)
    inputNegate = Field(SFBool, access=OUTPUT_ONLY)
    inputTrue = Field(SFBool, access=OUTPUT_ONLY)

    @on("set_boolean")
    def _filter(self, value: bool, context: Context) -> None:
        context.emit(self, "inputTrue" if value else "inputFalse", value)
        context.emit(self, "inputNegate", not value)


class BooleanToggle(X3DChildNode, component="EventUtilities"):
    set_boolean = Field(SFBool, access=INPUT_ONLY)
    toggle = Field(SFBool, False)

    @on("set_boolean")
    def _toggle(self, value: bool, context: Context) -> None:
        if value:
            context.emit(self, "toggle", not self.toggle)


class X3DTriggerNode(X3DChildNode, component="EventUtilities"):
    pass


class BooleanTrigger(X3DTriggerNode):
    set_triggerTime = Field(SFTime, access=INPUT_ONLY)
    triggerTrue = Field(SFBool, access=OUTPUT_ONLY)

    @on("set_triggerTime")
    def _trigger(self, _time: float, context: Context) -> None:
        context.emit(self, "triggerTrue", True)


class IntegerTrigger(X3DTriggerNode):
    set_boolean = Field(SFBool, access=INPUT_ONLY)
    integerKey = Field(SFInt32, -1)
    triggerValue = Field(SFInt32, access=OUTPUT_ONLY)

    @on("set_boolean")
    def _trigger(self, value: bool, context: Context) -> None:
        if value:
            context.emit(self, "triggerValue", self.integerKey)


class TimeTrigger(X3DTriggerNode):
    set_boolean = Field(SFBool, access=INPUT_ONLY)
    triggerTime = Field(SFTime, access=OUTPUT_ONLY)

    @on("set_boolean")
    def _trigger(self, _value: bool, context: Context) -> None:
        context.emit(self, "triggerTime", context.now)


class X3DSequencerNode(X3DChildNode, component="EventUtilities"):
    key = Field(MFFloat)
    set_fraction = Field(SFFloat, access=INPUT_ONLY)
    next = Field(SFBool, access=INPUT_ONLY)
    previous = Field(SFBool, access=INPUT_ONLY)

    keyValue: Any
    #: The place and the value that were last sent.
    _index = 0
    _sent: object = None

    @on("set_fraction")
    def _on_fraction(self, fraction: float, context: Context) -> None:
        """Sends a value once on entering the span of its key."""
        keys = self.key[: len(self.keyValue)]
        with np.errstate(over="ignore"):
            index = max(int(keys.searchsorted(np.float32(fraction), "right")) - 1, 0)
        if len(keys) and (index, self.keyValue[index]) != (self._index, self._sent):
            self._select(index, context)

    @on("next")
    def _on_next(self, step: bool, context: Context) -> None:
        if step:
            self._select(self._index + 1, context)

    @on("previous")
    def _on_previous(self, step: bool, context: Context) -> None:
        if step:
            self._select(self._index - 1, context)

    def _select(self, index: int, context: Context) -> None:
        if len(self.keyValue):
            self._index = index % len(self.keyValue)
            self._sent = self.keyValue[self._index].item()
            context.emit(self, "value_changed", self._sent)


class BooleanSequencer(X3DSequencerNode):
    keyValue = Field(MFBool)
    value_changed = Field(SFBool, access=OUTPUT_ONLY)


class IntegerSequencer(X3DSequencerNode):
    keyValue = Field(MFInt32)
    value_changed = Field(SFInt32, access=OUTPUT_ONLY)
