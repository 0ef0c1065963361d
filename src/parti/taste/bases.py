"""Turn a block of raw values into basis functions, whose weighted sum is a taste.

A kernel is the inner product of these bases, so every cost is linear in the number of designs.
"""

from dataclasses import dataclass

import numpy as np

from parti.taste.arrays import NEGLIGIBLE, Floats, principal_axes, row_squares, sample_rows
from parti.taste.scaling import Scaling

FITTED_ROWS = 3000  # scalings and axes are estimated from at most this many designs
LANDMARKS = 300
SMOOTH_TERMS = 64
NAMED_COLUMNS = 140  # a wider table is reduced to its principal axes
EMBEDDING_TERMS = 160
EMBEDDING_BANDS = [2, 6, 16, 48]  # the axes at which a new band begins
NEIGHBOURS = 15
OWN_PLACE = 4.0  # how much a picture counts beside the mean of its neighbours
STEEPNESS = 1.25  # the power to which the embedding's variances are raised
SLOPE_SHARE, BEND_SHARE, SMOOTH_SHARE = 0.45, 0.25, 0.3


@dataclass(frozen=True)
class Term:
    """Neighbouring basis functions that share one learned variance."""

    family: str  # terms of a family rise and fall together
    width: int
    share: float  # of the block's variance, before any evidence


class Bends:
    """For each column of three values or more, its square less what a straight line explains."""

    def __init__(self, scaled: Floats, known: Floats) -> None:
        count = known.sum(axis=0)
        self.level = (scaled**2).sum(axis=0) / count
        self.slope = (scaled**3).sum(axis=0) / (scaled**2).sum(axis=0)
        spread = np.sqrt(((self._raw(scaled) * known) ** 2).sum(axis=0) / count)
        levels = np.array(
            [len(np.unique(column[has > 0])) for column, has in zip(scaled.T, known.T, strict=True)]
        )
        self.columns = np.flatnonzero(levels > 2)
        self.spread = np.maximum(spread[self.columns], 0.3)

    def _raw(self, scaled: Floats) -> Floats:
        raw: Floats = scaled**2 - self.slope * scaled - self.level
        return raw

    def __call__(self, scaled: Floats, known: Floats) -> Floats:
        bends: Floats = (self._raw(scaled) * known)[:, self.columns] / self.spread
        return bends


class Smooth:
    """The leading eigenfunctions of a Gaussian kernel, by Nyström's method, with unit variance in all."""

    def __init__(self, points: Floats) -> None:
        self.landmarks = points[sample_rows(np.arange(len(points)), LANDMARKS)]
        self.reach = max(float(row_squares(points).mean()), NEGLIGIBLE)
        kernel = self._kernel(self.landmarks)
        self.level = kernel.mean(axis=0)
        axes, variances = principal_axes(self._centred(kernel), SMOOTH_TERMS)
        # The kernel's eigenvalues are the roots of these variances.
        self.axes = (axes / variances**0.25 / np.sqrt(np.sqrt(variances).sum())).astype(np.float32)

    def _kernel(self, points: Floats) -> Floats:
        squares = row_squares(points)[:, None] + row_squares(self.landmarks) - 2 * points @ self.landmarks.T
        kernel: Floats = np.exp(-squares / self.reach)
        return kernel

    def _centred(self, kernel: Floats) -> Floats:
        centred: Floats = kernel - self.level
        centred -= centred.mean(axis=1, keepdims=True)
        return centred

    def __call__(self, points: Floats) -> Floats:
        terms: Floats = self._centred(self._kernel(points)) @ self.axes
        return terms


class TableBasis:
    """Parameters or measures: a slope and a bend for each column, and smooth interactions of them all."""

    def __init__(self, values: Floats, weights: Floats) -> None:
        usable = np.flatnonzero(np.isfinite(values).any(axis=1))
        sample = values[sample_rows(usable, FITTED_ROWS)]
        self.scaling = Scaling(sample)
        self.terms: list[Term] = []
        self.width = count = len(self.scaling.varying)
        if not count:
            return
        scaled = self.scaling(sample)
        self.bends = Bends(scaled, self.known(sample))
        weights = weights[self.scaling.varying]
        self.weight = float(weights.max())
        self.smooth = Smooth(scaled)
        self.axes = None
        if count > NAMED_COLUMNS:
            axes, variances = principal_axes(scaled, NAMED_COLUMNS)
            self.axes, self.width = axes / np.float32(np.sqrt(variances.mean())), len(variances)
            self.terms = [Term("slope", self.width, SLOPE_SHARE + BEND_SHARE)]
        else:
            shares = weights / weights.sum()
            self.terms = [Term("slope", 1, SLOPE_SHARE * share) for share in shares]
            self.terms += [Term("bend", 1, BEND_SHARE * share) for share in shares[self.bends.columns]]
        self.terms.append(Term("smooth", self.smooth.axes.shape[1], SMOOTH_SHARE))

    def known(self, values: Floats) -> Floats:
        return np.isfinite(values[:, self.scaling.varying]).astype(np.float32)

    def __call__(self, values: Floats) -> tuple[Floats, Floats]:
        """The basis (n, k), whose first `width` columns are coordinates, and the share missing (n,)."""
        scaled, known = self.scaling(values), self.known(values)
        present = known.mean(axis=1)
        direct = [scaled, self.bends(scaled, known)] if self.axes is None else [scaled @ self.axes]
        return np.hstack([*direct, self.smooth(scaled) * present[:, None]]), 1 - present


class EmbeddingBasis:
    """A picture's embedding: its principal axes, in bands that each learn their own variance."""

    def __init__(self, values: Floats, weights: Floats) -> None:
        self.weight = float(weights.max(initial=0))
        usable = np.flatnonzero(np.isfinite(values[:, :1]).any(axis=1))
        sample = values[sample_rows(usable, FITTED_ROWS)].astype(np.float32)
        sample = sample[np.isfinite(sample).all(axis=1)]
        self.terms: list[Term] = []
        self.width = 0
        if len(sample) < 2:
            return
        self.level = sample.mean(axis=0, dtype=float).astype(np.float32)
        spread = (sample - self.level).std(axis=0)
        if spread.max() <= NEGLIGIBLE * np.abs(self.level).max():
            return
        spread += 0.1 * spread.mean()
        spread /= np.sqrt(weights)
        standard = (sample - self.level) / spread
        axes, _ = principal_axes(standard, EMBEDDING_TERMS)
        axes = axes @ _towards_neighbours(standard @ axes)
        turn, variances = principal_axes(standard @ axes, EMBEDDING_TERMS)
        axes, shaped = axes @ turn, variances**STEEPNESS
        self.axes = (axes / spread[:, None] * np.sqrt(shaped / variances / shaped.sum())).astype(np.float32)
        self.width = len(variances)
        bands = [band for band in np.split(shaped / shaped.sum(), EMBEDDING_BANDS) if len(band)]
        self.terms = [Term("band", len(band), float(band.sum())) for band in bands]

    def __call__(self, values: Floats) -> tuple[Floats, Floats]:
        """The basis (n, width) and the share missing (n,)."""
        with np.errstate(invalid="ignore"):
            basis = (values.astype(np.float32) - self.level) @ self.axes
        missing = ~np.isfinite(basis).all(axis=1)
        basis[missing] = 0
        return basis, missing.astype(np.float32)


def _towards_neighbours(points: Floats) -> Floats:
    """The linear map (d, d) that best moves each point towards the mean of its nearest neighbours.

    It shrinks the directions in which similar pictures differ, which a few picks could not learn anyway.
    """
    units = points / np.sqrt(row_squares(points) + NEGLIGIBLE)[:, None]
    likeness = units @ units.T
    count = min(NEIGHBOURS, 1 + len(points) // 16)
    links = likeness * (likeness >= np.partition(likeness, -count)[:, [-count]].clip(0))
    links += links.T
    moved = OWN_PLACE * points + links @ points / (links.sum(axis=1, keepdims=True) + NEGLIGIBLE)
    slopes: Floats = points.T @ moved / row_squares(points.T)[:, None]  # the columns are orthogonal
    return slopes
