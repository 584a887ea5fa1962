"""Where tasks run: in processes of this machine, or on a Dask cluster."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from multiprocessing import resource_tracker

from x3drt.core.diagnostics import X3DError
from x3drt.core.interrupts import held_back

_IDLE_SECONDS = 30  # so that workers do not outlive a job that was killed
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def core_count() -> int:
    import loky

    return loky.cpu_count()


@contextmanager
def local_processes(count: int) -> Iterator[tuple[Executor, int]]:
    # Unlike multiprocessing, loky neither forks a threaded program nor runs the caller's script again.
    import loky

    executor = loky.ProcessPoolExecutor(count, timeout=_IDLE_SECONDS, env=_ONE_THREAD)
    try:
        if os.name == "posix":
            resource_tracker.ensure_running()  # starting it lets Ctrl-C through again
        with held_back():  # the workers start here; Ctrl-C is for their parent, which ends them
            executor.submit(int)
        yield executor, count
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client
    except ImportError:
        raise X3DError("--scheduler needs Dask: pip install 'x3drt[cluster]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise X3DError(f"cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))
