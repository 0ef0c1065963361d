"""A Gaussian approximation to the posterior, for given variances.

A juror's utility for a design is the sum of four parts:

    shared   weights · basis(design)          the jury's taste in features, and the starting belief
    quirk    one number per design judged     what the jury sees in it beyond its features
    leaning  juror's weights · axes(design)   how this juror differs; these sum to zero over the jury
    whim     one number per juror and design

The mode is found by Newton's method with conjugate gradients. The covariance is exact among the shared
weights when no design is judged twice, and otherwise treats the other parts as independent noise.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from parti.taste.arrays import Floats, Rows, inverse_root, sum_by
from parti.taste.likelihood import Likelihood
from parti.taste.space import Features, Space


class Parts(NamedTuple):
    """The four parts, or a variance for each number in them."""

    shared: Floats
    quirks: Floats
    leanings: Floats  # (jurors, axes)
    whims: Floats


@dataclass(frozen=True)
class Doubt:
    """The posterior's spread."""

    root: Floats  # root @ root.T is the covariance of the shared weights
    quirks: Floats  # the share of each quirk's variance that the evidence settles
    leanings: Floats  # (jurors, axes, axes): covariances
    whims: Floats  # as for quirks


def with_prior(features: Features) -> Floats:
    """The basis, with the starting belief as one more column."""
    return np.concatenate([features.basis, features.prior[:, None]], axis=1, dtype=np.float32)


class Problem:
    """The linear map from the four parts to the slots of a likelihood."""

    def __init__(self, space: Space, likelihood: Likelihood) -> None:
        self.space, self.likelihood = space, likelihood
        self.designs, self.design_of = np.unique(likelihood.designs, return_inverse=True)
        self.jurors, juror_of = np.unique(likelihood.jurors, return_inverse=True)
        self.juror_of = juror_of
        features = space.features[self.designs]
        self.basis, self.missing = with_prior(features), features.missing
        self.belief = space.prior_weight * features.prior[self.design_of]
        self.personal = len(self.jurors) > 1  # a lone juror is the jury
        self.cells, self.cell_of = np.zeros(0, np.intp), np.zeros(0, np.intp)
        self.leaning_shape = (0, 0)
        if self.personal:
            self.cells, self.cell_of = np.unique(
                juror_of * space.count + likelihood.designs, return_inverse=True
            )
            self.axes = (features.basis @ space.personal_axes).astype(float)[self.design_of]
            self.leaning_shape = (len(self.jurors), width := self.axes.shape[1])
            columns = (juror_of[:, None] * width + np.arange(width)).astype(np.int32).ravel()
            starts = np.arange(len(juror_of) + 1, dtype=np.int32) * width
            shape = (len(juror_of), len(self.jurors) * width)
            self.lean = csr_array((self.axes.ravel(), columns, starts), shape=shape)
            self.lean_back = self.lean.T
            self.slots_of = np.split(
                np.argsort(juror_of, kind="stable"), np.cumsum(np.bincount(juror_of))[:-1]
            )
        self.cuts = np.cumsum([self.basis.shape[1], len(self.designs), np.prod(self.leaning_shape)]).tolist()
        self.size = self.cuts[-1] + len(self.cells)

    def split(self, vector: Floats) -> Parts:
        first, second, third = self.cuts
        leanings = vector[second:third].reshape(self.leaning_shape)
        return Parts(vector[:first], vector[first:second], leanings, vector[third:])

    def _spread(self, weights: Floats) -> Floats:
        return self.basis @ weights.astype(np.float32)

    def _gather(self, values: Floats) -> Floats:
        return values.astype(np.float32) @ self.basis

    def forward(self, vector: Floats) -> Floats:
        shared, quirks, leanings, whims = self.split(vector)
        slots: Floats = (self._spread(shared) + quirks)[self.design_of]
        if self.personal:
            slots += self.lean @ (leanings - leanings.mean(axis=0)).ravel() + whims[self.cell_of]
        return slots

    def backward(self, slots: Floats) -> Floats:
        designs = sum_by(self.design_of, slots, len(self.designs))
        parts = [self._gather(designs), designs]
        if self.personal:
            leanings = (self.lean_back @ slots).reshape(self.leaning_shape)
            parts += [
                (leanings - leanings.mean(axis=0)).ravel(),
                sum_by(self.cell_of, slots, len(self.cells)),
            ]
        return np.concatenate(parts)

    def prior_doubt(self, variances: Floats) -> Doubt:
        """The spread before any evidence."""
        shared, quirks, leanings, whims = self.split(variances)
        covariances = leanings[:, :, None] * np.eye(leanings.shape[1])
        return Doubt(np.diag(np.sqrt(shared)), np.zeros_like(quirks), covariances, np.zeros_like(whims))

    def slot_variances(self, doubt: Doubt, prior: Parts) -> tuple[Floats, Floats]:
        """Roughly the posterior variance of each slot's utility: apart from its whim, and with it."""
        root = doubt.root[:-1]
        shared = (self.space.moments @ root * root).sum() + self.space.has_prior * doubt.root[-1, -1] ** 2
        rest: Floats = ((1 - doubt.quirks) * (prior.quirks + (1 - doubt.quirks) * shared))[self.design_of]
        if not self.personal:
            return rest, rest
        leanings = (doubt.leanings * self.space.personal_moments).sum(axis=(1, 2))
        rest += (1 - 1 / len(self.jurors)) * leanings[self.juror_of]
        left = 1 - doubt.whims[self.cell_of]
        return rest, left * (prior.whims[self.cell_of] + left * rest)

    def temperatures(self, vector: Floats, variances: Floats, doubt: Doubt) -> Floats:
        """See `Likelihood.temperatures`."""
        _, slots = self.slot_variances(doubt, self.split(variances))
        return self.likelihood.temperatures(self.forward(vector) + self.belief, slots)

    def doubt(self, vector: Floats, variances: Floats, temperatures: Floats) -> Doubt:
        """The spread of the posterior around `vector`."""
        prior = self.split(variances)
        curvature = self.likelihood(self.forward(vector) + self.belief, temperatures)[2]
        leanings: Floats = np.zeros((0, 0, 0))
        whims: Floats = np.zeros(0)
        if self.personal:
            curvature, whims = self._absorb(curvature, self.cell_of, prior.whims)
            centred = self.axes - self._round_means(curvature, self.axes)[self.likelihood.round_of]
            centred *= np.sqrt(curvature)[:, None]
            information = np.array([(own := centred[slots]).T @ own for slots in self.slots_of])
            leanings = np.linalg.inv(information + np.diag(1 / prior.leanings[0]))
        curvature, quirks = self._absorb(curvature, self.design_of, prior.quirks)

        totals = sum_by(self.likelihood.round_of, curvature, len(self.likelihood.sizes))
        means = self._round_means(curvature, self.basis, self.design_of)
        means *= np.sqrt(totals)[:, None].astype(np.float32)
        each = sum_by(self.design_of, curvature, len(self.designs))
        weighted = self.basis * np.sqrt(each)[:, None].astype(np.float32)
        information = (weighted.T @ weighted).astype(float)
        information[np.diag_indices_from(information)] *= 1 + 1e-5  # more than single precision can lose
        information += np.diag(1 / prior.shared) - means.T @ means
        return Doubt(inverse_root(information), quirks, leanings, whims)

    def _round_means(self, curvature: Floats, values: Floats, row_of: Rows | None = None) -> Floats:
        slots = len(curvature)
        shares = (curvature / self.likelihood.totals(curvature)).astype(values.dtype)
        layout = (
            shares,
            np.arange(slots) if row_of is None else row_of,
            np.append(self.likelihood.starts, slots),
        )
        means: Floats = csr_array(layout, shape=(len(self.likelihood.sizes), len(values))) @ values
        return means

    def _absorb(self, curvature: Floats, owner: Rows, variances: Floats) -> tuple[Floats, Floats]:
        """Integrate out one number per owner: the curvature that is left, and how settled each number is."""
        totals, count = self.likelihood.totals, len(variances)
        net = curvature * (1 - curvature / totals(curvature))
        for _ in range(2):
            # Expectation propagation: each slot sees its owner as the other slots leave it.
            others = sum_by(owner, net, count)[owner] - net
            cavity = 1 / (1 / variances[owner] + others)
            blurred = curvature / (1 + cavity * curvature)
            rivals = np.maximum(totals(blurred) - blurred, 1e-300)
            net = curvature * rivals / (curvature + rivals)
        information = sum_by(owner, net, count)
        left = curvature / (1 + variances[owner] * (curvature + information[owner] - net))
        return left, variances * information / (1 + variances * information)

    def climb(
        self, vector: Floats, variances: Floats, temperatures: Floats, doubt: Doubt, tolerance: float
    ) -> Floats:
        """The mode, starting from `vector`. `doubt` need only be roughly right: it is the preconditioner."""
        utilities = self.forward(vector) + self.belief
        loss, slope, curvature = self.likelihood(utilities, temperatures)
        for _ in range(50):
            gradient = self.backward(slope) + vector / variances
            step = self._solve(-gradient, curvature, variances, doubt, tolerance)
            gain, moved, length = -(gradient @ step), self.forward(step), 1.0
            before = loss + vector @ (vector / variances) / 2
            while length > 1e-6:
                trial = vector + length * step
                loss, slope, curvature = self.likelihood(utilities + length * moved, temperatures)
                if loss + trial @ (trial / variances) / 2 <= before - 0.1 * length * gain + 1e-9:
                    break
                length /= 2
            vector, utilities = trial, utilities + length * moved
            if gain**2 < tolerance or length <= 1e-6:  # Newton's error is about the square of its last gain
                break
        return vector

    def _solve(
        self, target: Floats, curvature: Floats, variances: Floats, doubt: Doubt, floor: float
    ) -> Floats:
        prior = self.split(variances)

        def precondition(residual: Floats) -> Floats:
            shared, quirks, leanings, whims = self.split(residual)
            shared = doubt.root @ ((shared - self._gather(doubt.quirks * quirks)) @ doubt.root)
            quirks = prior.quirks * (1 - doubt.quirks) * quirks - doubt.quirks * self._spread(shared)
            leanings = doubt.leanings @ leanings[:, :, None]
            return np.concatenate([shared, quirks, leanings.ravel(), prior.whims * (1 - doubt.whims) * whims])

        solution, residual = np.zeros_like(target), target.copy()
        direction = precondition(residual)
        size = residual @ direction
        enough = max(1e-3 * float(size), floor / 10)
        for _ in range(100):
            if size <= enough:
                break
            bent = self.backward(self.likelihood.centre(self.forward(direction), curvature))
            bent += direction / variances
            length = size / (direction @ bent)
            solution += length * direction
            residual -= length * bent
            guess = precondition(residual)
            size, last = residual @ guess, size
            direction = guess + size / last * direction
        return solution
