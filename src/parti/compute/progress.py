"""Progress and notes from long work, sent to whichever interface is listening."""

import logging
from collections.abc import Callable, Iterable, Iterator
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
