"""The one parallel map."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from parti.compute.progress import track
from parti.errors import PartiError

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(
    function: Callable[[Item], Result], items: Sequence[Item], label: str, *, processes: bool = False
) -> Iterator[Result | PartiError]:
    """Yield `function(item)` for each item, in order, using every core and showing progress.

    An item that raises `PartiError` yields that error, so one bad file never stops a batch.
    Threads suit work that releases the GIL; `processes` suits the rest and costs about a second to start.
    """
    from joblib import Parallel, cpu_count, delayed

    workers = max(1, min(cpu_count(), len(items)))
    pool = Parallel(workers, backend="loky" if processes else "threading", return_as="generator")
    idle, stopped = threading.Semaphore(workers), threading.Event()

    def in_thread(item: Item) -> Result | PartiError | None:
        with idle:
            return None if stopped.is_set() else _attempt(function, item)

    results = pool(map(delayed(partial(_attempt, function) if processes else in_thread), items))
    try:
        # Wrapped, or stopping would close `results` before its warning is silenced.
        yield from track((result for result in results), label, len(items))
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns when a batch is stopped early
            results.close()
        # Python aborts on its way out if a thread is still inside PyTorch or OpenCV.
        stopped.set()
        for _ in range(workers):
            idle.acquire()
        idle.release(workers)


def _attempt(function: Callable[[Item], Result], item: Item) -> Result | PartiError:
    try:
        return function(item)
    except PartiError as error:
        return error.with_traceback(None)
