"""How much each juror's answers count."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from parti.taste.arrays import Floats, sum_by
from parti.taste.evidence import Evidence
from parti.taste.picks import Picks

HABITS = np.array([0.4, 0.6, 0.8, 0.95, 0.999])  # shares of picks made by position alone
HABIT_ODDS = {"first": 0.01, "other": 0.001}  # that a juror has such a habit, before any picks
FULL_VOICE = 8  # answers; with fewer, an equal juror counts in proportion


@dataclass(frozen=True)
class Habit:
    """A juror's tendency to pick one place on the ballot, whatever is there."""

    place: int
    share: float  # of the picks of that place, those owed to the habit


def find_habits(picks: Picks) -> dict[int, Habit]:
    """The jurors who more probably than not pick by position, were ballots shuffled."""
    if not picks.decided.any():
        return {}
    names, juror_of = np.unique(picks.jurors[picks.decided], return_inverse=True)
    chance = (picks.winners / picks.sizes)[picks.decided]
    owner = np.repeat(np.arange(len(chance)), picks.winners[picks.decided])
    places = picks.places[picks.won & picks.decided[picks.pick_of]]
    width = places.max() + 1
    misses = np.bincount(juror_of)[:, None, None] * np.log1p(-HABITS)
    cell = juror_of[owner] * width + places
    hits = [
        sum_by(cell, np.log1p(habit / (1 - habit) / chance[owner]), len(names) * width) for habit in HABITS
    ]
    odds = misses + np.stack(hits, axis=1).reshape(len(names), width, -1)
    odds += np.log(np.where(np.arange(width) == 0, *HABIT_ODDS.values()) / len(HABITS))[:, None]
    total = np.logaddexp.reduce(odds, axis=2)
    habits = {}
    for juror in np.flatnonzero(total.max(axis=1) > 0):
        place = total[juror].argmax()
        strength = HABITS[odds[juror, place].argmax()]
        share = strength / (strength + (1 - strength) * chance[juror_of == juror].mean())
        habits[int(names[juror])] = Habit(int(place), 1.0 if share > 0.97 else float(share))
    return habits


def habit_weights(picks: Picks, habits: dict[int, Habit]) -> Floats:
    """For each pick, the probability that it was made by looking."""
    weights = np.ones(len(picks.sizes))
    owner, places = picks.pick_of[picks.won], picks.places[picks.won]
    for juror, habit in habits.items():
        weights[owner[(picks.jurors[owner] == juror) & (places == habit.place)]] = 1 - habit.share
    return weights


def equal_weights(evidence: Evidence, pick_weights: Floats) -> dict[int, float]:
    """A factor on each juror's answers that gives every juror the same total.

    That total is the harmonic mean of theirs, which is what an unweighted average of the jurors knows.
    """
    marks = Counter(juror for juror, _ in {(rating.juror, rating.value) for rating in evidence.ratings})
    counts: dict[int, float] = dict(Counter(r.juror for r in evidence.ratings if marks[r.juror] > 1))
    for pick, weight in zip(evidence.picks, pick_weights, strict=True):
        if weight > 0:
            counts[pick.juror] = counts.get(pick.juror, 0) + float(weight)
    inverse = {juror: 1 / max(count, FULL_VOICE) for juror, count in counts.items()}
    total = sum(inverse.values())
    return {juror: share * len(inverse) / total for juror, share in inverse.items()}
