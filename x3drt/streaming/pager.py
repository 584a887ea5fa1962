"""The pager: one queue and one cache for everything that loads in the background.

Workers fetch and decode. All else happens on the main thread, so content changes only between frames.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from x3drt.core import urls
from x3drt.core.diagnostics import Diagnostics, Place, Severity, X3DError
from x3drt.core.fetching import Unavailable
from x3drt.core.roles import Cargo, Loadable, LoadState, Ticket
from x3drt.formats.lineage import Lineage, leads_on
from x3drt.streaming.footprint import Footprint
from x3drt.streaming.retries import Retries
from x3drt.streaming.settings import PagerSettings
from x3drt.streaming.sharing import SharedLoads
from x3drt.streaming.workers import Executor

IDLE, QUEUED, LOADING, LOADED, FAILED = LoadState

#: Evicting stops this far below the budget, so that it does not run again in the next frame.
_LOW_WATER = 0.9
MOST_LEISURE = 96
#: Decoded files that may wait for their upload, times `leisure`. More would only take memory, and time from frames.
_BACKLOG = 16


class Pager:
    def __init__(
        self, load: Callable[[Loadable], Cargo], executor: Executor, settings: PagerSettings, diagnostics: Diagnostics
    ) -> None:
        self.settings = settings
        #: Nodes whose content has come, gone or failed. The runtime empties it.
        self.changed: list[Loadable] = []
        #: Called with content before it counts as loaded, and when it leaves memory.
        self.on_arrival: list[Callable[[Cargo], None]] = []
        self.on_eviction: list[Callable[[Cargo], None]] = []
        #: Called before arrival, with a `perf_counter` time to stop at, until each says that its part is done.
        self.on_approach: list[Callable[[Cargo, float], bool]] = []
        #: How many times `upload_time` the last `collect` was given.
        self.leisure = 1.0
        self.resident = Footprint()
        self.files_loaded = self.bytes_fetched = 0
        self._loads, self._executor, self._diagnostics = SharedLoads(load), executor, diagnostics
        self._tickets: set[Ticket] = set()
        self._cache: dict[Ticket, None] = {}  # loaded but not held, least recently used first
        self._lineage = Lineage()
        self._leading: dict[Ticket, str] = {}  # those that it counts, and by which URL
        self._retries = Retries(self._attempt_again, executor, settings)
        self._asked: list[Ticket] = []  # in this frame; workers see them once it has set their priority
        self._finished: deque[tuple[Ticket, Cargo | X3DError]] = deque()
        self._lock = threading.Condition()  # guards the four below, and a ticket's step from QUEUED to LOADING
        self._queue: dict[Ticket, None] = {}
        self._first: list[Ticket] = []  # the most urgent last
        self._loading = 0
        self._wake_on_any = False

    @property
    def pending(self) -> int:
        """Files that are wanted or on their way."""
        with self._lock:
            return len(self._asked) + len(self._queue) + self._loading + len(self._finished)

    @property
    def over_budget(self) -> bool:
        return self.resident.bytes > self.settings.memory

    def loaded_urls(self) -> set[str]:
        return {ticket.cargo.url for ticket in self._tickets if ticket.cargo is not None}

    def keep(self, nodes: Sequence[Loadable], wanted: Sequence[bool]) -> None:
        """Holds or lets go of each node's content. Content in the cache is back at once."""
        cache, changed = self._cache, self.changed
        for node, hold in zip(nodes, wanted, strict=True):
            ticket = node.ticket
            if ticket is None:
                if not (hold and any(node.content_urls())):
                    continue
                ticket = node.__dict__["ticket"] = Ticket(node)
                self._tickets.add(ticket)
            elif ticket.held == hold:
                continue
            ticket.held = hold
            changed.append(node)
            if ticket.cargo is not None:
                ticket.cargo.holders += 1 if hold else -1
                if hold:
                    del cache[ticket]
                else:
                    cache[ticket] = None
            elif hold and ticket.state is IDLE:
                ticket.state = QUEUED
                self._asked.append(ticket)
            elif not hold:
                with self._lock:
                    dropped = ticket.state is QUEUED or ticket in self._retries
                    if dropped:
                        ticket.state = IDLE
                        self._queue.pop(ticket, None)
                if dropped:
                    self._discard(ticket)

    def reload(self, nodes: Sequence[Loadable]) -> None:
        """Forgets the nodes' content or failure, and asks again for that which is held."""
        held = [node.ticket is not None and node.ticket.held for node in nodes]
        self.keep(nodes, [False] * len(nodes))
        for node in nodes:
            self._loads.forget(node)
            if node.ticket is not None:
                self._discard(node.ticket)
        self.keep(nodes, held)

    def retry(self) -> None:
        self.reload([ticket.node for ticket in self._tickets if ticket.state is FAILED])

    def dispatch(self, most_urgent: Iterable[Loadable] = ()) -> None:
        """Ends a frame's requests. Workers take `most_urgent` in its order, then the rest as they came."""
        first = [node.ticket for node in most_urgent if node.ticket is not None]
        if not (first or self._asked):
            return
        asked, self._asked = self._asked, []
        with self._lock:
            self._queue.update((ticket, None) for ticket in asked if ticket.state is QUEUED)
            # Textures belong to something that is on screen already.
            self._first = first[::-1] + [ticket for ticket in asked[::-1] if ticket.node.content_kind == "image"]
        self._start_jobs()

    def wait(self, least: float, most: float) -> None:
        """Sleeps until the workers run out of work, or `least` seconds have passed and a file is in; `most` at most."""
        with self._lock:
            if not self._lock.wait_for(lambda: not self._loading, min(least, most)) and not self._finished:
                self._wake_on_any = True
                self._lock.wait(most)
                self._wake_on_any = False

    def collect(self, seconds: float) -> None:
        """Takes in what the workers have finished, for about this long."""
        self._retries.start_due()
        self.leisure = min(max(seconds / min(self.settings.upload_time or 1, 1), 1), MOST_LEISURE)
        if not self._finished:
            return
        deadline = time.perf_counter() + seconds
        while self._finished:
            ticket, outcome = self._finished[0]
            parts = self.on_approach if ticket.node.ticket is ticket else ()
            if isinstance(outcome, Cargo) and not all(part(outcome, deadline) for part in parts):
                break
            self._finished.popleft()
            if ticket.node.ticket is ticket:
                self._take_in(ticket, outcome)
            if time.perf_counter() > deadline:
                break
        self._start_jobs()

    def trim(self, pinned: Collection[Loadable]) -> None:
        """Evicts cached content, but for the pinned nodes', until memory is within the budget."""
        for ticket in list(self._cache):
            if self.resident.bytes <= _LOW_WATER * self.settings.memory:
                break
            if ticket in self._cache and ticket.node not in pinned:
                self._discard(ticket)

    def close(self) -> None:
        with self._lock:
            self._queue.clear()
        self._retries.clear()
        for ticket in self._tickets:
            ticket.node.__dict__.pop("ticket", None)
            ticket.cargo = None
        for collection in (self._tickets, self._leading, self._cache, self._asked, self._finished, self.changed):
            collection.clear()

    def _start_jobs(self) -> None:
        with self._lock:
            room = _BACKLOG * self.leisure
            while self._queue and self._loading < self.settings.workers and len(self._finished) < room:
                while self._first and self._first[-1] not in self._queue:
                    self._first.pop()
                ticket = self._first.pop() if self._first else next(iter(self._queue))
                del self._queue[ticket]
                ticket.state = LOADING
                self._loading += 1
                self._executor.submit(partial(self._work, ticket))

    def _attempt(self, node: Loadable) -> Cargo | X3DError:
        url = urls.resolve(node.source_url, next(filter(None, node.content_urls()), ""))
        try:
            self._lineage.foresee(url)
            return self._loads.load(node)
        except X3DError as error:
            return error
        except Exception as error:  # whatever a damaged file does to a decoder, it costs that file only
            return X3DError(f"cannot be decoded ({type(error).__name__}: {error})", Place(url))

    def _attempt_again(self, ticket: Ticket) -> None:
        self._finished.append((ticket, self._attempt(ticket.node)))

    def _work(self, ticket: Ticket) -> None:
        outcome = self._attempt(ticket.node)
        with self._lock:
            self._finished.append((ticket, outcome))
            self._loading -= 1
            self._start_jobs()
            if self._wake_on_any or not self._loading:
                self._lock.notify()

    def _take_in(self, ticket: Ticket, outcome: Cargo | X3DError) -> None:
        if isinstance(outcome, X3DError):
            self._fail(ticket, outcome)
            return
        try:
            # A data URI goes by the URL of the file that holds it, and cannot hold itself.
            leads = outcome.url[:5].lower() != "data:" and sum(map(leads_on, outcome.lively))
            if leads and self._lineage.enter(outcome.value.url, ticket.node.source_url, leads):
                self._leading[ticket] = outcome.value.url
            for prepare in () if outcome in self.resident else self.on_arrival:
                prepare(outcome)
        except X3DError as error:
            self._fail(ticket, error)
            return
        self.changed.append(ticket.node)
        self._retries.remove(ticket)
        ticket.state, ticket.cargo = LOADED, outcome
        if outcome not in self.resident:
            self.files_loaded += 1
            self.bytes_fetched += outcome.file_size
        self.resident.add(outcome)
        outcome.holders += ticket.held
        if not ticket.held:
            self._cache[ticket] = None

    def _fail(self, ticket: Ticket, error: X3DError) -> None:
        if ticket.state is not FAILED:
            ticket.state = FAILED
            self.changed.append(ticket.node)
        if not isinstance(error, Unavailable):
            self._retries.remove(ticket)
            self._diagnostics.report(Severity.MISSING, error.message, error.place)
            return
        self._diagnostics.report(Severity.MISSING, error.message, error.place, once=(Unavailable, error.place))
        if ticket.held:
            self._retries.add(ticket, error.pause)
        else:  # it is asked for anew when it is next wanted
            self._discard(ticket)

    def _discard(self, ticket: Ticket) -> None:
        self._tickets.remove(ticket)
        self._retries.remove(ticket)
        if ticket in self._leading:
            self._lineage.leave(self._leading.pop(ticket))
        self._cache.pop(ticket, None)
        self.changed.append(ticket.node)
        del ticket.node.__dict__["ticket"]
        cargo, ticket.cargo = ticket.cargo, None
        if cargo is not None:
            self.resident.remove(cargo)
            for release in () if cargo in self.resident else self.on_eviction:
                release(cargo)
