"""Learn a taste from evidence."""

from dataclasses import replace

import numpy as np

from parti.taste.arrays import Floats, Rows, lookup
from parti.taste.evidence import Evidence
from parti.taste.jurors import Habit, equal_weights, find_habits, habit_weights
from parti.taste.likelihood import Likelihood, choice_slots, rating_slots
from parti.taste.picks import Picks
from parti.taste.posterior import Doubt, Problem
from parti.taste.prediction import Belief, Taste
from parti.taste.space import Space
from parti.taste.variances import Variances

__all__ = ["Belief", "Taste", "learn", "listing_winners"]

MAX_STEPS = 12
SETTLED_STEP = 0.1  # in the logarithm of a variance
TOLERANCE = 1e-3  # in log-probability, for every 500 answers
RETUNE_GROWTH = 0.02  # a warm start adjusts the variances once the evidence has changed by this share
RESTART_GROWTH = 0.5  # and is of no use past this share
RECHECKED = 60  # up to so many picks, a warm start also reconsiders who picks by position
FOLDS = 3
WINNERS_FIRST = 0.3  # the odds on a sorted file against an idle juror, before looking at the designs
IDLE_SHARE = 0.1  # of jurors, at most
TELLING = 125  # designs passed over, as in 25 picks among six, by which a taste begins to show
HEDGES = np.array([0.35, 0.7])  # scores are scaled by one of these to allow for their uncertainty


def learn(
    space: Space, evidence: Evidence, *, previous: Taste | None = None, equal_jurors: bool = False
) -> Taste:
    """The taste that the evidence shows.

    `previous`, learned on the same space from nearly the same evidence, makes this many times quicker and
    the result slightly different. With `equal_jurors`, a juror who answered more does not count for more.
    """
    evidence = Evidence(tuple(evidence.picks), tuple(evidence.ratings))
    picks = Picks(evidence.picks, space.count)
    if previous is not None and (previous.space is not space or _growth(evidence, previous) > RESTART_GROWTH):
        previous = None
    habits = find_habits(picks)
    if (
        previous is not None
        and len(evidence.picks) > RECHECKED
        and set(habits) <= {*previous.habits, *previous.excused}
    ):
        excused = previous.excused.intersection(habits)
    else:
        excused = listing_winners(space, evidence, habits)
    habits = {juror: habit for juror, habit in habits.items() if juror not in excused}

    weights = habit_weights(picks, habits)
    factors = equal_weights(evidence, weights) if equal_jurors else {}
    if factors:
        weights *= [factors.get(pick.juror, 0) for pick in evidence.picks]
    return replace(_fit(space, evidence, picks, weights, factors, previous), habits=habits, excused=excused)


def _growth(evidence: Evidence, previous: Taste) -> float:
    return abs(evidence.size - previous.tuned_on) / max(previous.tuned_on, 1)


def _fit(
    space: Space,
    evidence: Evidence,
    picks: Picks,
    weights: Floats,
    factors: dict[int, float],
    previous: Taste | None,
) -> Taste:
    """Alternate between the mode for given variances and better variances."""
    choices, ratings = (
        choice_slots(picks, weights),
        rating_slots(evidence.ratings, space.count, factors),
    )
    problem = Problem(space, Likelihood(choices, ratings))
    if previous is None:
        variances, mode, steps, tuned_on = Variances(space), np.zeros(problem.size), MAX_STEPS, evidence.size
        prior = variances.of(problem)
        doubt = problem.doubt(mode, prior, problem.temperatures(mode, prior, problem.prior_doubt(prior)))
    else:
        variances, (mode, doubt) = previous.variances, _carry_over(previous, problem)
        steps = int(_growth(evidence, previous) > RETUNE_GROWTH)
        tuned_on = evidence.size if steps else previous.tuned_on

    for step in range(steps + 1):
        prior = variances.of(problem)
        temperatures = problem.temperatures(mode, prior, doubt)
        mode = problem.climb(mode, prior, temperatures, doubt, TOLERANCE * max(evidence.size / 500, 1))
        doubt = problem.doubt(mode, prior, temperatures)
        if step == steps:
            break
        better = variances.improved(problem, mode, doubt)
        if step and np.abs(better.logs - variances.logs).max() < SETTLED_STEP:
            break
        variances = better
    return Taste(
        space=space,
        evidence=evidence,
        variances=variances,
        tuned_on=tuned_on,
        parts=problem.split(mode),
        doubt=doubt,
        designs=problem.designs,
        jurors=problem.jurors,
        cells=problem.cells,
        groups=_groups(problem),
    )


def _carry_over(previous: Taste, problem: Problem) -> tuple[Floats, Doubt]:
    """The previous mode and doubt, laid out for the new designs and jurors."""
    mode = np.zeros(problem.size)
    new, old = problem.split(mode), previous.parts
    new.shared[:] = old.shared
    new.quirks[:] = lookup(previous.designs, old.quirks, problem.designs)
    count, width = problem.leaning_shape
    leanings = np.tile(previous.variances.leaning * np.eye(width), (count, 1, 1))
    whims: Floats = np.zeros(len(problem.cells))
    if problem.personal and len(previous.jurors) > 1:
        _, was, now = np.intersect1d(previous.jurors, problem.jurors, return_indices=True)
        new.leanings[now], leanings[now] = old.leanings[was], previous.doubt.leanings[was]
        new.leanings[:] -= new.leanings.mean(axis=0)
        former = np.full(count, -1)
        former[now] = was
        places, designs = np.divmod(problem.cells, previous.space.count)
        cells = former[places] * previous.space.count + designs
        new.whims[:] = lookup(previous.cells, old.whims, cells)
        whims = lookup(previous.cells, previous.doubt.whims, cells)
    quirks = lookup(previous.designs, previous.doubt.quirks, problem.designs)
    return mode, Doubt(previous.doubt.root, quirks, leanings, whims)


def _groups(problem: Problem) -> Rows:
    """Label the connected parts of the graph of comparisons."""
    likelihood, labels = problem.likelihood, np.arange(len(problem.designs))
    while True:
        own = labels[problem.design_of]
        lowest = np.minimum.reduceat(own, likelihood.starts)[likelihood.round_of]
        if (own == lowest).all():
            return np.unique(labels, return_inverse=True)[1]
        np.minimum.at(labels, own, lowest)
        while (labels != labels[labels]).any():
            labels = labels[labels]


def listing_winners(space: Space, evidence: Evidence, habits: dict[int, Habit]) -> frozenset[int]:
    """Of the jurors who seem to pick by position, those whose picks can be predicted from the designs.

    A file may list each winner first. Only cross-validation tells that from a juror who does not look.
    """
    shuffled = {pick.juror for pick in evidence.picks if pick.shuffled}
    habits = {juror: habit for juror, habit in habits.items() if juror not in shuffled}
    if not habits:
        return frozenset()
    picks = Picks(evidence.picks, space.count)
    suspect = np.flatnonzero(habit_weights(picks, habits) < 1)
    # Where one ballot was answered twice, a lazy answer would predict its twin.
    ballots: dict[frozenset[int], int] = {}
    fold_of = (
        np.array([ballots.setdefault(frozenset(pick.shown), len(ballots)) for pick in evidence.picks]) % FOLDS
    )
    support = {juror: np.zeros(len(HEDGES)) for juror in habits}
    for fold in range(FOLDS):
        weights = np.ones(len(evidence.picks))
        weights[held := suspect[fold_of[suspect] == fold]] = 0
        taste = _fit(space, evidence, picks, weights, {}, None)
        scores = taste.scores()
        for pick in (evidence.picks[index] for index in held):
            odds = np.exp(np.outer(scores[list(pick.shown)] - scores[list(pick.shown)].max(), HEDGES))
            support[pick.juror] += np.log(1e-9 + odds[habits[pick.juror].place] / odds.mean(axis=0))
    logs = np.logaddexp.reduce(list(support.values()), axis=1) - np.log(len(HEDGES))

    # Either they come from one sorted file, which may hide an idle juror too, or each is judged alone.
    alone, listed = np.log(WINNERS_FIRST / 10), np.log(1 / IDLE_SHARE - 1)
    for_file = np.log(WINNERS_FIRST) + (np.logaddexp(0, logs + listed) + np.log(IDLE_SHARE)).sum()
    # One file explains many jurors who never leave their place better than as many idle ones do,
    # until they have picked so often that a taste would have shown.
    unfailing = sum(habit.share == 1 for habit in habits.values())
    surprise = unfailing / len(np.unique(picks.jurors)) / IDLE_SHARE
    early = np.clip(2 - (picks.sizes[suspect] - 1).sum() / TELLING, 0, 1)
    for_file += early * np.clip(unfailing - 1, 0, 2) * np.log(max(surprise, 1))
    start = listed if for_file > np.logaddexp(0, logs + alone).sum() else alone
    return frozenset(juror for juror, log in zip(support, logs, strict=True) if log + start > 0)
