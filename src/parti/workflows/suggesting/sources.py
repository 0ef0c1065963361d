"""Where candidates come from: a generator, or the ranges of an imported table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from parti.errors import PartiError
from parti.study.generator import Generator, Parameters, Value
from parti.study.records import Design
from parti.taste.suggest_surrogate import Surrogate
from parti.workflows.columns import Column, Kind, block_of, columns_of

_SURROGATE_ROWS = 1500
_MOST_DECIMALS = 3


@dataclass(frozen=True)
class Candidate:
    """A design that has not been made yet."""

    parameters: Parameters
    seed: int
    measures: Mapping[str, Value]


class Source(Protocol):
    """Proposes parameters, and says what measures they would give."""

    parameter_names: Sequence[str]
    measure_names: Sequence[str]
    brief: Sequence[str]  # parameters that are never searched
    likeness: Sequence[Kind]  # what tells two designs apart
    seed_lays_out: bool  # so that designs of one seed look alike, whatever their parameters
    units: Mapping[str, str]  # of every parameter and measure
    choices: Mapping[str, Sequence[Value]]  # of the parameters that are words

    def sample(self, rng: np.random.Generator, fixed: Mapping[str, Value]) -> Parameters:
        """Random parameters that keep `fixed`."""

    def vary(self, parameters: Parameters, strength: float, rng: np.random.Generator) -> Parameters:
        """Parameters near these."""

    def measured(self, proposals: Sequence[tuple[Parameters, int]]) -> list[Candidate]:
        """The proposals of parameters and seed that are valid, with their measures."""


class GeneratorSource:
    """A generator's own sampling and exact measures."""

    def __init__(self, generator: Generator, setting: str) -> None:
        self._generator, self._setting = generator, setting
        self.parameter_names: Sequence[str] = [parameter.name for parameter in generator.parameters]
        self.measure_names: Sequence[str] = [measure.name for measure in generator.measures]
        self.brief: Sequence[str] = generator.brief
        is_frame = generator.name == "frames"  # whose seed and many of whose parameters hardly show
        self.likeness: Sequence[Kind] = ("measures",) if is_frame else ("parameters", "measures")
        self.seed_lays_out = not is_frame
        self.units: Mapping[str, str] = {each.name: each.unit for each in generator.parameters} | {
            each.name: each.unit for each in generator.measures
        }
        self.choices: Mapping[str, Sequence[Value]] = {
            p.name: p.choices for p in generator.parameters if p.choices
        }

    def sample(self, rng: np.random.Generator, fixed: Mapping[str, Value]) -> Parameters:
        return self._generator.sample(rng, fixed, self._setting)

    def vary(self, parameters: Parameters, strength: float, rng: np.random.Generator) -> Parameters:
        return self._generator.vary(parameters, strength, rng, self._setting)

    def measured(self, proposals: Sequence[tuple[Parameters, int]]) -> list[Candidate]:
        candidates = []
        for parameters, seed in proposals:
            try:
                candidates.append(
                    Candidate(parameters, seed, self._generator.measure(parameters, seed, self._setting))
                )
            except PartiError:
                continue  # holding some parameters fixed can make a variation invalid
        return candidates


class TableSource:
    """Rows within the ranges of an imported study, as finely as it was written. Measures are estimates."""

    def __init__(
        self,
        designs: Sequence[Design],
        measures: Sequence[Column],
        rows: Sequence[int],
        units: Mapping[str, str],
    ) -> None:
        self._columns = columns_of([design.parameters for design in designs], "parameters")
        self._ranges = {column.name: _range(column) for column in self._columns if not column.words}
        self.choices: Mapping[str, Sequence[Value]] = {
            column.name: [*column.words, *np.unique(column.numbers[~np.isnan(column.numbers)]).tolist()]
            for column in self._columns
            if column.words
        }
        self.parameter_names: Sequence[str] = [column.name for column in self._columns]
        known = [column for column in measures if not np.isnan(column.numbers[rows]).all()]
        self.measure_names: Sequence[str] = [column.name for column in known]
        self.brief: Sequence[str] = ()
        self.likeness: Sequence[Kind] = ("parameters", "measures")
        self.seed_lays_out = False
        self.units: Mapping[str, str] = {
            name: units.get(f"out:{name}", "") for name in self.measure_names
        } | {name: units.get(f"in:{name}", "") for name in self.parameter_names}
        some = np.unique(np.linspace(0, len(designs) - 1, _SURROGATE_ROWS).astype(int))
        block = block_of(self._columns, "parameters", len(designs))
        self._inputs = block.columns
        outputs = np.array([column.numbers[rows] for column in known]).reshape(len(known), len(designs)).T
        self._surrogate = Surrogate(block.values[some], outputs[some])

    def sample(self, rng: np.random.Generator, fixed: Mapping[str, Value]) -> Parameters:
        return {name: self._random(name, rng) for name in self.parameter_names} | dict(fixed)

    def vary(self, parameters: Parameters, strength: float, rng: np.random.Generator) -> Parameters:
        varied: Parameters = {}
        for name in self.parameter_names:
            value = parameters.get(name)
            if name in self._ranges and isinstance(value, float | int):
                low, high, decimals = self._ranges[name]
                varied[name] = (
                    round(min(max(value + strength * (high - low) * rng.normal(), low), high), decimals) + 0.0
                )
            else:
                varied[name] = self._random(name, rng) if value is None or rng.random() < strength else value
        return varied

    def measured(self, proposals: Sequence[tuple[Parameters, int]]) -> list[Candidate]:
        block = block_of(
            columns_of([row for row, _ in proposals], "parameters"), "parameters", len(proposals)
        )
        given = dict(zip(block.columns, block.values.T, strict=True))
        inputs = np.column_stack([given.get(name, np.zeros(len(proposals))) for name in self._inputs])
        return [
            Candidate(parameters, 0, dict(zip(self.measure_names, estimates, strict=True)))
            for (parameters, _), estimates in zip(proposals, self._surrogate(inputs).tolist(), strict=True)
        ]

    def _random(self, name: str, rng: np.random.Generator) -> Value:
        if name in self.choices:
            return self.choices[name][int(rng.integers(len(self.choices[name])))]
        low, high, decimals = self._ranges[name]
        return min(max(round(rng.uniform(low, high), decimals), low), high) + 0.0


def _range(column: Column) -> tuple[float, float, int]:
    """The least and greatest value, and how many decimals the values have. Whole numbers stay whole."""
    values = np.unique(column.numbers[~np.isnan(column.numbers)])
    finest = _MOST_DECIMALS + max(0, -int(np.floor(np.log10(np.ptp(values) or 1))))
    decimals = next(
        (d for d in range(finest) if np.allclose(values.round(d), values, rtol=1e-9, atol=0)), finest
    )
    return float(values[0]), float(values[-1]), decimals
