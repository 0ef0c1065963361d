"""Run native code in another process, so that its hang or crash becomes an error.

A worker is a bare interpreter fed pickles through pipes. It never imports the caller's script, which
therefore needs no `__main__` guard, and it is kept for the next job.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, Any, Generic, Self, TypeVar, cast

from parti.errors import PartiError

Item = TypeVar("Item")

ASLEEP_SECONDS = 20.0
"""A worker that uses no processor time at all for this long is deadlocked."""
MEMORY_SHARE = 0.75
"""The share of the computer's memory at which a worker is stopped."""
KEPT_BELOW_SECONDS = 10.0
"""A worker that ran longer is not kept: it may hold much memory, and a new one costs little beside that."""

_PACKAGES = str(Path(__file__).parents[2])
_BOOT = "import sys; sys.path.append(sys.argv[1]); from parti.compute.worker import serve; serve()"
_idle: dict[int, list["subprocess.Popen[bytes]"]] = {}  # by process id: a fork must not share its parent's


class WorkerError(PartiError):
    """Isolated code hung, crashed, ran out of memory or raised something unforeseen."""


class Job(Generic[Item]):
    """`produce(*arguments)`, started at once in a worker. Enter it, then iterate over what it yields.

    Each item may take `patience` seconds of processor time; a busy computer does not count against it.
    """

    def __init__(self, produce: Callable[..., Iterator[Item]], *arguments: object, patience: float) -> None:
        self._patience = patience
        self._started = time.monotonic()
        self._finished = False
        self._replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self._worker = _hire()
        self._courier = threading.Thread(target=self._carry, args=(produce, arguments), daemon=True)
        self._courier.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._finished and time.monotonic() - self._started < KEPT_BELOW_SECONDS:
            _idle.setdefault(os.getpid(), []).append(self._worker)
            return
        self._worker.kill()
        self._courier.join()
        _dismiss(self._worker)

    def __iter__(self) -> Iterator[Item]:
        while True:
            kind, value = self._next_reply()
            if kind == "item":
                yield value
                continue
            self._finished = kind in ("done", "refused")
            if kind == "done":
                return
            raise PartiError(value) if kind == "refused" else WorkerError(value)

    def _carry(self, produce: Callable[..., Iterator[Item]], arguments: tuple[object, ...]) -> None:
        requests, replies = cast(IO[bytes], self._worker.stdin), cast(IO[bytes], self._worker.stdout)
        try:
            pickle.dump([*sys.path, _PACKAGES], requests)
            pickle.dump((produce, arguments, self._patience), requests, protocol=5)
            requests.flush()
            kind = "item"
            while kind == "item":
                kind, value = pickle.load(replies)
                self._replies.put((kind, value))
        except MemoryError:
            self._replies.put(("failed", "ran out of memory"))
        except Exception:  # a reply cut short can fail to unpickle in many ways
            self._replies.put(("failed", "crashed"))

    def _next_reply(self) -> tuple[str, Any]:
        with suppress(Empty):
            return self._replies.get(timeout=0.5)
        import psutil

        first = last = None
        awake = time.monotonic()
        while True:
            with suppress(psutil.Error):  # it has just ended, and the courier is about to say so
                process = psutil.Process(self._worker.pid)
                used = sum(process.cpu_times()[:2])
                first = used if first is None else first
                if used != last:
                    last, awake = used, time.monotonic()
                if used - first > self._patience or time.monotonic() - awake > ASLEEP_SECONDS:
                    return "failed", "hung and was stopped"
                if process.memory_info().rss > MEMORY_SHARE * psutil.virtual_memory().total:
                    return "failed", "ran out of memory"
            with suppress(Empty):
                return self._replies.get(timeout=0.1)


def _hire() -> "subprocess.Popen[bytes]":
    with suppress(KeyError, IndexError):
        while (worker := _idle[os.getpid()].pop()).poll() is not None:
            _dismiss(worker)
        return worker
    # In a virtual environment on Windows, sys.executable only launches the process that does the work.
    python = getattr(sys, "_base_executable", sys.executable) if os.name == "nt" else sys.executable
    return subprocess.Popen(
        [python, "-S", "-P", "-c", _BOOT, _PACKAGES],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _dismiss(worker: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), worker:  # leaving the block closes the pipes and waits
        worker.kill()


@atexit.register
def _dismiss_all() -> None:
    for worker in _idle.pop(os.getpid(), []):
        _dismiss(worker)
