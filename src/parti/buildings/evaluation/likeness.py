"""How like real buildings a set of samples is: one distance, and precision and coverage."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from parti.buildings.volume import Floats, Indices

# The least difference that counts as one unit, where the real buildings hardly differ.
SPACE = {
    "floor_area": 10.0, "storeys": 0.5, "rooms": 1.0, "room_height": 0.2, "room_height_spread": 0.2,
    "corridor_width": 0.2, "stair_rise": 0.02, "stair_run": 0.03, "reachable_floor": 0.05,
    "supported_material": 0.05, "enclosure": 0.05,
}  # fmt: skip
# The measures of space barely notice holes and rough walls. These do.
FORM = {"material": 0.02, "room": 0.02, "wall_flatness": 0.05, "slab_flatness": 0.05, "straightness": 0.05}
FARTHEST = 3.0  # units; a missing value is this far from any other, so leaving one out never pays
_MISSING = 2.0  # the same for precision and coverage: what a yes and a no differ by, if each is as common
_USUAL = 0.9  # the share of real windows that lie as near to another building as a precise sample must
_NEIGHBOURS = 3  # buildings
_RESAMPLES = 100
_HALVINGS = 20


@dataclass(frozen=True)
class Likeness:
    """A distance is 0 for the same figures, and at most `FARTHEST`. The shares need two real buildings."""

    distance: float
    distance_error: float
    space_distance: float  # by the measures of space alone
    precision: float | None = None
    coverage: float | None = None


@dataclass(frozen=True, eq=False)
class Figures:
    """The figures of many windows, NaN where there is none. Weights add up to 1."""

    columns: dict[str, Floats]
    buildings: Indices
    weights: Floats

    @classmethod
    def of(cls, buildings: Sequence[Sequence[Mapping[str, float]]]) -> "Figures":
        """From the figures of each building's windows. Buildings weigh the same, however many they have."""
        rows = [row for building in buildings for row in building]
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {name: np.array([row.get(name, np.nan) for row in rows]) for name in names}
        counts = np.array([len(building) for building in buildings])
        numbers = np.repeat(np.arange(len(counts)), counts)
        return cls(columns, numbers, 1 / counts[numbers] / len(counts))

    @property
    def count(self) -> int:
        """How many buildings there are."""
        return int(self.buildings.max()) + 1

    def column(self, name: str) -> Floats:
        """One figure of every window."""
        return self.columns.get(name, np.full(len(self.weights), np.nan))

    def known(self, name: str) -> tuple[Floats, Floats]:
        """A figure's values in rising order, and their weights."""
        values = self.column(name)
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        order = order[self.weights[order] > 0]
        return values[order], self.weights[order]

    def median(self, name: str) -> float | None:
        """The lower of two middle values, so that it reaches a target only if over half of the windows do."""
        values, weights = self.known(name)
        return _quantile(values, weights, 0.5) if len(values) else None

    def mean(self, name: str) -> float | None:
        """Over the windows that have the figure."""
        values, weights = self.known(name)
        return float(np.average(values, weights=weights)) if len(values) else None

    def chosen(self, buildings: Indices) -> "Figures":
        """With only these buildings weighing, each as often as it is named."""
        weights = self.weights * np.bincount(buildings, minlength=self.count)[self.buildings]
        return replace(self, weights=weights / weights.sum())


def units(real: Figures) -> dict[str, float]:
    """The standard deviation of each figure of space and form that some real window has."""
    found = {}
    for name, smallest in (SPACE | FORM).items():
        values, weights = real.known(name)
        if len(values):
            variance = np.average((values - np.average(values, weights=weights)) ** 2, weights=weights)
            found[name] = max(float(np.sqrt(variance)), smallest)
    return found


def gaps(samples: Figures, real: Figures, scale: Mapping[str, float]) -> dict[str, float]:
    """For each measure, how far values must move, in order of rank, to turn one set into the other."""
    found = {}
    for name, unit in scale.items():
        (ours, our_weights), (theirs, their_weights) = samples.known(name), real.known(name)
        fewer, more = sorted((our_weights.sum(), their_weights.sum()))
        found[name] = float(FARTHEST * (more - fewer))
        if fewer > 0:
            our_ranks, their_ranks = (w.cumsum() / w.sum() for w in (our_weights, their_weights))
            ranks = np.unique(np.concatenate([[0], our_ranks, their_ranks]).round(12))
            middles = (ranks[:-1] + ranks[1:]) / 2
            moves = ours[our_ranks.searchsorted(middles)] - theirs[their_ranks.searchsorted(middles)]
            found[name] += float(fewer * np.minimum(np.abs(moves) / unit, FARTHEST) @ np.diff(ranks))
    return found


def distance(samples: Figures, real: Figures, scale: Mapping[str, float]) -> float:
    """The root mean square of the `gaps`, so that many right figures do not hide a few absurd ones."""
    return float(np.sqrt(np.mean(np.square(list(gaps(samples, real, scale).values())))))


def precision_and_coverage(
    samples: Figures, real: Figures, scale: Mapping[str, float]
) -> tuple[float, float]:
    """The share of samples that are as near to a real window as real windows are, and the share of real
    windows that have a sample as near as their third nearest other building.

    Windows of one building overlap, so they are never each other's neighbours.
    """
    used = real.weights > 0
    buildings, weights = real.buildings[used], real.weights[used]
    among = _apart(real, real, scale)
    among[buildings[:, None] == buildings] = np.inf
    nearest = np.sort([among[:, buildings == other].min(axis=1) for other in np.unique(buildings)], axis=0)
    across = _apart(samples, real, scale)
    precise = across.min(axis=1) <= _quantile(nearest[0], weights, _USUAL)
    covered = across.min(axis=0) <= nearest[min(_NEIGHBOURS, len(nearest) - 1) - 1]
    return float(samples.weights[samples.weights > 0] @ precise), float(weights @ covered)


def likeness(samples: Figures, real: Figures) -> Likeness:
    """The error is the distance's standard deviation as both sets' buildings are drawn again."""
    scale, rng = units(real), np.random.default_rng(0)
    again = [distance(_drawn_again(samples, rng), _drawn_again(real, rng), scale) for _ in range(_RESAMPLES)]
    return _likeness([(samples, real)], scale, float(np.std(again)), real.count)


def real_against_real(real: Figures) -> Likeness | None:
    """One half of the real buildings against the other: means, and the spread, over random halves."""
    if real.count < 2:
        return None
    scale, halves = units(real), list(_halves(real))
    error = float(np.std([distance(*pair, scale) for pair in halves]))
    return _likeness(halves, scale, error, real.count // 2)


def _likeness(
    pairs: Sequence[tuple[Figures, Figures]], scale: Mapping[str, float], error: float, buildings: int
) -> Likeness:
    space = {name: unit for name, unit in scale.items() if name in SPACE}
    whole, part = (float(np.mean([distance(*pair, used) for pair in pairs])) for used in (scale, space))
    if buildings < 2:
        return Likeness(whole, error, part)
    shares = np.mean([precision_and_coverage(*pair, scale) for pair in pairs], axis=0)
    return Likeness(whole, error, part, *shares.tolist())


def _drawn_again(figures: Figures, rng: np.random.Generator) -> Figures:
    return figures.chosen(rng.integers(figures.count, size=figures.count))


def _halves(real: Figures) -> Iterator[tuple[Figures, Figures]]:
    rng = np.random.default_rng(0)
    for _ in range(_HALVINGS):
        one, other = np.array_split(rng.permutation(real.count), 2)
        yield real.chosen(one), real.chosen(other)


def _apart(one: Figures, other: Figures, scale: Mapping[str, float]) -> Floats:
    """The Euclidean distance between every two windows that weigh anything."""
    squares = np.zeros((np.count_nonzero(one.weights), np.count_nonzero(other.weights)))
    for name, unit in scale.items():
        ours, theirs = one.column(name)[one.weights > 0, None], other.column(name)[other.weights > 0]
        one_missing = np.isnan(ours) != np.isnan(theirs)
        squares += np.where(one_missing, _MISSING, np.nan_to_num(ours - theirs) / unit) ** 2
    return np.sqrt(squares)


def _quantile(values: Floats, weights: Floats, share: float) -> float:
    return float(np.quantile(values, share - 1e-9, weights=weights, method="inverted_cdf"))
