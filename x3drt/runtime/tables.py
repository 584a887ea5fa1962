"""The scene graph compiled to flat tables, so that a frame costs array operations and Python runs only per change.

Each instance of a grouping node is a row of `Frames`. Each instance of a node with a `table_role` is a row of that
role's `Leaves`. Events mark rows; `sync` brings the marked ones up to date, and `refresh` composes the matrices.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from x3drt.core import limits
from x3drt.core.behaviour import Batch, by_class
from x3drt.core.columns import Columns, column
from x3drt.core.expansion import check_instances
from x3drt.core.field_types import SFBool
from x3drt.core.fields import Field
from x3drt.core.node import Node
from x3drt.core.roles import ALL_MEMBERS, Grouping, ViewDependent
from x3drt.geometry.arrays import Bools, Floats, Ints
from x3drt.geometry.transforms import IDENTITY

TOP = 0  # the frame of world coordinates


class Frames(Columns):
    #: A grouping node, or the Tile whose content the frame holds.
    node = column(None, object)
    parent = column(TOP, np.int32)
    #: Its place among the parent's members, which the parent's `choice` is compared with.
    slot = column(0, np.int32)
    #: -1 in an unused row.
    depth = column(-1, np.int16)
    choice = column(ALL_MEMBERS, np.int32)
    local = column(IDENTITY, np.float64, (4, 4))
    #: A Tile here belongs to the Tile tree above, and is no root.
    under_tile = column(False, bool)
    #: `local` has changed since `refresh`, which sets the other three.
    dirty = column(True, bool)
    world = column(IDENTITY, np.float64, (4, 4))
    shown = column(False, bool)
    #: The `SceneTables.revision` at which `world` last changed.
    moved = column(0, np.int64)

    def admits(self, frame: Ints, slot: Ints) -> Bools:
        """Whether the members in these slots of these frames are shown."""
        choice = self.choice.take(frame)  # unlike [], this is as quick for int32 indices
        return self.shown.take(frame) & ((choice == ALL_MEMBERS) | (choice == slot))


class Leaves(Columns):
    node = column(None, object)
    #: The frame that the node stands in and its slot there; for a grouping node, also its own frame.
    frame = column(TOP, np.int32)
    slot = column(0, np.int32)
    own_frame = column(-1, np.int32)
    #: The node's `visible` field; False in an unused row.
    visible = column(False, bool)
    #: Never repeats, so a reader finds new and removed rows by comparing with its own copy. 0 in an unused row.
    serial = column(0, np.int64)

    #: Grows whenever rows come or go.
    revision = 0

    def used(self) -> Ints:
        return np.flatnonzero(self.serial[: self.end])


class Instance(NamedTuple):
    """One appearance of a node. Rows that it does not have are -1."""

    node: Node
    parent: int
    own_frame: int
    leaves: Leaves | None
    leaf: int


_Work = tuple[int, int, bool, Sequence[Node]]  # a frame, its depth, whether it is under a Tile, its members


class SceneTables:
    def __init__(self, root: Node) -> None:
        self.frames = Frames()
        #: Grows whenever a matrix, a `shown` flag or a row may have changed.
        self.revision = 0
        #: Something other than deferred changes is waiting for `sync`.
        self.out_of_date = True
        self._leaves: dict[str | type, Leaves] = {}
        self._instances: dict[Node, list[Instance]] = {}
        self._members: dict[int, list[Instance | None]] = {}
        self._restructured: dict[Node, None] = {}
        self._moved: list[tuple[Batch[Any], bool]] = []
        self._structure = 0
        self._levels: tuple[int, list[tuple[Ints, Ints]]] = -1, []
        self._needs_refresh = True
        self._root, self._serial, self._removed, self._next_count = root, 0, 0, 20_000
        self.frames.allocate()
        self.frames.depth[TOP], self.frames.shown[TOP], self.frames.dirty[TOP] = 0, True, False
        self._compile([(TOP, 0, False, [root])])

    def leaves(self, role: str | type) -> Leaves:
        """The table of a `table_role`, or of a `ViewDependent` class."""
        table = self._leaves.get(role)
        if table is None:
            table = self._leaves[role] = Leaves()
        return table

    def shown(self, leaves: Leaves) -> Bools:
        """For each row up to `end`, whether it is to be drawn, wherever the camera may look."""
        end = leaves.end
        return leaves.visible[:end] & self.frames.admits(leaves.frame[:end], leaves.slot[:end])

    def instances(self, node: Node) -> Sequence[Instance]:
        return self._instances.get(node, ())

    def world_matrix(self, node: Node) -> Floats:
        """Of the frame that the node's first instance stands in."""
        instances = self._instances.get(node)
        return self.frames.world[instances[0].parent] if instances else IDENTITY

    def notice(self, field: Field[Any], nodes: Batch[Any], values: Sequence[Any]) -> None:
        """Watches the cascade."""
        first = nodes[0]
        if not field.initializable:
            return
        if field.name == "visible":
            for node, visible in zip(nodes, values, strict=True):
                for instance in self.instances(node):
                    if instance.leaves is not None:
                        instance.leaves.visible[instance.leaf] = visible
                        self.invalidate()
        if isinstance(first, Grouping) and field.name != "load":  # the pager tells of what `load` does
            if field.holds_nodes:
                self.touch(nodes)
            else:
                self._moved.append((nodes, first.chooses or field.type is SFBool))
                self.out_of_date = True

    def touch(self, nodes: Iterable[Node], *, deferred: bool = False) -> None:
        """Has the next `sync` ask the nodes again for their members, choice and matrix."""
        instances = self._instances
        for node in nodes:
            if node in instances and isinstance(node, Grouping):
                self._restructured[node] = None
                self.out_of_date |= not deferred

    def invalidate(self) -> None:
        """For those who write to `choice`, or to `local` and `dirty`, themselves."""
        self._needs_refresh = True

    def add_tile_frames(
        self,
        tiles: Sequence[Node],
        parents: Ints,
        matrices: Floats,
        contents: Sequence[Node],
        *,
        under_tile: bool = True,
    ) -> Ints:
        """A frame for each content, which its caller shows, hides and removes."""
        frames = self.frames
        rows = np.array([frames.allocate() for _ in tiles], np.int32)
        depths = frames.depth[parents] + 1
        frames.node[rows], frames.parent[rows], frames.depth[rows] = tiles, parents, depths
        frames.local[rows], frames.under_tile[rows] = matrices, under_tile
        work = zip(rows.tolist(), depths.tolist(), contents, strict=True)
        self._compile([(row, depth, under_tile, [content]) for row, depth, content in work])
        return rows

    def remove_tile_frames(self, rows: list[int]) -> None:
        self._remove([instance for row in rows for instance in self._members.pop(row)])
        self.frames.release(rows)

    def sync(self) -> None:
        restructured, self._restructured = self._restructured, {}
        moved, self._moved, self.out_of_date = self._moved, [], False
        for node in restructured:
            for instance in list(self.instances(node)):
                if instance in self.instances(node):
                    self._update_members(instance)
        moved += [(nodes, True) for nodes in by_class(restructured).values()]
        for nodes, choose in moved:
            self._place(nodes, choose)

    def refresh(self) -> None:
        """Brings `world` and `shown` up to date, level by level."""
        if not self._needs_refresh:
            return
        self._needs_refresh = False
        self.revision += 1
        frames = self.frames
        for rows, parents in self._by_level():
            frames.shown[rows] = frames.admits(parents, frames.slot[rows])
            dirty = frames.dirty[rows] | frames.dirty.take(parents)
            if dirty.any():
                rows, parents = rows[dirty], parents[dirty]
                frames.world[rows] = frames.world[parents] @ frames.local[rows]
                frames.dirty[rows], frames.moved[rows] = True, self.revision
        frames.dirty[: frames.end] &= frames.depth[: frames.end] < 0

    def _by_level(self) -> list[tuple[Ints, Ints]]:
        if self._levels[0] != self._structure:
            depth = self.frames.depth[: self.frames.end]
            order = np.argsort(depth, kind="stable")
            starts = np.searchsorted(depth[order], np.arange(1, depth.max() + 1))
            self._levels = self._structure, [(rows, self.frames.parent[rows]) for rows in np.split(order, starts)[1:]]
        return self._levels[1]

    def _place(self, nodes: Batch[Any], choose: bool) -> None:
        rows, picks = nodes.keep("frames", (id(self), self._structure), lambda: self._frames_of(nodes))
        if not len(rows):
            return
        self._needs_refresh = True
        matrices = nodes[0].local_matrices(nodes)
        if matrices is not None:
            self.frames.local[rows], self.frames.dirty[rows] = matrices[picks], True
        if choose:
            self.frames.choice[rows] = np.array([node.chosen_member() for node in nodes])[picks]

    def _frames_of(self, nodes: Batch[Any]) -> tuple[Ints, Ints]:
        pairs = [(one.own_frame, index) for index, node in enumerate(nodes) for one in self.instances(node)]
        rows, picks = np.array(pairs, np.intp).reshape(-1, 2).T
        return rows, picks

    def _update_members(self, group: Instance) -> None:
        assert isinstance(group.node, Grouping)
        row = group.own_frame
        members, before = group.node.group_members(), self._members[row]
        if [one and one.node for one in before] != list(members):
            self._compile([(row, int(self.frames.depth[row]), bool(self.frames.under_tile[row]), members)])

    def _compile(self, work: list[_Work]) -> None:
        """Gives frames their members, all the way down and in the file's order, which is the order of drawing."""
        new_frames: list[Any] = []
        new_leaves: dict[Leaves, list[Any]] = {}
        stack = [iter(work)]
        while stack:
            frame = next(stack[-1], None)
            if frame is None:
                stack.pop()
                continue
            if frame[1] > limits.NESTING.most or self.frames.end > limits.INSTANCES.most:
                limits.NESTING.check(frame[1])
                limits.INSTANCES.check(len(self.frames))
            # Many more instances than nodes may be the start of billions, which are quicker counted than made.
            if self._serial - self._removed - 8 * len(self._instances) > self._next_count:
                self._next_count *= 2
                check_instances([self._root])
            stack.append(self._add_members(frame, new_frames, new_leaves))
        self._fill(new_frames, new_leaves)

    def _add_members(self, frame: _Work, new_frames: list[Any], new_leaves: dict[Leaves, list[Any]]) -> Iterator[_Work]:
        """Yields the frame of each new group, to be filled next. Members that are there already keep their rows."""
        parent, depth, under_tile, members = frame
        spare = self._spare_members(parent) if parent in self._members else None
        placed = self._members[parent] = []
        for slot, node in enumerate(members):
            while node.stands_for is not None:
                node = node.stands_for
            if spare and spare.get(node):
                placed.append(self._reslot(spare[node].pop(), slot))
                continue
            role = type(node) if isinstance(node, ViewDependent) else node.table_role
            own_frame, leaves, leaf, below = -1, None, -1, None
            if isinstance(node, Grouping):
                own_frame, below_tile = self.frames.allocate(), under_tile and not node.chooses
                new_frames.append((node, own_frame, parent, slot, depth + 1, below_tile))
                below = own_frame, depth + 1, below_tile, node.group_members()
            elif not role or (under_tile and role == "tile"):
                placed.append(None)
                continue
            if role:
                leaves = self.leaves(role)
                leaf, visible = leaves.allocate(), getattr(node, "visible", True)
                new_leaves.setdefault(leaves, []).append((node, leaf, parent, slot, own_frame, visible))
            instance = Instance(node, parent, own_frame, leaves, leaf)
            placed.append(instance)
            self._instances.setdefault(node, []).append(instance)
            self._serial += 1
            if below is not None:
                yield below
        if spare:
            self._remove([instance for left in spare.values() for instance in left])

    def _fill(self, new_frames: list[Any], new_leaves: dict[Leaves, list[Any]]) -> None:
        self._structure += 1
        self._needs_refresh = True
        frames = self.frames
        if new_frames:
            nodes, rows, *values = zip(*new_frames, strict=True)
            at = np.array(rows)
            frames.node[at] = np.fromiter(nodes, object, len(nodes))
            frames.parent[at], frames.slot[at], frames.depth[at], frames.under_tile[at] = values
            for batch in by_class(dict.fromkeys(nodes)).values():
                self._place(batch, True)
        for leaves, added in new_leaves.items():
            nodes, rows, *values = zip(*added, strict=True)
            at = np.array(rows)
            leaves.node[at] = np.fromiter(nodes, object, len(nodes))
            leaves.frame[at], leaves.slot[at], leaves.own_frame[at], leaves.visible[at] = values
            leaves.serial[at] = self._serial - np.arange(len(at))[::-1]
            leaves.revision += 1

    def _spare_members(self, frame: int) -> dict[Node, list[Instance]]:
        spare: dict[Node, list[Instance]] = {}
        for instance in self._members.get(frame, ()):
            if instance is not None:
                spare.setdefault(instance.node, []).append(instance)
        return spare

    def _reslot(self, instance: Instance, slot: int) -> Instance:
        if instance.own_frame >= 0:
            self.frames.slot[instance.own_frame] = slot
        if instance.leaves is not None:
            instance.leaves.slot[instance.leaf] = slot
        return instance

    def _remove(self, doomed: list[Instance | None]) -> None:
        frames: list[int] = []
        leaves: dict[Leaves, list[int]] = {}
        gone: dict[Node, set[Instance]] = {}
        while doomed:
            instance = doomed.pop()
            if instance is None:
                continue
            self._removed += 1
            gone.setdefault(instance.node, set()).add(instance)
            if instance.leaves is not None:
                leaves.setdefault(instance.leaves, []).append(instance.leaf)
            if instance.own_frame >= 0:
                frames.append(instance.own_frame)
                doomed += self._members.pop(instance.own_frame)
        for node, removed in gone.items():
            if left := [instance for instance in self._instances.pop(node) if instance not in removed]:
                self._instances[node] = left
        self.frames.release(frames)
        for table, rows in leaves.items():
            table.release(rows)
            table.revision += 1
        self._structure += 1
        self._needs_refresh = True
