"""The evidence of taste: ballots, their picks, and ratings."""

import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from orjson import loads

from parti.study.database import Database, to_json
from parti.study.records import Ballot, Rating

_BALLOTS = "SELECT juror, criterion, shown, picked, round, id, answered_at FROM ballots"


class Votes:
    """Jurors and criteria are spelled as `Jury` returns them. Each write is on disk when it returns."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def picks(self, criterion: str | None = None, juror: str | None = None) -> list[Ballot]:
        """The answered ballots, oldest first."""
        return self._ballots(
            "picked IS NOT NULL AND criterion = ifnull(?, criterion) AND juror = ifnull(?, juror)",
            criterion,
            juror,
        )

    @property
    def revision(self) -> str:
        """Changes whenever a vote does, in any process."""
        state = self._database.rows(
            "SELECT (SELECT group_concat(id || picked) FROM ballots), (SELECT max(rowid) FROM ratings), "
            "(SELECT group_concat(closed) FROM rounds), (SELECT group_concat(design || juror) FROM recusals)"
        )
        return hashlib.sha256(str(state).encode()).hexdigest()[:24]

    def unanswered(self, juror: str) -> list[Ballot]:
        """The ballots that were put to a juror and still wait."""
        return self._ballots("juror = ? AND picked IS NULL", juror)

    def ballot(self, ballot_id: int) -> Ballot | None:
        """The ballot with this id."""
        return next(iter(self._ballots("id = ?", ballot_id)), None)

    def add_ballot(self, ballot: Ballot) -> int:
        """Store a ballot, answered or not, and return its id."""
        (ballot_id,) = self._database.column(
            "INSERT INTO ballots VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
            ballot.juror,
            ballot.criterion,
            to_json(ballot.shown),
            None if ballot.picked is None else to_json(ballot.picked),
            ballot.round,
            ballot.answered_at,
        )
        return int(ballot_id)

    def answer(self, ballot_id: int, picked: Sequence[int] | None) -> None:
        """Record a pick, or take it back with None."""
        answer = (
            (None, "") if picked is None else (to_json(picked), datetime.now(UTC).isoformat("T", "seconds"))
        )
        self._database.rows("UPDATE ballots SET picked = ?, answered_at = ? WHERE id = ?", *answer, ballot_id)

    def withdraw(self, ballot_id: int) -> None:
        """Drop a ballot that has not been answered."""
        self._database.rows("DELETE FROM ballots WHERE id = ? AND picked IS NULL", ballot_id)

    def ratings(self, criterion: str | None = None) -> list[Rating]:
        """The ratings in force, oldest first."""
        query = (
            "SELECT juror, criterion, design, value FROM ratings "
            "WHERE NOT replaced AND criterion = ifnull(?, criterion) ORDER BY rowid"
        )
        return [Rating(*row) for row in self._database.rows(query, criterion)]

    def rated(self) -> set[int]:
        """The designs that have ever been rated."""
        return set(self._database.column("SELECT DISTINCT design FROM ratings"))

    def rate(self, juror: str, criterion: str, design_id: int, values: Sequence[float]) -> None:
        """Put these in force as a juror's ratings of a design. Earlier ones stay on file, marked replaced."""
        key = (juror, criterion, design_id)
        with self._database.transaction():
            self._database.rows(
                "UPDATE ratings SET replaced = 1 WHERE juror = ? AND criterion = ? AND design = ?", *key
            )
            for value in values:
                self._database.rows("INSERT INTO ratings VALUES (?, ?, ?, ?, 0)", *key, value)

    def _ballots(self, condition: str, *values: object) -> list[Ballot]:
        return [
            _ballot(*row) for row in self._database.rows(f"{_BALLOTS} WHERE {condition} ORDER BY id", *values)
        ]


def _ballot(juror: str, criterion: str, shown: str, picked: str | None, *rest: Any) -> Ballot:
    return Ballot(
        juror, criterion, tuple(loads(shown)), None if picked is None else tuple(loads(picked)), *rest
    )
