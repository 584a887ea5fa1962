"""Every node class by its X3D name: `nodes.Transform(translation=(0, 1, 0), children=[nodes.Shape()])`."""

from typing import Any

from x3drt.components.registry import node_classes
from x3drt.core.diagnostics import did_you_mean


def __getattr__(name: str) -> Any:
    if name not in node_classes():
        raise AttributeError(f"there is no node {name}{did_you_mean(name, node_classes())}")
    return node_classes()[name]


def __dir__() -> list[str]:
    return sorted(node_classes())
