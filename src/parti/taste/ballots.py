"""Which designs to show next."""

from typing import Literal

import numpy as np

from parti.errors import PartiError
from parti.taste.arrays import Floats, Mask, Rows, row_squares
from parti.taste.balance import balanced_ballots
from parti.taste.evidence import Pick
from parti.taste.model import Belief, Taste

__all__ = ["balanced_ballots", "next_ballot"]

CANDIDATES = 320
DRAWS = 64
FAVOURITE_DRAWS = 256
MERIT = 0.05  # what a design's own score counts for in a search for the favourite, beside what it may add
HALVING = 8  # after so many picks a search keeps to the better half, after twice as many to a third
SETTLING_WINS = 5  # a leader picked so often is no longer set against long shots
REMEMBERED = 30  # a juror does not get one of their last so many ballots again while there are others


def next_ballot(
    taste: Taste,
    size: int,
    rng: np.random.Generator,
    *,
    juror: int | None = None,
    mode: Literal["learn", "favourite"] = "learn",
    allowed: Mask | None = None,
) -> list[int]:
    """Up to `size` of the allowed designs, shuffled.

    "learn" takes those whose pick is expected to lessen the error over the whole study most. "favourite"
    takes those whose best is expected to be best (qEUBO; Astudillo and others, 2023), from a field that
    narrows with every pick.
    """
    if size < 2:
        raise PartiError(f"A ballot shows at least 2 designs, not {size}.")
    rows = np.arange(taste.space.count) if allowed is None else np.flatnonzero(allowed)
    if len(rows) < 2:
        raise PartiError(f"A ballot needs at least 2 designs to choose from, and there are {len(rows)}.")
    if len(rows) <= size:
        return [int(row) for row in rng.permutation(rows)]
    own = [pick for pick in taste.evidence.picks if juror in (None, pick.juror)]
    recent = [pick.shown for pick in own[-REMEMBERED:]]
    if mode == "learn" and recent and len(rows) >= 4 * size + len(recent[-1]):
        rows = np.setdiff1d(rows, recent[-1], assume_unique=True)

    rows = rng.permutation(rows)
    if mode == "favourite":
        rows = _contenders(taste, rows, [pick for pick in own if pick.picked], juror, 3 * size)
    candidates = rows[:CANDIDATES]
    belief = taste.belief(candidates, juror)
    if mode == "favourite":
        chosen = _most_promising(_draw(belief, FAVOURITE_DRAWS, rng), size)
    else:
        study = taste.belief(rng.permutation(taste.space.count)[:CANDIDATES], juror)
        chosen = _most_informative(belief, study, taste.space.count, size, rng)

    ballot, before = candidates[chosen], {frozenset(shown) for shown in recent}
    if mode == "favourite":
        candidates = candidates[np.argsort(-belief.mean, kind="stable")]
    for attempt in range(4 * REMEMBERED):
        if frozenset(ballot.tolist()) not in before:
            break
        spare = candidates[~np.isin(candidates, ballot)]
        if mode == "favourite":  # the leader stays, against the next best
            ballot[-1 - attempt % (size - 1)] = rng.choice(spare[: 2 + attempt])
        else:
            ballot[-1 - attempt // 4 % size] = rng.choice(spare)
    return [int(row) for row in rng.permutation(ballot)]


def _contenders(taste: Taste, rows: Rows, picks: list[Pick], juror: int | None, fewest: int) -> Rows:
    """Of the shuffled rows, those still in the running: the very best first, the others still shuffled."""
    scores = taste.scores(juror)
    leader = int(rows[scores[rows].argmax()])
    if sum(leader in pick.picked for pick in picks) >= SETTLING_WINS:
        # Losing to the leader says little about a design, so its score alone would never rule it out.
        points = taste.space.coordinates
        distances = row_squares(points) - 2 * (points @ points[leader])
        unlike = distances > np.median(distances[rows])
        unlike[[row for pick in picks for row in pick.picked]] = False
        scores[unlike] -= np.ptp(scores)
    count = max(len(rows) * HALVING // (HALVING + len(picks)), fewest)
    order = np.argsort(-scores[rows], kind="stable")[:count]
    order[CANDIDATES // 2 :].sort()
    return rows[order]


def _draw(belief: Belief, count: int, rng: np.random.Generator) -> Floats:
    """Scores (designs, count) from the belief, in mirrored pairs."""
    noise = belief.loadings @ rng.standard_normal((belief.loadings.shape[1], count // 2), dtype=np.float32)
    noise += np.sqrt(belief.alone)[:, None] * rng.standard_normal(noise.shape)
    return belief.mean[:, None] + np.hstack([noise, -noise])


def _most_promising(draws: Floats, size: int) -> list[int]:
    chosen: list[int] = []
    best = np.full(draws.shape[1], -np.inf)
    for _ in range(size):
        # Without the second term, long shots fill the ballot once no design is likely to beat those chosen.
        promise = np.maximum(draws, best).mean(axis=1) + MERIT * draws.mean(axis=1)
        promise[chosen] = -np.inf
        chosen.append(int(promise.argmax()))
        best = np.maximum(best, draws[chosen[-1]])
    return chosen


def _most_informative(
    belief: Belief, study: Belief, count: int, size: int, rng: np.random.Generator
) -> list[int]:
    """Fill the ballot greedily, then reconsider each place once."""
    draws = _draw(belief, DRAWS, rng)
    odds = np.exp((draws - draws.max(axis=0)).clip(-30)).astype(np.float32)
    # reach[a, b] is the mean over the study of cov(design, a) * cov(design, b).
    ties = belief.loadings @ study.loadings.T
    reach = ties @ ties.T / len(study.mean)
    shared = belief.uncertainty**2 - belief.alone
    reach[np.diag_indices_from(reach)] += belief.alone * (belief.alone + 2 * shared) / count

    chosen = [int(rng.integers(len(odds)))]
    for step in range(size - 1 + min(size, 6)):
        if step >= size - 1:
            chosen.pop(0)
        gains = _gains(chosen, odds, reach)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
    return chosen


def _gains(chosen: list[int], odds: Floats, reach: Floats) -> Floats:
    """For each candidate added to `chosen`, the expected fall in the study's mean squared error.

    By Stein's lemma, picking i moves a score's mean by cov(score, shown) @ E[∇pᵢ] / E[pᵢ].
    """
    ballots = np.column_stack([np.tile(chosen, (len(odds), 1)), np.arange(len(odds))])
    chances = odds[ballots]
    chances /= chances.sum(axis=1, keepdims=True)
    expected = chances.mean(axis=2)
    slopes = -(chances @ chances.transpose(0, 2, 1)) / chances.shape[2]
    places = np.arange(ballots.shape[1])
    slopes[:, places, places] += expected
    moves = (slopes @ reach[ballots[:, :, None], ballots[:, None, :]] * slopes).sum(axis=2)
    gains: Floats = (moves / expected).sum(axis=1)
    return gains
