"""The Scripting component."""

from x3drt.components.core import X3DChildNode
from x3drt.components.networking import X3DUrlObject
from x3drt.core.field_types import SFBool
from x3drt.core.fields import INITIALIZE_ONLY, Field


class Script(X3DChildNode, X3DUrlObject, component="Scripting"):
    """Each Script in a file is of its own subclass, `Script.derive("Script", fields)`.

    Source that is written in the file is an entry of `url` with the `ecmascript:` scheme.
    """

    directOutput = Field(SFBool, False, INITIALIZE_ONLY)
    mustEvaluate = Field(SFBool, False, INITIALIZE_ONLY)
