"""The space frames paper's parameter search: ten widths, nine activation pairs and three depths."""

import hashlib
import json
import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parti.compute.atomic import write_atomically
from parti.compute.parallel import parallel_map
from parti.errors import PartiError
from parti.taste.paper import network_for
from parti.taste.paper_network import (
    ACTIVATIONS,
    RUNS,
    Examples,
    Floats,
    Network,
    Rows,
    Setting,
    glorot,
    shuffles,
)

DEPTHS = (1, 2, 3)
WIDTHS = (5, 10, 15, 25, 50, 100, 200, 331, 500, 1000)
TEST_SHARE, DEPTH_TEST_SHARE, VALIDATION_SHARE = 0.1, 0.2, 0.1
FEWEST_SCORES = 10
_JOURNAL_VERSION = 1
_SECONDS_BETWEEN_SAVES = 2


class Errors(NamedTuple):
    """Mean squared errors, on scores scaled to 0..1."""

    training: float
    validation: float
    test: float


@dataclass(frozen=True)
class Trial:
    """The ten trainings of one setting."""

    setting: Setting
    test_share: float
    runs: NDArray[np.float64]
    """A row per run: the three `Errors`, then the seconds that training took."""

    @property
    def errors(self) -> Errors:
        return Errors(*self.runs[:, :3].mean(axis=0).tolist())

    @property
    def standard_errors(self) -> Errors:
        return Errors(*(self.runs[:, :3].std(axis=0, ddof=1) / len(self.runs) ** 0.5).tolist())

    @property
    def seconds(self) -> float:
        return float(self.runs[:, 3].mean())


@dataclass(frozen=True)
class SearchResult:
    """Each sweep starts from the setting with the lowest validation error in the one before."""

    scored: int
    widths: list[Trial]
    activations: list[Trial]
    depths: list[Trial]
    baseline: Errors
    """Of predicting the mean training score for every design, on the splits of `widths` and `activations`."""
    depth_baseline: Errors
    """The same on the splits of `depths`, and so of `best`."""

    @property
    def best(self) -> Trial:
        return best_of(self.depths)


class Training(NamedTuple):
    """Everything random about one run of one setting."""

    split: list[Rows]
    start: list[Floats]
    orders: Rows


def best_of(trials: Sequence[Trial]) -> Trial:
    """The trial with the lowest validation error. Test errors choose nothing."""
    return min(trials, key=lambda trial: trial.errors.validation)


def split(scored: Rows, test_share: float, seed: int, run: int) -> list[Rows]:
    """Training, validation and test rows, the same for every setting.

    The runs go round one shuffled order, so that all designs are held out about equally often.
    """
    rows = np.roll(np.random.default_rng(seed).permutation(scored), run * len(scored) // RUNS)
    validation, test = (round(len(rows) * share) for share in (VALIDATION_SHARE, test_share))
    return [rows[validation + test :], rows[:validation], rows[validation : validation + test]]


def draw_training(examples: Examples, setting: Setting, test_share: float, seed: int, run: int) -> Training:
    """The split, starting weights and order of examples of one run."""
    parts = split(examples.scored, test_share, seed, run)
    random = np.random.default_rng([seed, run, 1])
    orders = shuffles(parts[0], random)
    return Training(parts, glorot(setting, len(examples.column_of), random), orders)


def search(
    inputs: ArrayLike, scores: ArrayLike, criterion: str, seed: int = 0, journal: Path | None = None
) -> SearchResult:
    """Train every setting ten times on inputs (n, d) and scores (n,), which are NaN for unscored designs.

    Finished trainings are kept in the file `journal`, so that a search on the same data goes on from there.
    """
    examples = Examples.scale(inputs, scores).only_scored()
    if len(examples.scored) < FEWEST_SCORES:
        raise PartiError(
            f"The parameter search needs at least {FEWEST_SCORES} designs with a score for {criterion}, "
            f"so that some can be held out; there are {len(examples.scored)}. Add picks or ratings."
        )
    if examples.span == 0:
        raise PartiError(f"Every design has the same score for {criterion}, so there is nothing to learn.")
    if examples.table.shape[1] == 0:
        raise PartiError(f"The designs scored for {criterion} do not differ in any input.")

    trainer = _Trainer(examples, seed, journal)
    settings = [replace(network_for(criterion), neurons=neurons) for neurons in WIDTHS]
    widths = trainer.sweep(settings, TEST_SHARE, f"{criterion}: hidden neurons")
    base = best_of(widths).setting
    settings = [replace(base, first=first, second=second) for first, second in product(ACTIVATIONS, repeat=2)]
    activations = trainer.sweep(settings, TEST_SHARE, f"{criterion}: activations")
    settings = [replace(best_of(activations).setting, layers=layers) for layers in DEPTHS]
    depths = trainer.sweep(settings, DEPTH_TEST_SHARE, f"{criterion}: hidden layers")
    baselines = [_baseline(examples, share, seed) for share in (TEST_SHARE, DEPTH_TEST_SHARE)]
    return SearchResult(len(examples.scored), widths, activations, depths, *baselines)


def _errors(predictions: ArrayLike, targets: Floats, parts: list[Rows]) -> list[float]:
    squares = np.square(np.subtract(predictions, targets, dtype=float))
    return [float(squares[rows].mean()) for rows in parts]


def _baseline(examples: Examples, test_share: float, seed: int) -> Errors:
    splits = [split(examples.scored, test_share, seed, run) for run in range(RUNS)]
    runs = [_errors(examples.targets[parts[0]].mean(), examples.targets, parts) for parts in splits]
    return Errors(*np.mean(runs, axis=0).tolist())


class _Trainer:
    """Runs each training once, however many sweeps and interrupted searches ask for it."""

    def __init__(self, examples: Examples, seed: int, journal: Path | None) -> None:
        self._examples, self._seed, self._journal = examples, seed, journal
        data = b"".join(array.tobytes() for array in (examples.table, examples.column_of, examples.targets))
        self._header = {"version": _JOURNAL_VERSION, "seed": seed, "data": hashlib.sha256(data).hexdigest()}
        self._done = self._load()
        # Compile now, or the first trainings' times would include it.
        tiny = Setting(1, 1, "ReLU", "ReLU")
        training = draw_training(examples, tiny, TEST_SHARE, seed, 0)
        Network(examples, tiny, training.start).train(training.orders[:0])

    def sweep(self, settings: Sequence[Setting], test_share: float, label: str) -> list[Trial]:
        def key(setting: Setting, run: int) -> str:
            return " ".join(map(str, (*astuple(setting), test_share, run)))

        def train(job: tuple[int, Setting]) -> tuple[str, list[float]]:
            run, setting = job
            began = time.perf_counter()
            parts, start, orders = draw_training(self._examples, setting, test_share, self._seed, run)
            predictions = Network(self._examples, setting, start).train(orders)
            seconds = time.perf_counter() - began
            return key(setting, run), [*_errors(predictions, self._examples.targets, parts), seconds]

        # Run by run, so that the widest networks seldom compete for the cache, and the quickest come last.
        jobs = [job for job in product(range(RUNS), settings[::-1]) if key(job[1], job[0]) not in self._done]
        saved = time.monotonic()
        try:
            for outcome in parallel_map(train, jobs, label):
                if isinstance(outcome, PartiError):
                    raise outcome
                self._done.update([outcome])
                if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                    self._save()
                    saved = time.monotonic()
        finally:
            self._save()
        return [
            Trial(setting, test_share, np.array([self._done[key(setting, run)] for run in range(RUNS)]))
            for setting in settings
        ]

    def _load(self) -> dict[str, list[float]]:
        if self._journal is None or not self._journal.exists():
            return {}
        try:
            saved = json.loads(self._journal.read_bytes())
            return dict(saved["trainings"]) if saved["search"] == self._header else {}
        except (ValueError, KeyError, TypeError) as error:
            raise PartiError(f"{self._journal} is not the journal of a search. Move or delete it.") from error

    def _save(self) -> None:
        if self._journal is not None:
            write_atomically(
                self._journal, json.dumps({"search": self._header, "trainings": self._done}).encode()
            )
