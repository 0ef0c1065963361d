"""A brief from fields that a person edited or a language model wrote."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from difflib import get_close_matches
from typing import Any

from pydantic import TypeAdapter, ValidationError

from parti.errors import PartiError
from parti.gardens.brief.conflicts import SETTINGS, reconciled
from parti.gardens.brief.record import (
    AMBIGUOUS,
    BUILDING,
    EMPHASES,
    OFF_DOMAIN,
    SECOND,
    Brief,
    check_version,
    checked_text,
)
from parti.gardens.brief.vocabulary import Vocabulary, explained, load_vocabulary

MAX_COUNT = 12  # of bays, storeys or sides
# Worked out again from the other fields, so that they cannot go stale.
_DERIVED = ("version", "warnings", "prompt", "negative_prompt", "loras", "lora_reason")
_LISTS = ("candidates", "modifiers", "wanted", "unwanted", "composition", "relations")
_BRIEF = TypeAdapter(Brief)


def allowed_ids(vocabulary: Vocabulary) -> dict[str, tuple[str, ...]]:
    """What each field of a brief may hold."""
    ids = vocabulary.ids
    return {
        "category": (*ids("category"), AMBIGUOUS, OFF_DOMAIN),
        "candidates": ids("category"),
        "second": ids("category"),
        "modifiers": ids("modifier"),
        "wanted": ids("element"),
        "unwanted": tuple(id for field in ("element", "modifier", *SETTINGS) for id in ids(field)),
        **{field: ids(field) for field in ("landmark", "corner", "composition", *SETTINGS, "viewpoint")},
        "emphasis": EMPHASES,
    }


def checked_brief(given: Mapping[str, Any], vocabulary: Vocabulary | None = None) -> Brief:
    """Missing and null fields are unstated. One error names every problem; conflicts become warnings."""
    vocabulary = vocabulary or load_vocabulary()
    if not isinstance(given, Mapping):
        raise PartiError("A brief's fields must be a JSON object.")
    check_version(given)
    stated = {
        name: value for name, value in given.items() if name not in _DERIVED and value not in (None, "")
    }
    try:
        brief = _BRIEF.validate_python(stated)
    except ValidationError as error:
        raise PartiError(f"The brief is not valid. {explained(error)}") from error
    known = [field.name for field in fields(Brief)]
    problems = [f"There is no field {name!r}.{_hint(name, known)}" for name in stated if name not in known]
    if problems := [*problems, *_problems(brief, vocabulary)]:
        raise PartiError(f"The brief is not valid. {' '.join(problems)}")
    return reconciled(_tidied(brief, vocabulary), vocabulary)


def _hint(word: str, known: list[str] | tuple[str, ...]) -> str:
    return "".join(f" Did you mean {near!r}?" for near in get_close_matches(word, known, n=1))


def _problems(brief: Brief, vocabulary: Vocabulary) -> Iterator[str]:
    ends = (BUILDING, SECOND, *vocabulary.ids("element"))
    values = [
        (name, id, allowed)
        for name, allowed in allowed_ids(vocabulary).items()
        for id in (getattr(brief, name) if name in _LISTS else [getattr(brief, name)])
    ]
    for link in brief.relations:
        values += [("relations", end, ends) for end in (link.subject, link.object)]
        values.append(("relations", link.relation, vocabulary.ids("relation")))
    for name, id, allowed in dict.fromkeys(values):
        if id is not None and id not in allowed:
            yield f"{name} cannot be {id[:40]!r}.{_hint(id[:40], allowed)}"
    for name in ("bays", "storeys", "sides"):
        count = getattr(brief, name)
        if count is not None and not 1 <= count <= MAX_COUNT:
            yield f"{name} must be from 1 to {MAX_COUNT}, not {count}."


def _tidied(brief: Brief, vocabulary: Vocabulary) -> Brief:
    """Drop repeats, and what a change of category has left behind."""
    lists: dict[str, Any] = {name: tuple(dict.fromkeys(getattr(brief, name))) for name in _LISTS}
    open_choice = lists["candidates"] or vocabulary.ids("category")
    lists["candidates"] = open_choice if brief.category == AMBIGUOUS else ()
    fits = brief.landmark and vocabulary.terms[brief.landmark].parent == brief.category
    text = checked_text(brief.text) if brief.text.strip() else ""
    return replace(brief, text=text, landmark=brief.landmark if fits else None, **lists)
