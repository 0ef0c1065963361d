"""Generated examples: a reading is drawn first, and a brief that says it is then put together."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from parti.errors import PartiError
from parti.gardens.brief.buildings import verdict_on
from parti.gardens.brief.conflicts import SETTINGS
from parti.gardens.brief.record import AMBIGUOUS, BUILDING, OFF_DOMAIN, Brief, Relation
from parti.gardens.brief.vocabulary import Term, Vocabulary
from parti.gardens.language.phrasing import LANGUAGES, Phrasing
from parti.gardens.language.schema import COUNTS

Card = TypeVar("Card")
UNRELATED = ("other_subject", "other_style", "errand")  # the vocabulary's words for what is no garden
# The share of briefs that state each.
_STATED = {"season": 0.5, "light": 0.3, "weather": 0.25, "viewpoint": 0.45, "composition": 0.1}
_DESCRIBED_SHARE, _FAMOUS_SHARE = 0.45, 0.2
_MOST_CANDIDATES = 7
_TRIES = 50


@dataclass(frozen=True)
class _Clause:
    """Some words, and the fields of a brief that they state."""

    text: str
    fields: dict[str, Any]


def generated_examples(vocabulary: Vocabulary, total: int, seed: int) -> list[Brief]:
    """Briefs with distinct texts. Any run of them is balanced over categories, seasons, lights and views."""
    writer, texts = _Writer(vocabulary, random.Random(seed)), set[str]()
    return [writer.unseen(texts) for _ in range(total)]


class _Writer:
    def __init__(self, vocabulary: Vocabulary, rng: random.Random) -> None:
        self._vocabulary, self._rng = vocabulary, rng
        self._phrasings = self._deck([Phrasing(vocabulary, language, rng) for language in LANGUAGES])
        self._categories = self._deck([*vocabulary.ids("category"), AMBIGUOUS, AMBIGUOUS, OFF_DOMAIN])
        self._decks = {
            field: self._deck(vocabulary.ids(field)) for field in (*_STATED, "element", "relation")
        }

    def unseen(self, texts: set[str]) -> Brief:
        category, say = next(self._categories), next(self._phrasings)
        for _ in range(_TRIES):
            brief = self._off_domain(say) if category == OFF_DOMAIN else self._garden(category, say)
            if brief.text not in texts:
                texts.add(brief.text)
                return brief
        raise PartiError(f"The vocabulary has too few phrases for more than {len(texts):,} examples.")

    def _deck(self, cards: Sequence[Card]) -> Iterator[Card]:
        """Deals every card once before any comes again."""
        while cards:
            yield from self._rng.sample(cards, len(cards))

    def _chance(self, share: float) -> bool:
        return self._rng.random() < share

    def _off_domain(self, say: Phrasing) -> Brief:
        thing = say.one_of("\n".join(self._vocabulary.words[role] for role in UNRELATED))
        clauses = [say.frame("other", thing) if thing and self._chance(0.8) else say.frame("unrelated")]
        for field in ("element", "light", "season"):
            if (ids := self._vocabulary.ids(field)) and self._chance(0.2):
                clauses.append(say.term(self._rng.choice(ids)))
        return Brief(say.frame("comma").join(clauses), OFF_DOMAIN)

    def _garden(self, category: str, say: Phrasing) -> Brief:
        subject = self._vague(say) if category == AMBIGUOUS else self._building(category, say)
        elements = self._elements(category)
        refused = elements[: self._rng.choice([0, 0, 0, 0, 1, 1, 2])]
        wanted = elements[len(refused) :][: self._rng.choice([0, 1, 1, 2, 2, 3, 3, 4])]
        clauses: list[_Clause] = []
        if wanted and self._chance(0.2):
            subject, *clauses = self._placed(subject, wanted.pop(), say)
        clauses += [*self._furnishing(wanted, refused, say), *self._setting(category, say)]
        if self._chance(0.5):
            self._rng.shuffle(clauses)
        clauses.insert(self._rng.randint(0, len(clauses)) if self._chance(0.25) else 0, subject)
        fields: dict[str, Any] = {}
        for clause in clauses:  # so lists follow the text, and a model can copy them in one pass
            for name, value in clause.fields.items():
                fields[name] = (*fields.get(name, ()), *value) if isinstance(value, list) else value
        return Brief(say.frame("comma").join(clause.text for clause in clauses), **fields)

    def _vague(self, say: Phrasing) -> _Clause:
        """A noun that several categories fit, or no building at all."""
        vocabulary = self._vocabulary
        noun = self._rng.choice([*vocabulary.ids("type"), *filter(say.can_say, vocabulary.ids("noun"))])
        fitting = verdict_on([noun], vocabulary).fitting
        if len(fitting) == 1 or self._chance(0.15):
            return _Clause(say.frame("scene"), {})
        candidates = fitting[:_MOST_CANDIDATES] if len(fitting) < len(vocabulary.of("category")) else ()
        return _Clause(say.frame("subject", say.term(noun)), {"candidates": candidates})

    def _building(self, category: str, say: Phrasing) -> _Clause:
        vocabulary, term = self._vocabulary, self._vocabulary.terms[category]
        landmarks = [landmark.id for landmark in vocabulary.of("landmark") if landmark.parent == category]
        if landmarks and self._chance(_FAMOUS_SHARE):
            landmark = self._rng.choice(landmarks)
            return _Clause(
                say.frame("famous", say.term(landmark)), {"category": category, "landmark": landmark}
            )
        noun, *form = self._description(term, say) if self._chance(_DESCRIBED_SHARE) else [category]
        if self._chance(0.2):
            details = [*vocabulary.of("modifier"), *vocabulary.of("corner")]
            details = [detail for detail in details if detail.parent in (None, term.parent)]
            details += [trait for trait in vocabulary.of("trait") if trait.bays and not term.sides]
            for detail in islice(self._deck(details), 1):
                if detail.id not in form and self._settles(category, [noun, *form, detail.id]):
                    form.append(detail.id)
        fields: dict[str, Any] = {"category": category}
        for trait in (vocabulary.terms[id] for id in form):
            stated = {name: getattr(trait, name) for name in COUNTS}
            fields |= {
                name: count for name, count in stated.items() if count not in (None, getattr(term, name))
            }
            if trait.field == "corner":
                fields["corner"] = trait.id
        fields["modifiers"] = [id for id in form if vocabulary.terms[id].field == "modifier"]
        name = say.term(noun)
        return _Clause(
            say.frame("subject", say.frame("described", form=say.listed(form), noun=name) if form else name),
            fields,
        )

    def _description(self, category: Term, say: Phrasing) -> list[str]:
        """A noun and traits that, by the vocabulary's own rules, mean this category and no other."""
        vocabulary, choice = self._vocabulary, self._rng.choice
        nouns = {*vocabulary.ids("type"), *vocabulary.ids("noun")}
        for rule in islice(self._deck([*category.when, *category.likely]), _TRIES):
            cues = [choice(part.split("|")) for part in rule.split() if not part.startswith("-")]
            fitting = [noun.id for noun in vocabulary.of("noun") if category.parent in noun.types]
            noun = next((id for id in cues if id in nouns), choice([str(category.parent), *fitting]))
            form = [choice(vocabulary.family(id)) for id in cues if id not in nouns]
            form += self._rng.sample(category.traits, self._chance(0.4))
            stated = [noun, *dict.fromkeys(self._rng.sample(form, len(form)))]
            if all(map(say.can_say, stated)) and self._settles(category.id, stated):
                return stated
        return [category.id]

    def _settles(self, category: str, stated: Sequence[str]) -> bool:
        return verdict_on(stated, self._vocabulary).fitting == (category,)

    def _elements(self, category: str) -> list[str]:
        """Some elements, none of which is a kind of another, or needed by another or by the building."""
        vocabulary = self._vocabulary
        chosen: list[str] = []
        taken = {vocabulary.terms[category].needs} if category in vocabulary.terms else set()
        for id in islice(self._decks["element"], 6):
            kin = {id, vocabulary.terms[id].parent, vocabulary.terms[id].needs} - {None}
            if id not in taken and kin.isdisjoint(chosen):
                chosen.append(id)
                taken |= kin
        return chosen

    def _placed(self, subject: _Clause, element: str, say: Phrasing) -> list[_Clause]:
        """The subject, and any further clause that says where the element is."""
        relation = next(self._decks["relation"], None)
        if relation is None or not (word := say.relation(relation)):
            return [subject]
        words = {"relation": word, "element": say.term(element)}
        if self._chance(0.5):
            fields = {"wanted": [element], "relations": [Relation(BUILDING, relation, element)]}
            return [_Clause(say.frame("placed", subject=subject.text, **words), subject.fields | fields)]
        fields = {"wanted": [element], "relations": [Relation(element, relation, BUILDING)]}
        return [subject, _Clause(say.frame("around", **words), fields)]

    def _furnishing(self, wanted: list[str], refused: list[str], say: Phrasing) -> Iterator[_Clause]:
        if wanted and refused and self._chance(0.25):
            text = say.frame("swapped", wanted=say.term(wanted[0]), unwanted=say.listed(refused, "or"))
            yield _Clause(text, {"wanted": wanted[:1], "unwanted": refused})
            wanted, refused = wanted[1:], []
        cut = self._rng.randint(0, len(wanted))
        for ids in filter(None, (wanted[:cut], wanted[cut:])):
            yield _Clause(say.frame("wanted", say.listed(ids)), {"wanted": ids})
        if refused:
            yield _Clause(say.frame("unwanted", say.listed(refused, "or")), {"unwanted": refused})

    def _setting(self, category: str, say: Phrasing) -> Iterator[_Clause]:
        clashing: set[str] = set()
        for field, share in _STATED.items():
            for id in islice(self._decks[field], self._chance(share)):
                clashing.update(self._vocabulary.terms[id].clashes)
                if id not in clashing:
                    text = say.frame("time" if field in SETTINGS else "view", say.term(id))
                    yield _Clause(text, {field: [id] if field == "composition" else id})
        if category != AMBIGUOUS and self._chance(0.1):
            second = self._rng.choice(self._vocabulary.ids("category"))
            yield _Clause(say.frame("second", say.term(second)), {"second": second})
        if self._chance(0.06):
            emphasis = self._rng.choice(["form", "setting"])
            yield _Clause(say.frame(emphasis), {"emphasis": emphasis})
        if self._chance(0.1):
            yield _Clause(say.frame("aside"), {})
