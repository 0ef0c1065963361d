"""The phrases found in a text, and ways to look along them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile

from parti.gardens.brief.phrases import COLON, COMMA, STOP, is_hanzi
from parti.gardens.brief.vocabulary import Term

BREAKS = (COMMA, STOP, COLON)
BUILDING_FIELDS = ("type", "noun", "category", "landmark")
HORIZON = 40  # tokens. No rule looks further, so reading takes linear time.


@dataclass(frozen=True, eq=False)
class Token:
    """A phrase of the vocabulary, or a mark. Positions count units."""

    start: int
    end: int
    text: str
    terms: tuple[Term, ...] = ()
    roles: frozenset[str] = frozenset()  # keys of the vocabulary's words, a mark, "after" or "absent"
    denied: tuple[Term, ...] = ()  # what it means only when it is ruled out
    gap: int = 0  # unknown units since the token before
    loose: bool = False  # it has gaps, and lies over other tokens
    guess: str = ""  # the phrase that the text was taken to be a slip for

    def plays(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    def ids(self, *fields: str) -> list[str]:
        return [term.id for term in self.terms if term.field in fields]

    @property
    def is_building(self) -> bool:
        """A modifier with a parent, like the mandarin-duck hall, names a building too."""
        return any(
            term.field in BUILDING_FIELDS or (term.field == "modifier" and term.parent) for term in self.terms
        )

    @property
    def is_element(self) -> bool:
        return bool(self.ids("element"))

    @property
    def is_thing(self) -> bool:
        return self.is_building or self.is_element

    @property
    def is_chinese(self) -> bool:
        return is_hanzi(self.text)


def _in_clause(tokens: Iterable[Token]) -> list[Token]:
    return list(takewhile(lambda token: not token.plays(*BREAKS), tokens))


def _first_from(tokens: Sequence[Token], position: int) -> int:
    return bisect_left(tokens, position, key=lambda token: token.start)


def place_of(tokens: Sequence[Token], token: Token) -> int:
    return _first_from(tokens, token.start)


def before(tokens: Sequence[Token], position: int) -> list[Token]:
    """The tokens of the clause that end by a position, nearest first."""
    end = bisect_right(tokens, position, key=lambda token: token.end)
    return _in_clause(reversed(tokens[max(end - HORIZON, 0) : end]))


def after(tokens: Sequence[Token], position: int) -> list[Token]:
    """The tokens of the clause that start from a position, nearest first."""
    start = _first_from(tokens, position)
    return _in_clause(tokens[start : start + HORIZON])


def between(tokens: Sequence[Token], start: int, end: int) -> list[Token]:
    """The tokens that start from one position and before another, whatever their clause."""
    first = _first_from(tokens, start)
    return [token for token in tokens[first : first + HORIZON] if token.start < end]
