"""Every design, best first."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from parti.compute.progress import notes
from parti.errors import ModelUnavailableError, PartiError
from parti.study.records import LIKING
from parti.study.store import Study
from parti.taste.arrays import Floats
from parti.workflows.features import Features, features_of
from parti.workflows.learning import Votes, learned, votes_of

Method = Literal["default", "paper"]


@dataclass(frozen=True, slots=True)
class Ranked:
    """A design's place in a ranking. One that was not `judged` is only predicted."""

    name: str
    score: float
    uncertainty: float
    judged: bool
    shown: int  # times on a ballot or rated
    picked: int


@dataclass(frozen=True)
class Standing:
    """A ranking as arrays, by the rows of `features`."""

    features: Features
    score: Floats
    uncertainty: Floats
    shown: NDArray[np.intp]
    picked: NDArray[np.intp]

    @property
    def order(self) -> NDArray[np.intp]:
        """Rows, best first."""
        return np.argsort(-self.score, kind="stable")


def rank(
    study: Study,
    criterion: str = LIKING,
    juror: str | None = None,
    *,
    method: Method = "default",
    quick: bool = False,
) -> list[Ranked]:
    """Rank every design for the jury or one juror. Missing embeddings are computed first, unless `quick`."""
    criterion = study.jury.criterion(criterion)
    juror = juror and study.jury.juror(juror)
    if not quick and method == "default":
        complete_measures(study)
    result = standing(study, criterion, juror, method)
    if not result.shown.any():
        whose = f" by {juror}" if juror else ""
        notes.warning(
            "There are no picks or ratings%s for %s yet, so this order is a guess.", whose, criterion
        )
    return ranked(result)


def ranked(result: Standing, count: int | None = None) -> list[Ranked]:
    """The first `count` of a standing, or all of it."""
    order = result.order[:count]
    columns = (
        values[order].tolist() for values in (result.score, result.uncertainty, result.shown, result.picked)
    )
    return [
        Ranked(result.features.designs[row].name, score, uncertainty, shown > 0, shown, picked)
        for row, score, uncertainty, shown, picked in zip(order.tolist(), *columns, strict=True)
    ]


def standing(
    study: Study, criterion: str = LIKING, juror: str | None = None, method: Method = "default"
) -> Standing:
    """The ranking from the study as it is, with nothing measured first."""
    juror = study.jury.juror(juror) if juror else None
    votes: Votes
    score: Floats
    uncertainty: Floats
    if method == "paper":
        from parti.workflows.paper_study import paper_scores

        criterion, features = study.jury.criterion(criterion), features_of(study)
        votes = votes_of(study, criterion, features.row_of)
        score, uncertainty = paper_scores(features, votes, criterion, juror)
    elif method == "default":
        result = learned(study, criterion)
        features, votes = result.features, result.votes
        score, uncertainty = result.taste.predict(votes.number_of(juror))
    else:
        raise PartiError(f"The method is 'default' or 'paper', not '{method}'.")
    return Standing(features, score, uncertainty, *votes.tally(len(features.designs), juror))


def complete_measures(study: Study) -> None:
    """Measure what is missing. If the picture model cannot be had, say so and go on without it."""
    from parti.workflows.measuring import measure

    try:
        for problem in measure(study).problems:
            notes.warning("%s", problem)
    except ModelUnavailableError as error:
        notes.warning("%s Until then, taste rests on parameters and quick measures alone.", error)


def pareto_front(taste: Floats, other: Floats) -> NDArray[np.intp]:
    """The rows that no other beats on both arrays, best taste first. More is better; NaN takes no part."""
    rows = np.flatnonzero(~np.isnan(other))
    rows = rows[np.lexsort((-other[rows], -taste[rows]))]
    best_before = np.concatenate([[-np.inf], np.maximum.accumulate(other[rows])[:-1]])
    return rows[other[rows] > best_before[: len(rows)]]
