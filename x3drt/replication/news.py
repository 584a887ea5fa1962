"""One frame's changes, in the forms that different guests need. Each form is written once, if at all."""

from collections.abc import Collection
from functools import cached_property

from x3drt.core.node import Node
from x3drt.core.routes import Route
from x3drt.replication.ledger import Ledger, nodes_in
from x3drt.replication.members import Dirty, Member, merge
from x3drt.replication.writing import Draft


class News:
    def __init__(self, ledger: Ledger, dirty: Dirty, routes: Collection[Route], transient: set[Node]) -> None:
        self._ledger = ledger
        self._lasting: Dirty = {}
        self._fleeting: Dirty = {}
        for field, changed in dirty.items():
            if field.holds_nodes:
                holders = [node for node in changed if node in ledger.ids]
                ledger.enrol(nodes_in(field, [getattr(node, field.attribute) for node in holders]))
        self._stale = ledger.stale_ids()
        ledger.forget(self._stale)
        for field, changed in dirty.items():
            nodes = self._lasting[field] = self._shared(changed, ledger.selected.get(field, ()))
            if transient and not field.holds_nodes:
                self._fleeting[field] = {node: None for node in nodes if node in transient}
                self._lasting[field] = {node: None for node in nodes if node not in transient}
        self._routes = [route for route in routes if route.source in ledger.ids and route.target in ledger.ids]
        self._new, ledger.untold = [node for node in ledger.untold if node in ledger.ids], []
        for cls in set(map(type, self._new)):
            ledger.kinds.describe(cls)  # declares its prototype
        self._libraries, ledger.kinds.untold = ledger.kinds.untold, []

    @cached_property
    def snapshot(self) -> Draft:
        ledger = self._ledger
        draft, root = Draft(ledger), ledger.scene.root
        draft.add_nodes(node for node in ledger.ids if node is not root)
        draft.add_values(root.node_fields["children"], [root])
        draft.add_routes(ledger.routes)
        draft.changes.libraries = ledger.kinds.libraries
        return draft

    @cached_property
    def whole(self) -> Draft:
        return self._draft(self._fleeting)

    def for_member(self, member: Member) -> Draft:
        """A slow one is spared the transient changes, and gets their last values once it has caught up."""
        if not (member.owed or (member.slow and self._fleeting)):
            return self.whole
        merge(member.owed, self._fleeting)
        if member.slow:
            return self._essential
        owed, member.owed = member.owed, {}
        return self._draft({field: self._shared(nodes, ()) for field, nodes in owed.items()})

    @cached_property
    def _essential(self) -> Draft:
        return self._draft({})

    def _shared(self, nodes: dict[Node, None], selected: Collection[Node]) -> dict[Node, None]:
        ids = self._ledger.ids
        if not selected and nodes.keys() <= ids.keys():
            return nodes
        return {node: None for node in nodes if node in ids and node not in selected}

    def _draft(self, fleeting: Dirty) -> Draft:
        draft = Draft(self._ledger)
        draft.add_nodes(self._new)
        for field, nodes in (*self._lasting.items(), *fleeting.items()):
            draft.add_values(field, list(nodes))
        draft.add_routes(self._routes)
        draft.changes.libraries, draft.changes.forgotten = self._libraries, self._stale
        return draft
