"""The Time component."""

from x3drt.components.core import X3DChildNode, X3DSensorNode
from x3drt.core.field_types import SFBool, SFFloat, SFString, SFTime
from x3drt.core.fields import OUTPUT_ONLY, Field


class X3DTimeDependentNode(X3DChildNode, component="Time"):
    description = Field(SFString)
    elapsedTime = Field(SFTime, access=OUTPUT_ONLY)
    isActive = Field(SFBool, access=OUTPUT_ONLY)
    isPaused = Field(SFBool, access=OUTPUT_ONLY)
    pauseTime = Field(SFTime, 0)
    resumeTime = Field(SFTime, 0)
    startTime = Field(SFTime, 0)
    stopTime = Field(SFTime, 0)


class TimeSensor(X3DTimeDependentNode, X3DSensorNode):
    cycleInterval = Field(SFTime, 1.0)
    cycleTime = Field(SFTime, access=OUTPUT_ONLY)
    fraction_changed = Field(SFFloat, access=OUTPUT_ONLY)
    loop = Field(SFBool, False)
    time = Field(SFTime, access=OUTPUT_ONLY)
