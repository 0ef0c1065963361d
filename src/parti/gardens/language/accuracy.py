"""How many of a model's readings agree with their labels."""

from collections.abc import Sequence
from typing import Any

from parti.gardens.brief.record import Brief
from parti.gardens.language.reading import Reading

_FIELDS = ("category", "wanted", "unwanted", "season", "viewpoint")


def accuracy(labels: Sequence[Brief], readings: Sequence[Reading]) -> dict[str, float]:
    """Percentages. A list must match as a set, and an answer that cannot be used is wrong throughout."""
    right = dict.fromkeys((*_FIELDS, "every field", "passes review"), 0)
    for label, reading in zip(labels, readings, strict=True):
        if reading.brief:
            expected, read = _comparable(label), _comparable(reading.brief)
            for field in _FIELDS:
                right[field] += expected[field] == read[field]
            right["every field"] += expected == read
            right["passes review"] += not reading.findings
    return {name: round(100 * count / len(labels), 1) for name, count in right.items()}


def _comparable(brief: Brief) -> dict[str, Any]:
    fields = vars(brief) | {"warnings": ()}
    return {name: set(value) if isinstance(value, tuple) else value for name, value in fields.items()}
