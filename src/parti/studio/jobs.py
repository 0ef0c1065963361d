"""Long work in the background, with progress that pages can ask for."""

import itertools
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Literal

from parti.compute.progress import listening, notes
from parti.errors import PartiError

_KEPT_JOBS, _KEPT_LINES = 50, 200


@dataclass
class Job:
    """One piece of work, as the page shows it."""

    id: int
    title: str
    quiet: bool  # upkeep that nobody asked for, which is worth a word only if it fails
    state: Literal["waiting", "running", "stopping", "done", "failed", "stopped"] = "waiting"
    step: str = ""
    done: int = 0
    total: int = 0
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    result: object = None

    def report(self, step: str, done: int, total: int) -> None:
        """Take progress from the work, which is also when it can be stopped."""
        self.step, self.done, self.total = step, done, total
        if self.state == "stopping":
            raise _StoppedError


class _StoppedError(Exception):
    pass


class Jobs(logging.Handler):
    """Runs the user's jobs one at a time, and quiet ones beside them. Notes go to the user's running job."""

    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self._lanes = {quiet: ThreadPoolExecutor(1) for quiet in (False, True)}
        self._jobs: dict[int, Job] = {}
        self._ids = itertools.count(1)
        self._guard = threading.Lock()
        notes.addHandler(self)
        notes.setLevel(logging.INFO)

    def start(self, title: str, work: Callable[[Job], object], *, quiet: bool = False) -> Job:
        """Queue `work`. What it returns becomes the job's result."""
        with self._guard:
            job = Job(next(self._ids), title, quiet)
            self._jobs[job.id] = job
            if (old := self._jobs.get(job.id - _KEPT_JOBS)) and old.state in ("done", "failed", "stopped"):
                del self._jobs[old.id]
        self._lanes[quiet].submit(self._run, job, work)
        return job

    def all(self) -> list[Job]:
        """The recent jobs, oldest first."""
        with self._guard:
            return list(self._jobs.values())

    def stop(self, job_id: int) -> None:
        """Stop a job at its next step. What it has finished is kept."""
        with self._guard:
            if (job := self._jobs.get(job_id)) and job.state in ("waiting", "running"):
                job.state = "stopping"

    def shut_down(self) -> None:
        """Stop every job, and wait for the steps in hand."""
        notes.removeHandler(self)
        for lane in self._lanes.values():  # in this order, because a user's job may queue a quiet one
            for job in self.all():
                self.stop(job.id)
            lane.shutdown(cancel_futures=True)

    def emit(self, record: logging.LogRecord) -> None:
        running = sorted((job for job in self.all() if job.state == "running"), key=lambda job: job.quiet)
        if running and len(running[0].notes) < _KEPT_LINES:
            running[0].notes.append(record.getMessage())

    def _run(self, job: Job, work: Callable[[Job], object]) -> None:
        try:
            with self._guard:
                job.report("", 0, 0)
                job.state = "running"
            with listening(job.report):
                job.result = work(job)
            job.state = "done"
        except _StoppedError:
            job.state = "stopped"
        except Exception as error:  # a job must never stay "running" for ever
            if not isinstance(error, PartiError | OSError):
                logging.getLogger("uvicorn.error").exception("%s failed", job.title)
            job.problems.append(str(error) or type(error).__name__)
            job.state = "failed"
