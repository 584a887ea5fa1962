"""What USE can do to a scene: put a node inside itself, or multiply a few nodes into billions."""

from collections.abc import Iterator

from x3drt.components.inert import X3DUnknownNode
from x3drt.core.diagnostics import X3DError
from x3drt.core.node import Node, held_nodes


def expanded_sizes(used: list[Node]) -> dict[Node, int]:
    """How many nodes each of these comes to when every USE is written out. Raises X3DError if one contains itself."""
    sizes: dict[Node, int] = {}
    for start in used:
        if start in sizes:
            continue
        sizes[start] = 0  # until all below it have been seen
        path: list[tuple[Node, list[Node], Iterator[Node]]] = [_step(start)]
        while path:
            node, members, unseen = path[-1]
            member = next(unseen, None)
            if member is None:
                sizes[node] = 1 + sum([sizes[one] for one in members])
                path.pop()
            elif member not in sizes:
                sizes[member] = 0
                path.append(_step(member))
            elif not sizes[member]:
                raise X3DError(f"{member.def_name} contains itself, through USE", member.source_place)
    return sizes


def only_points(node: Node) -> bool:
    """Scripts, prototype instances and sensors may point at the group that they are in."""
    return bool(node.own_fields) or isinstance(node, X3DUnknownNode) or node.type_name.endswith("Sensor")


def _step(node: Node) -> tuple[Node, list[Node], Iterator[Node]]:
    members = [] if only_points(node) else held_nodes(node)
    return node, members, iter(members)
