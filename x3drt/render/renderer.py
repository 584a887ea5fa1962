"""Draws a running scene, in whichever OpenGL context is current."""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from x3drt.components.cube_map_texturing import GeneratedCubeMapTexture
from x3drt.components.lighting import X3DLightNode
from x3drt.core.behaviour import Batch
from x3drt.core.fields import Field
from x3drt.core.roles import Cargo
from x3drt.geometry.arrays import Array, Bools, Floats
from x3drt.render import gl
from x3drt.render.backdrop import Backdrop
from x3drt.render.batches import Batcher, DrawList
from x3drt.render.counters import Counters
from x3drt.render.cube_maps import FACES
from x3drt.render.culling import Culler
from x3drt.render.frame import Frame
from x3drt.render.inventory import Inventory
from x3drt.render.items import ItemBuffer
from x3drt.render.layers import LayerView, layer_views
from x3drt.render.lens import Lens, Rectangle
from x3drt.render.lights import Lights
from x3drt.render.painter import Painter
from x3drt.render.programs import Programs
from x3drt.render.samplers import Samplers
from x3drt.render.scopes import Scopes
from x3drt.render.sketch import Sketch
from x3drt.render.surroundings import Surroundings
from x3drt.render.target import Target
from x3drt.render.textures import Image, write_cube
from x3drt.runtime.camera import Camera
from x3drt.runtime.tables import SceneTables
from x3drt.runtime.world import World

#: Segments (n, 2, 3) in world coordinates, and their colours (n, 3).
Overlay = tuple[Floats, Floats]

#: How far the anchor may lag, in distances to the nearest thing. Float32 is then right to an eighth of a pixel.
_LEEWAY = 1000


class _Drawn(NamedTuple):
    """A layer as it was drawn."""

    lens: Lens
    blended: DrawList
    surroundings: Surroundings


class Renderer:
    """Call it with its context current. The pager's hooks run between frames, and do so within `current()`.

    `samples` is the number per pixel, for smooth edges. Without `clip_control` the renderer does as it must on
    drivers that lack glClipControl, such as macOS's.
    """

    def __init__(
        self,
        world: World,
        *,
        samples: int = 4,
        current: Callable[[], AbstractContextManager[None]] = nullcontext,
        clip_control: bool = True,
    ) -> None:
        self.counters = Counters()
        self._world, self._samples, self._current = world, samples, current
        extensions = gl.extensions()
        self._clip_control = clip_control and "GL_ARB_clip_control" in extensions
        self._programs, self._samplers = Programs(() if self._clip_control else ("OWN_DEPTH",)), Samplers(extensions)
        self._inventory = inventory = Inventory(world.meshes)
        self._buffer, self._culler, self._batcher = ItemBuffer(), Culler(inventory), Batcher(inventory)
        self._scopes, self._lights, self._global_events = Scopes(world.scene.version >= "4"), Lights(), 0
        self._painter = Painter(inventory, self._programs, self._samplers)
        self._sketch = Sketch(self._programs, self._samplers)
        self._backdrop = Backdrop(self._sketch, inventory.textures)
        self._target: Target | None = None
        self._active: _Drawn | None = None
        self._depth_kept = False
        self._hooks: list[tuple[list[Any], Callable[..., None]]] = [
            (world.cascade.watchers, self._notice),
            (world.on_touch, inventory.touch),
            (world.meshes.on_change, inventory.touch_geometries),
            (world.pager.on_arrival, self._arrive),
            (world.pager.on_eviction, self._evict),
        ]
        for listeners, hook in self._hooks:
            listeners.append(hook)

    def draw(self, camera: Camera, background: Sequence[float] | None = None, overlay: Overlay | None = None) -> None:
        """Draws at `camera.size`. `background` is an RGB or RGBA colour to use in place of the scene's Background."""
        began, self.counters = perf_counter(), Counters()
        tables, inventory = self._world.tables, self._inventory
        self._active, self._depth_kept = None, False
        with np.errstate(all="ignore"):  # a file's infinities and NaNs end as shapes that are culled
            inventory.sync(tables)
            self._scopes.update(tables, inventory.items, self._global_events)
            self._lights.update(tables)
            layers = layer_views(self._world, tables, self._scopes, camera)
            if background is not None:
                layers = [layer._replace(background=None) for layer in layers]
            for image in list(inventory.textures.generated.values()) if layers else ():
                self._generate(tables, image, next((one for one in layers if one.active), layers[0]), background)
            target = self._target_of(camera.size)
            target.clear(background)
            for layer in layers:
                self._keep_depth()  # of the active layer, before the next one clears it
                drawn = self._draw_layer(tables, layer, overlay if layer.active else None)
                self._active = drawn if layer.active else self._active
            self._backdrop.end_frame()
        self.counters.gpu_bytes = (
            inventory.store.pools.bytes + inventory.textures.bytes + self._buffer.bytes + target.bytes
        )
        self.counters.cpu_time = perf_counter() - began - self.counters.driver_time

    def present(self) -> None:
        """Copies the picture to framebuffer 0, and leaves that bound, with plain state for whoever draws on top."""
        if self._target is not None:
            self._target.present()
        gl.BindVertexArray(0)
        gl.UseProgram(0)

    def finish(self) -> None:
        """Waits until the driver has drawn the picture."""
        gl.Finish()

    def depth_at(self, x: int, y: int) -> float:
        """Metres along the view axis at a pixel, counted from the top left. Infinite where nothing is drawn."""
        target = self._target
        if target is None or self._active is None or not (0 <= x < target.size[0] and 0 <= y < target.size[1]):
            return math.inf
        self._keep_depth()
        depth = target.read_depth(int(x), target.size[1] - 1 - int(y), 1, 1)
        gl.BindFramebuffer(gl.FRAMEBUFFER, 0)
        return float(self._active.lens.metres(depth)[0, 0])

    def read(self) -> Frame:
        """The last picture."""
        assert self._target is not None, "nothing has been drawn"
        color, (width, height) = self._target.read_color(), self._target.size
        if self._active is None:
            return Frame.from_buffers(
                color, np.zeros((height, width), np.float32), (0, 0), lambda depth: depth + np.inf
            )
        self._keep_depth()
        depth = self._target.read_depth(0, 0, width, height)
        return Frame.from_buffers(color, depth, self._target.depth_offset, self._active.lens.metres)

    def close(self) -> None:
        if not self._hooks:
            return
        for listeners, hook in self._hooks:
            listeners.remove(hook)
        for part in (self._inventory, self._buffer, self._painter, self._sketch, self._programs, self._samplers):
            part.close()
        if self._target is not None:
            self._target.close()
        self._hooks, self._target, self._active = [], None, None

    def _notice(self, field: Field[Any], nodes: Batch[Any], values: Sequence[Any]) -> None:
        self._inventory.notice(field, nodes, values)
        self._lights.edited |= isinstance(nodes[0], X3DLightNode)
        self._global_events += field.name == "global"

    def _arrive(self, cargo: Cargo) -> None:
        with self._current(), np.errstate(all="ignore"):
            self._inventory.upload(cargo)

    def _evict(self, cargo: Cargo) -> None:
        with self._current():
            self._inventory.evict(cargo)

    def _target_of(self, size: Sequence[int]) -> Target:
        if self._target is not None and self._target.size != tuple(size):
            self._target.close()
            self._target = None
        self._target = self._target or Target(size, self._samples, self._programs)
        return self._target

    def _set_state(self) -> None:
        """All of it in every frame, since a window's other users change it."""
        if self._clip_control:
            gl.ClipControl(gl.LOWER_LEFT, gl.ZERO_TO_ONE)
        for capability in (gl.PROGRAM_POINT_SIZE, gl.TEXTURE_CUBE_MAP_SEAMLESS, gl.DEPTH_TEST):
            gl.Enable(capability)
        gl.BlendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA)
        gl.DepthFunc(gl.GEQUAL)
        gl.DepthMask(True)
        gl.ClearDepth(0)

    def _draw_layer(
        self, tables: SceneTables, layer: LayerView, overlay: Overlay | None, but: Bools | None = None
    ) -> _Drawn:
        camera, counters, scopes = layer.camera, self.counters, self._scopes
        in_view, culled, nearest, farthest = self._culler.cull(camera)
        if len(tables.leaves("layer")):
            in_view = in_view & (np.array([scope.layer for scope in scopes.scopes]) == layer.row)[scopes.of_items]
        if but is not None:
            in_view = in_view & ~but
        direction = -camera.world_from_eye[:3, 2]
        if overlay is not None and len(overlay[0]) and camera.ortho_height:
            distances = (overlay[0] - camera.position) @ direction
            nearest, farthest = min(nearest, distances.min()), max(farthest, distances.max())
        lens = Lens(camera, layer.reach, nearest, farthest)
        focus = lens.position + direction * lens.near
        self._buffer.update(self._inventory.items, focus, _LEEWAY * (camera.ortho_height or max(nearest, lens.near)))
        opaque, blended = self._batcher.lists(in_view, scopes.of_items, direction)
        surroundings = Surroundings(
            tables, scopes, self._lights, layer, lens, self._buffer.anchor, self._world.diagnostics
        )
        self._set_state()
        self._draw_background(tables, layer)
        self._painter.paint(opaque, surroundings, counters)
        if overlay is not None and len(overlay[0]):
            gl.Viewport(*layer.rectangle)
            colors = np.insert(np.asarray(overlay[1], np.float32), 3, 1, 1).repeat(2, 0)
            self._sketch.draw(gl.LINES, lens, lens.to_eye(overlay[0].reshape(-1, 3)), colors)
            counters.draw_calls += 1
        gl.Enable(gl.BLEND)
        gl.DepthMask(False)
        self._painter.paint(blended, surroundings, counters)
        gl.DepthMask(True)
        counters.shapes_drawn += int(np.count_nonzero(in_view))
        counters.shapes_culled += culled * layer.active
        return _Drawn(lens, blended, surroundings)

    def _draw_background(self, tables: SceneTables, layer: LayerView) -> None:
        gl.Disable(gl.SCISSOR_TEST)
        gl.Clear(gl.DEPTH_BUFFER_BIT)
        if layer.background is not None:
            gl.Viewport(*layer.rectangle)
            gl.Scissor(*layer.rectangle)
            gl.switch(gl.SCISSOR_TEST, layer.row >= 0)
            gl.Disable(gl.DEPTH_TEST)
            gl.Enable(gl.BLEND)
            matrix = tables.world_matrix(layer.background)
            self.counters.draw_calls += self._backdrop.draw(layer.background, matrix, layer.camera)
            gl.Disable(gl.SCISSOR_TEST)
        gl.Enable(gl.DEPTH_TEST)
        gl.Disable(gl.BLEND)

    def _keep_depth(self) -> None:
        """Makes the active layer's depth readable. Blended shapes, which were drawn without, get theirs only now."""
        if self._depth_kept or self._active is None or self._target is None:
            return
        self._depth_kept = True
        self._target.bind()
        if self._active.blended.batches:
            self._set_state()
            self._buffer.bind()
            gl.ColorMask(False, False, False, False)
            self._painter.paint(self._active.blended, self._active.surroundings, Counters())
            gl.ColorMask(True, True, True, True)
        self._target.keep_depth()

    def _generate(
        self, tables: SceneTables, image: Image, layer: LayerView, background: Sequence[float] | None
    ) -> None:
        """Draws a GeneratedCubeMapTexture from the middle of the first shape that wears it, without those that do."""
        node, items = image.source, self._inventory.items
        assert isinstance(node, GeneratedCubeMapTexture)
        wearers = np.isin(items.look[: items.end], self._inventory.looks.dependents(node)) & self._inventory.shown
        centres = items.sphere[: items.end][wearers & (items.sphere[: items.end, 3] >= 0), :3]
        if node.update not in ("ALWAYS", "NEXT_FRAME_ONLY") or not len(centres):
            return
        size, faces = image.stack.shape[:2], list[Array]()
        target = Target(size, 1, self._programs)
        for ahead, up in FACES.values():
            target.clear(background)
            camera = Camera(centres[0].tolist(), ahead, up, math.pi / 2, size)
            self._draw_layer(tables, layer._replace(camera=camera, rectangle=Rectangle(0, 0, *size)), None, wearers)
            faces.append(target.read_color()[::-1])
        target.close()
        write_cube(image.stack, faces)
        if node.update == "NEXT_FRAME_ONLY":
            node.update = "NONE"
