"""How much each term of the kernel matters, learned from the evidence.

The logarithms of the variances have a nested Gaussian prior (all, block, family, term), so that a few
picks move them together and many can single out one measure. They climb the marginal likelihood by
Fisher scoring.
"""

import numpy as np

from parti.taste.arrays import Floats, row_squares, sum_by
from parti.taste.posterior import Doubt, Problem
from parti.taste.space import Space

QUIRK, LEANING, WHIM = -3, -2, -1  # their places after the terms of the space
LARGEST = 7.0  # picks that never err would otherwise drive the logarithms up without end

# Variances of utility expected before any evidence.
FEATURES_VARIANCE = 2.6
QUIRK_VARIANCE = 1.5
FEATURELESS_VARIANCE = 3.0  # of a quirk that is all there is
LEANING_VARIANCE = 0.7
WHIM_VARIANCE = 0.3
PRIOR_WEIGHT_DOUBT = 0.7  # the standard deviation of that weight, as a share of it

# Variances of their logarithms, shared at each level.
ALL_DOUBT, FEATURES_DOUBT, BLOCK_DOUBT, FAMILY_DOUBT, TERM_DOUBT = 0.5, 0.25, 1.0, 0.5, 1.0
BAND_DOUBT = 0.15  # a taste may rest on one measure, but hardly on one band of an embedding


class Variances:
    """Variances, as logarithms of their ratio to what is expected before any evidence."""

    def __init__(self, space: Space, logs: Floats | None = None) -> None:
        self.space = space
        self.logs = np.zeros(len(space.terms) + 3) if logs is None else logs
        ratios = np.exp(self.logs)
        weights = FEATURES_VARIANCE * space.shares * ratios[space.term_of]
        self.shared = np.append(weights, (PRIOR_WEIGHT_DOUBT * space.prior_weight) ** 2)
        self.blocks = sum_by(space.block_of, weights * np.diag(space.moments), len(space.blocks))
        self.blocks /= np.maximum(space.present, 0.05)
        self.quirk = float(ratios[QUIRK]) * (QUIRK_VARIANCE if space.terms else FEATURELESS_VARIANCE)
        self.leaning = float(ratios[LEANING]) * LEANING_VARIANCE
        self.whim = float(ratios[WHIM]) * WHIM_VARIANCE

    def quirks(self, missing: Floats) -> Floats:
        """The variance of each design's quirk, which also stands in for the features that it lacks."""
        return self.quirk + missing @ self.blocks

    def of(self, problem: Problem) -> Floats:
        """The prior variance of every number in the problem."""
        leanings = np.full(np.prod(problem.leaning_shape), self.leaning)
        whims = np.full(len(problem.cells), self.whim)
        return np.concatenate([self.shared, self.quirks(problem.missing), leanings, whims])

    def improved(self, problem: Problem, mode: Floats, doubt: Doubt) -> "Variances":
        """One step towards the most probable variances."""
        space, prior = self.space, problem.split(self.of(problem))
        parts, terms = problem.split(mode), len(space.terms)
        slope, fisher = np.zeros(terms + 3), np.zeros((terms + 3, terms + 3))

        root = (doubt.root / np.sqrt(prior.shared)[:, None])[:-1]
        settled = np.eye(len(root)) - root @ root.T
        squares = (parts.shared**2 / prior.shared)[:-1]
        slope[:terms] = sum_by(space.term_of, squares - np.diag(settled), terms)
        member = (space.term_of[:, None] == np.arange(terms)).astype(float)
        fisher[:terms, :terms] = member.T @ settled**2 @ member

        explained = row_squares(problem.basis @ doubt.root.astype(np.float32)) / prior.quirks
        quirks = doubt.quirks * np.maximum(1 - doubt.quirks * explained, 0)
        own = self.quirk / prior.quirks
        slope[QUIRK] = own @ (parts.quirks**2 / prior.quirks - quirks)
        fisher[QUIRK, QUIRK] = own**2 @ quirks**2
        if problem.personal:
            free = 1 - 1 / len(problem.jurors)
            leanings = np.eye(problem.leaning_shape[1]) - doubt.leanings / self.leaning
            slope[LEANING] = (parts.leanings**2).sum() / self.leaning - free * np.einsum("jii->", leanings)
            fisher[LEANING, LEANING] = free * (leanings**2).sum()
            rest = np.zeros(len(problem.cells))
            rest[problem.cell_of] = problem.slot_variances(doubt, prior)[0]
            whims = doubt.whims * np.maximum(1 - doubt.whims * rest / self.whim, 0)
            slope[WHIM] = parts.whims @ parts.whims / self.whim - whims.sum()
            fisher[WHIM, WHIM] = whims @ whims

        # Far below its optimum a variance's likelihood is steeper than Fisher's information says.
        fisher += np.diag(np.abs(slope))
        precision = np.linalg.inv(_covariance(space))
        step = np.linalg.solve(fisher / 2 + precision, slope / 2 - precision @ self.logs)
        return Variances(space, np.minimum(self.logs + step.clip(-1.5, 1.5), LARGEST))


def _covariance(space: Space) -> Floats:
    blocks = np.array([index for index, _ in space.terms])
    families = np.array([term.family for _, term in space.terms])
    same_block = blocks[:, None] == blocks
    own = np.append(np.where(families == "band", BAND_DOUBT, TERM_DOUBT), [TERM_DOUBT] * 3)
    covariance: Floats = ALL_DOUBT + np.diag(own)
    within = BLOCK_DOUBT + FAMILY_DOUBT * (families[:, None] == families)
    covariance[:QUIRK, :QUIRK] += FEATURES_DOUBT + same_block * within
    return covariance
