"""The controlled vocabulary."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

JIANGNAN = Path(__file__).parent / "vocabularies" / "jiangnan.toml"


@dataclass(frozen=True)
class Term:
    id: str
    field: str
    english: str
    chinese: str = ""
    parent: str | None = None


@dataclass(frozen=True, eq=False)
class Vocabulary:
    name: str
    terms: dict[str, Term]

    def of(self, field: str) -> tuple[Term, ...]:
        return tuple(term for term in self.terms.values() if term.field == field)

    def ids(self, field: str) -> tuple[str, ...]:
        return tuple(term.id for term in self.of(field))

    def family(self, id: str) -> tuple[str, ...]:
        """The id and all that are kinds of it: ruling out water rules out the pond."""
        return (
            id,
            *(kin for term in self.terms.values() if term.parent == id for kin in self.family(term.id)),
        )


@cache
def load_vocabulary(path: Path | None = None) -> Vocabulary:
    raw = tomllib.loads((path or JIANGNAN).read_text(encoding="utf-8"))
    terms = {
        id: Term(id, field, **entry)
        for field, table in raw.items()
        if isinstance(table, dict)
        for id, entry in table.items()
    }
    return Vocabulary(raw["name"], terms)
