"""What a brief asks for that cannot all be had, whoever read it."""

from collections.abc import Iterator
from dataclasses import replace

from parti.gardens.brief.record import AMBIGUOUS, BUILDING, OFF_DOMAIN, SECOND, Brief
from parti.gardens.brief.vocabulary import Vocabulary

SETTINGS = ("season", "light", "weather")
_NAMED_CANDIDATES = 4


def reconciled(brief: Brief, vocabulary: Vocabulary) -> Brief:
    """The brief with a warning for each doubt. What is both asked for and ruled out is left out."""
    wanted = tuple(id for id in brief.wanted if id not in brief.unwanted)
    present = {BUILDING, *wanted, *([SECOND] if brief.second else [])}
    settled = replace(
        brief,
        wanted=wanted,
        modifiers=tuple(id for id in brief.modifiers if id not in brief.unwanted),
        relations=tuple(link for link in brief.relations if {link.subject, link.object} <= present),
        season=None if brief.season in brief.unwanted else brief.season,
        light=None if brief.light in brief.unwanted else brief.light,
        weather=None if brief.weather in brief.unwanted else brief.weather,
    )
    warnings = (*_category_doubts(brief, vocabulary), *brief.warnings, *_contradictions(brief, vocabulary))
    return replace(settled, warnings=tuple(dict.fromkeys(warnings)))


def _category_doubts(brief: Brief, vocabulary: Vocabulary) -> Iterator[str]:
    if brief.category == OFF_DOMAIN:
        yield f"Off-domain: this is not a Chinese or English brief for a {vocabulary.name} garden."
    elif brief.category == AMBIGUOUS:
        names = [vocabulary.english(id) for id in brief.candidates[:_NAMED_CANDIDATES]]
        others = len(brief.candidates) - len(names)
        listed = ", ".join(names) + (f" or {others} more" if others else "")
        yield f"Ambiguous: the building could be: {listed}. Name its type, plan or roof to choose."


def _contradictions(brief: Brief, vocabulary: Vocabulary) -> Iterator[str]:
    name = vocabulary.english
    built = [id for id in (brief.category, brief.second) if id in vocabulary.terms]
    setting = (getattr(brief, field) for field in SETTINGS)
    asked = [id for id in (*built, *brief.modifiers, *brief.wanted, *setting) if id]
    for id in asked:
        term = vocabulary.terms[id]
        if id in brief.unwanted:
            yield f"Contradictory: {name(id)} is both asked for and ruled out. It is left out."
        elif term.parent in brief.unwanted:
            yield f"Contradictory: {name(term.parent)} is ruled out, but {name(id)} is asked for."
        elif term.needs in brief.unwanted:
            yield f"Contradictory: {name(term.needs)} is ruled out, but {name(id)} needs it."
        for other in term.clashes:
            if other in asked:
                yield f"Contradictory: {name(other)} does not go with {name(id)}."
    if category := vocabulary.terms.get(brief.category):
        for count in ("storeys", "sides"):
            usual, stated = getattr(category, count), getattr(brief, count)
            if usual and stated and usual != stated:
                unit = count.removesuffix("s") if usual == 1 else count
                yield f"Contradictory: the {category.english} has {usual} {unit}, not {stated}."
