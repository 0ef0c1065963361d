"""What a taste rests on, and whether it predicts. Only what the evidence supports is reported."""

from dataclasses import dataclass
from math import comb
from typing import Literal, NamedTuple

import numpy as np

from parti.taste.arrays import Floats, row_squares, sample_rows
from parti.taste.drivers import Driver, find_drivers
from parti.taste.evidence import Evidence
from parti.taste.jurors import find_habits
from parti.taste.model import Taste, learn, listing_winners
from parti.taste.picks import Picks
from parti.taste.space import Space

__all__ = ["Driver", "Explanation", "TrackRecord", "Verdict", "explain", "track_record", "verdict"]

Verdict = Literal["too early", "learned nothing", "learning", "settled"]

FEWEST_TRIED = 8
FEWEST_RATINGS = 10
LEARNING_SHARE, SETTLED_SHARE = 0.6, 0.8  # of `Explanation.known`; random picks stay near 0.3
PATIENCE = 20  # predictions tried before it is said that nothing was learned
COMPARED_DESIGNS = 400
COMPARED_JURORS = 30
REFIT_GROWTH = 0.02  # a track record refits once the evidence has grown by this share


@dataclass(frozen=True)
class Explanation:
    drivers: tuple[Driver, ...]  # strongest first
    shares: dict[str, float]  # of the score's variance: each block's kind, "prior", and "individual"
    agreement: float | None  # the correlation expected between two jurors' tastes
    first_pickers: tuple[int, ...]  # jurors whose picks follow a position, and were discounted
    known: float  # of the variance that more evidence could reveal, the share found so far
    prior_weight: float  # score per standard deviation of the starting belief
    ratings: int


class TrackRecord(NamedTuple):
    """How often the design predicted to be best was picked."""

    hits: int
    tried: int
    expected_by_chance: float


def explain(taste: Taste, juror: int | None = None) -> Explanation:
    """Explain the jury's taste, or one juror's."""
    belief = taste.belief(taste.space.sample, juror)
    found = float(belief.mean.var()) if taste.space.count else 0.0
    # Features reach every design, but a quirk can only be learned where jurors get to look.
    reach = len(taste.designs) / taste.space.count if taste.space.blocks else 1.0
    hidden = row_squares(belief.loadings) + reach * belief.alone
    known = found / (found + float(hidden.mean())) if found else 0.0
    drivers = find_drivers(taste.space, belief) if len(taste.designs) and found else ()
    shares = _shares(taste, juror, belief.mean) if found else {}
    ratings = sum(juror in (None, rating.juror) for rating in taste.evidence.ratings)
    return Explanation(
        drivers, shares, _agreement(taste), tuple(taste.habits), known, taste.prior_weight, ratings
    )


def _shares(taste: Taste, juror: int | None, scores: Floats) -> dict[str, float]:
    space, weights = taste.space, taste.weights(juror)
    features = space.features[space.sample]
    parts: dict[str, Floats] = {
        block.kind: features.basis @ (weights * (space.block_of == index))
        for index, block in enumerate(space.blocks)
    }
    if space.has_prior:
        parts["prior"] = taste.prior_weight * features.prior
    parts["individual"] = scores - sum(parts.values())
    # Each part's covariance with the score; these add up to its variance.
    credit = {name: max(float(part @ (scores - scores.mean())), 0.0) for name, part in parts.items()}
    return {name: value / sum(credit.values()) for name, value in credit.items()}


def _agreement(taste: Taste) -> float | None:
    if len(taste.jurors) < 2:
        return None
    # The judged designs, where the jurors can have differed.
    rows = sample_rows(taste.designs, COMPARED_DESIGNS)
    jury = taste.belief(rows).uncertainty
    jurors = sample_rows(taste.jurors, COMPARED_JURORS).tolist()
    beliefs = [taste.belief(rows, juror) for juror in jurors]
    scores = np.array([belief.mean - belief.mean.mean() for belief in beliefs])
    doubts = np.array([belief.uncertainty for belief in beliefs])
    # What is unknown about the jury is unknown about its jurors alike, unless their own answers fix it.
    shared = np.hstack([scores, [jury * (1 - taste.pinned(rows, juror)) for juror in jurors]])
    sizes = np.sqrt(row_squares(scores) + row_squares(doubts))
    correlations = shared @ shared.T / np.outer(sizes, sizes)
    return float(correlations[np.triu_indices(len(beliefs), 1)].mean())


def track_record(space: Space, evidence: Evidence, juror: int | None = None, last: int = 20) -> TrackRecord:
    """Replay the last picks of one juror or all, predicting each from earlier picks and any ratings."""
    picks = tuple(evidence.picks)
    flat = Picks(picks, space.count)
    habits = find_habits(flat)
    # A juror who picks by position would hide the record of the others.
    skipped = habits.keys() - listing_winners(space, evidence, habits) - {juror}
    decided = [
        index
        for index, pick in enumerate(picks)
        if juror in (None, pick.juror) and pick.juror not in skipped and flat.decided[index]
    ]
    hits, tried, chance = 0, 0, 0.0
    taste: Taste | None = None
    for index in decided[max(len(decided) - last, 0) :]:
        pick = picks[index]
        if taste is None or index - len(taste.evidence.picks) > REFIT_GROWTH * taste.evidence.size:
            taste = learn(space, Evidence(picks[:index], evidence.ratings), previous=taste)
        shown = np.sort(pick.shown)  # so that a tie is not settled by position
        scores = taste.belief(shown, pick.juror).mean
        if np.ptp(scores) > 0:
            hits += int(shown[scores.argmax()]) in pick.picked
            tried += 1
            chance += len(pick.picked) / len(pick.shown)
    return TrackRecord(hits, tried, chance)


def verdict(record: TrackRecord, explanation: Explanation) -> Verdict:
    """Whether more picks are worth making.

    Informative ballots are the hard ones, so a modest record alone does not show that nothing was learned.
    """
    hits, tried, expected = record
    if tried < FEWEST_TRIED and explanation.ratings < FEWEST_RATINGS:
        return "too early"
    chance = expected / max(tried, 1)
    luck = sum(comb(tried, k) * chance**k * (1 - chance) ** (tried - k) for k in range(hits, tried + 1))
    if explanation.known >= SETTLED_SHARE and hits >= expected:
        return "settled"
    if luck < 0.05 or explanation.known >= LEARNING_SHARE or (explanation.drivers and hits > expected):
        return "learning"
    return "learned nothing" if tried >= PATIENCE and luck > 0.15 else "too early"
