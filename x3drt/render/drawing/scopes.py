"""Which lights, fog, clip planes, viewport and layer each item is under."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from x3drt.components.lighting import X3DLightNode
from x3drt.components.networking import Inline
from x3drt.geometry.arrays import Ints
from x3drt.render.resident.items import Items
from x3drt.runtime.tables import TOP, SceneTables

TOP_LAYER = -1


class Scope(NamedTuple):
    """Rows of the scene's leaves, outermost first. Whether each is on and shown is decided in every frame."""

    layer: int = TOP_LAYER
    lights: tuple[int, ...] = ()
    effects: tuple[int, ...] = ()


class Scopes:
    def __init__(self, inlines_keep_lights: bool) -> None:
        """Since X3D 4 a global light reaches only as far as its Inline, unless that is global too."""
        self.scopes = [Scope()]
        #: A number in `scopes` for each item. A new array whenever it changes.
        self.of_items: Ints = np.zeros(0, np.int64)
        #: The rows of the lights that shine on a whole layer.
        self.global_lights: dict[int, list[int]] = {}
        #: Some `global` field has changed.
        self.edited = False
        self._inlines_keep_lights = inlines_keep_lights
        self._own: dict[int, Scope] = {}
        self._global: list[int] = []
        self._of_frames: Ints = np.zeros(0, np.int64)
        self._gathered: object = None
        self._spread: object = None

    def update(self, tables: SceneTables, items: Items) -> None:
        gathered = [tables.leaves(role).revision for role in ("light", "effect", "layer")]
        if self.edited or gathered != self._gathered:
            self.edited, self._gathered, self._spread = False, gathered, None
            self._gather(tables)
        spread = items.arrangement, tables.leaves("bindable").revision
        if spread != self._spread:
            self._spread = spread
            self._spread_down(tables)
            self.of_items = self._of_frames[items.frame[: items.end]]

    def layer_of(self, frame: int) -> int:
        return self.scopes[self._of_frames[frame]].layer

    def _gather(self, tables: SceneTables) -> None:
        """Finds the frames that add something to their parent's scope."""
        lights, effects, layers = (tables.leaves(role) for role in ("light", "effect", "layer"))
        own: dict[int, Scope] = defaultdict(Scope)
        self._global = []
        for row in lights.used().tolist():
            frame = self._lit_frame(tables, lights.node[row], int(lights.frame[row]))
            if frame is None:
                self._global.append(row)
            else:
                own[frame] = own[frame]._replace(lights=(*own[frame].lights, row))
        for row in effects.used().tolist():
            frame = int(effects.own_frame[row] if effects.own_frame[row] >= 0 else effects.frame[row])
            own[frame] = own[frame]._replace(effects=(*own[frame].effects, row))
        for row in layers.used().tolist():
            own[int(layers.own_frame[row])] = own[int(layers.own_frame[row])]._replace(layer=row)
        self._own = dict(sorted(own.items(), key=lambda pair: tables.frames.depth[pair[0]]))

    def _lit_frame(self, tables: SceneTables, light: X3DLightNode, frame: int) -> int | None:
        if not getattr(light, "global_", False):
            return frame
        while self._inlines_keep_lights and frame != TOP:
            node = tables.frames.node[frame]
            if isinstance(node, Inline) and not node.global_:
                return frame
            frame = int(tables.frames.parent[frame])
        return None

    def _spread_down(self, tables: SceneTables) -> None:
        frames, self.scopes = tables.frames, [Scope()]
        numbers = np.zeros(frames.end, np.int64)
        if self._own:
            # Each frame points to the nearest one with a scope of its own; every pass doubles the distance covered.
            nearest = frames.parent[: frames.end].astype(np.intp)
            nearest[list(self._own)] = list(self._own)
            while not np.array_equal(further := nearest[nearest], nearest):
                nearest = further
            for frame, own in self._own.items():
                outer = self.scopes[numbers[nearest[frames.parent[frame]]]]
                inherited = Scope(outer.layer, outer.lights + own.lights, outer.effects + own.effects)
                numbers[frame] = len(self.scopes)
                self.scopes.append(inherited if own.layer == TOP_LAYER else own)
            numbers = numbers[nearest]
        self._of_frames, self.global_lights = numbers, {}
        for row in self._global:
            self.global_lights.setdefault(self.layer_of(tables.leaves("light").frame[row]), []).append(row)
