"""The paper's review of a prompt: fields complete, vocabulary, order and trigger word."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from parti.gardens.brief.conflicts import SETTINGS
from parti.gardens.brief.prompt import FIELDS, end_phrase, ruled_out, second_phrase, trigger_word
from parti.gardens.brief.record import BUILDING, SECOND, Brief
from parti.gardens.brief.vocabulary import Vocabulary

CHECKS = ("completeness", "vocabulary", "order", "trigger")


@dataclass(frozen=True)
class Finding:
    check: str  # one of CHECKS
    message: str


def review_prompt(prompt: str, brief: Brief | None, vocabulary: Vocabulary) -> list[Finding]:
    """What is wrong with a prompt, whoever wrote it, and where it departs from the brief, if one is given."""
    parts = [[phrase.strip() for phrase in part.split(",") if phrase.strip()] for part in prompt.split(";")]
    patterns = _patterns(vocabulary)
    field_of = {
        phrase: next((field for field in FIELDS if patterns[field].fullmatch(phrase)), None)
        for part in parts
        for phrase in part
    }
    said = {field: [phrase.lower() for phrase, own in field_of.items() if own == field] for field in FIELDS}
    messages = {
        "completeness": _omissions(said, brief, vocabulary),
        "vocabulary": (f"{text!r} is not in the vocabulary." for text, own in field_of.items() if not own),
        "order": _disorder([[own for text in part if (own := field_of[text])] for part in parts]),
        "trigger": _wrong_triggers(said, brief, vocabulary),
    }
    return [Finding(check, message) for check in CHECKS for message in messages[check]]


def _any_of(phrases: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, phrases))})"


@cache
def _patterns(vocabulary: Vocabulary) -> dict[str, re.Pattern[str]]:
    """The phrases that each field allows."""

    def names(*fields: str) -> list[str]:
        return [term.english for field in fields for term in vocabulary.of(field)]

    words, categories = vocabulary.prompt, vocabulary.ids("category")
    end = _any_of(end_phrase(id, vocabulary) for id in (BUILDING, SECOND, *vocabulary.ids("element")))
    relation = f"(?:{end} )?{_any_of(names('relation'))} the {end}"
    patterns = {
        "trigger": _any_of(trigger_word(id, vocabulary) for id in categories),
        "type": _any_of(names("category")),
        "form": _any_of(names("trait", "modifier", "corner")),
        "relations": f"{relation}|{_any_of([*names('composition'), words.place])}",
        "elements": _any_of(
            [*names("element"), words.scene, *(second_phrase(id, vocabulary) for id in categories)]
        ),
        "style": _any_of([*words.style, *names(*SETTINGS)]),
        "viewpoint": _any_of(names("viewpoint")),
        "technical": _any_of(words.technical),
    }
    return {field: re.compile(pattern, re.IGNORECASE) for field, pattern in patterns.items()}


def _omissions(said: dict[str, list[str]], brief: Brief | None, vocabulary: Vocabulary) -> Iterator[str]:
    yield from (f"The {field} field is missing." for field in FIELDS if not said[field])
    if brief is None:
        return
    phrases = {phrase for field in FIELDS for phrase in said[field]}
    single = (getattr(brief, field) for field in (*SETTINGS, "viewpoint", "corner"))
    for id in (*brief.modifiers, *brief.wanted, *brief.composition, *filter(None, single)):
        if vocabulary.english(id).lower() not in phrases:
            yield f"The brief asks for {vocabulary.english(id)!r}, which is missing."
    for id in ruled_out(brief, vocabulary):
        if vocabulary.english(id).lower() in phrases:
            yield f"The brief rules out {vocabulary.english(id)!r}, which is present."


def _disorder(parts: list[list[str]]) -> Iterator[str]:
    order = [field for part in parts for field in dict.fromkeys(part)]
    if order != sorted(order, key=FIELDS.index):
        yield f"The fields must be in this order: {', '.join(FIELDS)}."
    elif len(set(order)) < len(order) or any(len(set(part)) > 1 for part in parts):
        yield "Semicolons must separate the fields, and commas the phrases within a field."


def _wrong_triggers(said: dict[str, list[str]], brief: Brief | None, vocabulary: Vocabulary) -> Iterator[str]:
    called = [
        id for id in vocabulary.ids("category") if trigger_word(id, vocabulary).lower() in said["trigger"]
    ]
    if len(called) != 1:
        yield f"There must be one trigger word, not {len(called)}."
        return
    word, name = trigger_word(called[0], vocabulary), vocabulary.english(called[0])
    if said["type"] and said["type"] != [name.lower()]:
        yield f"{word} calls the {name}, but the type is {', '.join(said['type'])}."
    if brief is not None and called[0] not in brief.choices:
        yield f"{word} calls the {name}, which the brief does not ask for."
