"""The one parallel map."""

import warnings
from collections.abc import Callable, Iterator, Sequence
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
    results = pool(delayed(_attempt)(function, item) for item in items)
    try:
        yield from track(results, label, len(items))
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns when a batch is stopped early
            results.close()


def _attempt(function: Callable[[Item], Result], item: Item) -> Result | PartiError:
    try:
        return function(item)
    except PartiError as error:
        return error.with_traceback(None)
