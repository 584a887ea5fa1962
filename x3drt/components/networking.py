"""The Networking component."""

from collections.abc import Sequence
from typing import Any

from x3drt.components.core import X3DChildNode
from x3drt.components.grouping import X3DBoundedObject
from x3drt.core.behaviour import Batch, Context, on_batch
from x3drt.core.field_types import MFString, SFBool, SFString, SFTime
from x3drt.core.fields import Field
from x3drt.core.node import Node
from x3drt.core.roles import ALL_MEMBERS, NO_MEMBER, Grouping, Loadable


class X3DUrlObject(Node, component="Networking"):
    url = Field(MFString)
    load = Field(SFBool, True)
    description = Field(SFString)
    autoRefresh = Field(SFTime, 0)
    autoRefreshTimeLimit = Field(SFTime, 3600)


class X3DLoadedUrlObject(X3DUrlObject, Loadable):
    """A node whose `url` goes through the pager for as long as `load` is TRUE."""

    def content_urls(self) -> Sequence[str]:
        return self.url

    @classmethod
    def on_start(cls, nodes: Batch[Any], context: Context) -> None:
        context.keep_loaded(nodes, [node.load for node in nodes])

    @classmethod
    def on_stop(cls, nodes: Batch[Any], context: Context) -> None:
        context.keep_loaded(nodes, [False] * len(nodes))

    @on_batch("load")
    @staticmethod
    def _on_load(nodes: Batch[Any], load: Sequence[bool], context: Context) -> None:
        context.keep_loaded(nodes, load)

    @on_batch("url")
    @staticmethod
    def _on_url(nodes: Batch[Any], _urls: Sequence[object], context: Context) -> None:
        context.reload(nodes)
        context.keep_loaded(nodes, [node.load for node in nodes])


class Inline(X3DChildNode, X3DBoundedObject, X3DLoadedUrlObject, Grouping, component="Networking"):
    """`loaded_content` is the Scene."""

    global_ = Field(SFBool, False)

    table_role = "inline"
    #: The `contentUpAxis` of the Tile tree above, which sets it.
    up_axis: str = ""

    def group_members(self) -> Sequence[Node]:
        # Content in the cache stays in the scene tables, unchosen, so that it comes back at no cost.
        cargo = self.ticket and self.ticket.cargo
        return (cargo.value.root,) if cargo else ()

    def chosen_member(self) -> int:
        return ALL_MEMBERS if self.visible and self.ticket and self.ticket.held else NO_MEMBER
