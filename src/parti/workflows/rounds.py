"""A fair jury: rounds in which every juror sees every entry equally often, and weighs the same."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.study.records import LIKING, MAX_SHOWN, Ballot, Round
from parti.study.store import Study, content_digest
from parti.taste.ballots import balanced_ballots
from parti.taste.model import learn
from parti.taste.space import Space
from parti.workflows.learning import votes_of
from parti.workflows.ranking import Ranked

MAX_ENTRIES = 5_000
MAX_SHOWINGS = 50
_TIE_DECIMALS = 6


@dataclass(frozen=True)
class Progress:
    """How far one juror has come in a round."""

    juror: str
    answered: int
    left: int


def check_size(size: int) -> None:
    """Refuse a ballot that is too small or too large."""
    if not 2 <= size <= MAX_SHOWN:
        raise PartiError(f"A ballot shows 2 to {MAX_SHOWN} designs, not {size}.")


def open_round(
    study: Study,
    criterion: str = LIKING,
    design_ids: Sequence[int] | None = None,
    *,
    size: int = 6,
    showings: int = 3,
    seed: int = 0,
    same_for_all: bool = False,
) -> Round:
    """Start a round over these designs, or over all that are not dismissed."""
    check_size(size)
    if not 1 <= showings <= MAX_SHOWINGS:
        raise PartiError(f"Each entry is shown 1 to {MAX_SHOWINGS} times, not {showings}.")
    with study.transaction():
        if design_ids is None:
            marks = study.designs.marks()
            design_ids = [design.id for design in study.designs.all() if marks.get(design.id) != "dismissed"]
        entries = tuple(study.designs.get(id_).id for id_ in dict.fromkeys(design_ids[: MAX_ENTRIES + 1]))
        if not 2 <= len(entries) <= MAX_ENTRIES:
            raise PartiError(f"A round takes 2 to {MAX_ENTRIES:,} entries, not {len(design_ids):,}.")
        criterion = study.jury.add_criterion(criterion)
        for other in study.jury.rounds():
            if other.criterion == criterion and not other.closed:
                raise PartiError(f"Round {other.id} on {criterion} is still open. Close it first.")
        # If every ballot held all the entries, each juror would only name one favourite again and again.
        size = min(size, max(2, len(entries) // 2))
        if size == 2 and len(entries) * showings % 2:
            showings += 1
        study.jury.codes(entries)
        return study.jury.add_round(Round(criterion, entries, size, showings, seed, same_for_all))


def shortlist(study: Study, round_id: int, count: int, *, size: int = 6, showings: int = 3) -> Round:
    """Close a round, and open the next with its best `count` entries."""
    with study.transaction():
        round_ = study.jury.round(round_id)
        ranking = results(study, round_id)
        if not any(entry.picked for entry in ranking):
            raise PartiError(f"Round {round_id} has no picks yet, so nothing can be shortlisted.")
        if not 2 <= count <= len(ranking):
            raise PartiError(f"A shortlist takes 2 to {len(ranking)} of this round's entries, not {count}.")
        if (
            count < len(ranking)
            and round(ranking[count - 1].score - ranking[count].score, _TIE_DECIMALS) == 0
        ):
            notes.warning("Entries are tied for the last place on the shortlist. It was decided by lot.")
        ids = {design.name: design.id for design in study.designs.all()}
        study.jury.close_round(round_id)
        best = sorted(ids[entry.name] for entry in ranking[:count])
        return open_round(study, round_.criterion, best, size=size, showings=showings, seed=round_.seed + 1)


def results(study: Study, round_id: int) -> list[Ranked]:
    """A round's entries, best first, from its picks alone: no picture or measure has a say."""
    round_ = study.jury.round(round_id)
    count = len(round_.designs)
    votes = votes_of(study, round_.criterion, {id_: row for row, id_ in enumerate(round_.designs)}, round_id)
    score, uncertainty = learn(Space(count, []), votes.evidence, equal_jurors=True).predict()
    shown, picked = (values.tolist() for values in votes.tally(count))
    names = [study.designs.get(id_).name for id_ in round_.designs]
    lots = np.random.default_rng(round_.seed).permutation(count)  # a tie must not favour who entered first
    return [
        Ranked(
            names[row], float(score[row]), float(uncertainty[row]), shown[row] > 0, shown[row], picked[row]
        )
        for row in np.lexsort((lots, -score.round(_TIE_DECIMALS)))
    ]


def progress(study: Study, round_: Round, juror: str) -> Progress:
    """How many of a round's ballots a juror has answered, and how many remain."""
    return Progress(juror, len(_answered(study, round_, juror)), len(remaining_ballots(study, round_, juror)))


def next_ballot(study: Study, juror: str) -> Ballot | None:
    """The juror's next ballot in the oldest open round that they have not finished."""
    with study.transaction():
        for round_ in study.jury.rounds():
            remaining = [] if round_.closed else remaining_ballots(study, round_, juror)
            for ballot in study.votes.unanswered(juror):
                if ballot.round == round_.id:
                    if ballot.shown in remaining:
                        return ballot
                    study.votes.withdraw(ballot.id)
            if remaining:
                ballot = Ballot(juror, round_.criterion, remaining[0], round=round_.id)
                return replace(ballot, id=study.votes.add_ballot(ballot))
    return None


def remaining_ballots(study: Study, round_: Round, juror: str) -> list[tuple[int, ...]]:
    """The ballots that bring each entry up to its showings, unless the juror stands aside from it."""
    aside = study.jury.recusals().get(juror, set())
    entries = [id_ for id_ in round_.designs if id_ not in aside]
    answered = _answered(study, round_, juror)
    owed = Counter(dict.fromkeys(entries, round_.showings))
    owed.subtract(id_ for ballot in answered for id_ in ballot.shown)
    done = Counter(frozenset(ballot.shown) - aside for ballot in answered)
    ballots: list[list[int]] = []
    for planned in _plan(round_, "" if round_.same_for_all else juror):
        group = frozenset(planned) - aside
        done[group] -= 1
        if done[group] < 0 and len(ballot := [id_ for id_ in planned if owed[id_] > 0]) > 1:
            owed.subtract(ballot)
            ballots.append(ballot)
    # Standing aside can leave an entry alone on a ballot. Such entries meet each other, or join a ballot.
    while len(entries) > 1 and (left := [id_ for id_, count in owed.most_common(round_.size) if count > 0]):
        owed.subtract(left)
        room = [ballot for ballot in ballots if left[0] not in ballot and len(ballot) < MAX_SHOWN]
        if len(left) > 1:
            ballots.append(left)
        elif room:
            room[-1].append(left[0])
        else:
            ballots.append(
                [left[0], next(id_ for id_, _ in owed.most_common() if id_ in entries and id_ != left[0])]
            )
            owed[ballots[-1][1]] -= 1
    return [tuple(ballot) for ballot in ballots]


def _answered(study: Study, round_: Round, juror: str) -> list[Ballot]:
    return [ballot for ballot in study.votes.picks(round_.criterion, juror) if ballot.round == round_.id]


@lru_cache(maxsize=256)
def _plan(round_: Round, juror: str) -> list[list[int]]:
    rng = np.random.default_rng([round_.seed, int(content_digest(juror.encode()), 16)])
    plan = balanced_ballots(len(round_.designs), round_.size, round_.showings, rng)
    return [[round_.designs[row] for row in ballot] for ballot in plan]
