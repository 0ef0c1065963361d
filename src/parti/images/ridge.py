"""Parti's own predictor: ridge regression on the embedding, tuned by leaving out one picture at a time."""

import numpy as np
from numpy.typing import NDArray

from parti.images.embedding import GROUPS, WIDTH
from parti.images.predictor import Floats, Inputs, Predictor

MIXES = ((0.8, 0.15, 0.05), (0.55, 0.3, 0.15), (0.25, 0.72, 0.03))
"""Shares of the embedding's groups to choose from: complexity is mostly texture, beauty mostly content."""

_PENALTIES = (0.1, 0.2, 0.4, 0.8, 1.6, 5.0, 20.0, 100.0)
_TUNED_ON = 1500
_CHUNK = 4096


def fit(criterion: str, embeddings: Floats, ratings: Floats, *, kept: float = 1.0) -> Predictor:
    """A linear predictor. `kept` is the share of the principal components that it may use."""
    tuning = np.random.default_rng(0).permutation(len(ratings))[:_TUNED_ON]
    sample = np.asarray(embeddings[tuning], np.float32)
    mix, penalty = _tune(sample, ratings[tuning])
    centre = embeddings.mean(axis=0, dtype=np.float64).astype(np.float32)
    scales = _scales(sample, mix)
    targets = ratings - ratings.mean()
    if len(ratings) <= WIDTH:
        scaled = (embeddings - centre) * scales
        weights = _solve(scaled @ scaled.T, targets, penalty, kept) @ scaled
    else:  # memory no longer grows with the square of the number of pictures
        products, moments = np.zeros((WIDTH, WIDTH)), np.zeros(WIDTH)
        for start in range(0, len(ratings), _CHUNK):
            scaled = (embeddings[start : start + _CHUNK] - centre) * scales
            products += scaled.T @ scaled
            moments += targets[start : start + _CHUNK] @ scaled
        weights = _solve(products, moments, penalty, kept)
    layer = (weights * scales)[:, None].astype(np.float32), np.array([ratings.mean()], np.float32)
    return Predictor("parti", criterion, Inputs(True, ()), centre, [layer])


def left_out(
    embeddings: Floats, targets: Floats, mix: tuple[float, ...], penalties: tuple[float, ...]
) -> Floats:
    """(penalties, pictures, targets): each picture's targets as predicted from all the other pictures."""
    scaled = (embeddings - embeddings.mean(axis=0)) * _scales(embeddings, mix)
    # The constant stands for the intercept, which is then left out with each picture too.
    variances, axes = np.linalg.eigh((scaled @ scaled.T).astype(np.float64) + 100)
    along, squares = axes.T @ targets, axes**2
    inverses = (1 / (variances[:, None] + penalty) for penalty in penalties)
    return np.array([targets - axes @ (along * inverse) / (squares @ inverse) for inverse in inverses])


def _tune(embeddings: Floats, ratings: Floats) -> tuple[tuple[float, ...], float]:
    targets = (ratings - ratings.mean())[:, None]
    misses = [((left_out(embeddings, targets, mix, _PENALTIES) - targets) ** 2).mean((1, 2)) for mix in MIXES]
    mix, penalty = divmod(int(np.argmin(misses)), len(_PENALTIES))
    return MIXES[mix], _PENALTIES[penalty]


def _scales(embeddings: Floats, mix: tuple[float, ...]) -> NDArray[np.float32]:
    """Factors that give each group its share of a total variance of 1, evenly over its columns."""
    scales = 1 / (embeddings.std(axis=0) + 1e-3)
    for columns, share in zip(GROUPS.values(), mix, strict=True):
        scales[columns] *= np.sqrt(share / (columns.stop - columns.start))
    return np.asarray(scales, np.float32)


def _solve(products: Floats, targets: Floats, penalty: float, kept: float) -> Floats:
    products = products.astype(np.float64, copy=False)
    if kept == 1:
        products[np.diag_indices_from(products)] += penalty
        return np.linalg.solve(products, targets)
    variances, axes = (each[..., -int(kept * len(targets)) :] for each in np.linalg.eigh(products))
    return np.asarray(axes @ (axes.T @ targets / (variances + penalty)))
