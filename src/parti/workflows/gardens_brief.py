"""Read a garden brief, edit the reading, and write its prompt. `vocabulary` is a file; None is Jiangnan."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from parti.gardens.brief.editing import checked_brief
from parti.gardens.brief.loras import plan_loras
from parti.gardens.brief.prompt import negative_prompt, write_prompt
from parti.gardens.brief.reader import read_brief
from parti.gardens.brief.record import Brief, checked_text
from parti.gardens.brief.review import review_prompt
from parti.gardens.brief.vocabulary import FIELDS, load_vocabulary

_INTERNAL = ("noun", "trait")  # they lead to a category, and are no value of a brief


def read(text: str, reader: str = "rules", vocabulary: Path | None = None) -> Brief:
    """`reader` is "rules", or a language model: "endpoint", "local" or a model's folder."""
    if reader == "rules":
        return read_brief(text, load_vocabulary(vocabulary))
    from parti.workflows.gardens_language import read_with_model

    return read_with_model(checked_text(text), load_vocabulary(vocabulary), reader)


def edited(fields: Mapping[str, Any], vocabulary: Path | None = None) -> Brief:
    """The brief that `describe` gave, after someone has changed its fields. The text is not read again."""
    return checked_brief(fields, load_vocabulary(vocabulary))


def describe(brief: Brief, vocabulary: Path | None = None) -> dict[str, Any]:
    """The brief, its reviewed prompt and its LoRA plan, as plain data. An off-domain brief has neither."""
    plain = brief.to_json()
    if not brief.choices:
        return {**plain, "prompt": None, "negative_prompt": None, "loras": [], "lora_reason": None}
    words = load_vocabulary(vocabulary)
    prompt, plan = write_prompt(brief, words), plan_loras(brief, words)
    findings = [f"Review: {finding.message}" for finding in review_prompt(prompt, brief, words)]
    return {
        **plain,
        "warnings": [*brief.warnings, *findings],
        "prompt": prompt,
        "negative_prompt": negative_prompt(brief, words),
        "loras": [asdict(lora) for lora in plan.loras],
        "lora_reason": plan.reason,
    }


def choices(vocabulary: Path | None = None) -> dict[str, list[dict[str, str]]]:
    """The terms of each field, for menus."""
    words = load_vocabulary(vocabulary)
    return {
        field: [{"id": term.id, "english": term.english, "chinese": term.chinese} for term in words.of(field)]
        for field in FIELDS
        if field not in _INTERNAL
    }
