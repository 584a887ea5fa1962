"""IMPORTs and their ROUTEs, against the files that the Inlines name."""

from functools import cache
from typing import Any

from x3drt.core.diagnostics import Place, X3DError, did_you_mean
from x3drt.core.imports import Import
from x3drt.core.node import Node
from x3drt.core.routes import Route
from x3drt.core.scene import Scene
from x3drt.operations.validation.files import Files


def check_imports(scene: Scene, files: Files) -> None:
    @cache
    def content(inline: Any) -> Scene | None:
        return files.load(inline, lambda: inline.source_place)

    def found(end: Node | Import, place: Place) -> Node | None:
        if not isinstance(end, Import):
            return end
        inlined, name = content(end.inline), end.exported_name
        if inlined is not None and name not in inlined.exports:
            hint = did_you_mean(name, inlined.exports)
            files.diagnostics.error(f"the Inline's scene does not EXPORT {name}{hint}", place)
        return None if inlined is None else inlined.exports.get(name)

    for route in scene.imported_routes:
        source, target = found(route.source, route.place), found(route.target, route.place)
        if source is not None and target is not None:
            try:
                Route.between(source, route.output, target, route.input, route.place)
            except X3DError as error:
                files.diagnostics.error(error.message, error.place)
    routed = {end for route in scene.imported_routes for end in (route.source, route.target)}
    for imported in scene.imports.values():
        if imported not in routed:
            found(imported, imported.inline.source_place)
