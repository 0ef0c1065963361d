"""The phrases found in a text, and ways to look along them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from parti.gardens.brief.phrases import COLON, COMMA, STOP, is_hanzi
from parti.gardens.brief.vocabulary import Term

BREAKS = (COMMA, STOP, COLON)
BUILDING_FIELDS = ("type", "noun", "category", "landmark")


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


def in_clause(tokens: Iterable[Token]) -> Iterator[Token]:
    return takewhile(lambda token: not token.plays(*BREAKS), tokens)


def before(tokens: Sequence[Token], position: int) -> list[Token]:
    """The tokens of the clause that end by a position, nearest first."""
    return list(in_clause(token for token in reversed(tokens) if token.end <= position))


def after(tokens: Sequence[Token], position: int) -> list[Token]:
    """The tokens of the clause that start from a position, nearest first."""
    return list(in_clause(token for token in tokens if token.start >= position))
