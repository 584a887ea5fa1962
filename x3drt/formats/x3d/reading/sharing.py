"""What USE adds to a file's scene."""

from x3drt.components.inert import X3DUnknownNode
from x3drt.core import limits
from x3drt.core.diagnostics import Place
from x3drt.core.expansion import expanded_sizes
from x3drt.core.node import Node, held_nodes


def added_by_use(used: list[Node], place: Place) -> int:
    """The number of nodes, with every USE written out. Raises X3DError if one contains itself."""
    sizes = expanded_sizes(used, _members)
    if any(map(_is_tile, sizes)):
        tiles = expanded_sizes(used, _members, _is_tile)
        limits.REPEATED_TILES.check(sum([tiles[node] for node in used]), place)
    return sum([sizes[node] for node in used])


def _is_tile(node: Node) -> bool:
    return node.table_role == "tile"


def _members(node: Node) -> list[Node]:
    # Scripts, prototype instances and sensors may point at the group that they are in.
    points = node.own_fields or isinstance(node, X3DUnknownNode) or node.type_name.endswith("Sensor")
    return [] if points else held_nodes(node)
