"""The records that a study holds. Paths in them are relative to the study's folder."""

from dataclasses import dataclass, field
from typing import Literal

from parti.study.generator import Parameters, Value

LIKING = "liking"
QUESTIONS = {
    LIKING: "Which do you like best?",
    "simplicity": "Which is the simplest?",
    "complexity": "Which is the most complex?",
    "practicality": "Which is the most practical?",
}
MAX_SHOWN = 12
Mark = Literal["favourite", "dismissed"]


@dataclass(frozen=True, slots=True)
class Origin:
    """How a design was made: by a generator, or from a file of the user's."""

    generator: str = ""
    seed: int = 0
    setting: str = ""
    source: str = ""  # the file's name
    remark: str = ""  # a table's description, or why the design was suggested


@dataclass(frozen=True, slots=True)
class Draft:
    """A design about to be added. Its pictures and files are already in the study's folder."""

    name: str
    pictures: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    model: str | None = None  # the GLB that the 3D view shows
    parameters: Parameters = field(default_factory=dict)
    measures: dict[str, Value] = field(default_factory=dict)
    origin: Origin = Origin()
    recipe: str = ""  # identifies what it was made from, so that a repeated batch can skip it
    named_by: Literal["user", "file", "row"] = "user"  # how far its name identifies it


@dataclass(frozen=True, slots=True)
class Design:
    """One option. `measures` includes those computed from its first picture."""

    id: int
    name: str
    pictures: list[str]
    files: list[str]
    model: str | None
    parameters: Parameters
    measures: dict[str, Value]
    origin: Origin

    @property
    def stored(self) -> list[str]:
        """Everything in the study's folder that belongs to it."""
        return [*self.pictures, *self.files, *filter(None, [self.model])]


@dataclass(frozen=True, slots=True)
class Ballot:
    """Designs shown together. `picked` is None until it is answered, and empty for no preference."""

    juror: str
    criterion: str
    shown: tuple[int, ...]  # design ids, in the order shown
    picked: tuple[int, ...] | None = None
    round: int | None = None
    id: int = 0
    answered_at: str = ""


@dataclass(frozen=True, slots=True)
class Rating:
    """A juror's number for a design, on the juror's own scale."""

    juror: str
    criterion: str
    design: int
    value: float


@dataclass(frozen=True, slots=True)
class Round:
    """A fixed set of ballots in which every juror sees every entry `showings` times."""

    criterion: str
    designs: tuple[int, ...]
    size: int
    showings: int
    seed: int
    same_for_all: bool = False  # a questionnaire; otherwise each juror has their own order and groups
    closed: bool = False
    id: int = 0
