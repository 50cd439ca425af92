"""Bulk work on all cores, or on a Dask cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

from sid_desktop.errors import SidError
from sid_desktop.progress import Progress, silent

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

JOBS_PER_WORKER = 6
_on_cluster = ContextVar("on_cluster", default=False)
_limit, _limit_users, _limit_lock = ExitStack(), 0, threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the first user sets it and the last one lifts it."""
    global _limit_users
    with _limit_lock:
        if not _limit_users:
            _limit.enter_context(threadpool_limits(1, "blas"))
        _limit_users += 1
    try:
        yield
    finally:
        with _limit_lock:
            _limit_users -= 1
            if not _limit_users:
                _limit.close()


def parallel_map(
    function: Callable[[Item], Outcome], items: Iterable[Item], progress: Progress = silent, total: int = 0
) -> Iterator[Outcome]:
    """Yield `function(item)` for each item, in order. Give `total` for items that have no length."""
    total = len(items) if isinstance(items, Sized) else total
    progress(0, total)
    outcomes = map(function, items) if total == 1 else _spread(function, items)
    for done, outcome in enumerate(outcomes, 1):
        yield outcome
        progress(done, total)


def _spread(function: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """In rounds, so that results do not pile up and nothing runs on after a cancellation."""
    from joblib import Parallel, delayed, effective_n_jobs

    jobs = (delayed(function)(item) for item in items)
    # Threads suffice, as decoding and matrix work release the GIL, and they also run in a frozen app.
    with Parallel(n_jobs=-1, backend=None if _on_cluster.get() else "threading") as run:
        while batch := list(islice(jobs, JOBS_PER_WORKER * effective_n_jobs(-1))):
            with one_blas_thread():
                outcomes = run(batch)
            yield from outcomes


@contextmanager
def dask_cluster(address: str) -> Iterator[None]:
    """Send this thread's bulk work to the Dask scheduler at `address`."""
    from joblib import parallel_config

    try:
        from distributed import Client

        client = Client(address, timeout=10)
    except ImportError as error:
        raise SidError('Dask is not installed. Install this project with its "dask" extra.') from error
    except (OSError, ValueError) as error:
        raise SidError(f"No Dask scheduler answers at {address}: {error}") from error
    token = _on_cluster.set(True)
    try:
        with client, parallel_config(backend="dask"):
            yield
    finally:
        _on_cluster.reset(token)
