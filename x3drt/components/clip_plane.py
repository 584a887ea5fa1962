"""ClipPlane, of the Rendering component."""

from x3drt.components.core import X3DChildNode
from x3drt.core.field_types import SFBool, SFVec4f
from x3drt.core.fields import Field


class ClipPlane(X3DChildNode, component="Rendering"):
    enabled = Field(SFBool, True)
    plane = Field(SFVec4f, (0, 1, 0, 0))

    #: Like a LocalFog, it acts on its siblings and all below them.
    table_role = "effect"
