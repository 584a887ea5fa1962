"""A progress bar on stderr, for jobs that turn out to take a while."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

_PATIENCE = 0.5  # seconds; a quicker job never pays for importing rich


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the numbers of files done and still to do."""
    show_at = time.monotonic() + _PATIENCE if sys.stderr.isatty() else float("inf")
    bars: list[tuple[Any, Any]] = []
    with ExitStack() as stack:

        def report(done: int, left: int) -> None:
            if not bars and time.monotonic() > show_at:
                from rich import console, progress

                columns = label, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
                bar = progress.Progress(
                    *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
                )
                bars.append((stack.enter_context(bar), bar.add_task(label)))
                bar.console.show_cursor()  # or a kill would leave the terminal without one
            for bar, task in bars:
                bar.update(task, completed=done, total=done + left)

        yield report
