"""Putting ballots to a juror, and taking their answers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.study.generator import Value
from parti.study.records import LIKING, Ballot, Design
from parti.study.store import Study, content_digest
from parti.taste import ballots as choosing
from parti.workflows import rounds
from parti.workflows.features import Features
from parti.workflows.learning import learned
from parti.workflows.rounds import check_size

Mode = Literal["learn", "favourite"]
_VALUES_ON_A_CARD = 12


def next_ballot(
    study: Study, juror: str, criterion: str = LIKING, *, mode: Mode = "learn", size: int = 6
) -> Ballot | None:
    """The ballot that this juror should answer now. Asking again gives the same one until it is answered.

    While a round is open, ballots come from it, and None means that the juror has finished. Otherwise
    the ballot is the most informative one or, to find a "favourite", the most promising.
    """
    check_size(size)
    juror = study.jury.add_juror(juror)
    if any(not round_.closed for round_ in study.jury.rounds()):
        return rounds.next_ballot(study, juror)
    criterion = study.jury.criterion(criterion)
    result = learned(study, criterion, hurry=True)
    features = result.features
    allowed = eligible(study, features, juror)

    def waiting() -> Ballot | None:
        for ballot in study.votes.unanswered(juror):
            if ballot.criterion == criterion and ballot.round is None:
                rows = [features.row_of[id_] for id_ in ballot.shown if id_ in features.row_of]
                if len(rows) == min(size, allowed.sum()) and allowed[rows].all():
                    return ballot
                study.votes.withdraw(ballot.id)
        return None

    if ballot := waiting():
        return ballot
    seed = [int(content_digest(juror.encode()), 16), len(result.votes.evidence.picks)]
    own = result.votes.number_of(juror) if result.votes.jurors else None
    rows = choosing.next_ballot(
        result.taste, size, np.random.default_rng(seed), juror=own, mode=mode, allowed=allowed
    )
    ballot = Ballot(juror, criterion, tuple(features.designs[row].id for row in rows))
    with study.transaction():
        study.jury.add_criterion(criterion)
        return waiting() or replace(ballot, id=study.votes.add_ballot(ballot))


def eligible(study: Study, features: Features, juror: str) -> NDArray[np.bool_]:
    """The rows that may be put to a juror. There are at least two."""
    barred = [id_ for id_, mark in study.designs.marks().items() if mark == "dismissed"]
    barred += study.jury.recusals().get(juror, ())
    allowed = np.ones(len(features.designs), bool)
    allowed[[features.row_of[id_] for id_ in barred if id_ in features.row_of]] = False
    if (allowed & features.pictured).sum() >= max(2, allowed.sum() / 2):
        allowed &= features.pictured  # a blank card among pictures would lose for the wrong reason
    if allowed.sum() < 2:
        raise PartiError(
            f"Picking needs at least two designs, and there {'is one' if allowed.any() else 'are none'}."
        )
    return allowed


def answer(study: Study, juror: str, ballot_id: int, picked: Sequence[int]) -> None:
    """Record the ids that a juror picked, or none for no preference. It is on disk when this returns."""
    with study.transaction():
        ballot = own_ballot(study, juror, ballot_id)
        picked = tuple(dict.fromkeys(picked))
        if not set(picked) <= set(ballot.shown):
            raise PartiError("That design is not on this ballot.")
        if ballot.picked is None:
            study.votes.answer(ballot_id, picked)
        elif set(ballot.picked) != set(picked):  # the same answer again is only a repeated request
            raise PartiError("This ballot has been answered already. Undo that pick to change it.")


def undo(study: Study, juror: str) -> Ballot:
    """Take back a juror's last pick. Returns its ballot, which is theirs to answer again."""
    with study.transaction():
        juror = study.jury.juror(juror)
        picks = study.votes.picks(juror=juror)
        if not picks:
            raise PartiError("There is no pick to undo.")
        # An imported time may be written in any way, and so says nothing about the order.
        last = max(picks, key=lambda pick: (pick.answered_at.endswith("+00:00"), pick.answered_at, pick.id))
        if last.round is not None and study.jury.round(last.round).closed:
            raise PartiError(f"Round {last.round} is closed, so its picks cannot be changed.")
        if last.round is None and any(not round_.closed for round_ in study.jury.rounds()):
            raise PartiError("There is no pick to undo in this round.")
        for ballot in study.votes.unanswered(juror):
            study.votes.withdraw(ballot.id)
        study.votes.answer(last.id, None)
    return replace(last, picked=None, answered_at="")


def stand_aside(study: Study, juror: str, design_id: int, aside: bool = True) -> None:
    """Keep a design off a juror's ballots, and leave their votes on it out of every ranking."""
    with study.transaction():
        juror = study.jury.add_juror(juror)
        study.jury.set_recusal(juror, study.designs.get(design_id).id, aside)
        for ballot in study.votes.unanswered(juror):
            if design_id in ballot.shown:
                study.votes.withdraw(ballot.id)


def card_values(design: Design) -> list[tuple[str, Value]]:
    """What a ballot shows of a design that has no picture."""
    return (
        [] if design.pictures else [*design.parameters.items(), *design.measures.items()][:_VALUES_ON_A_CARD]
    )


def own_ballot(study: Study, juror: str, ballot_id: int) -> Ballot:
    """A ballot that was put to this juror."""
    ballot = study.votes.ballot(ballot_id)
    if ballot is None or ballot.juror != study.jury.juror(juror):
        raise PartiError("This ballot is no longer open.")
    return ballot
