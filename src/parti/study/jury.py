"""Who judges and on what: criteria, jurors and their links, rounds, and standing aside."""

import secrets
from collections.abc import Iterable

from orjson import loads

from parti.errors import PartiError
from parti.study.database import Database, to_json
from parti.study.designs import clean_name
from parti.study.records import QUESTIONS, Round

_CODE_LETTERS = "ACDEFHJKMNPRTUVWXY"  # none that is taken for a digit


class Jury:
    """Names of criteria and jurors are matched in any letter case."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def criteria(self) -> dict[str, str]:
        """The question of each criterion."""
        return QUESTIONS | dict(self._database.rows("SELECT name, question FROM criteria ORDER BY rowid"))

    def add_criterion(self, name: str, question: str = "") -> str:
        """Add a criterion, or reword its question. Returns its name as the study spells it."""
        with self._database.transaction():
            known = self.criteria()
            name = _spelling(name, known) or _new_name(name, "criterion")
            question = (
                clean_name(question) if question.strip() else known.get(name, f"Which is best for {name}?")
            )
            self._database.rows(
                "INSERT INTO criteria VALUES (?1, ?2) ON CONFLICT DO UPDATE SET question = ?2", name, question
            )
        return name

    def criterion(self, name: str) -> str:
        """The study's spelling of a criterion that it knows."""
        return _known(name, list(self.criteria()), "criterion")

    def jurors(self) -> list[str]:
        """The jurors, in the order they joined."""
        return self._database.column("SELECT name FROM jurors ORDER BY rowid")

    def add_juror(self, name: str) -> str:
        """Add a juror unless they are known. Returns their name as the study spells it."""
        return self.add_jurors([name])[name]

    def add_jurors(self, names: Iterable[str]) -> dict[str, str]:
        """Add those who are not known. Returns the study's spelling of each name."""
        spelled = {}
        with self._database.transaction():
            known = {juror.casefold(): juror for juror in self.jurors()}
            for given in dict.fromkeys(names):
                name = _new_name(given, "juror")
                if name.casefold() not in known:
                    self._database.rows("INSERT INTO jurors (name) VALUES (?)", name)
                spelled[given] = known.setdefault(name.casefold(), name)
        return spelled

    def juror(self, name: str) -> str:
        """The study's spelling of a juror that it knows."""
        return _known(name, self.jurors(), "juror")

    def token(self, juror: str, *, renew: bool = False) -> str:
        """The secret in a juror's private link. Renewing it shuts the old link."""
        query = "UPDATE jurors SET token = iif(? OR token IS NULL, ?, token) WHERE name = ? RETURNING token"
        return str(self._database.column(query, renew, secrets.token_urlsafe(16), self.juror(juror))[0])

    def juror_with_token(self, token: str) -> str | None:
        """Whose link this is."""
        holders = self._database.rows("SELECT name, token FROM jurors WHERE token IS NOT NULL")
        given = token.encode(errors="replace")
        return next((name for name, own in holders if secrets.compare_digest(own.encode(), given)), None)

    def recusals(self) -> dict[str, set[int]]:
        """The designs that each juror stands aside from."""
        recusals: dict[str, set[int]] = {}
        for juror, design_id in self._database.rows("SELECT juror, design FROM recusals"):
            recusals.setdefault(juror, set()).add(design_id)
        return recusals

    def set_recusal(self, juror: str, design_id: int, aside: bool) -> None:
        """Record or lift a juror's standing aside from a design."""
        change = (
            "REPLACE INTO recusals VALUES (?, ?)"
            if aside
            else "DELETE FROM recusals WHERE juror = ? AND design = ?"
        )
        self._database.rows(change, juror, design_id)

    def rounds(self) -> list[Round]:
        """Every round, oldest first."""
        query = "SELECT criterion, designs, size, showings, seed, same_for_all, closed, id FROM rounds"
        return [
            Round(criterion, tuple(loads(designs)), size, showings, seed, bool(same), bool(closed), round_id)
            for criterion, designs, size, showings, seed, same, closed, round_id in self._database.rows(query)
        ]

    def round(self, round_id: int) -> Round:
        """The round with this number."""
        for round_ in self.rounds():
            if round_.id == round_id:
                return round_
        raise PartiError(f"The study has no round {round_id}.")

    def add_round(self, round_: Round) -> Round:
        """Open a round. Returns it with its number."""
        with self._database.transaction():
            (round_id,) = self._database.column(
                "INSERT INTO rounds VALUES (NULL, ?, ?, ?, ?, ?, ?, 0) RETURNING id",
                self.add_criterion(round_.criterion),
                to_json(round_.designs),
                round_.size,
                round_.showings,
                round_.seed,
                round_.same_for_all,
            )
        return self.round(round_id)

    def close_round(self, round_id: int) -> None:
        """Take no more picks in a round."""
        with self._database.transaction():
            self._database.rows("UPDATE rounds SET closed = 1 WHERE id = ?", self.round(round_id).id)
            self._database.rows("DELETE FROM ballots WHERE round = ? AND picked IS NULL", round_id)

    def codes(self, design_ids: Iterable[int]) -> list[str]:
        """The anonymous code of each design, drawn at random when first asked for."""
        codes = []
        with self._database.transaction():
            for design_id in design_ids:
                while not (
                    known := self._database.column("SELECT code FROM codes WHERE design = ?", design_id)
                ):
                    letters = "".join(secrets.choice(_CODE_LETTERS) for _ in range(2))
                    code = f"Entry {letters}{secrets.randbelow(1000):03}"
                    self._database.rows("INSERT OR IGNORE INTO codes VALUES (?, ?)", design_id, code)
                codes.append(known[0])
        return codes


def _spelling(name: str, known: Iterable[str]) -> str | None:
    wanted = clean_name(name).casefold()
    return next((spelling for spelling in known if spelling.casefold() == wanted), None)


def _new_name(name: str, kind: str) -> str:
    if not name.strip():
        raise PartiError(f"A {kind} needs a name.")
    return clean_name(name)


def _known(name: str, known: list[str], kind: str) -> str:
    if (spelling := _spelling(name, known)) is None:
        raise PartiError(f"The study has no {kind} '{name}'. It has: {', '.join(known[:20]) or 'none yet'}.")
    return spelling
