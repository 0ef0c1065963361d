"""Slow live models and previews, which are drawn only for as long as a page waits for them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import HTTPException, Request

from parti.compute.progress import listening
from parti.studio.jobs import Job


class Sketches:
    """Draws one at a time, beside the jobs, so that sliders still answer during a long batch."""

    def __init__(self) -> None:
        self._lane = ThreadPoolExecutor(1)
        self.current: Job | None = None  # for its progress

    async def draw(self, request: Request, work: Callable[[], bytes]) -> bytes:
        """Run `work`. If the page gives up the request, it stops at its next step."""
        job = Job(0, "Drawing", quiet=True, state="running")
        drawn = asyncio.wrap_future(self._lane.submit(self._run, job, work))
        given_up = asyncio.ensure_future(request.receive())  # after the body, only a disconnection comes
        try:
            either: list[asyncio.Future[Any]] = [drawn, given_up]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not drawn.done():
                raise HTTPException(409, "The drawing was stopped.")
            return drawn.result()
        finally:
            job.state = "stopping"
            drawn.cancel()
            given_up.cancel()

    def shut_down(self) -> None:
        """Wait for the step in hand."""
        self._lane.shutdown(cancel_futures=True)

    def _run(self, job: Job, work: Callable[[], bytes]) -> bytes:
        self.current = job
        try:
            with listening(job.report):
                return work()
        finally:
            self.current = None
