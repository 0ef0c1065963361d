"""Which designs to show next."""

from typing import Literal

import numpy as np

from parti.errors import PartiError
from parti.taste.arrays import Floats, Mask, Rows
from parti.taste.balance import balanced_ballots
from parti.taste.model import Belief, Taste

__all__ = ["balanced_ballots", "next_ballot"]

CANDIDATES = 320
DRAWS = 64
FAVOURITE_DRAWS = 256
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
    takes those whose best is expected to be best (qEUBO; Astudillo and others, 2023).
    """
    if size < 2:
        raise PartiError(f"A ballot shows at least 2 designs, not {size}.")
    rows = np.arange(taste.space.count) if allowed is None else np.flatnonzero(allowed)
    if len(rows) < 2:
        raise PartiError(f"A ballot needs at least 2 designs to choose from, and there are {len(rows)}.")
    if len(rows) <= size:
        return [int(row) for row in rng.permutation(rows)]
    recent = [pick.shown for pick in taste.evidence.picks if juror in (None, pick.juror)][-REMEMBERED:]
    if mode == "learn" and recent and len(rows) >= 4 * size + len(recent[-1]):
        rows = np.setdiff1d(rows, recent[-1], assume_unique=True)

    candidates = _shortlist(taste, rows, rng, juror, mode)
    belief = taste.belief(candidates, juror)
    if mode == "favourite":
        chosen = _most_promising(_draw(belief, FAVOURITE_DRAWS, rng), size)
    else:
        study = taste.belief(rng.permutation(taste.space.count)[:CANDIDATES], juror)
        chosen = _most_informative(belief, study, taste.space.count, size, rng)

    ballot, before = candidates[chosen], {frozenset(shown) for shown in recent}
    for attempt in range(4 * REMEMBERED):
        if frozenset(ballot.tolist()) not in before:
            break
        ballot[-1 - attempt // 4 % size] = rng.choice(np.setdiff1d(candidates, ballot))
    return [int(row) for row in rng.permutation(ballot)]


def _shortlist(taste: Taste, rows: Rows, rng: np.random.Generator, juror: int | None, mode: str) -> Rows:
    rows = rng.permutation(rows)
    if mode == "favourite" and len(rows) > CANDIDATES:
        order = np.argsort(-taste.scores(juror)[rows], kind="stable")
        best = order[: CANDIDATES // 2]
        rows = np.concatenate([rows[best], np.delete(rows, best)])
    return rows[:CANDIDATES]


def _draw(belief: Belief, count: int, rng: np.random.Generator) -> Floats:
    """Scores (designs, count) from the belief, in mirrored pairs."""
    noise = belief.loadings @ rng.standard_normal((belief.loadings.shape[1], count // 2), dtype=np.float32)
    noise += np.sqrt(belief.alone)[:, None] * rng.standard_normal(noise.shape)
    return belief.mean[:, None] + np.hstack([noise, -noise])


def _most_promising(draws: Floats, size: int) -> list[int]:
    chosen: list[int] = []
    best = np.full(draws.shape[1], -np.inf)
    for _ in range(size):
        # The second term breaks ties once no design is likely to beat those chosen.
        promise = np.maximum(draws, best).mean(axis=1) + 1e-6 * draws.max(axis=1)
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
