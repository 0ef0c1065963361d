"""What a generator provides. With it come picking, the map, suggestions, sliders and export."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    from PIL.Image import Image

    from parti.geometry.scene import Scene

Value = float | str
Parameters = dict[str, Value]


@dataclass(frozen=True)
class Measure:
    """A named number about a design."""

    name: str
    unit: str
    meaning: str


@dataclass(frozen=True)
class Parameter:
    """One input of a generator: a number from `low` to `high`, or one of `choices`."""

    name: str
    meaning: str
    default: Value
    low: float = 0.0
    high: float = 0.0
    step: float = 0.0  # 1 for whole numbers
    unit: str = ""
    choices: tuple[str, ...] = ()
    group: str = ""  # the heading that its slider stands under


@dataclass(frozen=True)
class Made:
    """A finished design, ready to be stored."""

    pictures: list["Image"]
    files: dict[str, bytes]  # by suffix, such as ".glb"
    measures: dict[str, float]
    notes: list[str] = field(default_factory=list)


class Generator(Protocol):
    """Makes a design from parameters and a seed, and can vary one.

    Methods raise `PartiError` for parameters that give no valid design; `sample` and `vary` return none such.
    `setting` is JSON that designs inherit and that is never varied, such as the user's plan outline.
    """

    name: str
    parameters: tuple[Parameter, ...]
    brief: tuple[str, ...]  # the parameters that are the user's to set, such as size; suggestions keep them
    measures: tuple[Measure, ...]
    views: tuple[str, ...]  # the ways `scene` can colour a design; the first is the plain one
    export_suffixes: tuple[str, ...]

    def sample(self, rng: "np.random.Generator", fixed: Mapping[str, Value], setting: str) -> Parameters:
        """Random parameters that keep the values in `fixed`."""

    def vary(
        self, parameters: Parameters, strength: float, rng: "np.random.Generator", setting: str
    ) -> Parameters:
        """Parameters near the given ones: barely changed at strength 0, unrelated at 1."""

    def measure(self, parameters: Parameters, seed: int, setting: str) -> dict[str, float]:
        """The measures that need no picture. Suggesting calls this thousands of times."""

    def scene(self, parameters: Parameters, seed: int, setting: str, view: str) -> "Scene":
        """The 3D model."""

    def make(self, parameters: Parameters, seed: int, setting: str) -> Made:
        """The pictures, files and measures."""

    def export(self, parameters: Parameters, seed: int, setting: str, suffix: str) -> bytes:
        """The design as a file of one of `export_suffixes`."""
