"""Implicit tiling: a Tile whose descendants follow from a rule and from subtree files."""

from typing import TYPE_CHECKING

from x3drt.components.networking import Inline
from x3drt.core.field_types import MFString, SFInt32, SFString
from x3drt.core.fields import INITIALIZE_ONLY, Field
from x3drt.core.node import Node, walk
from x3drt.core.routes import Route

if TYPE_CHECKING:
    from x3drt.components.tile import Tile

#: Level, x, y and z.
Address = tuple[int, int, int, int]


class ImplicitTiling(Node, component="Tiles", container_field="implicitTiling"):
    """The URLs here and in the Tile's content are templates, with {level}, {x}, {y} and {z}."""

    subdivisionScheme = Field(SFString, "QUADTREE", INITIALIZE_ONLY, choices=("QUADTREE", "OCTREE"))
    subtreeLevels = Field(SFInt32, 1, INITIALIZE_ONLY, within="[1,)")
    availableLevels = Field(SFInt32, 1, INITIALIZE_ONLY, within="[1,)")
    subtreeUrl = Field(MFString, access=INITIALIZE_ONLY)

    def link(self, root: "Tile", address: Address = (0, 0, 0, 0)) -> Inline:
        """An Inline of the subtree that starts at this address below the Tile `root`."""
        url = tuple(fill_template(template, address) for template in self.subtreeUrl)
        state = {"url": url, "load": False, "source_url": self.source_url or root.source_url}
        return X3DSubtreeLink.from_values(state | {"tiling": self, "root": root, "address": address})

    def attach(self, root: "Tile") -> None:
        """Gives the Tile a link to the first subtree, to load in place of its content."""
        link = self.link(root)
        root.hidden_nodes = [link]
        Route.between(root, "showContent", link, "load").connect()


class X3DSubtreeLink(Inline):
    content_kind = "subtree"

    tiling: ImplicitTiling
    root: "Tile"
    address: Address


def templates(root: "Tile") -> list[Inline]:
    """The Inlines in an implicit root's content, in the order of the subtrees' content availability."""
    return [node for node in walk(filter(None, [root.content])) if isinstance(node, Inline)]


def fill_template(template: str, address: Address) -> str:
    for name, number in zip(("level", "x", "y", "z"), address, strict=True):
        template = template.replace(f"{{{name}}}", str(number))
    return template
