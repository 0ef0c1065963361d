"""A brief as JSON, in the part of JSON Schema that strict structured output accepts."""

import json
from collections.abc import Sequence
from typing import Any

from parti.errors import PartiError
from parti.gardens.brief.conflicts import SETTINGS
from parti.gardens.brief.editing import MAX_COUNT, allowed_ids
from parti.gardens.brief.record import BUILDING, SECOND, Brief
from parti.gardens.brief.vocabulary import Vocabulary
from parti.gardens.language.chat import Schema

COUNTS = ("bays", "storeys", "sides")
_MAX_LISTED = 12  # ends the loops that small models fall into
_NOT_ASKED = ("version", "text", "warnings")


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
    allowed = allowed_ids(vocabulary)
    end = _one_of([BUILDING, SECOND, *allowed["wanted"]])
    relations = vocabulary.ids("relation")
    relation = strict_object(subject=end, relation=_one_of(relations), object=end)
    return strict_object(
        category=_one_of(allowed["category"]),
        candidates=some_of(allowed["candidates"]),
        landmark=_at_most_one_of(allowed["landmark"]),
        modifiers=some_of(allowed["modifiers"]),
        **{name: {"type": ["integer", "null"], "enum": [*range(1, MAX_COUNT + 1), None]} for name in COUNTS},
        **{field: _at_most_one_of(allowed[field]) for field in ("corner", "second")},
        **{field: some_of(allowed[field]) for field in ("wanted", "unwanted")},
        relations={"type": "array", "items": relation, "maxItems": 4} if relations else some_of(()),
        composition=some_of(allowed["composition"]),
        **{field: _at_most_one_of(allowed[field]) for field in (*SETTINGS, "viewpoint")},
        emphasis=_one_of(allowed["emphasis"]),
    )


def full_answer(brief: Brief) -> str:
    """A brief as `brief_schema` has it."""
    return _compact({name: value for name, value in brief.to_json().items() if name not in _NOT_ASKED})


def short_answer(brief: Brief, vocabulary: Vocabulary) -> str:
    """The category and only what is stated: far fewer tokens to learn and to write."""
    unstated = Brief().to_json()
    stated = {name: got for name, got in json.loads(full_answer(brief)).items() if got != unstated[name]}
    if brief.candidates == vocabulary.ids("category"):
        del stated["candidates"]
    return _compact({"category": brief.category} | stated)


def _compact(fields: dict[str, Any]) -> str:
    return json.dumps(fields, separators=(",", ":"))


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
