"""The named parameters and measures that a score follows."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np

from parti.taste.arrays import Floats
from parti.taste.bases import TableBasis
from parti.taste.prediction import Belief
from parti.taste.space import Space

Shape = Literal["more", "less", "peaks in the middle", "dips in the middle"]

MAX_DRIVERS = 6
WEAKEST_DRIVER = 0.12
FALSE_DRIVERS = 0.05  # the chance allowed, over all columns, that a driver has the wrong sign
DISTINCT = 0.3  # of a column's spread, the least that the drivers so far must leave unexplained


@dataclass(frozen=True)
class Driver:
    """A parameter or measure that the score follows."""

    name: str
    strength: float  # about a correlation with the score; positive for "more" and "peaks in the middle"
    shape: Shape


def find_drivers(space: Space, belief: Belief) -> tuple[Driver, ...]:
    """The drivers of a belief about `space.sample`, strongest first."""
    labels, table = _candidates(space)
    if not labels:
        return ()
    scores = belief.mean - belief.mean.mean()
    chosen = _select(table, scores / np.linalg.norm(scores), belief)
    strengths = (np.linalg.lstsq(table[:, chosen], scores)[0] / np.linalg.norm(scores)).clip(-1, 1)
    effects = {labels[column]: float(strength) for column, strength in zip(chosen, strengths, strict=True)}
    drivers = [
        _describe(name, effects.get((name, "slope"), 0.0), effects.get((name, "peak"), 0.0))
        for name in dict.fromkeys(name for name, _ in effects)
    ]
    return tuple(sorted(drivers, key=lambda driver: -abs(driver.strength)))


def _candidates(space: Space) -> tuple[list[tuple[str, str]], Floats]:
    """A slope and a peak for each named column, centred and of unit length."""
    labels: list[tuple[str, str]] = []
    columns: list[Floats] = [np.zeros((len(space.sample), 0))]
    for block, basis in zip(space.blocks, space.bases, strict=True):
        if isinstance(basis, TableBasis):
            values = block.values[space.sample]
            scaled = basis.scaling(values)
            names = [block.columns[column] for column in basis.scaling.varying]
            labels += [(name, "slope") for name in names]
            labels += [(names[column], "peak") for column in basis.bends.columns]
            columns += [scaled, -basis.bends(scaled, basis.known(values))]
    table = np.hstack(columns)
    table -= table.mean(axis=0)
    return labels, table / np.maximum(np.linalg.norm(table, axis=0), 1e-9)


def _select(table: Floats, direction: Floats, belief: Belief) -> list[int]:
    """Add one column at a time, so that mere correlates are left out."""
    sure = NormalDist().inv_cdf(1 - FALSE_DRIVERS / 2 / table.shape[1])
    chosen: list[int] = []
    while len(chosen) < MAX_DRIVERS:
        lengths = np.linalg.norm(table, axis=0)
        units = table / np.maximum(lengths, 1e-9)
        strengths = np.abs(direction @ units)
        doubts = np.sqrt(((belief.loadings.T @ units) ** 2).sum(axis=0) + belief.alone @ units**2)
        certain = np.abs(belief.mean @ units) > sure * doubts
        supported = (lengths > DISTINCT) & (strengths > WEAKEST_DRIVER) & certain
        if not supported.any():
            break
        chosen.append(best := int(np.argmax(strengths.round(6) * supported)))
        table = table - np.outer(units[:, best], units[:, best] @ table)
    return chosen


def _describe(name: str, slope: float, peak: float) -> Driver:
    strength = min(float(np.hypot(slope, peak)), 1.0)
    # The turn must lie well inside the range; more so for a dip, as picks say little of the worst.
    if peak > 0.5 * abs(slope):
        return Driver(name, strength, "peaks in the middle")
    if -peak > 0.8 * abs(slope):
        return Driver(name, -strength, "dips in the middle")
    return Driver(name, strength, "more") if slope > 0 else Driver(name, -strength, "less")
