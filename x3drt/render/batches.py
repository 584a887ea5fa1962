"""From the items in view to draw calls."""

from typing import NamedTuple

import numpy as np

from x3drt.geometry.arrays import Bools, Floats, Ints
from x3drt.render.inventory import Inventory

#: Items with one key are drawn together. From the lowest bit up: instanced, mirrored, page, style, scope.
_PAGE_SHIFT, _STYLE_SHIFT, _SCOPE_SHIFT = 2, 20, 42


class Batch(NamedTuple):
    scope: int
    style: int
    page: int
    mirrored: bool
    instanced: bool
    #: Its slice of the list's draws.
    start: int
    stop: int
    #: Vertices drawn, all instances counted.
    corners: int


class DrawList:
    """Items in the order of drawing. Neighbours in a page fuse into one draw, and so do instances of one range."""

    def __init__(self, rows: Ints, keys: Ints, firsts: Ints, counts: Ints) -> None:
        self.rows = rows.astype(np.uint32)
        self.batches: list[Batch] = []
        if not len(rows):
            return
        instanced = (keys & 1).astype(bool)
        same_key = keys[1:] == keys[:-1]
        follows = firsts[1:] == np.where(instanced, firsts, firsts + counts)[:-1]
        starts = np.flatnonzero(np.append(True, ~(same_key & follows)))
        totals = np.add.reduceat(counts, starts)
        #: For each draw: its first index or vertex, the same as a byte offset, and how many it has.
        self.firsts, self.offsets = firsts[starts].astype(np.int32), (4 * firsts[starts]).astype(np.intp)
        self.counts = np.where(instanced[starts], counts[starts], totals).astype(np.int32)
        #: Where each draw's items begin in `rows`, and where the last one's end.
        self.starts = np.append(starts, len(rows))
        keys = keys[starts]
        cuts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
        keys = keys[cuts]
        page, style = keys % 2**_STYLE_SHIFT >> _PAGE_SHIFT, keys % 2**_SCOPE_SHIFT >> _STYLE_SHIFT
        columns = keys >> _SCOPE_SHIFT, style, page, keys & 2 > 0, keys & 1 > 0, cuts, np.append(cuts[1:], len(starts))
        self.batches = list(map(Batch, *(one.tolist() for one in (*columns, np.add.reduceat(totals, cuts)))))


class Batcher:
    """Sorts the items when they change, and keeps the opaque list for as long as the same ones are in view."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._arranged: object = None
        self._last: tuple[Bools, DrawList] | None = None

    def lists(self, in_view: Bools, scopes: Ints, direction: Floats) -> tuple[DrawList, DrawList]:
        """The opaque items by state, and the blended ones from far to near. `scopes` has a row for each item."""
        items = self._inventory.items
        if self._arranged != (items.arrangement, id(scopes)):
            self._arrange(scopes)
        if self._last is None or not np.array_equal(self._last[0], in_view):
            self._last = in_view, self._list(self._opaque[in_view[self._opaque]])
        blended = self._blended[in_view[self._blended]]
        distances = items.sphere[blended, :3] @ direction
        return self._last[1], self._list(blended[np.argsort(-distances, kind="stable")])

    def _list(self, rows: Ints) -> DrawList:
        return DrawList(rows, self._keys[rows], self._firsts[rows], self._counts[rows])

    def _arrange(self, scopes: Ints) -> None:
        items, ranges, looks = self._inventory.items, self._inventory.store.ranges, self._inventory.looks.rows
        self._arranged, self._scopes, self._last = (items.arrangement, id(scopes)), scopes, None
        at, look, used = items.range[: items.end], items.look[: items.end], items.leaf[: items.end] >= 0
        pages = ranges.page[at].astype(np.int64)
        self._keys = scopes << _SCOPE_SHIFT | looks.style[look] << _STYLE_SHIFT | pages << _PAGE_SHIFT
        self._keys |= 2 * items.mirrored[: items.end] + ~items.owns[: items.end]
        self._firsts, self._counts = ranges.first[at], ranges.count[at]
        blends = looks.blends[look] | (looks.may_blend[look] & ranges.translucent[at])
        order = np.lexsort((self._firsts, self._keys))
        self._opaque, self._blended = order[(used & ~blends)[order]], np.flatnonzero(used & blends)
