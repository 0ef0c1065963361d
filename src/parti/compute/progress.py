"""Progress and notes from long work, sent to whichever interface is listening."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, int, int], None]
"""Called with a label, the steps done and the steps in all. It may raise to stop the work."""

notes = logging.getLogger("parti")
"""`info` for what was assumed and `warning` for what the user should know. Interfaces show both."""

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the progress of the work done in this block to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(items: Iterable[Item], label: str, total: int) -> Iterator[Item]:
    """Yield `items`, reporting each one once the caller has dealt with it."""
    listener = _listener.get()
    if listener is None or total == 0:
        yield from items
        return
    listener(label, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        listener(label, done, total)


class Relay:
    """Lets the threads of a batch hear that it was stopped, without showing their own progress."""

    def __init__(self, label: str, total: int) -> None:
        self._listener, self._label, self._total = _listener.get(), label, total
        self._done, self._lock = 0, threading.Lock()
        self.stopped = False

    def report(self, done: int) -> None:
        """How far the batch is."""
        with self._lock:
            self._done = max(done, self._done)
            if self._listener and self._total and not self.stopped:
                self._listener(self._label, self._done, self._total)

    def __call__(self, *_: object) -> None:
        """A thread's listener. Repeating the last report gives the batch's listener its chance to raise."""
        if self.stopped:
            raise CancelledError
        self.report(0)
