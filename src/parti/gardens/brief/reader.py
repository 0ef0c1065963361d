"""The default reader: rules over the vocabulary, with no model and no network."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from parti.gardens.brief.buildings import Building, alternatives, buildings_in, verdict_on
from parti.gardens.brief.conflicts import SETTINGS, reconciled
from parti.gardens.brief.domain import is_in_domain
from parti.gardens.brief.lexicon import lexicon_of
from parti.gardens.brief.negation import refused_tokens
from parti.gardens.brief.record import AMBIGUOUS, BUILDING, OFF_DOMAIN, SECOND, Brief, checked_text
from parti.gardens.brief.relations import relations_in
from parti.gardens.brief.tokens import Token
from parti.gardens.brief.vocabulary import Term, Vocabulary, load_vocabulary

_SEVERAL_FORMS = "Contradictory: the building is described as several different ones."
_STRESS = 3  # how many details an outright "focus on the roof" is worth
_LEAD = 2  # details by which form or setting must lead, to be stressed


def read_brief(text: str, vocabulary: Vocabulary | None = None) -> Brief:
    """Read Chinese or English. Doubts and contradictions are in the brief's warnings."""
    vocabulary, text = vocabulary or load_vocabulary(), checked_text(text)
    scan = lexicon_of(vocabulary).scan(text)
    refused = refused_tokens(scan)
    buildings = buildings_in(scan, refused, vocabulary)
    subject = buildings[0]
    verdict = verdict_on(subject.stated, vocabulary)
    if not is_in_domain(scan, refused, subject, verdict, vocabulary):
        return reconciled(Brief(text, OFF_DOMAIN), vocabulary)

    everything = sorted([*scan.tokens, *scan.loose], key=lambda token: token.start)
    kept = [token for token in everything if token not in refused]
    dropped = [token for token in everything if token in refused]
    offered = alternatives(buildings, scan.tokens)
    fitting = _fitting(offered, dropped, vocabulary)
    others = [building for building in buildings if building not in offered]
    stated = {field: _most_exact(_ids(kept, field), vocabulary) for field in (*SETTINGS, "viewpoint")}
    first = {field: next(iter(ids), None) for field, ids in stated.items()}
    form = {
        field: [term.id for term in _with_implied(subject, vocabulary) if term.field == field]
        for field in ("landmark", "modifier", "corner")
    }
    wanted = _most_exact(_ids(kept, "element"), vocabulary)
    contradictory = verdict.firm and len(verdict.fitting) > 1 and len(fitting) > 1 and not _is_choice(kept)
    brief = Brief(
        text=text,
        category=fitting[0] if len(fitting) == 1 else AMBIGUOUS,
        candidates=() if len(fitting) == 1 else fitting,
        landmark=next(iter(form["landmark"]), None),
        modifiers=tuple(form["modifier"]),
        bays=_count(subject, "bays", vocabulary),
        storeys=_count(subject, "storeys", vocabulary),
        sides=_count(subject, "sides", vocabulary),
        corner=next(iter(form["corner"]), None),
        second=verdict_on(others[0].stated, vocabulary).fitting[0] if others else None,
        wanted=wanted,
        unwanted=_unwanted(dropped, wanted),
        relations=relations_in(scan.tokens, _things(kept, offered, others, wanted, vocabulary)),
        composition=_ids(kept, "composition"),
        season=first["season"],
        light=first["light"],
        weather=first["weather"],
        viewpoint=first["viewpoint"],
        emphasis=_emphasis(subject, kept),
        warnings=(
            *([_SEVERAL_FORMS] if contradictory else []),
            *(["Only two buildings are kept."] if len(others) > 1 else []),
            *_rivals(stated, vocabulary),
            *_notes(kept, vocabulary),
        ),
    )
    return reconciled(brief, vocabulary)


def _ids(tokens: Sequence[Token], *fields: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(id for token in tokens for id in token.ids(*fields)))


def _most_exact(ids: Sequence[str], vocabulary: Vocabulary) -> tuple[str, ...]:
    """Water says nothing more once there is a pond."""
    implied = {kind for id in ids for kind in vocabulary.lineage(id)[1:]}
    return tuple(id for id in ids if id not in implied)


def _is_choice(kept: Sequence[Token]) -> bool:
    """Whether the text offers forms to choose from: "hexagonal or octagonal"."""
    return any(form.ids("trait") and word.plays("or") for form, word in pairwise(kept))


def _unwanted(dropped: Sequence[Token], wanted: Sequence[str]) -> tuple[str, ...]:
    """A general word spares what is asked for by name: "pines, and no flowering trees"."""
    terms = (
        term
        for token in dropped
        for term in (*token.terms, *(kind for kind in token.denied if kind.id not in wanted))
    )
    return tuple(dict.fromkeys(term.id for term in terms if term.field in ("element", "modifier", *SETTINGS)))


def _fitting(
    offered: Sequence[Building], dropped: Sequence[Token], vocabulary: Vocabulary
) -> tuple[str, ...]:
    """The categories that fit, less those ruled out, unless that is all of them."""
    fitting = [id for building in offered for id in verdict_on(building.stated, vocabulary).fitting]
    refused = set(_ids(dropped, "type", "category", "trait"))
    left = [
        id for id in fitting if refused.isdisjoint([*vocabulary.lineage(id), *vocabulary.terms[id].traits])
    ]
    return tuple(dict.fromkeys(left or fitting))


def _with_implied(building: Building, vocabulary: Vocabulary) -> list[Term]:
    implied = (id for stated in building.stated for id in vocabulary.terms[stated].implies)
    return [vocabulary.terms[id] for id in dict.fromkeys((*building.stated, *implied))]


def _count(building: Building, name: str, vocabulary: Vocabulary) -> int | None:
    terms = _with_implied(building, vocabulary)
    return next(
        (getattr(term, name) for term in terms if term.field == "trait" and getattr(term, name)), None
    )


def _things(
    kept: Sequence[Token],
    offered: Sequence[Building],
    others: Sequence[Building],
    wanted: Sequence[str],
    vocabulary: Vocabulary,
) -> dict[Token, str]:
    exact = {kind: id for id in reversed(wanted) for kind in vocabulary.lineage(id)}
    return {
        **{token: exact[token.ids("element")[0]] for token in kept if token.is_element},
        **{name: BUILDING for building in offered for name in building.names},
        **{name: SECOND for building in others[:1] for name in building.names},
    }


def _emphasis(subject: Building, kept: Sequence[Token]) -> str:
    form = len(set(subject.stated)) - 1 + sum(token.plays("part") for token in kept)
    setting = len(_ids(kept, "element", *SETTINGS, "composition")) - 1
    stress = any(token.plays("stress_form") for token in kept) - any(
        token.plays("stress_setting") for token in kept
    )
    lead = form - max(setting, 0) + _STRESS * stress
    return "form" if lead >= _LEAD else "setting" if lead <= -_LEAD else "balanced"


def _rivals(stated: dict[str, tuple[str, ...]], vocabulary: Vocabulary) -> Iterator[str]:
    for field, ids in stated.items():
        if len(ids) > 1:
            names = [vocabulary.english(id) for id in ids]
            lead = "Contradictory: more" if field in ("season", "light") else "More"
            yield f"{lead} than one {field} is named ({', '.join(names)}). The first is used."


def _notes(kept: Sequence[Token], vocabulary: Vocabulary) -> Iterator[str]:
    explained = {place for token in kept if token.loose for place in range(token.start, token.end)}
    for token in kept:
        if token.guess and token.terms:
            yield f'Read "{token.text}" as "{token.guess}".'
        if token.plays("off_style", "other_style"):
            yield f'"{token.text}" is not in the {vocabulary.name} style, and is left out.'
        if token.plays("not_drawn") and token.start not in explained:
            yield f'"{token.text}" is not in the vocabulary, and is left out.'
