"""A scene on its way to an X3D file. The files of tilesets are copied; other URLs are made to work from there."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, lru_cache
from typing import Any

from x3drt.api.bundling import paths, volumes
from x3drt.api.bundling.bundle import Draft, Job
from x3drt.api.bundling.folder import Output
from x3drt.components.core import MetadataSet
from x3drt.components.navigation import Viewpoint, X3DViewpointNode
from x3drt.components.networking import Inline
from x3drt.components.tile import Tile
from x3drt.core import urls
from x3drt.core.field_types import MFString
from x3drt.core.node import Node, walk
from x3drt.core.prototypes import Prototype
from x3drt.core.scene import Scene
from x3drt.formats.tileset.notes import NAME, ORIGINAL, TILESET, notes_of, schema_uri, to_metadata
from x3drt.formats.tileset.writer import inlines_of
from x3drt.formats.x3d.writing import write_x3d
from x3drt.geometry import transforms
from x3drt.geometry.arrays import Floats
from x3drt.geometry.framing import upright_view


class X3DDraft(Draft):
    def __init__(self, scene: Scene, job: Job, output: Output) -> None:
        super().__init__(scene, job, output)
        self._copied: list[tuple[Node, str]] = []
        self._with_schema: list[Node] = []
        self._others: list[Node] = []
        self._roots = _tileset_roots(scene)
        self._survey(list(scene.nodes))
        if self._roots:
            self.up_axis = self._roots[0].contentUpAxis

    def name_of_converted(self, path: str) -> str:
        return path + ".x3d"

    def write(self) -> None:
        home = urls.from_source(self.output.path.parent / self.job.place)
        with ExitStack() as undo:
            for node, attribute in self._copied:
                uri, written = self.uri_of(node), getattr(node, attribute)[0]
                if uri != written:
                    notes = notes_of(node) | {ORIGINAL: {"uri": written, "copy": uri}}
                    undo.enter_context(_changed(node, {attribute: (uri,), "metadata": to_metadata(notes)}))
            for node in self._with_schema:
                undo.enter_context(_changed(node, self._schema_change(node)))
            self._rebase(self._others, self.scene.prototypes, home, undo)
            undo.enter_context(_changed(self.scene.root, {"children": (*self._viewpoints(), *self.scene.nodes)}))
            write_x3d(self.scene, self.output.draft(self.job.place))

    def _survey(self, roots: list[Node]) -> None:
        """Goes quickly through the Tiles that came from tilesets, of which there may be millions."""
        seen: set[Node] = set()
        while roots:
            node = roots.pop()
            if node in seen:
                continue
            seen.add(node)
            if isinstance(node, Tile) and self._roots and _is_from_tileset(node.source_url):
                roots += self._refer_to_tile(node)
                roots += node.children[::-1]
            else:
                self._others.append(node)
                for field, value in node.given_fields():
                    roots += (value[::-1] if field.type.many else [value]) if field.holds_nodes and value else ()

    def _refer_to_tile(self, tile: Tile) -> list[Node]:
        """Gives the content that did not come from a tileset."""
        others = []
        for inline in inlines_of(tile):
            if not isinstance(inline, Inline) or len(inline.url) != 1 or paths.is_x3d(inline.url[0]):
                others.append(inline)
                continue
            self._copied.append((inline, "url"))
            if not tile.implicitTiling:
                self.refer(inline, inline.url[0])
        if tile.implicitTiling:
            self.refer_to_implicit(tile)
            self._copied += [(tile.implicitTiling, "subtreeUrl")] * bool(self.uri_of(tile.implicitTiling) is not None)
        for node in (tile, tile.implicitTiling) if tile.contentUpAxis or tile.implicitTiling else ():
            if node is not None and (uri := schema_uri(notes_of(node))):
                self._with_schema.append(node)
                self.refer(node.metadata or node, uri, base=node.source_url)
        return others

    def _schema_change(self, node: Node) -> dict[str, Any]:
        notes, uri = notes_of(node), self.uri_of(node.metadata or node)
        if uri == schema_uri(notes):
            return {}
        original = {"uri": schema_uri(notes), "copy": uri}
        changes = {TILESET: notes[TILESET] | {"schemaUri": uri}} | ({ORIGINAL: original} if type(node) is Tile else {})
        return {"metadata": to_metadata(notes_of(node) | changes)}

    def _rebase(self, nodes: list[Node], prototypes: list[Prototype], home: str, undo: ExitStack) -> None:
        for node in nodes:
            for attribute in _url_attributes(type(node)):
                if written := getattr(node, attribute):
                    base = node.source_url or self.scene.url
                    undo.enter_context(_changed(node, {attribute: self._from_home(written, base, home)}))
        for prototype in prototypes:
            undo.callback(setattr, prototype, "urls", prototype.urls)
            prototype.urls = self._from_home(prototype.urls, prototype.place.url, home)
            if prototype.body is not None:
                defaults = [node for nodes in prototype.default_nodes.values() for node in nodes]
                self._rebase(list(walk([*defaults, *prototype.body.nodes])), prototype.body.prototypes, home, undo)

    def _from_home(self, references: tuple[str, ...], base: str, home: str) -> tuple[str, ...]:
        for reference in references:
            if paths.split(reference)[0] and not paths.has_scheme(reference):
                self.store.protect(urls.resolve(base, reference))
        return tuple(paths.rebased(reference, base, home) for reference in references)

    def _viewpoints(self) -> list[Node]:
        """A tileset has none, and another browser would start at the centre of the Earth."""
        roots = [node for node in self.scene.nodes if node in self._roots]
        if self.job.depth or not roots or any(isinstance(node, X3DViewpointNode) for node in self._others):
            return []
        bounds = volumes.bounds_around(roots, transforms.IDENTITY)  # type: ignore[arg-type]
        return [] if bounds is None else [overview(bounds)]


def overview(bounds: Floats, matrix: Floats = transforms.IDENTITY) -> Viewpoint:
    """A Viewpoint that takes in bounds in a tileset's coordinates, for a scene that has those under the matrix."""
    position, orientation, _, _ = transforms.decompose(matrix @ upright_view(bounds, math.pi / 4, z_up=True))
    centre = transforms.transform_points(matrix, bounds.mean(0))
    return Viewpoint(description="Overview", position=position, orientation=orientation, centerOfRotation=centre)


def _tileset_roots(scene: Scene) -> list[Tile]:
    """The roots of the tilesets that were read directly."""
    if len(scene.nodes) == 1 and isinstance(scene.nodes[0], Tile) and _is_root(scene.nodes[0]):
        return [scene.nodes[0]]
    return [tile for tile in walk(scene.nodes, running=True) if isinstance(tile, Tile) and _is_root(tile)]


def _is_root(tile: Tile) -> bool:
    noted = isinstance(tile.metadata, MetadataSet) and tile.metadata.name == NAME
    return noted and bool(tile.contentUpAxis) and _is_from_tileset(tile.source_url)


@lru_cache(16)
def _is_from_tileset(url: str) -> bool:
    return bool(url) and not paths.is_x3d(url)


@cache
def _url_attributes(cls: type[Node]) -> list[str]:
    named = [field for field in cls.node_fields.values() if field.name.lower().endswith("url")]
    return [field.attribute for field in named if field.type is MFString and field.initializable]


@contextmanager
def _changed(node: Node, changes: dict[str, Any]) -> Iterator[None]:
    """The writer sees the changes; no event tells of them, and the caller's scene is left as it was."""
    state = node.__dict__
    before = {name: state[name] for name in changes if name in state}
    state.update(changes)
    try:
        yield
    finally:
        for name in changes:
            del state[name]
        state.update(before)
