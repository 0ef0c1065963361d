"""Put the columns of a table on one scale, whatever their units, skew and gaps."""

import numpy as np

from parti.taste.arrays import Floats, Rows

OUTLIER = 2.5  # standard deviations, past which values are drawn in but keep their order
ROUNDING = 1e-9  # a column that varies by less than this share of its size is constant


class Scaling:
    """A rising map for each column that varies. Missing values become 0, the mean."""

    def __init__(self, sample: Floats) -> None:
        self.knots: dict[int, tuple[Floats, Floats]] = {}
        for index, column in enumerate(sample.T):
            values, counts = np.unique(column[np.isfinite(column)].astype(float), return_counts=True)
            if len(values) > 1 and values[-1] - values[0] > ROUNDING * np.abs(values).max():
                self.knots[index] = values, _unskewed(values, counts)
        self.varying = list(self.knots)

    def __call__(self, values: Floats) -> Floats:
        scaled = np.zeros((len(values), len(self.knots)), np.float32)
        for place, (index, knots) in enumerate(self.knots.items()):
            column = values[:, index]
            scaled[:, place] = np.where(np.isfinite(column), np.interp(column, *knots), 0)
        return scaled


def _unskewed(values: Floats, counts: Rows) -> Floats:
    """Standard scores of sorted values, blended with those of their ranks as far as they are skewed."""
    ranks = (np.cumsum(counts) - counts / 2) / counts.sum()
    normal = _standard(ranks**0.14 - (1 - ranks) ** 0.14, counts)  # Tukey's lambda, close to the probit
    plain = _standard(_drawn_in(_standard(values / np.abs(values).max(), counts)), counts)
    misfit = 1 - np.average(plain * normal, weights=counts) ** 2
    weight = np.clip(1.1 * (misfit - 0.05), 0, 1)  # 0 for evenly spread values
    return _drawn_in(_standard(weight * normal + (1 - weight) * plain, counts))


def _standard(values: Floats, counts: Rows) -> Floats:
    centred = values - np.average(values, weights=counts)
    standard: Floats = centred / np.sqrt(np.average(centred**2, weights=counts))
    return standard


def _drawn_in(scores: Floats) -> Floats:
    clipped = scores.clip(-OUTLIER, OUTLIER)
    drawn: Floats = clipped + np.arcsinh(4 * (scores - clipped)) / 4
    return drawn
