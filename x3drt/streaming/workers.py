"""Background threads."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Protocol

Job = Callable[[], None]


class Executor(Protocol):
    def submit(self, job: Job, /) -> object:
        """Runs the job at some later time, on any thread."""


class Workers:
    """Unlike the standard library's pool, these threads never hold up the program's exit behind a stalled server."""

    def __init__(self, most: int) -> None:
        self._most, self._started = most, 0
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()

    def submit(self, job: Job, /) -> None:
        self._jobs.put(job)
        if self._started < self._most:
            self._started += 1
            threading.Thread(target=self._work, name="x3drt-worker", daemon=True).start()

    def close(self) -> None:
        for _ in range(self._started):
            self._jobs.put(None)

    def _work(self) -> None:
        while (job := self._jobs.get()) is not None:
            job()
            del job  # or an idle thread keeps the last content alive
