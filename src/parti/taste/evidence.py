"""What jurors said about designs, for one criterion. Designs are rows of a `Space`."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Pick:
    """The answer to a ballot: one design, several in no order, or none for no preference."""

    juror: int
    shown: tuple[int, ...]  # in the order shown
    picked: tuple[int, ...]
    shuffled: bool = False  # Parti chose that order, so it cannot be a file's way of listing the winner


@dataclass(frozen=True, slots=True)
class Rating:
    """A mark on the juror's own scale; higher is better."""

    juror: int
    design: int
    value: float


@dataclass(frozen=True)
class Evidence:
    """Picks and ratings, each oldest first."""

    picks: Sequence[Pick] = ()
    ratings: Sequence[Rating] = ()

    @property
    def size(self) -> int:
        return len(self.picks) + len(self.ratings)
