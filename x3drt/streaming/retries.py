"""Asking again for the files that failed for a reason that may pass."""

import time
from collections import deque
from collections.abc import Callable

from x3drt.core.roles import Ticket
from x3drt.streaming.settings import PagerSettings
from x3drt.streaming.workers import Executor

_LONGEST_PAUSE = 60.0
#: A server that stalls may hold this many workers.
_LANES = 2


class Retries:
    """The tickets stay FAILED meanwhile, so nothing waits for them. All but `attempt` runs on the main thread."""

    def __init__(self, attempt: Callable[[Ticket], None], executor: Executor, settings: PagerSettings) -> None:
        self._attempt, self._executor, self._settings = attempt, executor, settings
        self._pauses: dict[Ticket, float] = {}
        self._due: dict[Ticket, float] = {}
        self._started: deque[Ticket] = deque()
        self._free_lanes = deque([None] * _LANES)

    def __contains__(self, ticket: Ticket) -> bool:
        return ticket in self._pauses

    def add(self, ticket: Ticket, least_pause: float) -> None:
        pause = min(2 * self._pauses[ticket], _LONGEST_PAUSE) if ticket in self else self._settings.retry_pause
        self._pauses[ticket], self._due[ticket] = pause, time.monotonic() + max(pause, least_pause)

    def remove(self, ticket: Ticket) -> None:
        self._pauses.pop(ticket, None)
        self._due.pop(ticket, None)

    def start_due(self) -> None:
        if self._due:
            now = time.monotonic()
            for ticket in [ticket for ticket, due in self._due.items() if due <= now]:
                del self._due[ticket]
                self._started.append(ticket)
        for _ in range(min(len(self._started), len(self._free_lanes))):
            self._free_lanes.pop()
            self._executor.submit(self._work)

    def clear(self) -> None:
        self._pauses.clear()
        self._due.clear()

    def _work(self) -> None:
        while True:
            try:
                ticket = self._started.popleft()
            except IndexError:
                break
            if ticket in self:
                self._attempt(ticket)
        self._free_lanes.append(None)
