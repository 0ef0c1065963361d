"""Which buildings a text speaks of, what it says of each, and which category that makes it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from parti.gardens.brief.lexicon import Scan
from parti.gardens.brief.phrases import PAUSE
from parti.gardens.brief.tokens import BUILDING_FIELDS, Token, after, before, between, place_of
from parti.gardens.brief.vocabulary import Term, Vocabulary

_FORM_FIELDS = ("trait", "modifier", "corner")
_NEAR = 2  # unknown units between an adjective and its noun
_MOST_BUILDINGS = 8  # later ones are not told apart
_LEAST_SHARED = 2  # traits that settle a category which no rule names


@dataclass(eq=False)
class Building:
    """`names` are the nouns that refer to it, and `stated` the ids of those and of its form, in order."""

    names: list[Token] = field(default_factory=list)
    stated: list[str] = field(default_factory=list)

    def state(self, ids: Iterable[str]) -> None:
        self.stated = list(dict.fromkeys([*self.stated, *ids]))


@dataclass(frozen=True)
class Verdict:
    fitting: tuple[str, ...]  # likeliest first; one if the category is settled
    firm: bool = False  # by a name or a `when` rule, so that several are a contradiction


def buildings_in(scan: Scan, refused: set[Token], vocabulary: Vocabulary) -> list[Building]:
    """At least one, though it may have no name. The subject comes first."""
    tokens = scan.tokens
    names = [token for token in tokens if token.is_building and token not in refused]
    subjects = [name for name in names if not _is_place(name, tokens)]
    mentions = {name: Building([name], name.ids(*BUILDING_FIELDS, "modifier")) for name in names}
    unnamed = Building()
    for token in sorted([*tokens, *scan.loose], key=lambda token: token.start):
        form = token.ids(*_FORM_FIELDS)
        if form and token not in refused and not token.is_building and not _describes_other(token, tokens):
            (mentions[_owner(token, tokens, names, subjects)] if names else unnamed).state(form)
    buildings: list[Building] = []
    for mention in mentions.values():
        same = next((known for known in buildings if _is_same(known, mention, tokens, vocabulary)), None)
        if same:
            same.names += mention.names
            same.state(mention.stated)
        elif len(buildings) < _MOST_BUILDINGS:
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
        left = [term for term in matched if term.id not in outranked] or matched[:1]
        typed = [term for term in left if term.parent in stated] or [t for t in left if t.parent in cues]
        return Verdict(tuple(term.id for term in typed or left), bool(firm))
    types = _types(terms, vocabulary) or list(vocabulary.ids("type"))
    possible = [term for type in types for term in categories if term.parent == type] or list(categories)
    shared = {term.id: len(cues & _lineages(term.traits, vocabulary)) for term in possible}
    ranked = sorted(shared, key=lambda id: -shared[id])
    leaders = [id for id in ranked if shared[id] == shared[ranked[0]]]
    return Verdict(tuple(leaders if len(leaders) > 1 or shared[ranked[0]] >= _LEAST_SHARED else ranked))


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
    earlier = before(tokens, form.start)
    if not form.loose:
        said_of = [token for token in earlier[:3] if token.plays("copula") or not token.plays("filler")]
        if len(said_of) > 1 and said_of[0].plays("copula") and not any(t.is_building for t in later[:1]):
            return said_of[1].is_element or said_of[1].plays("fitting")  # the pond is square
        near = later and later[0].start - form.end <= 1 and not (later[0].gap and form.is_chinese)
        noun = later[0] if near else None
        counted = any(term.bays or term.storeys for term in form.terms)
        if noun is None or (counted and not form.is_chinese) or any(token.is_building for token in later[:2]):
            return False
        return (noun.is_element and not noun.ids("relation")) or noun.plays("fitting")
    if later and later[0].is_building:
        return False
    subject = next((token for token in earlier if token.is_thing), None)
    if subject is None:
        return form.is_chinese and bool(later) and later[0].is_element and later[0].start - form.end <= _NEAR
    place = place_of(tokens, subject)
    is_place = tokens[place + 1].plays("after") or any(
        t.ids("relation") for t in before(tokens, subject.start)[:2]
    )
    return subject.is_element and not is_place and form.start - subject.end <= _NEAR


def _owner(form: Token, tokens: Sequence[Token], names: Sequence[Token], subjects: Sequence[Token]) -> Token:
    """The noun that an adjective stands before, else the clause's last, else the last that is no place."""
    for token in after(tokens, form.start):
        if between(names, token.start, token.end):
            return token
        if (
            token.start >= form.end
            and not token.is_chinese
            and (token.ids("relation") or token.plays("adding"))
        ):
            break
    last, last_subject = before(names, form.start)[:1], before(subjects, form.start)[:1]
    nearby = [name for name in last if name in before(tokens, form.start)]
    return (nearby or last_subject or last or names)[0]


def _is_same(known: Building, mention: Building, tokens: Sequence[Token], vocabulary: Vocabulary) -> bool:
    name = mention.names[0]
    lead = [token for token in before(tokens, name.start) if token.start >= known.names[-1].end]
    if any(token.plays("another", "far") for token in lead):
        return False
    if any(token.plays("like") for token in before(tokens, name.start)[:2]):
        return True
    adjacent = not between(tokens, known.names[-1].end, name.start)
    apart = any(token.ids("relation") or token.plays("and", "or", "adding", "from", PAUSE) for token in lead)
    ours, theirs = (verdict_on(building.stated, vocabulary) for building in (known, mention))
    if len(ours.fitting) == len(theirs.fitting) == 1 and ours.fitting != theirs.fitting:
        merged = verdict_on([*known.stated, *mention.stated], vocabulary)
        akin = len({vocabulary.terms[verdict.fitting[0]].parent for verdict in (ours, theirs)}) == 1
        return not apart and (adjacent or (akin and len(merged.fitting) == 1))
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
    if any(token.plays("far") for token in later) and not any(token.is_thing for token in later):
        return True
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
    link = between(tokens, starts[-2] + 1, starts[-1]) if len(starts) > 1 else []
    offered = any(token.plays("or") for token in link) and not any(token.is_element for token in link)
    return list(buildings if offered else buildings[:1])
