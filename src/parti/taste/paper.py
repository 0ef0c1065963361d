"""The space frames paper's method: count each design's wins, then fit a small network to the counts."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parti.compute.parallel import parallel_map
from parti.compute.progress import notes
from parti.taste.paper_network import RUNS, Examples, Floats, Network, Setting, glorot, shuffles

NETWORKS = {
    "simplicity": Setting(2, 331, "ReLU", "tanh"),
    "complexity": Setting(2, 15, "ReLU", "sigmoid"),
    "practicality": Setting(2, 15, "sigmoid", "sigmoid"),
}
"""As in the paper's text. Its Table 14 gives the activations in the other order."""

_STUCK = (
    0.01  # scaled scores run from 0 to 1, so a network whose every output is this near one end has failed
)
_MOST_RUNS = 3 * RUNS


def network_for(criterion: str) -> Setting:
    """The paper's network for a criterion; for one that it did not study, that of complexity."""
    return NETWORKS.get(criterion.strip().casefold(), NETWORKS["complexity"])


def win_scores(count: int, picks: Iterable[tuple[int, Sequence[int], Sequence[int]]]) -> NDArray[np.float64]:
    """Each design's wins over its showings, averaged over the jurors who saw it; NaN if nobody did.

    `picks` holds (juror, shown rows, picked rows). With three showings each, a pick is a third of a point.
    """
    jurors: dict[int, int] = {}
    showings: list[int] = []
    wins: list[bool] = []
    for juror, shown, picked in picks:
        first = jurors.setdefault(juror, len(jurors)) * count
        showings.extend(first + row for row in shown)
        wins.extend(row in picked for row in shown)
    pairs, pair_of, times = np.unique(np.array(showings, np.int64), return_inverse=True, return_counts=True)
    shares, designs = np.bincount(pair_of, wins) / times, pairs % max(count, 1)
    seen_by = np.bincount(designs, minlength=count)
    scores = np.full(count, np.nan)
    np.divide(np.bincount(designs, shares, count), seen_by, out=scores, where=seen_by > 0)
    return scores


def predict(
    inputs: ArrayLike, scores: ArrayLike, criterion: str, seed: int = 0
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean and standard deviation over ten trainings of every design's score, in the scores' unit.

    `inputs` is (n, d) and may hold NaN. `scores` is (n,), with NaN for the designs not to learn from.
    Trainings that stick at 0 or 1 are left out; if that is most of them, more are run.
    """
    examples, setting = Examples.scale(inputs, scores), network_for(criterion)

    def train(run: int) -> Floats:
        random = np.random.default_rng([seed, run])
        network = Network(examples, setting, glorot(setting, len(examples.column_of), random))
        return network.train(shuffles(examples.scored, random))

    targets = examples.targets[examples.scored]
    runs = np.empty((0, len(examples.table)))
    for first in range(0, _MOST_RUNS, RUNS):
        more = parallel_map(train, range(first, first + RUNS), "Training the paper's network")
        runs = np.vstack([runs, np.array(list(more))])
        fitted = runs[:, examples.scored]
        stuck = (fitted.max(axis=1) < _STUCK) | (fitted.min(axis=1) > 1 - _STUCK)
        if (~stuck).sum() >= RUNS // 2 or examples.span == 0:
            break
    if (~stuck).sum() >= 2:  # a stuck network would pull every score towards one end
        runs, fitted = runs[~stuck], fitted[~stuck]
    failed = np.sum(np.square(fitted - targets).mean(axis=1) > targets.var())
    if failed and examples.span > 0:
        notes.warning(
            "%d of the paper's %d networks fit the scores worse than their mean does.", failed, len(runs)
        )
    return examples.lowest + examples.span * runs.mean(axis=0), examples.span * runs.std(axis=0, ddof=1)
