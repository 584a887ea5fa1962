"""Node classes by name."""

import importlib
import pkgutil
from functools import cache

from x3drt import components
from x3drt.core.node import Node


@cache
def node_classes() -> dict[str, type[Node]]:
    """Every node that a file can name and that does something. Abstract and private classes are left out."""
    classes = {}
    for found in pkgutil.walk_packages(components.__path__, components.__name__ + "."):
        module = importlib.import_module(found.name)
        for name, value in vars(module).items():
            is_node = isinstance(value, type) and issubclass(value, Node) and value.__module__ == found.name
            if is_node and not name.startswith(("X3D", "_")):
                classes[name] = value
    return classes
