"""The controlled vocabulary: a TOML file of terms, and of the phrases that mean them."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from parti.errors import PartiError
from parti.gardens.brief.phrases import parse_phrases

JIANGNAN = Path(__file__).parent / "vocabularies" / "jiangnan.toml"
WORDING = Path(__file__).parent / "wording.toml"
FIELDS = (
    *("type", "noun", "category", "landmark", "trait", "modifier", "corner", "element"),
    *("season", "light", "weather", "viewpoint", "composition", "relation"),
)
# The roles of words for what the vocabulary lacks. A term with the same phrase overrides them.
OUTSIDE = ("other_style", "other_subject", "off_style", "not_drawn")
_TRADITION_WORDS = ("home", "garden", "everyday", "part", "fitting", *OUTSIDE)
_ACCUMULATING = ("say", "after", "denied", "absent")

# Commas and semicolons separate the parts of a prompt.
_PromptPhrase = Annotated[str, Field(pattern=r"^[^,;]+$")]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Term(_Table):
    """One thing that a brief can ask for. docs/garden-briefs.md explains the keys."""

    id: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]
    field: str
    english: _PromptPhrase
    chinese: str = ""
    parent: str | None = None
    say: str = ""
    after: str = ""
    denied: str = ""
    absent: str = ""
    types: tuple[str, ...] = ()
    traits: tuple[str, ...] = ()
    implies: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    likely: tuple[str, ...] = ()
    outranks: tuple[str, ...] = ()
    needs: str | None = None
    clashes: tuple[str, ...] = ()
    bays: int | None = None
    storeys: int | None = None
    sides: int | None = None

    def references(self) -> Iterator[str]:
        """The ids of the other terms that this one names."""
        yield from filter(None, (self.parent, self.needs))
        yield from (*self.types, *self.traits, *self.implies, *self.outranks, *self.clashes)
        for rule in (*self.when, *self.likely):
            yield from (cue.removeprefix("-") for cue in rule.replace("|", " ").split())


class PromptWords(_Table):
    """What every prompt says, or says where the brief is silent."""

    trigger_prefix: _PromptPhrase
    environment_lora: str
    place: _PromptPhrase
    scene: _PromptPhrase
    style: Annotated[tuple[_PromptPhrase, ...], Field(min_length=1)]
    viewpoint: str
    technical: Annotated[tuple[_PromptPhrase, ...], Field(min_length=1)]
    negative: tuple[str, ...] = ()


class _File(_Table):
    version: Literal[1]
    name: str
    prompt: PromptWords
    shorthand: dict[str, str] = {}
    words: dict[str, str]
    terms: dict[str, Term]


@dataclass(frozen=True, eq=False)
class Vocabulary:
    name: str
    terms: dict[str, Term]
    prompt: PromptWords
    words: dict[str, str]  # phrases that are no term, by their role
    shorthand: dict[str, str]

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

    def lineage(self, id: str) -> tuple[str, ...]:
        """The id and all that it is a kind of, nearest first."""
        parent = self.terms[id].parent
        return (id, *self.lineage(parent)) if parent else (id,)

    def english(self, id: str) -> str:
        return self.terms[id].english


def load_vocabulary(path: Path | None = None) -> Vocabulary:
    """The Jiangnan vocabulary, or the one in a file, which may extend it."""
    path = path or JIANGNAN
    try:
        return _parsed(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise PartiError(f"{path}: the vocabulary cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise PartiError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except ValidationError as error:
        raise PartiError(f"{path}: {explained(error).replace('terms.', '')}") from error
    except ValueError as error:
        raise PartiError(f"{path} is not a valid vocabulary: {error}") from error


def explained(error: ValidationError) -> str:
    """Each problem, after the key that has it."""
    return " ".join(f"{'.'.join(map(str, item['loc']))}: {item['msg']}." for item in error.errors())


@cache
def _parsed(text: str) -> Vocabulary:
    raw = tomllib.loads(text)
    extends = raw.pop("extends", None)
    if extends not in (None, JIANGNAN.stem):
        raise ValueError(f"it can extend only {JIANGNAN.stem!r}, not {extends!r}.")
    if extends:
        raw = _merged(tomllib.loads(JIANGNAN.read_text(encoding="utf-8")), raw)
    general = tomllib.loads(WORDING.read_text(encoding="utf-8"))
    raw = _merged({"words": dict.fromkeys(_TRADITION_WORDS, "") | general}, raw)
    terms = _terms({field: raw.pop(field, {}) for field in FIELDS})
    file = _File.model_validate({**raw, "terms": terms})
    if unknown := sorted(set(file.words) - {*general, *_TRADITION_WORDS}):
        raise ValueError(f"[words] has no key {unknown[0]!r}.")
    vocabulary = Vocabulary(file.name, file.terms, file.prompt, file.words, file.shorthand)
    _check(vocabulary)
    return vocabulary


def _merged(base: Mapping[str, Any], added: Mapping[str, Any], *, phrases: bool = False) -> dict[str, Any]:
    """Tables are merged, phrases accumulate, and anything else is replaced."""
    merged = dict(base)
    for key, value in added.items():
        old = base.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            merged[key] = _merged(old, value, phrases=key == "words")
        elif isinstance(old, str) and isinstance(value, str) and (phrases or key in _ACCUMULATING):
            merged[key] = f"{old}\n{value}"
        else:
            merged[key] = value
    return merged


def _terms(tables: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    terms: dict[str, dict[str, Any]] = {}
    for field, table in tables.items():
        if not isinstance(table, dict) or not all(isinstance(entry, dict) for entry in table.values()):
            raise ValueError(f"each {field} must be a table, like [{field}.my_id].")
        for id, entry in table.items():
            if id in terms:
                raise ValueError(f"{id!r} is in both [{terms[id]['field']}] and [{field}].")
            terms[id] = {**entry, "id": id, "field": field}
    return terms


def _check(vocabulary: Vocabulary) -> None:
    terms = vocabulary.terms
    if not vocabulary.of("category"):
        raise ValueError("it has no category.")
    if vocabulary.prompt.viewpoint not in vocabulary.ids("viewpoint"):
        raise ValueError(f"the prompt's viewpoint {vocabulary.prompt.viewpoint!r} is not defined.")
    for term in terms.values():
        if unknown := [id for id in term.references() if id not in terms]:
            raise ValueError(f"{term.id} names {unknown[0]!r}, which is not defined.")
    for term in terms.values():
        above = {"category": "type", "landmark": "category"}.get(term.field)
        if above and (term.parent is None or terms[term.parent].field != above):
            raise ValueError(f"the parent of {term.id} must be a {above}.")
        if term.parent and not above and term.field != "modifier" and terms[term.parent].field != term.field:
            raise ValueError(f"the parent of {term.id} must be in [{term.field}] too.")
        if term.field == "category" and not term.traits:
            raise ValueError(f"{term.id} needs traits, for the form in its prompt.")
        try:
            vocabulary.lineage(term.id)
        except RecursionError:
            raise ValueError(f"the parents of {term.id} go round in a circle.") from None
    for phrases in (
        *vocabulary.words.values(),
        *(getattr(t, k) for t in terms.values() for k in ("english", "chinese", *_ACCUMULATING)),
    ):
        parse_phrases(phrases, vocabulary.shorthand)
