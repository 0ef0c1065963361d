"""Runs a kernel that has released the GIL on every core.

Numba's own parallel layer may not be entered from two threads at once, and `parallel_map` takes longer to
start than these kernels take to finish.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def share_out(work: Callable[[int, int], object], count: int, least: int) -> None:
    """Call `work(worker, workers)` once per core, with no fewer than `least` of `count` items for each."""
    workers = max(1, min(_CORES, count // least))
    others = [_pool(os.getpid()).submit(work, worker, workers) for worker in range(1, workers)]
    work(0, workers)
    for other in others:
        other.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked process inherits no threads."""
    return ThreadPoolExecutor(_CORES)
