"""A job on a thread of its own, so that the window goes on."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def in_background(name: str, job: Callable[[], T], *, daemon: bool) -> Future[T]:
    """The process does not wait for a `daemon` when it exits."""
    future: Future[T] = Future()

    def work() -> None:
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, name=f"x3drt-{name}", daemon=daemon).start()
    return future
