"""Picks and ratings in and out of tables."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TypeVar

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.formats.tables import Table, read_table, write_table
from parti.study.records import LIKING, MAX_SHOWN, Ballot, Rating, Round
from parti.study.store import Study
from parti.workflows.names import Names

_PROBLEMS_SHOWN = 10
_HEADINGS = ("juror", "criterion", "shown", "picked", "name", "rating")
Vote = TypeVar("Vote")


@dataclass(frozen=True)
class Imported:
    """How many rows of a file were new, and how many the study had already."""

    kind: str  # "picks" or "ratings"
    new: int
    repeated: int


def import_picks(study: Study, path: str | PathLike[str]) -> Imported:
    """Import a table of picks or of ratings: all of it, or none if any row is wrong."""
    table = read_table(Path(path), expect=_HEADINGS)
    if not table.find("shown|picked|rating"):
        raise PartiError(
            f"{table.name} needs the columns juror, shown and picked, or name and rating. "
            f"Its headings are: {', '.join(table.headings[:20])[:400]}."
        )
    if not table.rows:
        raise PartiError(f"{table.name} has headings but no rows.")
    names = Names(study)
    with study.transaction():
        return (_import_picks if table.find("shown|picked") else _import_ratings)(study, table, names)


def picks_log(study: Study, suffix: str = ".csv") -> bytes:
    """Every pick as a ".csv" or ".xlsx" table that `import_picks` reads back."""
    names = {design.id: design.name for design in study.designs.all()}
    rows = [
        (
            pick.juror,
            pick.criterion,
            "|".join(names[design_id] for design_id in pick.shown),
            "|".join(names[design_id] for design_id in pick.picked or ()),
            pick.round,
            pick.answered_at,
        )
        for pick in study.votes.picks()
    ]
    return write_table(("juror", "criterion", "shown", "picked", "round", "time"), rows, suffix)


def ratings_log(study: Study, suffix: str = ".csv") -> bytes:
    """The ratings in force, as a table that `import_picks` reads back."""
    names = {design.id: design.name for design in study.designs.all()}
    rows = [(each.juror, each.criterion, names[each.design], each.value) for each in study.votes.ratings()]
    return write_table(("juror", "criterion", "name", "rating"), rows, suffix)


def _import_picks(study: Study, table: Table, names: Names) -> Imported:
    shown, picked = table.text(table.column("shown")), table.text(table.column("picked"))
    jurors, criteria = _jurors_and_criteria(study, table)
    rounds = {str(round_.id): round_ for round_ in study.jury.rounds()}
    in_round, times = table.optional("round"), table.optional("time")

    def ids(cell: str) -> tuple[int, ...]:
        return tuple(names.id_of(name) for name in map(str.strip, cell.split("|")) if name)

    def read(row: int) -> Ballot:
        ballot = Ballot(jurors[row], criteria[row], ids(shown[row]), ids(picked[row]), answered_at=times[row])
        written = [name.strip() for name in shown[row].split("|") if name.strip()]
        if not 2 <= len(written) <= MAX_SHOWN:
            raise PartiError(f"`shown` needs 2 to {MAX_SHOWN} names joined by `|`, but has {len(written)}.")
        if len(set(written)) < len(written):
            raise PartiError("`shown` names one design twice.")
        if not set(ballot.picked or ()) <= set(ballot.shown):
            raise PartiError(f"'{picked[row]}' was picked but is not among those shown.")
        round_ = rounds.get(in_round[row])
        fits = round_ and round_.criterion == ballot.criterion and set(ballot.shown) <= set(round_.designs)
        return replace(  # two names may be copies of one file, and so one design
            ballot,
            shown=tuple(dict.fromkeys(ballot.shown)),
            picked=tuple(dict.fromkeys(ballot.picked or ())),
            round=round_.id if round_ and fits else None,
        )

    ballots = [ballot for ballot in _read_rows(table, read) if len(ballot.shown) > 1]
    if alike := len(table.rows) - len(ballots):
        notes.warning("%s: %d rows show only copies of one design and were left out.", table.name, alike)
    # Counting, not a set: a juror may well give the same answer to the same ballot twice.
    held = Counter(map(_identity, study.votes.picks()))
    unheld: dict[tuple[int | None, str], list[int]] = {}
    for row, ballot in enumerate(ballots):
        held[_identity(ballot)] -= 1
        if held[_identity(ballot)] < 0:
            unheld.setdefault((ballot.round, ballot.juror), []).append(row)
    new = []
    for (round_id, juror), rows in unheld.items():
        if round_id is not None:
            if rounds[str(round_id)].closed:
                raise PartiError(f"{table.name} has picks for round {round_id}, which is closed.")
            rows = _still_owed(study, rounds[str(round_id)], juror, {row: ballots[row] for row in rows})
        new += rows
    for row in sorted(new):
        study.votes.add_ballot(ballots[row])
    return Imported("picks", len(new), len(ballots) - len(new))


def _still_owed(study: Study, round_: Round, juror: str, ballots: dict[int, Ballot]) -> list[int]:
    """A juror who answers a round's ballot twice, say in the studio and in a file, votes only once."""
    from parti.workflows.rounds import remaining_ballots

    aside = study.jury.recusals().get(juror, set())
    owed = Counter(map(frozenset, remaining_ballots(study, round_, juror)))
    picks = study.votes.picks(round_.criterion, juror)
    answered = {frozenset(pick.shown) - aside for pick in picks if pick.round == round_.id}
    rows = []
    for row, ballot in ballots.items():
        group = frozenset(ballot.shown) - aside
        if owed[group] > 0 or group not in answered:
            rows.append(row)
        owed[group] -= 1
        answered.add(group)
    if again := len(ballots) - len(rows):
        notes.warning("%s has already answered %d of these ballots. The first answers stand.", juror, again)
    for waiting in study.votes.unanswered(juror):
        if waiting.round == round_.id and frozenset(waiting.shown) in answered:
            study.votes.withdraw(waiting.id)
    return rows


def _identity(ballot: Ballot) -> tuple[object, ...]:
    return ballot.juror, ballot.criterion, ballot.round, ballot.shown, frozenset(ballot.picked or ())


def _import_ratings(study: Study, table: Table, names: Names) -> Imported:
    named, values = table.text(table.column("name")), table.numbers(table.column("rating"))
    jurors, criteria = _jurors_and_criteria(study, table)

    def read(row: int) -> Rating | None:
        value = values[row]
        return None if value is None else Rating(jurors[row], criteria[row], names.id_of(named[row]), value)

    ratings = [rating for rating in _read_rows(table, read) if rating]
    if len(ratings) < len(values):
        notes.info("%s: %d rows have no rating and were left out.", table.name, len(values) - len(ratings))
    held = _by_key(study.votes.ratings())
    changed = {key: given for key, given in _by_key(ratings).items() if held.get(key) != given}
    for key, given in changed.items():
        study.votes.rate(*key, given)
    if replaced := len(changed.keys() & held.keys()):
        notes.warning("%s replaces %d earlier ratings by the same jurors.", table.name, replaced)
    new = sum(map(len, changed.values()))
    return Imported("ratings", new, len(ratings) - new)


def _by_key(ratings: list[Rating]) -> dict[tuple[str, str, int], list[float]]:
    grouped: dict[tuple[str, str, int], list[float]] = {}
    for rating in ratings:
        grouped.setdefault((rating.juror, rating.criterion, rating.design), []).append(rating.value)
    return {key: sorted(values) for key, values in grouped.items()}


def _jurors_and_criteria(study: Study, table: Table) -> tuple[list[str], list[str]]:
    """A table that names no juror is taken as one juror's, who is called after the file."""
    jurors, criteria = table.optional("juror"), table.optional("criterion")
    if any(jurors) and not all(jurors):
        raise PartiError(f"{table.name}, line {table.lines[jurors.index('')]}: the juror's name is missing.")
    jurors = [name or Path(table.name).stem for name in jurors]
    juror = study.jury.add_jurors(jurors)
    criterion = {name: study.jury.add_criterion(name or LIKING) for name in dict.fromkeys(criteria)}
    return [juror[name] for name in jurors], [criterion[name] for name in criteria]


def _read_rows(table: Table, read: Callable[[int], Vote]) -> list[Vote]:
    votes, problems = [], []
    for row, line in enumerate(table.lines):
        try:
            votes.append(read(row))
        except PartiError as error:
            problems.append(f"\n  line {line}: {error}")
            if len(problems) == _PROBLEMS_SHOWN:
                problems.append("\n  Later lines were not checked.")
                break
    if problems:
        raise PartiError(f"Nothing was imported from {table.name}." + "".join(problems))
    return votes
