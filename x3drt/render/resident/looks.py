"""The Appearances in use, each read once and again after a change."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from x3drt.components.shape import Appearance
from x3drt.core.columns import Columns, column
from x3drt.core.node import Node
from x3drt.geometry.arrays import Ints
from x3drt.render.resident.appearances import Reading, Style, pack_materials
from x3drt.render.resident.textures import Image, Textures

#: An Appearance or None, and whether its shape's colours are linear.
LookKey = tuple[Appearance | None, bool]

_NO_APPEARANCE = Appearance()


class LookRows(Columns):
    key = column(None, object)
    reading = column(None, object)
    users = column(0, np.int64)
    style = column(0, np.int64)
    material = column(0, np.uint32, (4,))
    textured = column(False, bool)
    #: Always, or if the mesh has translucent colours.
    blends = column(False, bool)
    may_blend = column(False, bool)
    has_depth_mode = column(False, bool)


class StyleRows(Columns):
    style = column(None, object)
    users = column(0, np.int64)
    #: The painter's notes on how to draw the style, which go when it does.
    recipes = column(None, object)


class Looks:
    def __init__(self, textures: Textures) -> None:
        self.rows, self.styles = LookRows(), StyleRows()
        self._textures = textures
        self._by_key: dict[LookKey, int] = {}
        self._by_style: dict[Style, int] = {}
        self._dependents: dict[Node, dict[int, None]] = {}
        self._stale: set[int] = set()

    @property
    def out_of_date(self) -> bool:
        return bool(self._stale)

    def prepare(self, keys: Sequence[LookKey]) -> Ints:
        """The row of each, with its textures uploaded. It stays until `free_unused` is given it."""
        by_key = self._by_key
        if new := [key for key in dict.fromkeys(keys) if key not in by_key]:
            rows = self.rows.allocate_many(len(new))
            self.rows.key[rows] = np.fromiter(new, object, len(new))
            by_key.update(zip(new, rows.tolist(), strict=True))
            self._read(rows)
        return np.fromiter(map(by_key.__getitem__, keys), np.intp, len(keys))

    def find(self, keys: Iterable[LookKey]) -> Ints:
        return np.array([self._by_key[key] for key in keys if key in self._by_key], np.intp)

    def dependents(self, node: Node) -> list[int]:
        return list(self._dependents.get(node, ()))

    def touch(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            self._stale.update(self._dependents.get(node, ()))

    def refresh(self) -> Ints:
        """Reads again the rows that `touch` has marked, and says which."""
        rows, self._stale = np.array(sorted(self._stale), np.intp), set()
        if len(rows):
            styles, images = self.rows.style[rows], self._forget(rows)
            self._read(rows)
            self._let_go(styles, images)
        return rows

    def free_unused(self, rows: Ints) -> None:
        unused = sorted(set(rows[self.rows.users[rows] == 0].tolist()))
        if unused:
            self._let_go(self.rows.style[unused], self._forget(np.array(unused)))
            for key in self.rows.key[unused].tolist():
                del self._by_key[key]
            self._stale.difference_update(unused)
            self.rows.release(unused)

    def _read(self, rows: Ints) -> None:
        table, dependents = self.rows, self._dependents
        keys = table.key[rows].tolist()
        readings = [Reading(appearance or _NO_APPEARANCE, linear, self._textures) for appearance, linear in keys]
        for row, reading in zip(rows.tolist(), readings, strict=True):
            for part in reading.parts:
                dependents.setdefault(part, {})[row] = None
            for image in reading.images:
                image.users += 1
        styles = [reading.style for reading in readings]
        table.reading[rows] = np.fromiter(readings, object, len(readings))
        table.style[rows] = [self._style_row(style) for style in styles]
        np.add.at(self.styles.users, table.style[rows], 1)
        table.material[rows] = pack_materials(
            styles, [one.colors for one in readings], [one.layers for one in readings]
        )
        table.textured[rows] = [reading.textured for reading in readings]
        table.blends[rows] = [
            style.alpha == "BLEND" or bool(style.depth and style.depth.depends_on_order) for style in styles
        ]
        table.has_depth_mode[rows] = [style.depth is not None for style in styles]
        table.may_blend[rows] = [style.alpha == "AUTO" for style in styles]

    def _style_row(self, style: Style) -> int:
        row = self._by_style.get(style)
        if row is None:
            row = self._by_style[style] = self.styles.allocate()
            self.styles.style[row], self.styles.recipes[row] = style, dict[Any, Any]()
        return row

    def _forget(self, rows: Ints) -> list[Image]:
        """Takes the rows off their nodes' lists, and gives the images that they held."""
        images = []
        for row, reading in zip(rows.tolist(), self.rows.reading[rows].tolist(), strict=True):
            images += reading.images
            for part in dict.fromkeys(reading.parts):
                del self._dependents[part][row]
                if not self._dependents[part]:
                    del self._dependents[part]
        return images

    def _let_go(self, styles: Ints, images: list[Image]) -> None:
        np.subtract.at(self.styles.users, styles, 1)
        unused = list(set(styles[self.styles.users[styles] == 0].tolist()))
        for style in self.styles.style[unused].tolist():
            del self._by_style[style]
        self.styles.release(unused)
        for image in images:
            image.users -= 1
        self._textures.free_unused(images)
