"""An answer that depends on a node's class alone is worked out once."""

from collections.abc import Callable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")


def per_class(function: Callable[P, T]) -> Callable[P, T]:
    """A cache that keeps the function's types. It is bounded, since Scripts and prototypes bring their own classes."""
    return cast("Callable[P, T]", lru_cache(4096)(function))
