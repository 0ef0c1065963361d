"""Turn a block of raw values into basis functions, whose weighted sum is a taste.

A kernel is the inner product of these bases, so every cost is linear in the number of designs.
"""

from dataclasses import dataclass

import numpy as np

from parti.taste.arrays import NEGLIGIBLE, Floats, Rows, principal_axes, row_squares, sample_rows

FITTED_ROWS = 3000  # scalings and axes are estimated from at most this many designs
LANDMARKS = 300
SMOOTH_TERMS = 64
NAMED_COLUMNS = 96  # a wider table is reduced to its principal axes
EMBEDDING_TERMS = 160
OUTLIER = 3.0  # standard deviations

P = dict(
    lin=0.45, bend=0.2, smooth=0.35, length=1.0, rank=1.2, power=1.0, std=1.0, norm=0, esmooth=0.0, tied=1.0
)


@dataclass(frozen=True)
class Term:
    """Neighbouring basis functions that share one learned variance."""

    family: str  # terms of a family rise and fall together
    width: int
    share: float  # of the block's variance, before any evidence


class Scaling:
    """Standardises columns so that neither skew nor outliers dominate. Missing values become 0."""

    def __init__(self, sample: Floats) -> None:
        self.knots: dict[int, tuple[Floats, Floats]] = {}
        for index, column in enumerate(sample.T):
            known = column[np.isfinite(column)].astype(float)
            values, counts = np.unique(known, return_counts=True)
            if len(values) < 2 or values[-1] - values[0] <= 1e-9 * np.abs(values).max():
                continue
            self.knots[index] = values, _unskewed(values, counts)
        self.varying = list(self.knots)

    def __call__(self, values: Floats) -> Floats:
        scaled = np.zeros((len(values), len(self.knots)), np.float32)
        for place, (index, knots) in enumerate(self.knots.items()):
            column = values[:, index]
            scaled[:, place] = np.where(np.isfinite(column), np.interp(column, *knots), 0)
        return scaled


def _unskewed(values: Floats, counts: Rows) -> Floats:
    """Standard scores for sorted values, blended with normal scores of their ranks as far as they are skewed."""
    ranks = (np.cumsum(counts) - counts / 2) / counts.sum()
    normal = _standard(ranks**0.14 - (1 - ranks) ** 0.14, counts)  # Tukey's lambda, close to the probit
    plain = _standard(values / np.abs(values).max(), counts)
    misfit = 1 - np.average(plain * normal, weights=counts) ** 2 / np.average(plain**2, weights=counts)
    weight = np.clip(P["rank"] * (misfit - 0.05), 0, 1)
    return _standard(weight * normal + (1 - weight) * _standard(plain, counts), counts)


def _standard(values: Floats, counts: Rows) -> Floats:
    centred = values - np.average(values, weights=counts)
    spread = np.sqrt(np.average(centred**2, weights=counts))
    standard: Floats = np.clip(centred / max(spread, 1e-300), -OUTLIER, OUTLIER)
    return standard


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
        self.reach = P["length"] * max(float(row_squares(points).mean()), NEGLIGIBLE)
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
        return centred - centred.mean(axis=1, keepdims=True)

    def __call__(self, points: Floats) -> Floats:
        return self._centred(self._kernel(points)) @ self.axes


class TableBasis:
    """Parameters or measures: a slope and a bend for each column, and smooth interactions of them all."""

    def __init__(self, values: Floats) -> None:
        usable = np.flatnonzero(np.isfinite(values).any(axis=1))
        sample = values[sample_rows(usable, FITTED_ROWS)]
        self.scaling = Scaling(sample)
        self.terms: list[Term] = []
        self.width = count = len(self.scaling.varying)
        if not count:
            return
        scaled = self.scaling(sample)
        self.bends = Bends(scaled, self.known(sample))
        self.smooth = Smooth(scaled)
        self.axes = None
        if count > NAMED_COLUMNS:
            axes, variances = principal_axes(scaled, NAMED_COLUMNS)
            self.axes, self.width = (
                axes / np.float32(np.sqrt(variances.sum() / len(variances))),
                len(variances),
            )
            self.terms = [Term("slope", self.width, P["lin"] + P["bend"])]
        else:
            bent = len(self.bends.columns)
            self.terms = [Term("slope", 1, P["lin"] / count)] * count + [
                Term("bend", 1, P["bend"] / count)
            ] * bent
        self.terms.append(Term("smooth", self.smooth.axes.shape[1], P["smooth"]))

    def known(self, values: Floats) -> Floats:
        return np.isfinite(values[:, self.scaling.varying]).astype(np.float32)

    def __call__(self, values: Floats) -> tuple[Floats, Floats]:
        """The basis (n, k), whose first `width` columns are coordinates, and the share missing (n,)."""
        scaled, known = self.scaling(values), self.known(values)
        present = known.mean(axis=1)
        if self.axes is None:
            direct = [scaled, self.bends(scaled, known)]
        else:
            direct = [scaled @ self.axes]
        return np.hstack([*direct, self.smooth(scaled) * present[:, None]]), 1 - present


class EmbeddingBasis:
    """A picture's embedding: its principal axes, in bands that each learn their own variance."""

    def __init__(self, values: Floats) -> None:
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
        spread = (spread + 0.1 * spread.mean()) ** P["std"]
        axes, variances = principal_axes((sample - self.level) / spread, EMBEDDING_TERMS)
        shaped = variances ** P["power"]
        self.axes = (axes / spread[:, None] * np.sqrt(shaped / variances / shaped.sum())).astype(np.float32)
        self.width = len(variances)
        bands = [band for band in np.split(shaped / shaped.sum(), [2, 6, 16, 48]) if len(band)]
        self.terms = [Term("slope", len(band), float(band.sum())) for band in bands]

    def __call__(self, values: Floats) -> tuple[Floats, Floats]:
        """The basis (n, width) and the share missing (n,)."""
        with np.errstate(invalid="ignore"):
            basis = (values.astype(np.float32) - self.level) @ self.axes
        missing = ~np.isfinite(basis).all(axis=1)
        basis[missing] = 0
        return basis, missing.astype(np.float32)
