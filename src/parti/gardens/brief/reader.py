"""The default reader."""

from parti.gardens.brief.record import AMBIGUOUS, Brief
from parti.gardens.brief.vocabulary import Vocabulary, load_vocabulary


def read_brief(text: str, vocabulary: Vocabulary | None = None) -> Brief:
    """Read the vocabulary's own names and ids in a text."""
    vocabulary = vocabulary or load_vocabulary()
    plain = text.lower().replace("_", " ")

    def found(field: str) -> tuple[str, ...]:
        return tuple(
            term.id
            for term in vocabulary.of(field)
            if any(name in plain for name in (term.id.replace("_", " "), term.english, term.chinese))
        )

    def first(field: str) -> str | None:
        return next(iter(found(field)), None)

    unwanted = tuple(id for id in found("element") if f"no {id.replace('_', ' ')}" in plain)
    return Brief(
        text=text,
        category=first("category") or AMBIGUOUS,
        candidates=() if first("category") else vocabulary.ids("category"),
        modifiers=found("modifier"),
        wanted=tuple(id for id in found("element") if id not in unwanted),
        unwanted=unwanted,
        composition=found("composition"),
        season=first("season"),
        light=first("light"),
        weather=first("weather"),
        viewpoint=first("viewpoint"),
    )
