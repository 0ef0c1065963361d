"""Which buildings a text speaks of, what it says of each, and which category that makes it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from parti.gardens.brief.lexicon import Scan
from parti.gardens.brief.phrases import PAUSE
from parti.gardens.brief.tokens import BUILDING_FIELDS, Token, after, before
from parti.gardens.brief.vocabulary import Term, Vocabulary

_FORM_FIELDS = ("trait", "modifier", "corner")
_NEAR = 2  # unknown units between an adjective and its noun


@dataclass(eq=False)
class Building:
    """`names` are the nouns that refer to it, and `stated` the ids of those and of its form, in order."""

    names: list[Token] = field(default_factory=list)
    stated: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Verdict:
    fitting: tuple[str, ...]  # likeliest first; one if the category is settled
    firm: bool = False  # by a name or a `when` rule, so that several are a contradiction


def buildings_in(scan: Scan, refused: set[Token], vocabulary: Vocabulary) -> list[Building]:
    """At least one, though it may have no name. The subject comes first."""
    tokens = scan.tokens
    names = [token for token in tokens if token.is_building and token not in refused]
    mentions = {name: Building([name], name.ids(*BUILDING_FIELDS, "modifier")) for name in names}
    unnamed = Building()
    for token in sorted([*tokens, *scan.loose], key=lambda token: token.start):
        form = token.ids(*_FORM_FIELDS)
        if form and token not in refused and not token.is_building and not _describes_other(token, tokens):
            (mentions[_owner(token, tokens, names)] if names else unnamed).stated.extend(form)
    buildings: list[Building] = []
    for mention in mentions.values():
        same = next((known for known in buildings if _is_same(known, mention, tokens, vocabulary)), None)
        if same:
            same.names += mention.names
            same.stated += mention.stated
        else:
            buildings.append(mention)
    return sorted(buildings, key=lambda building: -_prominence(building, tokens, vocabulary)) or [unnamed]


def verdict_on(stated: Sequence[str], vocabulary: Vocabulary) -> Verdict:
    """A famous name decides; then a category's own name or its `when` rules; then its `likely` rules."""
    terms = [vocabulary.terms[id] for id in stated]
    if famous := [term.parent for term in terms if term.field == "landmark" and term.parent]:
        return Verdict((famous[0],), firm=True)
    cues, categories = _cues(terms, vocabulary), vocabulary.of("category")
    firm = [term for term in categories if term.id in cues or any(_holds(rule, cues) for rule in term.when)]
    matched = firm or [term for term in categories if any(_holds(rule, cues) for rule in term.likely)]
    if matched:
        outranked = {id for term in matched for id in term.outranks}
        return Verdict(
            tuple(term.id for term in matched if term.id not in outranked) or (matched[0].id,), bool(firm)
        )
    types = _types(terms, vocabulary) or list(vocabulary.ids("type"))
    possible = [term for type in types for term in categories if term.parent == type] or list(categories)
    shared = {term.id: len(cues & _lineages(term.traits, vocabulary)) for term in possible}
    return Verdict(tuple(id for id, count in shared.items() if count == max(shared.values())))


def _lineages(ids: Iterable[str], vocabulary: Vocabulary) -> set[str]:
    return {kind for id in ids for kind in vocabulary.lineage(id)}


def _cues(terms: Sequence[Term], vocabulary: Vocabulary) -> set[str]:
    """What is stated and what follows from it. A building with no name has the vaguest one."""
    ids = [term.id for term in terms]
    ids += [trait for term in terms for trait in term.implies]
    if not _types(terms, vocabulary):
        ids += [noun.id for noun in sorted(vocabulary.of("noun"), key=lambda noun: -len(noun.types))[:1]]
    return _lineages(ids, vocabulary)


def _holds(rule: str, cues: set[str]) -> bool:
    return all(
        cues.isdisjoint(part.removeprefix("-").split("|")) == part.startswith("-") for part in rule.split()
    )


def _types(terms: Sequence[Term], vocabulary: Vocabulary) -> list[str]:
    """The types that the most exact of the nouns allows."""
    named = [
        id for term in terms for id in vocabulary.lineage(term.id) if vocabulary.terms[id].field == "type"
    ]
    vague = min((term.types for term in terms if term.types), key=len, default=())
    return list(dict.fromkeys(named or vague))


def _describes_other(form: Token, tokens: Sequence[Token]) -> bool:
    """The "square" of a square pond, or the "against a wall" of bamboo."""
    later = [token for token in after(tokens, form.end) if not token.plays("of", "filler")]
    if not form.loose:
        noun = later[0] if later and later[0].start - form.end <= 1 and not later[0].gap else None
        counted = any(term.bays or term.storeys for term in form.terms)
        if noun is None or (counted and not form.is_chinese) or any(token.is_building for token in later[:2]):
            return False
        return (noun.is_element and not noun.ids("relation")) or noun.plays("fitting")
    if later and later[0].is_building:
        return False
    earlier = before(tokens, form.start)
    subject = next((token for token in earlier if token.is_thing), None)
    if subject is None:
        return form.is_chinese and bool(later) and later[0].is_element and later[0].start - form.end <= _NEAR
    place = tokens.index(subject)
    is_place = tokens[place + 1].plays("after") or any(
        t.ids("relation") for t in before(tokens, subject.start)[:2]
    )
    return subject.is_element and not is_place and form.start - subject.end <= _NEAR


def _owner(form: Token, tokens: Sequence[Token], names: Sequence[Token]) -> Token:
    """The noun that an adjective stands before, or else the last one, unless that was only a landmark nearby."""
    for token in after(tokens, form.start):
        if token in names:
            return token
        if (
            token.start >= form.end
            and not token.is_chinese
            and (token.ids("relation") or token.plays("adding"))
        ):
            break
    earlier = [name for name in names if name.start < form.start]
    nearby = [name for name in before(tokens, form.start) if name in names]
    subjects = [name for name in earlier if not _is_place(name, tokens)]
    return (nearby[:1] or subjects[-1:] or earlier[-1:] or names)[0]


def _is_same(known: Building, mention: Building, tokens: Sequence[Token], vocabulary: Vocabulary) -> bool:
    name = mention.names[0]
    lead = [token for token in before(tokens, name.start) if token.start >= known.names[-1].end]
    if any(token.plays("another", "far") for token in lead):
        return False
    if any(token.plays("like") for token in before(tokens, name.start)[:2]):
        return True
    between = [token for token in tokens if known.names[-1].end <= token.start < name.start]
    apart = any(token.ids("relation") or token.plays("and", "or", "adding", "from", PAUSE) for token in lead)
    ours, theirs = (verdict_on(building.stated, vocabulary) for building in (known, mention))
    if len(ours.fitting) == len(theirs.fitting) == 1 and ours.fitting != theirs.fitting:
        merged = verdict_on([*known.stated, *mention.stated], vocabulary)
        return not apart and (not between or len(merged.fitting) == 1)
    first, second = (_types([vocabulary.terms[id] for id in b.stated], vocabulary) for b in (known, mention))
    counted = any(token.plays("article") for token in lead) and ours.fitting != theirs.fitting
    return not (apart and (set(first).isdisjoint(second) or (counted and theirs.firm and ours.firm)))


def _is_place(name: Token, tokens: Sequence[Token]) -> bool:
    """Named only to say where something else is: "beside the hall", 厅堂旁的, "seen from the tower"."""
    for token in before(tokens, name.start):
        if token.plays("from", "far") or (token.ids("relation") and not token.is_chinese):
            return True
        if token.is_thing or token.plays("exists"):
            break
    later = after(tokens, name.end)
    return len(later) > 1 and later[0].plays("after") and later[1].plays("of")


def _prominence(building: Building, tokens: Sequence[Token], vocabulary: Vocabulary) -> int:
    """Ties go to the building named first."""
    first = building.names[0]
    around = [*before(tokens, first.start), *after(tokens, first.end)]
    others = [token for token in around if token.is_building and token not in building.names]
    main = any(
        token.plays("main")
        and all(abs(token.start - first.start) < abs(token.start - o.start) for o in others)
        for token in around
    )
    settled = len(verdict_on(building.stated, vocabulary).fitting) == 1
    return 4 * main - 2 * _is_place(first, tokens) + settled


def alternatives(buildings: Sequence[Building], tokens: Sequence[Token]) -> list[Building]:
    """The subject, and the buildings offered in its place: "a hall or a tower"."""
    starts = sorted(building.names[0].start for building in buildings if building.names)
    offered = len(starts) > 1 and any(
        token.plays("or") and starts[-2] < token.start < starts[-1] for token in tokens
    )
    between = [token for token in tokens if offered and starts[-2] < token.start < starts[-1]]
    return list(buildings if offered and not any(token.is_element for token in between) else buildings[:1])
