"""Finds the vocabulary's phrases in a text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from parti.gardens.brief import spelling
from parti.gardens.brief.phrases import MARKS, PAUSE, STOP, is_hanzi, key_of, parse_phrases, split_units
from parti.gardens.brief.senses import in_context
from parti.gardens.brief.tokens import Token
from parti.gardens.brief.vocabulary import OUTSIDE, Term, Vocabulary

_LONGEST = 10  # units in a phrase
_WIDEST_GAP = 6  # units
_FAME = 2  # lets the Yanyu Hall outweigh a hall in yanyu, misty rain
_SHORTEST_HOMOPHONE = 3  # characters: too many pairs sound alike by chance

# A term with the key that listed the phrase ("say", "after", "denied", "absent"), or no term and a role.
_Sense = tuple[Term | None, str]
_Spans = dict[str, list[tuple[int, int]]]


@dataclass(frozen=True)
class Scan:
    tokens: list[Token]  # in order, none overlapping, the last a full stop
    loose: list[Token]  # in order


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._senses: dict[str, list[_Sense]] = defaultdict(list, {mark: [(None, mark)] for mark in MARKS})
        self._gapped: list[tuple[list[set[str]], _Sense]] = []
        words: set[str] = set()
        for phrases, sense in _entries(vocabulary):
            for phrase in parse_phrases(phrases, vocabulary.shorthand):
                words.update(
                    word for part in phrase for text in part for word in text.split() if word.isascii()
                )
                parts = [set(map(key_of, part)) for part in phrase]
                if len(parts) > 1:
                    self._gapped.append((parts, sense))
                else:
                    for key in parts[0]:
                        self._senses[key].append(sense)
        self._words = dict.fromkeys(sorted({*words, *(word + "s" for word in words)}))
        self._by_sound: dict[str, list[str]] = defaultdict(list)
        for key in sorted(self._senses):
            if 1 < len(key) <= _LONGEST and all(map(is_hanzi, key)):
                for sound in spelling.sounds(key):
                    self._by_sound[sound].append(key)
        self._by_blank: dict[str, list[str]] = defaultdict(list)
        for key in sorted(self._senses):
            if len(key) >= _SHORTEST_HOMOPHONE and is_hanzi(key) and self._senses[key][0][0]:
                for blanked in _blanked(key):
                    self._by_blank[blanked].append(key)

    def scan(self, text: str) -> Scan:
        """Of all the ways to cut the text into phrases, the one with the longest phrases."""
        units = [*split_units(text), STOP]
        plain = [unit if is_hanzi(unit) else spelling.toneless(unit) for unit in units]
        fixed = [spelling.corrected(word, self._words.keys()) if word.isascii() else word for word in plain]
        keys = [key_of(word) for word in fixed]
        spans: _Spans = defaultdict(list)
        best: list[tuple[float, Token | None]] = [(0.0, None)]
        for end in range(1, len(units) + 1):
            options: list[tuple[float, Token | None]] = []
            for start in range(end - 1, max(end - _LONGEST, 0) - 1, -1):
                part = slice(start, end)
                spans["".join(keys[part])].append((start, end))
                for weight, matched, guess in self._matches(
                    units[part], plain[part], fixed[part], keys[part]
                ):
                    senses = (sense for key in matched for sense in self._senses[key])
                    token = replace(_token(start, end, units, senses), guess=guess)
                    options.append((best[start][0] + weight, token))
            best.append(max([*options, (best[-1][0], None)], key=lambda option: option[0]))
        tokens = in_context(_traced([token for _, token in best]), self._vocabulary)
        return Scan(tokens, sorted(self._loose(units, spans, tokens), key=lambda token: token.start))

    def _matches(
        self, units: list[str], plain: list[str], fixed: list[str], keys: list[str]
    ) -> Iterator[tuple[float, list[str], str]]:
        """The weight, the phrases, and the correction if one was needed."""
        written, as_typed, count = "".join(plain), "".join(map(key_of, plain)), len(units)
        if (homophones := self._by_sound.get(written)) and all(map(spelling.ends_like_pinyin, plain)):
            given = spelling.tones("".join(units))
            toned = [key for key in homophones if spelling.has_tones(key, given)]
            if count > 1 or given or self._is_pinyin(written, homophones):
                yield len(homophones[0]) ** 2, toned or homophones, ""
        if as_typed in self._senses:
            famous = any(term and term.field == "landmark" for term, _ in self._senses[as_typed])
            yield count**2 + _FAME * famous, [as_typed], ""
        elif "".join(keys) in self._senses:
            yield count**2, ["".join(keys)], " ".join(fixed)
        elif count >= _SHORTEST_HOMOPHONE and all(map(is_hanzi, units)):
            for key in (key for blanked in _blanked(written) for key in self._by_blank.get(blanked, ())):
                if spelling.sounds(key) & spelling.sounds(written):
                    yield (count - 0.6) ** 2, [key], key

    def _is_pinyin(self, word: str, homophones: list[str]) -> bool:
        """An English word is not, unless it spells a category: banting is a diet, but here it is 半亭."""
        terms = (term for key in homophones for term, _ in self._senses[key] if term)
        is_category = any(term.field == "category" for term in terms)
        return word not in self._senses and (is_category or not spelling.is_english(word))

    def _loose(self, units: list[str], spans: _Spans, tokens: list[Token]) -> Iterator[Token]:
        closed = [token for token in tokens if token.plays("ignored") or token.ids("landmark")]
        hidden = {place for token in closed for place in range(token.start, token.end)}
        marks = {token.start for token in tokens if token.plays(*MARKS) and not token.plays(PAUSE)}
        present = set(spans)
        for parts, sense in self._gapped:
            found = [
                {span for key in part & present for span in spans[key] if not hidden >= {*range(*span)}}
                for part in parts
            ]
            reached = found[0]
            for following in found[1:]:
                ends = dict(sorted(following))
                reached = {
                    (start, ends[resume])
                    for start, middle in reached
                    for resume in range(middle, middle + _WIDEST_GAP + 1)
                    if resume in ends and marks.isdisjoint(range(middle, resume))
                }
            for start, end in dict(sorted(reached, reverse=True)).items():
                yield replace(_token(start, end, units, [sense]), loose=True)


@cache
def lexicon_of(vocabulary: Vocabulary) -> Lexicon:
    return Lexicon(vocabulary)


def _entries(vocabulary: Vocabulary) -> Iterator[tuple[str, _Sense]]:
    for term in vocabulary.terms.values():
        id = term.id if "_" in term.id and term.field != "landmark" else ""
        yield f"{term.english}, {term.chinese}, {id}", (term, "say")
        for key in ("say", "after", "denied", "absent"):
            yield getattr(term, key), (term, key)
        if term.field == "element":
            yield f"{term.english}less", (term, "absent")
    for role, phrases in vocabulary.words.items():
        yield phrases, (None, role)


def _blanked(characters: str) -> list[str]:
    return [f"{characters[:place]}?{characters[place + 1 :]}" for place in range(len(characters))]


def _token(start: int, end: int, units: list[str], senses: Iterable[_Sense]) -> Token:
    senses = list(senses)
    terms = {term.id: term for term, key in senses if term and key != "denied"}
    denied = tuple(term for term, key in senses if term and key == "denied")
    text = ("" if is_hanzi(units[end - 1]) else " ").join(units[start:end])
    roles = frozenset(key for _, key in senses if not (terms and key in OUTSIDE))
    return Token(start, end, text, tuple(terms.values()), roles, denied)


def _traced(ending_at: list[Token | None]) -> list[Token]:
    tokens, position = [], len(ending_at) - 1
    while position:
        if token := ending_at[position]:
            tokens.append(token)
        position = token.start if token else position - 1
    tokens.reverse()
    ends = [0, *(token.end for token in tokens)]
    return [replace(token, gap=token.start - end) for token, end in zip(tokens, ends, strict=False)]
