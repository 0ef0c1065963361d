"""How close predictions are to real ratings."""

from dataclasses import dataclass

import numpy as np

from parti.images.predictor import Floats


@dataclass(frozen=True)
class Errors:
    """The paper's three figures, and rank agreement. None where one is undefined."""

    rmse: float
    r2: float | None
    accuracy: float | None  # 100 less the mean error as a percentage of the mean rating
    spearman: float | None


def errors(real: Floats, predicted: Floats) -> Errors:
    """Compare predictions with the ratings of the same pictures."""
    misses = predicted - real
    varied = np.ptp(real) > 0
    return Errors(
        rmse=float(np.sqrt(np.mean(misses**2))),
        r2=float(1 - np.mean(misses**2) / real.var()) if varied else None,
        accuracy=float(100 - 100 * np.abs(misses).mean() / real.mean())
        if real.min() >= 0 < real.max()
        else None,
        spearman=float(np.corrcoef(_ranks(real), _ranks(predicted))[0, 1])
        if varied and np.ptp(predicted)
        else None,
    )


def _ranks(values: Floats) -> Floats:
    _, group, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(sizes) - sizes / 2)[group])
