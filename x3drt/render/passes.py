"""Draws one layer: its background, its opaque shapes, the overlay, and its blended shapes."""

from typing import Any, NamedTuple

import numpy as np

from x3drt.components.lighting import X3DLightNode
from x3drt.core.behaviour import Batch
from x3drt.core.fields import Field
from x3drt.geometry.arrays import Bools, Floats
from x3drt.render import gl
from x3drt.render.backdrop import Backdrop
from x3drt.render.batches import Batcher, DrawList
from x3drt.render.counters import Counters
from x3drt.render.culling import Culler
from x3drt.render.inspection import Inspection
from x3drt.render.inventory import Inventory
from x3drt.render.items import ItemBuffer
from x3drt.render.layers import LayerView, layer_views
from x3drt.render.lens import Lens, Reach, Rectangle
from x3drt.render.lights import Lights
from x3drt.render.painter import Painter
from x3drt.render.programs import Programs
from x3drt.render.samplers import Samplers
from x3drt.render.scopes import TOP_LAYER, Scopes
from x3drt.render.shadows import NO_SHADE, Shade, Shadows
from x3drt.render.sketch import Sketch
from x3drt.render.surroundings import Surroundings
from x3drt.runtime.camera import Camera
from x3drt.runtime.world import World

#: Segments (n, 2, 3) in world coordinates, and their colours (n, 3).
Overlay = tuple[Floats, Floats]

#: How far the anchor may lag, in distances to the nearest thing. Float32 is then right to a tenth of a pixel.
_LEEWAY = 1000


class DrawnLayer(NamedTuple):
    lens: Lens
    blended: DrawList
    surroundings: Surroundings


class Passes:
    """A frame is `begin`, `draw` for each layer, and `end`."""

    def __init__(self, world: World, inventory: Inventory, programs: Programs, clip_control: bool) -> None:
        self.counters, self.inspection = Counters(), Inspection()
        self._world, self._inventory, self._clip_control = world, inventory, clip_control
        self._buffer, self._culler, self._batcher = ItemBuffer(), Culler(inventory), Batcher(inventory)
        self._scopes, self._lights = Scopes(world.scene.version >= "4"), Lights(world.diagnostics)
        self._samplers, self._shadows, self._effect_events = Samplers(), Shadows(world.diagnostics), 0
        self._painter, self._sketch = Painter(inventory, programs, self._samplers), Sketch(programs, self._samplers)
        self._backdrop = Backdrop(self._sketch, inventory.textures)

    def notice(self, field: Field[Any], nodes: Batch[Any], _values: object) -> None:
        """Watches the cascade."""
        self._lights.edited |= isinstance(nodes[0], X3DLightNode)
        self._scopes.edited |= field.name == "global"
        self._effect_events += nodes[0].table_role == "effect"

    def begin(self, camera: Camera) -> list[LayerView]:
        """Takes up the scene's changes, and gives its layers from the back to the front."""
        self.counters = Counters()
        self._tables = tables = self._world.tables
        self._inventory.sync(tables)
        self._scopes.update(tables, self._inventory.items)
        self._lights.update(tables)
        return layer_views(self._world, tables, self._scopes, camera)

    def draw(self, layer: LayerView, overlay: Overlay | None = None, without: Bools | None = None) -> DrawnLayer:
        """Into the bound framebuffer. `without` marks items to leave out."""
        in_view, lens = self._look(layer, overlay)
        if without is not None:
            in_view = in_view & ~without
        self.counters.shapes_drawn += int(np.count_nonzero(in_view))
        surroundings = self._surroundings(layer, lens, self._cast_shadows(layer, lens))
        self.inspection.tint(self._inventory.items, surroundings, len(self._scopes.scopes))
        opaque, blended = self._batcher.lists(in_view, self._scopes.of_items, lens.direction)
        self._set_state()
        gl.Clear(gl.DEPTH_BUFFER_BIT)
        self._draw_background(layer)
        with self.inspection.polygon_mode():
            self._painter.paint(opaque, surroundings, self.counters)
        if overlay is not None:
            self._draw_overlay(layer, lens, *overlay)
        gl.Enable(gl.BLEND)
        gl.DepthMask(False)
        with self.inspection.polygon_mode():
            self._painter.paint(blended, surroundings, self.counters)
        return DrawnLayer(lens, blended, surroundings)

    def add_blended_depth(self, layer: DrawnLayer) -> None:
        """Blended shapes are drawn without depth, or they would hide what lies inside them."""
        if layer.blended.batches:
            self._set_state()
            self._buffer.bind()
            gl.ColorMask(False, False, False, False)
            self._painter.paint(layer.blended, layer.surroundings, Counters())
            gl.ColorMask(True, True, True, True)

    def end(self) -> None:
        self._backdrop.end_frame()
        self.counters.gpu_bytes = self._inventory.store.pools.bytes + self._inventory.textures.bytes
        self.counters.gpu_bytes += self._buffer.bytes + self._shadows.bytes

    def close(self) -> None:
        for part in (self._buffer, self._painter, self._sketch, self._samplers, self._shadows, self.inspection):
            part.close()

    def _look(self, layer: LayerView, overlay: Overlay | None) -> tuple[Bools, Lens]:
        """Finds the layer's items in view and its clipping planes, and sends the items' rows."""
        camera = layer.camera
        in_view, culled, nearest, farthest = self._culler.cull(camera)
        self.counters.shapes_culled += culled * layer.active
        if overlay is not None and camera.ortho_height:
            distances = (camera.position - overlay[0]) @ camera.world_from_eye[:3, 2]
            nearest, farthest = distances.min(initial=nearest), distances.max(initial=farthest)
        lens = Lens(camera, layer.reach, nearest, farthest)
        leeway = _LEEWAY * (camera.ortho_height or max(nearest, lens.near))
        self._buffer.update(self._inventory.items, lens.position + lens.direction * lens.near, leeway)
        return self._in_layer(in_view, layer), lens

    def _in_layer(self, items: Bools, layer: LayerView) -> Bools:
        if not len(self._tables.leaves("layer")):
            return items
        return items & (np.array([scope.layer for scope in self._scopes.scopes]) == layer.row)[self._scopes.of_items]

    def _surroundings(self, layer: LayerView, lens: Lens, shade: Shade) -> Surroundings:
        return Surroundings(self._tables, self._scopes, self._lights, layer, lens, self._buffer.anchor, shade)

    def _cast_shadows(self, layer: LayerView, viewer: Lens) -> Shade:
        """Only in the active layer, so that the maps can be kept from frame to frame."""
        if not (self._lights.casters and layer.active):
            return NO_SHADE
        items = self._inventory.items

        def draw(camera: Camera) -> Lens:
            in_view, _, nearest, farthest = self._culler.cull(camera)
            casters = self._in_layer(in_view, layer) & items.casts_shadow[: items.end]
            lens = Lens(camera, Reach(), nearest, farthest)
            view = layer._replace(camera=camera, rectangle=Rectangle(0, 0, *camera.size))
            opaque, _ = self._batcher.lists(casters, self._scopes.of_items, lens.direction)
            self._set_state()
            gl.Clear(gl.DEPTH_BUFFER_BIT)
            self._painter.paint(opaque, self._surroundings(view, lens, NO_SHADE), self.counters)
            return lens

        version = layer.row, self._lights.version, items.motion, items.arrangement, self._effect_events
        self._shadows.update(self._lights, self._culler.around(), version, draw)
        return self._shadows.seen_by(viewer)

    def _set_state(self) -> None:
        """All of it every time, since a window's other users change it."""
        if self._clip_control:
            gl.ClipControl(gl.LOWER_LEFT, gl.ZERO_TO_ONE)
        for capability in (gl.PROGRAM_POINT_SIZE, gl.TEXTURE_CUBE_MAP_SEAMLESS, gl.DEPTH_TEST):
            gl.Enable(capability)
        gl.Disable(gl.BLEND)
        gl.BlendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
        gl.DepthFunc(gl.GEQUAL)
        gl.DepthMask(True)
        gl.ClearDepth(0)

    def _draw_background(self, layer: LayerView) -> None:
        if layer.background is None:
            return
        gl.Viewport(*layer.rectangle)
        if layer.row != TOP_LAYER:
            gl.Scissor(*layer.rectangle)
            gl.Enable(gl.SCISSOR_TEST)
        gl.Disable(gl.DEPTH_TEST)
        gl.Enable(gl.BLEND)
        matrix = self._tables.world_matrix(layer.background)
        self.counters.draw_calls += self._backdrop.draw(layer.background, matrix, layer.camera)
        gl.Disable(gl.SCISSOR_TEST)
        self._set_state()

    def _draw_overlay(self, layer: LayerView, lens: Lens, segments: Floats, colors: Floats) -> None:
        if len(segments):
            gl.Viewport(*layer.rectangle)
            paints = np.insert(np.asarray(colors, np.float32), 3, 1, 1).repeat(2, 0)
            self._sketch.draw(gl.LINES, lens, lens.to_eye(segments.reshape(-1, 3)), paints)
            self.counters.draw_calls += 1
