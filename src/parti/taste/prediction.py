"""What has been learned, and what it predicts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from parti.taste.arrays import Floats, Rows, lookup, row_squares
from parti.taste.evidence import Evidence
from parti.taste.jurors import Habit
from parti.taste.posterior import Doubt, Parts, with_prior
from parti.taste.space import CHUNK, Block, Features, Space
from parti.taste.variances import Variances


@dataclass(frozen=True)
class Belief:
    """A Gaussian over some designs' scores: mean + loadings @ N(0, I) + sqrt(alone) * N(0, I)."""

    mean: Floats
    loadings: Floats
    alone: Floats

    @property
    def uncertainty(self) -> Floats:
        return np.sqrt(row_squares(self.loadings) + self.alone)


@dataclass(frozen=True)
class Taste:
    """What has been learned for one criterion.

    Scores are log-odds around the study's mean: of two designs one unit apart, the better is picked 73% of
    the time. An uncertainty is one standard deviation.
    """

    space: Space
    evidence: Evidence
    variances: Variances
    tuned_on: int  # how many answers the variances were learned from
    parts: Parts
    doubt: Doubt
    designs: Rows  # those judged, sorted
    jurors: Rows  # those who count, sorted
    cells: Rows  # juror's place * space.count + design, sorted
    groups: Rows  # for each design judged, its set of designs linked by comparisons
    habits: dict[int, Habit] = field(default_factory=dict)  # jurors discounted for following a position
    excused: frozenset[int] = frozenset()  # jurors who only seem to, as their file lists winners there

    @property
    def prior_weight(self) -> float:
        """Score per standard deviation of the starting belief."""
        return self.space.prior_weight + float(self.parts.shared[-1]) if self.space.has_prior else 0.0

    def predict(self, juror: int | None = None) -> tuple[Floats, Floats]:
        """Score and uncertainty of every design, for the jury or one juror."""
        score, uncertainty = np.zeros((2, self.space.count))
        for start in range(0, self.space.count, CHUNK):
            rows = np.arange(start, min(start + CHUNK, self.space.count))
            belief = self.belief(rows, juror)
            score[rows], uncertainty[rows] = belief.mean, belief.uncertainty
        return score, uncertainty

    def predict_new(
        self, blocks: Sequence[Block], juror: int | None = None, prior: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Score and uncertainty of designs outside the space, on the same scale."""
        features = self.space.features_of(blocks, prior)
        belief = self._belief(features, np.full(len(features.basis), -1), juror)
        unknown = self.prior_weight if prior is None else 0.0
        return belief.mean, np.hypot(belief.uncertainty, unknown)

    def scores(self, juror: int | None = None) -> Floats:
        """The score of every design, which is much quicker without its uncertainty."""
        return self._means(self.space.features, np.arange(self.space.count), juror)

    def belief(self, rows: Rows, juror: int | None = None) -> Belief:
        """The joint belief about some designs."""
        return self._belief(self.space.features[rows], rows, juror)

    def place_of(self, juror: int | None) -> int | None:
        """Where the juror's own parts are kept, if they have any."""
        places = np.flatnonzero(self.jurors == juror)
        return int(places[0]) if len(places) and len(self.jurors) > 1 else None

    def weights(self, juror: int | None = None) -> Floats:
        """The weight of each basis function of the space."""
        if (place := self.place_of(juror)) is None:
            return self.parts.shared[:-1]
        own: Floats = self.parts.shared[:-1] + self.space.personal_axes @ self.parts.leanings[place]
        return own

    def pinned(self, rows: Rows, juror: int | None) -> Floats:
        """How far (0 to 1) the juror's own answers fix each score, whatever the others think."""
        if (place := self.place_of(juror)) is None:
            return np.zeros(len(rows))
        return lookup(self.cells, self.doubt.whims, self._cells(place, rows))

    def _means(self, features: Features, rows: Rows, juror: int | None) -> Floats:
        means: Floats = self.prior_weight * features.prior
        means += features.basis @ self.weights(juror).astype(np.float32)
        means += lookup(self.designs, self.parts.quirks, rows)
        if (place := self.place_of(juror)) is not None:
            means += lookup(self.cells, self.parts.whims, self._cells(place, rows))
        return means

    def _cells(self, place: int, rows: Rows) -> Rows:
        return np.where(rows < 0, -1, place * self.space.count + rows)

    def _belief(self, features: Features, rows: Rows, juror: int | None) -> Belief:
        settled = lookup(self.designs, self.doubt.quirks, rows)
        quirk = self.variances.quirks(features.missing)
        # Evidence ties a design to those it was compared with, and leaves the level of that group open.
        basis, alone = with_prior(features), quirk * (1 - settled)
        if (judged := np.flatnonzero(settled)).size:
            groups = self.groups[np.searchsorted(self.designs, rows[judged])]
            centres, looseness = self._group_levels
            basis[judged] += settled[judged, None].astype(np.float32) * (centres[groups] - basis[judged])
            alone[judged] += (quirk * settled**2)[judged] * looseness[groups]
        loadings = basis @ self._root

        place, count = self.place_of(juror), len(self.jurors)
        if juror is not None and juror not in self.jurors:
            own = features.basis @ self.space.personal_axes * np.sqrt(self.variances.leaning)
            loadings, alone = np.hstack([loadings, own]), alone + self.variances.whim
        elif count > 1:
            leanings = self.doubt.leanings
            covariance = leanings.mean(axis=0) / count if place is None else leanings[place]
            own = features.basis @ self.space.personal_axes @ np.linalg.cholesky(covariance * (1 - 1 / count))
            loadings = np.hstack([loadings, own.astype(np.float32)])
            if place is not None:
                pinned = self.pinned(rows, juror)
                loadings *= (1 - pinned[:, None]).astype(np.float32)
                alone = (1 - pinned) * ((1 - pinned) * alone + self.variances.whim)
        return Belief(self._means(features, rows, juror), loadings, alone)

    @cached_property
    def _root(self) -> Floats:
        return self.doubt.root.astype(np.float32)

    @cached_property
    def _group_levels(self) -> tuple[Floats, Floats]:
        """Each group's mean basis, and the share of a quirk's variance by which its level can drift."""
        settled = self.doubt.quirks + 1e-12
        totals = np.bincount(self.groups, settled)
        shares = (settled / totals[self.groups]).astype(np.float32)
        mean = csr_array((shares, (self.groups, self.designs)), shape=(len(totals), self.space.count))
        centres = np.column_stack([mean @ self.space.features.basis, mean @ self.space.features.prior])
        return centres.astype(np.float32), np.maximum(1 / np.bincount(self.groups) - 1 / self.space.count, 0)
