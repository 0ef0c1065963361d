"""Evidence as arrays, with its log-likelihood, gradient and curvature.

A *round* is a set of utilities that are only compared with each other: one choice from a ballot
(Plackett-Luce), or all of one juror's ratings (Gaussian, with a free offset). A *slot* is one design in a
round. In both cases the Hessian is a weighted centring of each round, diag(h) - h hᵀ / Σh.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from parti.errors import PartiError
from parti.taste.arrays import Floats, Rows, sum_by
from parti.taste.evidence import Rating
from parti.taste.picks import Picks, count_within

RATING_SPREAD = 2.0  # utility per standard deviation of a juror's ratings
RATING_NOISE = 0.1  # the share of their variance that a second look would change, until repeats tell
STRAY = 10  # median deviations of the marks that a juror uses; past this is a slip, such as 77 for 7
PASSERS_BY = -1  # stands for the jurors who gave one rating each
FEWEST_PASSERS_BY = 5


@dataclass(frozen=True)
class Slots:
    """Rounds laid end to end."""

    sizes: Rows  # per round
    jurors: Rows  # per round
    designs: Rows
    weights: Floats  # per round: a power on a choice, or the precision of ratings
    targets: Floats  # the share of the choice that a slot won, or its rating


class Likelihood:
    """Picks and ratings together. Utilities are given per slot."""

    def __init__(self, choices: Slots, ratings: Slots) -> None:
        self.choices, self.ratings = choices, ratings
        self.sizes = np.concatenate([choices.sizes, ratings.sizes])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.round_of = np.repeat(np.arange(len(self.sizes)), self.sizes)
        self.designs = np.concatenate([choices.designs, ratings.designs])
        self.jurors = np.concatenate([choices.jurors, ratings.jurors])[self.round_of]
        self.weights = np.concatenate([choices.weights, ratings.weights])[self.round_of]

    def totals(self, values: Floats) -> Floats:
        """For each slot, the total over its round."""
        return sum_by(self.round_of, values, len(self.sizes))[self.round_of]

    def centre(self, values: Floats, curvature: Floats) -> Floats:
        """The Hessian times `values`."""
        return curvature * (values - self.totals(curvature * values) / self.totals(curvature))

    def temperatures(self, utilities: Floats, variances: Floats) -> Floats:
        """For each round of choice, how much flatter its odds are on average, given each slot's doubt.

        Gaussian doubt added to a choice's Gumbel noise is close to Gumbel noise of a larger scale. Without
        this, as in Laplace's method, scores and variances come out too small when designs are seen seldom.
        """
        sizes = self.choices.sizes
        gain = (1 - 1 / sizes) / np.log(sizes)  # makes the expected loss exact for small doubt and even odds
        temperatures, apart = np.ones(len(sizes)), variances / 2
        for _ in range(3):
            curvature = self(utilities, temperatures)[2]
            # Only doubt about differences counts, and a round's own outcome ties its designs together.
            blurred = curvature * np.maximum(1 - apart * curvature, 0)
            rivals = np.maximum(self.totals(blurred) - blurred, 0)
            apart = variances / (1 + variances * curvature**2 / (curvature + rivals))
            temperatures = np.sqrt(1 + gain * self.totals(apart)[self.starts[: len(sizes)]] / sizes)
        return temperatures

    def __call__(self, utilities: Floats, temperatures: Floats) -> tuple[float, Floats, Floats]:
        """The expected negative log-likelihood, its gradient, and the curvature h of each slot."""
        split, rounds = len(self.choices.designs), len(self.choices.sizes)
        round_of, weights = self.round_of[:split], self.weights[:split]
        heat = temperatures[round_of]
        shifted = utilities[:split] / heat
        top = np.maximum.reduceat(shifted, self.starts[:rounds])
        odds = np.exp(shifted - top[round_of])
        total = sum_by(round_of, odds, rounds)
        chances = odds / total[round_of]
        loss = (self.choices.weights * temperatures) @ (np.log(total) + top)
        loss -= (weights * self.choices.targets) @ utilities[:split]

        round_of, precision = self.round_of[split:] - rounds, self.weights[split:]
        errors = utilities[split:] - self.ratings.targets
        errors -= (sum_by(round_of, errors, len(self.ratings.sizes)) / self.ratings.sizes)[round_of]
        gradient = np.concatenate([weights * (chances - self.choices.targets), precision * errors])
        curvature = np.concatenate([weights * np.maximum(chances, 1e-12) / heat, precision])
        return float(loss + precision @ errors**2 / 2), gradient, curvature


def choice_slots(picks: Picks, weights: Floats) -> Slots:
    """One round for each design picked, against those not picked; one shared evenly for no preference."""
    sizes, winners, tied = picks.sizes, picks.winners, ~picks.decided
    rounds = np.where(tied, 1, winners) * (weights > 0)
    source = np.repeat(np.arange(len(sizes)), rounds)
    round_of = np.repeat(np.arange(len(source)), sizes[source])
    pick_of = source[round_of]
    slot = picks.starts[pick_of] + count_within(sizes[source])
    turn = np.full(len(picks.won), -1)
    turn[picks.won] = count_within(winners)
    own = turn[slot] == count_within(rounds)[round_of]
    keep = own | ~picks.won[slot] | tied[pick_of]

    # The rounds of one pick share their losers. This power gives them the exact gradient at even odds.
    harmonic = np.append(0, np.cumsum(1 / np.arange(1, sizes.max(initial=0) + 1)))
    losers = sizes - winners
    power = (losers + 1) * (harmonic[sizes] - harmonic[losers]) / np.maximum(winners, 1)
    # No preference in a pair is a draw. Among many it seldom means that all are alike.
    power = np.where(tied, 1 / sizes, power)
    return Slots(
        sizes=np.where(tied, sizes, losers + 1)[source],
        jurors=picks.jurors[source],
        designs=picks.designs[slot[keep]],
        weights=(weights * power)[source],
        targets=np.where(tied[pick_of], 1 / sizes[pick_of], own)[keep],
    )


def rating_slots(ratings: Sequence[Rating], count: int, weights: dict[int, float]) -> Slots:
    """One round for each juror whose ratings differ, standardised on that juror's own scale."""
    jurors = np.array([rating.juror for rating in ratings], np.intp)
    designs = np.array([rating.design for rating in ratings], np.intp)
    values = np.array([rating.value for rating in ratings], float)
    if (bad := np.flatnonzero((designs < 0) | (designs >= count))).size:
        raise PartiError(f"Rating {bad[0] + 1} is of a design that is not among the {count} of the study.")
    if (bad := np.flatnonzero(~np.isfinite(values))).size:
        raise PartiError(f"Rating {bad[0] + 1} is {values[bad[0]]}, not a finite number.")

    # One rating shows no scale, so the many who gave one each are taken to share theirs.
    _, juror_of, given = np.unique(jurors, return_inverse=True, return_counts=True)
    if (given == 1).sum() >= FEWEST_PASSERS_BY:
        jurors[given[juror_of] == 1] = PASSERS_BY

    order = np.argsort(jurors, kind="stable")
    designs, values = designs[order], values[order] / 4  # so that no difference overflows
    names, starts, sizes = np.unique(jurors[order], return_index=True, return_counts=True)
    round_of = np.repeat(np.arange(len(names)), sizes)
    for start, size in zip(starts, sizes, strict=True):
        values[start : start + size] = _without_slips(values[start : start + size])
    low = np.minimum.reduceat(values, starts)
    extent = np.maximum.reduceat(values, starts) - low
    varied = extent > 0
    values = (values - low[round_of]) / np.where(varied, extent, 1)[round_of]
    values -= (sum_by(round_of, values, len(names)) / sizes)[round_of]
    spread = np.sqrt(sum_by(round_of, values**2, len(names)) / np.maximum(sizes - 1, 1))
    keep = varied[round_of]
    designs, round_of = designs[keep], round_of[keep]
    values = values[keep] / spread[round_of]

    _, cell, repeats = np.unique(round_of * count + designs, return_inverse=True, return_counts=True)
    scatter = values - (sum_by(cell, values, len(repeats)) / repeats)[cell]
    noise = (scatter @ scatter + 10 * RATING_NOISE) / (len(values) - len(repeats) + 10)
    power = np.array([weights.get(int(name), 1.0) for name in names[varied]])
    precision = power / (max(noise, RATING_NOISE / 4) * RATING_SPREAD**2)
    return Slots(sizes[varied], names[varied], designs, precision, RATING_SPREAD * values)


def _without_slips(values: Floats) -> Floats:
    """One juror's ratings, with those far off their scale moved to just beyond its ends, in order."""
    marks, mark_of = np.unique(values, return_inverse=True)
    apart = marks - marks[len(marks) // 2]
    usual = np.sort(np.abs(apart))[len(marks) // 2]
    low, high = int((apart / STRAY < -usual).sum()), int((apart / STRAY > usual).sum())
    marks[:low] = marks[low] - usual * np.linspace(1, 0, low, endpoint=False)
    marks[len(marks) - high :] = marks[-high - 1] + usual * np.linspace(1, 0, high, endpoint=False)[::-1]
    return marks[mark_of]
