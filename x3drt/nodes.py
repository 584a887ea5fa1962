"""Every node class by its X3D name: `nodes.Transform(translation=(0, 1, 0), children=[nodes.Shape()])`."""

from typing import Any

from x3drt.components.inert import node_class, node_names
from x3drt.core.diagnostics import did_you_mean


def __getattr__(name: str) -> Any:
    cls = None if name.startswith("_") else node_class(name)
    if cls is None:
        raise AttributeError(f"there is no node {name}{did_you_mean(name, node_names())}")
    return cls


def __dir__() -> list[str]:
    return node_names()
