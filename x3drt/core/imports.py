"""IMPORT: ROUTEs to and from the nodes that an Inline's scene EXPORTs. They exist while that scene is loaded."""

from dataclasses import dataclass
from typing import NamedTuple

from x3drt.core.diagnostics import Diagnostics, Place, X3DError, did_you_mean
from x3drt.core.node import Node
from x3drt.core.routes import Route


class Import(NamedTuple):
    inline: Node
    exported_name: str
    local_name: str

    def node(self, place: Place) -> Node | None:
        """The exported node, or None while the Inline has no content."""
        content = getattr(self.inline, "loaded_content", None)
        if content is None:
            return None
        if self.exported_name not in content.exports:
            hint = did_you_mean(self.exported_name, content.exports)
            raise X3DError(f"the Inline's scene does not EXPORT {self.exported_name}{hint}", place)
        return content.exports[self.exported_name]


@dataclass(eq=False, slots=True)
class ImportedRoute:
    source: Node | Import
    output: str
    target: Node | Import
    input: str
    place: Place
    _live: Route | None = None

    def watch_inlines(self) -> None:
        """Has the Inlines at its ends call `refresh` whenever their content comes or goes."""
        for end in (self.source, self.target):
            if isinstance(end, Import):
                end.inline.__dict__.setdefault("imported_routes", []).append(self)

    def refresh(self, diagnostics: Diagnostics) -> None:
        if self._live is not None:
            self._live.disconnect()
            self._live = None
        try:
            source, target = (e.node(self.place) if isinstance(e, Import) else e for e in (self.source, self.target))
            if source is not None and target is not None:
                self._live = Route.between(source, self.output, target, self.input, self.place)
                self._live.connect()
        except X3DError as error:
            diagnostics.error(error.message, error.place)
