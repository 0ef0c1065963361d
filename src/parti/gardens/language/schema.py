"""A brief as JSON, in the part of JSON Schema that strict structured output accepts."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from parti.errors import PartiError
from parti.gardens.brief.record import AMBIGUOUS, BUILDING, EMPHASES, OFF_DOMAIN, SECOND
from parti.gardens.brief.vocabulary import Vocabulary
from parti.gardens.language.chat import Schema

ATMOSPHERE = ("season", "light", "weather")
COUNTS = ("bays", "storeys", "sides")
REFUSABLE = ("element", "modifier", *ATMOSPHERE)
_MAX_LISTED = 20  # ends the loops that small models fall into


def ids_of(vocabulary: Vocabulary, fields: Iterable[str]) -> list[str]:
    return [id for field in fields for id in vocabulary.ids(field)]


def strict_object(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def some_of(ids: Sequence[str], most: int = _MAX_LISTED) -> Schema:
    if not ids:  # an empty enum is not valid
        return {"type": "array", "items": {"type": "string"}, "maxItems": 0}
    return {"type": "array", "items": _one_of(ids), "maxItems": min(len(ids), most)}


def _one_of(ids: Sequence[str]) -> Schema:
    return {"type": "string", "enum": list(ids)}


def _at_most_one_of(ids: Sequence[str]) -> Schema:
    return {"type": ["string", "null"], "enum": [*ids, None]}


def brief_schema(vocabulary: Vocabulary) -> Schema:
    ids = vocabulary.ids
    end = _one_of([BUILDING, SECOND, *ids("element")])
    relation = strict_object(subject=end, relation=_one_of(ids("relation")), object=end)
    return strict_object(
        category=_one_of([*ids("category"), AMBIGUOUS, OFF_DOMAIN]),
        candidates=some_of(ids("category")),
        landmark=_at_most_one_of(ids("landmark")),
        modifiers=some_of(ids("modifier")),
        **{count: {"type": ["integer", "null"], "enum": [*range(1, 13), None]} for count in COUNTS},
        corner=_at_most_one_of(ids("corner")),
        second=_at_most_one_of(ids("category")),
        wanted=some_of(ids("element")),
        unwanted=some_of(ids_of(vocabulary, REFUSABLE)),
        relations={"type": "array", "items": relation, "maxItems": 6},
        composition=some_of(ids("composition")),
        **{field: _at_most_one_of(ids(field)) for field in (*ATMOSPHERE, "viewpoint")},
        emphasis=_one_of(EMPHASES),
    )


def json_object(answer: str, required: str) -> dict[str, Any]:
    """The object in an answer. Servers that ignore the schema let models put a code fence around it."""
    spoken = answer.rpartition("</think>")[2]
    try:
        found: dict[str, Any] = json.loads(spoken[spoken.find("{") : spoken.rfind("}") + 1])
    except (ValueError, RecursionError):
        raise PartiError("The answer is not one complete JSON object.") from None
    if required not in found:
        raise PartiError(f'The answer has no "{required}".')
    return found
