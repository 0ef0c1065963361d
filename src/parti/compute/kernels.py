"""Compiles kernels that release the GIL, and runs them on every core.

Numba's own parallel layer may not be entered from two threads at once, and `parallel_map` takes longer to
start than these kernels take to finish. Each kind of array that a kernel allocates adds to the first run's
compiling, so the kernels on the way from IFC to voxels are handed their scratch space.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numba.core import event

from parti.compute.progress import notes

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


integer = cast(Callable[[Any], int], np.int64)
"""Wraps an argument in a kernel, or Numba compiles the callee again for each constant and each width."""


class _Announcer(event.Listener):
    """Explains the wait, the first time in a process that one of Parti's kernels is not found on disk."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("parti."):
            self.said = True
            notes.info("Compiling for this computer. It takes some seconds, and only the first time.")

    def on_end(self, ended: event.Event) -> None:
        pass


ANNOUNCER = _Announcer()
event.register("numba:compile", ANNOUNCER)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result on disk."""
    return cast(Function, njit(cache=True, **_OPTIONS)(function))


def loose_kernel(function: Function) -> Function:
    """A kernel whose last digits do not matter, as in pictures, so that its arithmetic may be regrouped."""
    return cast(Function, njit(cache=True, fastmath={"contract", "arcp", "nsz"}, **_OPTIONS)(function))


def inner(function: Function) -> Function:
    """Compile a function that only kernels call, and that allocates nothing."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "_nrt": False}
    return cast(Function, njit(**options, **_OPTIONS)(function))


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
