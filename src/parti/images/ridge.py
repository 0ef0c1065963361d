"""Parti's own predictor: ridge regression on the embedding, tuned by leaving out one picture at a time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parti.images.embedding import WIDTH
from parti.images.predictor import Floats, Inputs, Predictor, directions

Mix = tuple[float, float, float]
MIXES: tuple[Mix, ...] = ((0.8, 0.15, 0.05), (0.55, 0.3, 0.15), (0.18, 0.8, 0.02))
"""Shares of the embedding's groups to choose from: complexity is mostly texture, beauty mostly content."""

# Weights of the summaries within each group. In early layers the patches' mean says most.
_SUMMARIES = ((1, 2, 0.5) * 2, (1, 1, 1) * 2, (1, 1, 1))
_PENALTIES = (0.08, 0.16, 0.3, 0.6, 1.2, 4.0, 20.0, 100.0)
_TUNED_ON = 1500
_CHUNK = 4096


@dataclass(frozen=True)
class Setting:
    """What tuning chooses."""

    mix: Mix
    penalty: float


def tune(embeddings: Floats, ratings: Floats) -> Setting:
    """The setting that best predicts each picture from the others."""
    rows = _sample(len(ratings))
    sample, targets = np.asarray(embeddings[rows], np.float32), (ratings[rows] - ratings.mean())[:, None]
    misses = [((left_out(sample, targets, mix, _PENALTIES) - targets) ** 2).mean((1, 2)) for mix in MIXES]
    mix, penalty = divmod(int(np.argmin(misses)), len(_PENALTIES))
    return Setting(MIXES[mix], _PENALTIES[penalty])


def fit(
    criterion: str, embeddings: Floats, ratings: Floats, setting: Setting, kept: float = 1.0
) -> Predictor:
    """A predictor with one layer. `kept` is the share of the principal components that it may use."""
    centre = embeddings.mean(axis=0, dtype=np.float64).astype(np.float32)
    scales = _scales(np.asarray(embeddings[_sample(len(ratings))], np.float32), setting.mix)
    targets = ratings - ratings.mean()
    weights: Floats
    if len(ratings) <= WIDTH:
        values = directions((embeddings - centre) * scales)
        mean = values.mean(axis=0)
        values -= mean
        weights = _solve(values @ values.T, targets, setting.penalty, kept) @ values
    else:  # memory no longer grows with the square of the number of pictures
        products, moments, mean = np.zeros((WIDTH, WIDTH)), np.zeros(WIDTH), np.zeros(WIDTH)
        for start in range(0, len(ratings), _CHUNK):
            values = directions((embeddings[start : start + _CHUNK] - centre) * scales)
            products += values.T @ values
            moments += targets[start : start + _CHUNK] @ values
            mean += values.sum(axis=0) / len(ratings)
        products -= len(ratings) * np.outer(mean, mean)
        weights = _solve(products, moments, setting.penalty, kept)
    layer = weights[None].astype(np.float32), np.array([ratings.mean() - mean @ weights], np.float32)
    return Predictor("parti", criterion, Inputs(), centre, scales, [layer])


def left_out(embeddings: Floats, targets: Floats, mix: Mix, penalties: tuple[float, ...]) -> Floats:
    """(penalties, pictures, targets): each picture's targets as predicted from all the other pictures."""
    values = directions((embeddings - embeddings.mean(axis=0)) * _scales(embeddings, mix))
    # The constant stands for the intercept, which is then left out with each picture too.
    variances, axes = np.linalg.eigh((values @ values.T).astype(np.float64) + 100)
    along, squares = axes.T @ targets, axes**2
    inverses = (1 / (variances[:, None] + penalty) for penalty in penalties)
    return np.array([targets - axes @ (along * inverse) / (squares @ inverse) for inverse in inverses])


def _sample(count: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).permutation(count)[:_TUNED_ON]


def _scales(embeddings: Floats, mix: Mix) -> NDArray[np.float32]:
    """Factors that give each group its share of a total variance of 1.

    The channels of one summary share a factor: those that vary little would otherwise only add noise.
    """
    shares = np.concatenate(
        [share * np.array(each) / sum(each) for share, each in zip(mix, _SUMMARIES, strict=True)]
    )
    variances = (embeddings.var(axis=0) + 1e-6).reshape(len(shares), -1)
    return np.repeat(np.sqrt(shares / variances.sum(axis=1)), variances.shape[1]).astype(np.float32)


def _solve(products: Floats, targets: Floats, penalty: float, kept: float) -> Floats:
    products = products.astype(np.float64, copy=False)
    if kept == 1:
        products[np.diag_indices_from(products)] += penalty
        return np.linalg.solve(products, targets)
    variances, axes = (each[..., -int(kept * len(targets)) :] for each in np.linalg.eigh(products))
    return np.asarray(axes @ (axes.T @ targets / (variances + penalty)))
