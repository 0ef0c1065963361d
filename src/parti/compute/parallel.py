"""The one parallel map."""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import TypeVar

from parti.compute.progress import Relay, listening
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
    idle, relay = threading.Semaphore(workers), Relay(label, len(items))

    def in_thread(item: Item) -> Result | PartiError | None:
        # A lone worker is the calling thread, so its own progress can be shown.
        with idle, listening(relay) if workers > 1 else nullcontext():
            return None if relay.stopped else _attempt(function, item)

    relay.report(0)
    results = pool(map(delayed(partial(_attempt, function) if processes else in_thread), items))
    try:
        for done, result in enumerate(results, 1):
            yield result
            relay.report(done)
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns when a batch is stopped early
            results.close()
        # Python aborts on its way out if a thread is still inside PyTorch or OpenCV.
        relay.stopped = True
        for _ in range(workers):
            idle.acquire()
        idle.release(workers)


def _attempt(function: Callable[[Item], Result], item: Item) -> Result | PartiError:
    try:
        return function(item)
    except PartiError as error:
        return error.with_traceback(None)
