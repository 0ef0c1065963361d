"""How like real buildings a set of samples is: one distance, and precision and coverage."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from parti.buildings.volume import Floats, Indices

# The least difference that counts as one unit, where the real buildings hardly differ.
SPACE = {
    "floor_area": 10.0, "storeys": 0.5, "rooms": 1.0, "room_height": 0.2, "room_height_spread": 0.2,
    "corridor_width": 0.2, "stair_rise": 0.02, "stair_run": 0.03, "reachable_floor": 0.05,
    "supported_material": 0.05, "enclosure": 0.05,
}  # fmt: skip
FORM = {"material": 0.02, "room": 0.02, "wall_flatness": 0.05, "slab_flatness": 0.05, "straightness": 0.05}
FARTHEST = 3.0  # units; a missing value is this far from any other, so leaving one out never pays
_MISSING = 2.0  # the same for precision and coverage: what a yes and a no differ by, if each is as common
_USUAL = 0.9  # the share of real windows that lie as near to another building as a precise sample must
_NEIGHBOURS = 3  # buildings
_RESAMPLES = 100
_HALVINGS = 20


@dataclass(frozen=True, eq=False)
class Figures:
    """The figures of many windows, NaN where there is none. Weights add up to 1."""

    columns: dict[str, Floats]
    buildings: Indices
    weights: Floats

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, float]], buildings: Sequence[int]) -> "Figures":
        """Each building weighs the same, however many windows it has."""
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {name: np.array([row.get(name, np.nan) for row in rows]) for name in names}
        _, numbers, counts = np.unique(buildings, return_inverse=True, return_counts=True)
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
        """The lower of two middle values, so that a median passes a target only if half of the windows do."""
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


def units(real: Figures, least: Mapping[str, float]) -> dict[str, float]:
    """The standard deviation of each figure that some real window has, and no less than `least`."""
    found = {}
    for name, smallest in least.items():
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
    """The mean of the `gaps`: 0 for the same measures, and at most `FARTHEST`."""
    return float(np.mean(list(gaps(samples, real, scale).values())))


def precision_and_coverage(samples: Figures, real: Figures, scale: Mapping[str, float]) -> tuple[float, float]:
    """The share of samples that are as near to a real window as real windows are, and the share of real
    windows that have a sample among their nearest three other buildings.

    Windows of one building overlap, so they are never each other's neighbours.
    """
    used = real.weights > 0
    buildings, weights = real.buildings[used], real.weights[used]
    among = _apart(real, real, scale)
    among[buildings[:, None] == buildings] = np.inf
    by_building = np.sort([among[:, buildings == other].min(axis=1) for other in np.unique(buildings)], axis=0)
    across = _apart(samples, real, scale)
    precise = across.min(axis=1) <= _quantile(by_building[0], weights, _USUAL)
    covered = across.min(axis=0) <= by_building[min(_NEIGHBOURS, len(by_building) - 1) - 1]
    return float(samples.weights[samples.weights > 0] @ precise), float(weights @ covered)


def likeness(samples: Figures, real: Figures) -> dict[str, float]:
    """`distance`, its standard error as buildings are drawn again, `precision` and `coverage`."""
    scale, rng = units(real, SPACE), np.random.default_rng(0)
    again = [
        distance(_drawn_again(samples, rng), _drawn_again(real, rng), scale) for _ in range(_RESAMPLES)
    ]
    found = {"distance": distance(samples, real, scale), "distance_error": float(np.std(again))}
    if real.count >= 2:
        found["precision"], found["coverage"] = precision_and_coverage(samples, real, scale | units(real, FORM))
    return found


def real_against_real(real: Figures) -> dict[str, float]:
    """The same for one half of the real buildings against the other, as the mean over random halves."""
    if real.count < 2:
        return {}
    scale, halves = units(real, SPACE), list(_halves(real))
    distances = [distance(*pair, scale) for pair in halves]
    found = {"distance": float(np.mean(distances)), "distance_error": float(np.std(distances))}
    if real.count >= 4:
        scale |= units(real, FORM)
        means: Iterable[float] = np.mean([precision_and_coverage(*pair, scale) for pair in halves], 0).tolist()
        found["precision"], found["coverage"] = means
    return found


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
        squares += np.where(np.isnan(ours) != np.isnan(theirs), _MISSING, np.nan_to_num(ours - theirs) / unit) ** 2
    return np.sqrt(squares)


def _quantile(values: Floats, weights: Floats, share: float) -> float:
    return float(np.quantile(values, share - 1e-9, weights=weights, method="inverted_cdf"))
