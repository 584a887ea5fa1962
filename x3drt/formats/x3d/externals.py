"""Finding the PROTO that an EXTERNPROTO names."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import unquote

from x3drt.components.registry import node_classes
from x3drt.core import urls
from x3drt.core.diagnostics import X3DError, did_you_mean
from x3drt.core.prototypes import Prototype
from x3drt.core.scene import Scene
from x3drt.formats.source import Source


class Library:
    """The files that one scene's EXTERNPROTOs name. Each is read once, when an instance first needs its body."""

    def __init__(self, source: Source) -> None:
        self._source = replace(source, data=b"")
        self._scenes: dict[str, Scene | X3DError] = {}

    def link(self, prototype: Prototype, references: Sequence[str]) -> None:
        prototype.urls = tuple(references)
        # Files declare Tile, the Geospatial nodes and others for the sake of browsers that lack them.
        built_in = node_classes().get(prototype.name)
        given = {name for name, field in prototype.fields.items() if field.initializable}
        if built_in and (
            given <= {*built_in.field_spellings, *built_in.ignored_attributes}
            or any(reference.startswith("urn:") for reference in references)
        ):
            prototype.node_class = built_in
        else:
            prototype.fetch = partial(self._fetch, prototype)

    def _fetch(self, prototype: Prototype) -> Prototype:
        errors = []
        for reference in filter(None, prototype.urls):
            try:
                return self._find(*reference.partition("#")[::2], prototype)
            except X3DError as error:
                errors.append(error)
        raise errors[0] if errors else X3DError("it has no URL", prototype.place)

    def _find(self, address: str, name: str, wanted: Prototype) -> Prototype:
        scene = self._scene(urls.resolve(self._source.url, address))
        defined = [prototype for prototype in scene.prototypes if prototype.body is not None]
        for prototype in defined:
            if unquote(name) in ("", prototype.name):
                return prototype
        hint = did_you_mean(name, [prototype.name for prototype in defined])
        raise X3DError(f"{urls.display(scene.url)} has no PROTO {name}".rstrip() + hint, wanted.place)

    def _scene(self, url: str) -> Scene:
        from x3drt.formats.scenes import read_scene  # which imports the readers, which import this

        if url not in self._scenes:
            try:
                scene = self._scenes[url] = read_scene(self._source.follow(url))
            except X3DError as error:
                self._scenes[url] = error
            else:
                self._adopt(scene)
        found = self._scenes[url]
        if isinstance(found, X3DError):
            raise found
        return found

    def _adopt(self, scene: Scene) -> None:
        """Has the file's own EXTERNPROTOs share these files, or files that name each other would never end."""
        for prototype in scene.prototypes:
            if isinstance(prototype.fetch, partial):
                prototype.fetch.func.__self__._scenes = self._scenes  # type: ignore[attr-defined]
            elif prototype.body is not None:
                self._adopt(prototype.body)
