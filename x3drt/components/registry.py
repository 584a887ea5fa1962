"""Node classes by name."""

import importlib
import os
import pkgutil
from functools import cache
from pathlib import Path
from types import ModuleType

from x3drt import components
from x3drt.components import plugins
from x3drt.core import urls
from x3drt.core.diagnostics import Place, X3DError
from x3drt.core.node import Node


@cache
def node_classes() -> dict[str, type[Node]]:
    """Every node that a file can name and that does something. Abstract and private classes are left out."""
    names = [found.name for found in pkgutil.walk_packages(components.__path__, components.__name__ + ".")]
    modules = [*map(importlib.import_module, names), *plugins.installed_modules()]
    return {cls.type_name: cls for module in modules for cls in _defined_in(module)}


def load_nodes(path: str | os.PathLike[str]) -> list[type[Node]]:
    """Runs a plug-in file, or those in a folder, and makes their nodes known to every reader. Returns those nodes.

    A plug-in node takes the place of a built-in one of the same name.
    """
    classes = [cls for module in plugins.modules_at(Path(path)) for cls in _defined_in(module)]
    if not classes:
        raise X3DError("declares no node class", Place(urls.from_source(Path(path))))
    node_classes().update((cls.type_name, cls) for cls in classes)
    return classes


def is_plugin(cls: type[Node]) -> bool:
    return not cls.__module__.startswith("x3drt.")


def _defined_in(module: ModuleType) -> list[type[Node]]:
    classes = [value for value in vars(module).values() if isinstance(value, type) and issubclass(value, Node)]
    return [cls for cls in classes if cls.__module__ == module.__name__ and not cls.__name__.startswith(("X3D", "_"))]
