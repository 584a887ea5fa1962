"""Whether a message would put a node inside itself, or blow the scene up. Two sound edits that cross can do that."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from x3drt.core import limits
from x3drt.core.diagnostics import X3DError
from x3drt.core.fields import Field
from x3drt.core.node import Node, held_nodes, walk
from x3drt.core.prototypes import PrototypeInstance
from x3drt.formats.x3d.sharing import only_points
from x3drt.replication.ledger import nodes_in

#: For some nodes, the values that their node fields would get.
Plan = dict[Node, dict[Field[Any], Any]]


def check_structure(plan: Plan, roots: Iterable[Node], bodies: Mapping[Node, Sequence[Node]]) -> None:
    """Raises X3DError unless all is sound below the roots, and below the nodes that the plan puts in new places."""
    graph: dict[Node, Sequence[Node]] = {}
    stack = [*roots, *gained(plan)]
    while stack:
        node = stack.pop()
        if node not in graph and (held := bodies[node] if node in bodies else _members(node, plan)):
            graph[node] = held
            stack += held
    sizes: dict[Node, int] = {}
    depths: dict[Node, int] = {}
    try:
        for node in TopologicalSorter(
            {node: graph.keys() & held for node, held in graph.items()},
        ).static_order():
            sizes[node] = 1 + sum([sizes.get(member, 1) for member in graph[node]])
            depths[node] = 1 + max([depths.get(member, 1) for member in graph[node]])
            limits.INSTANCES.check(sizes[node])
            limits.NESTING.check(depths[node])
    except CycleError:
        raise X3DError("it puts a node inside itself") from None


def check_handed_on(node: Node, field: Field[Any], value: Any) -> None:
    """For nodes that their receiver puts elsewhere, as `addChildren` and a prototype's fields do."""
    hands_on = isinstance(node, PrototypeInstance) or not (field.initializable or only_points(node))
    if hands_on and field.name != "removeChildren" and node in walk(nodes_in(field, [value]), running=True):
        raise X3DError("it puts a node inside itself")


def gained(plan: Plan) -> list[Node]:
    found: list[Node] = []
    for node, values in plan.items():
        for field, value in values.items():
            before = set(nodes_in(field, [getattr(node, field.attribute)]))
            after = nodes_in(field, [value])
            found += [one for one in after if one not in before] if len(set(after)) == len(after) else after
    return found


def _members(node: Node, plan: Plan) -> Sequence[Node]:
    if isinstance(node, PrototypeInstance):
        return node.hidden_nodes
    if only_points(node):
        return ()
    if node not in plan:
        return held_nodes(node)
    values = {field: getattr(node, field.attribute) for field in node.node_fields.values() if field.holds_nodes}
    values |= plan[node]
    return [
        held for field, value in values.items() if field.name != "removeChildren" for held in nodes_in(field, [value])
    ]
