"""Parameters and measures as arrays, one value a design."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from parti.study.generator import Value
from parti.taste.space import Block

Kind = Literal["parameters", "measures"]
_WORDS_LEARNED = 24  # rarer words say nothing about other designs


@dataclass(frozen=True)
class Column:
    """One parameter or measure. A design has a number, a word, or neither."""

    name: str
    kind: Kind
    numbers: NDArray[np.float64]  # NaN where there is no number
    words: tuple[str, ...] = ()  # commonest first
    word_of: NDArray[np.intp] | None = None  # a place in `words`, or -1

    @property
    def varies(self) -> bool:
        """Whether any two designs differ in it."""
        values = self.on_one_axis()[0]
        return bool(np.fmin.reduce(values) < np.fmax.reduce(values))

    def on_one_axis(self) -> tuple[NDArray[np.float64], tuple[str, ...]]:
        """For plotting: the numbers or, if most values are words, their places among the words returned."""
        if self.word_of is None or (self.word_of >= 0).sum() < np.isfinite(self.numbers).sum():
            return self.numbers, ()
        return np.where(self.word_of >= 0, self.word_of, np.nan), self.words


def columns_of(rows: Sequence[Mapping[str, Value]], kind: Kind) -> list[Column]:
    """A column for each name that any row has, in the order they first appear."""
    names = dict.fromkeys(chain.from_iterable(dict.fromkeys(map(tuple, rows))))
    return [_column(name, kind, [row.get(name) for row in rows]) for name in names]


def block_of(columns: Sequence[Column], kind: Kind, count: int) -> Block:
    """The columns as taste takes them: each word becomes a 0/1 column such as "Orientation=South"."""
    named: dict[str, NDArray[np.float64]] = {}
    for column in columns:
        numbered = ~np.isnan(column.numbers)
        if numbered.any():
            named[column.name] = column.numbers
        if column.word_of is not None:
            known = numbered | (column.word_of >= 0)
            for place, word in enumerate(column.words[:_WORDS_LEARNED]):
                named[f"{column.name}={word}"] = np.where(known, column.word_of == place, np.nan)
    return Block(kind, tuple(named), np.column_stack(list(named.values())) if named else np.zeros((count, 0)))


def _column(name: str, kind: Kind, values: list[Value | None]) -> Column:
    if str not in set(map(type, values)):
        return Column(name, kind, np.array(values, dtype=float))
    words = tuple(word for word, _ in Counter(v for v in values if isinstance(v, str)).most_common())
    places: dict[Value | None, int] = {word: place for place, word in enumerate(words)}
    numbers = np.array([None if isinstance(value, str) else value for value in values], dtype=float)
    return Column(name, kind, numbers, words, np.array([places.get(value, -1) for value in values]))
