"""A study's designs: adding without duplicates, listing, and marks."""

import re
import threading
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from orjson import loads

from parti.errors import PartiError
from parti.study.database import Database, to_json
from parti.study.records import Design, Draft, Mark, Origin

MAX_NAME = 300
_FIELDS = "id, name, pictures, files, model, parameters, measures, origin"
_COMPUTED = "(SELECT '[' || group_concat(measures) || ']' FROM measured WHERE picture = cover)"


class Designs:
    """The designs in the order they were added."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._by_id: dict[int, Design] = {}
        self._listed: list[Design] = []
        self._loaded = 0

    @property
    def revision(self) -> int:
        """A number that grows whenever a design or its measures change, in any process."""
        return int(self._database.column("SELECT number FROM revision")[0])

    @property
    def count(self) -> int:
        """How many designs there are."""
        return int(self._database.column("SELECT count(*) FROM designs")[0])

    def all(self) -> Sequence[Design]:
        """Every design. The same list object is returned until something changes."""
        revision = self.revision
        with self._lock:
            loaded = self._loaded
            if revision == loaded:
                return self._listed
        query = f"SELECT {_FIELDS}, {_COMPUTED} FROM designs WHERE revision > ?"
        changed = {row[0]: _design(row) for row in self._database.stream(query, loaded)}
        ids = self._database.column("SELECT id FROM designs ORDER BY id")
        with self._lock:
            if revision > self._loaded:
                known = self._by_id | changed
                self._by_id = {id_: known[id_] for id_ in ids if id_ in known}
                self._listed, self._loaded = list(self._by_id.values()), revision
            return self._listed

    def get(self, design_id: int) -> Design:
        """The design with this id."""
        for row in self._database.rows(f"SELECT {_FIELDS}, {_COMPUTED} FROM designs WHERE id = ?", design_id):
            return _design(row)
        raise PartiError(f"The study has no design number {design_id}.")

    def add(self, draft: Draft) -> tuple[int, bool]:
        """Store a design, or complete the one that it repeats. Returns its id and whether it is new."""
        name = clean_name(draft.name)
        with self._database.transaction():
            same = self._same_design(name, draft)
            design_id = self._insert(name, draft) if same is None else self._complete(same, name, draft)
            if draft.recipe:
                self._database.rows("REPLACE INTO recipes VALUES (?, ?)", draft.recipe, design_id)
        return design_id, same is None

    def remove(self, design_id: int) -> None:
        """Forget a design, and the unanswered ballots that show it."""
        with self._database.transaction():
            self._database.rows("DELETE FROM designs WHERE id = ?", design_id)
            self._database.rows(
                "DELETE FROM ballots WHERE picked IS NULL AND ? IN (SELECT value FROM json_each(shown))",
                design_id,
            )
            next_revision(self._database)

    def recipes(self) -> dict[str, int]:
        """The design made from each recipe."""
        return dict(self._database.rows("SELECT recipe, design FROM recipes"))

    def aliases(self) -> dict[str, int]:
        """Other names for designs: those of identical files, and anonymous codes."""
        return dict(
            self._database.rows("SELECT name, design FROM aliases UNION SELECT code, design FROM codes")
        )

    def units(self) -> dict[str, str]:
        """The units that tables' values carried, by column heading (`in:Depth`)."""
        return dict(self._database.rows("SELECT name, unit FROM units"))

    def set_units(self, units: Mapping[str, str]) -> None:
        """Record the units of columns that have none yet."""
        for name, unit in units.items():
            self._database.rows("INSERT OR IGNORE INTO units VALUES (?, ?)", name, unit)

    def marks(self) -> dict[int, Mark]:
        """The favourites and dismissals, by design id."""
        return dict(self._database.rows("SELECT design, mark FROM marks"))

    def mark(self, design_id: int, mark: Mark | None) -> None:
        """Make a design a favourite, dismiss it, or clear its mark."""
        if mark is None:
            self._database.rows("DELETE FROM marks WHERE design = ?", design_id)
        else:
            self._database.rows("REPLACE INTO marks VALUES (?, ?)", self.get(design_id).id, mark)

    def _same_design(self, name: str, draft: Draft) -> Design | None:
        query = f"SELECT {_FIELDS}, NULL FROM designs WHERE "
        # A loose file is known by its content, whatever it is called.
        if draft.pictures and draft.named_by == "file":
            for design in map(_design, self._database.rows(query + "cover = ?", draft.pictures[0])):
                if design.pictures == draft.pictures and _nested(design.files, draft.files):
                    return design
        # Thousands of files may share one name, so those with other pictures are ruled out in the query.
        query += (
            "(given_name = ?1 OR name = ?1) "
            "AND (cover IS NULL OR instr(pictures, ?2) OR instr(?3, cover) OR model = ?4)"
        )
        cover = draft.pictures[0] if draft.pictures else ""
        namesakes = map(
            _design, self._database.rows(query, name, cover, " ".join(draft.pictures), draft.model)
        )
        return next((design for design in namesakes if _repeats(design, draft)), None)

    def _insert(self, name: str, draft: Draft) -> int:
        unique = name
        copy = self._database.column("SELECT count(*) FROM designs WHERE given_name = ?", name)[0]
        while self._database.rows("SELECT 1 FROM designs WHERE name = ?", unique):
            copy = max(copy + 1, 2)
            unique = f"{name} ({copy})"
        return int(
            self._database.column(
                "INSERT INTO designs (name, given_name, origin, pictures, files, model, parameters, "
                "measures, cover, revision) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                unique,
                name,
                to_json(replace(draft.origin, source=draft.origin.source.encode(errors="replace").decode())),
                *self._content(draft),
            )[0]
        )

    def _complete(self, design: Design, name: str, draft: Draft) -> int:
        known = Draft(name, design.pictures, design.files, design.model, design.parameters, design.measures)
        merged = Draft(
            name,
            _union(design.pictures, draft.pictures),
            _union(design.files, draft.files),
            design.model or draft.model,
            design.parameters | draft.parameters,
            design.measures | draft.measures,
        )
        if merged != known:
            self._database.rows(
                "UPDATE designs SET pictures = ?, files = ?, model = ?, parameters = ?, measures = ?, "
                "cover = ?, revision = ? WHERE id = ?",
                *self._content(merged),
                design.id,
            )
        if name != design.name:
            self._database.rows("INSERT OR IGNORE INTO aliases VALUES (?, ?)", name, design.id)
        return design.id

    def _content(self, draft: Draft) -> tuple[object, ...]:
        return (
            to_json(draft.pictures),
            to_json(draft.files),
            draft.model,
            to_json(draft.parameters),
            to_json({name: value for name, value in draft.measures.items() if value == value}),  # not NaN
            draft.pictures[0] if draft.pictures else None,
            next_revision(self._database),
        )


def next_revision(database: Database) -> int:
    """Count one change to the designs."""
    return int(database.column("UPDATE revision SET number = number + 1 RETURNING number")[0])


def clean_name(name: str) -> str:
    """A name on one line that can stand in a picks file, where `|` separates names."""
    printable = re.sub(r"[\s\x00-\x1f\x7f\ud800-\udfff]+", " ", unicodedata.normalize("NFC", name))
    return printable.replace("|", "¦")[:MAX_NAME].strip() or "unnamed"


def _design(row: Sequence[Any]) -> Design:
    design_id, name, pictures, files, model, parameters, given, origin, computed = row
    measures = loads(given)
    for group in loads(computed) if computed else ():
        measures = measures | group | measures  # what the user's table says comes first and wins
    pictures, files, parameters, origin = map(loads, (pictures, files, parameters, origin))
    return Design(design_id, name, pictures, files, model, parameters, measures, Origin(**origin))


def _repeats(design: Design, draft: Draft) -> bool:
    """Whether a draft of the same name says nothing that contradicts the design."""
    same_model = draft.model is not None and design.model == draft.model  # its own picture may come later
    if not ((same_model or _nested(design.pictures, draft.pictures)) and _nested(design.files, draft.files)):
        return False
    known, given = design.parameters | design.measures, draft.parameters | draft.measures
    shared = known.keys() & given.keys()
    if any(known[name] != given[name] for name in shared):
        return False
    # A row's number says nothing of which design it is, so its parameters must.
    return (
        draft.named_by != "row"
        or known == given
        or (bool(shared) and _nested(design.parameters, draft.parameters))
    )


def _nested(first: Iterable[str], second: Iterable[str]) -> bool:
    one, other = set(first), set(second)
    return one <= other or other <= one


def _union(first: list[str], second: list[str]) -> list[str]:
    return first + [item for item in second if item not in first]
