"""From a study's votes to its taste."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from parti.study.store import Study
from parti.taste.evidence import Evidence, Pick, Rating
from parti.taste.model import Taste, learn
from parti.workflows.features import Features, features_of


@dataclass(frozen=True)
class Votes:
    """One criterion's evidence, by row. A juror's number is their place in `jurors`."""

    evidence: Evidence
    jurors: tuple[str, ...]
    equal_jurors: bool

    def number_of(self, juror: str | None) -> int | None:
        """None for the whole jury. Someone who has not voted gets a number that nobody has."""
        if juror is None:
            return None
        return self.jurors.index(juror) if juror in self.jurors else len(self.jurors)

    def tally(self, count: int, juror: str | None = None) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For each row, how often it was shown or rated, and how often picked."""
        number = self.number_of(juror)
        picks = [pick for pick in self.evidence.picks if number in (None, pick.juror)]
        seen = [row for pick in picks for row in pick.shown]
        seen += [rating.design for rating in self.evidence.ratings if number in (None, rating.juror)]
        won = [row for pick in picks for row in pick.picked]
        return np.bincount(np.array(seen, np.intp), minlength=count), np.bincount(
            np.array(won, np.intp), minlength=count
        )


@dataclass(frozen=True)
class Learned:
    """A taste, with the snapshot of designs and the votes that it was learned from."""

    features: Features
    votes: Votes
    taste: Taste


@dataclass
class _Memory:
    settled: dict[str, Learned] = field(default_factory=dict)
    latest: dict[str, Learned] = field(default_factory=dict)


_memories: WeakKeyDictionary[Study, _Memory] = WeakKeyDictionary()


def votes_of(study: Study, criterion: str, row_of: dict[int, int], round_id: int | None = None) -> Votes:
    """The votes on the designs in `row_of`, less each juror's on those that they stand aside from."""
    aside = study.jury.recusals()
    numbers: dict[str, int] = {}
    picks, ratings = [], []
    for ballot in study.votes.picks(criterion):
        if round_id not in (None, ballot.round):
            continue
        barred = aside.get(ballot.juror, ())
        shown = tuple(row_of[id_] for id_ in ballot.shown if id_ in row_of and id_ not in barred)
        picked = tuple(row_of[id_] for id_ in ballot.picked or () if id_ in row_of and id_ not in barred)
        if len(shown) > 1 and (picked or not ballot.picked):
            shuffled = bool(ballot.round or ballot.answered_at)
            picks.append(Pick(numbers.setdefault(ballot.juror, len(numbers)), shown, picked, shuffled))
    for rating in study.votes.ratings(criterion) if round_id is None else ():
        if rating.design in row_of and rating.design not in aside.get(rating.juror, ()):
            ratings.append(
                Rating(numbers.setdefault(rating.juror, len(numbers)), row_of[rating.design], rating.value)
            )
    in_rounds = any(round_.criterion == criterion for round_ in study.jury.rounds())
    return Votes(Evidence(tuple(picks), tuple(ratings)), tuple(numbers), in_rounds)


def learned(study: Study, criterion: str, *, hurry: bool = False) -> Learned:
    """The taste for a criterion, which depends only on what the study holds.

    In a `hurry` it is updated from the last one instead: many times quicker, and very nearly the same.
    """
    criterion = study.jury.criterion(criterion)
    features = features_of(study, hurry=hurry)
    votes = votes_of(study, criterion, features.row_of)
    memory = _memories.setdefault(study, _Memory())
    known = (memory.latest if hurry else memory.settled).get(criterion)
    if known and known.features is features and known.votes == votes:
        return known
    previous = known.taste if hurry and known else None
    taste = learn(
        features.space(criterion), votes.evidence, previous=previous, equal_jurors=votes.equal_jurors
    )
    memory.latest[criterion] = result = Learned(features, votes, taste)
    if not hurry:
        memory.settled[criterion] = result
    return result
