"""The candidates met so far in a search, with their predicted taste."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from parti.errors import PartiError
from parti.study.generator import Parameters, Value
from parti.study.records import Design
from parti.taste import suggest as choosing
from parti.taste.arrays import Floats
from parti.taste.space import Block, Space
from parti.workflows.suggesting.forecast import Forecaster
from parti.workflows.suggesting.limits import Limit
from parti.workflows.suggesting.sources import Candidate, Source

_OFF_LIMITS = 100  # score lost per unit of relative excess, so that a search first makes for the limits
_USUAL_GAP = 0.5  # about how far a random design is from the nearest other
_SEEN = 5_000  # the most recent designs that suggestions keep their distance from


@dataclass(frozen=True)
class Suggestion:
    """A new design, or an imported study's row to run next, which has no name and estimated measures."""

    name: str
    parameters: Parameters
    measures: Mapping[str, Value]
    score: float
    uncertainty: float
    surprising: bool
    seed: int


class Pool:
    """Grows by generations. Its first, unselected candidates set the scale on which designs are unlike."""

    def __init__(
        self,
        source: Source,
        model: Forecaster,
        juror: int | None,
        limits: Sequence[Limit],
        fixed: Parameters,
        family: Sequence[Design],
        rng: np.random.Generator,
    ) -> None:
        self.fixed = fixed
        self._source, self._model, self._juror, self._limits = source, model, juror, limits
        self._family, self._rng = family, rng
        self._tried = {frozenset(design.parameters.items()) for design in family}
        self._candidates: list[Candidate] = []
        self._score, self._uncertainty, self._excess, self._value = np.zeros((4, 0))
        self._points: Floats = np.zeros((0, 0))
        self._scale = Space(0, [])
        self._typical = self._spread = 1.0

    def add(self, proposals: Sequence[tuple[Parameters, int]]) -> None:
        """Measure and score the proposals that are new."""
        fresh = {frozenset(parameters.items()): (parameters, seed) for parameters, seed in proposals}
        untried = [proposal for key, proposal in fresh.items() if key not in self._tried]
        self._tried.update(fresh)
        if not untried or not (candidates := self._source.measured(untried)):
            return
        blocks = self._blocks(candidates)
        score, uncertainty = self._model.taste.predict_new(blocks, self._juror)
        if not self._candidates:
            self._spread = float(score.std()) or 1.0
            self._scale = Space(len(candidates), [b for b in blocks if b.kind in self._source.likeness])
            self._points = self._scale.coordinates[:0]
            self._typical = choosing.typical_distance(self._scale.coordinates)
        excess = [
            sum(limit.excess({**c.measures, **c.parameters}) for limit in self._limits) for c in candidates
        ]
        self._candidates += candidates
        self._score, self._uncertainty = np.r_[self._score, score], np.r_[self._uncertainty, uncertainty]
        self._excess = np.r_[self._excess, excess]
        places = self._places(blocks)
        strangeness = choosing.distance_to(places, self._scale.coordinates / self._typical)
        self._value = np.r_[
            self._value, score / self._spread - choosing.OUTLANDISH * strangeness.clip(_USUAL_GAP)
        ]
        self._points = np.vstack([self._points, places])

    def breed(
        self, parents: Sequence[Candidate], strength: float, count: int, *, alike: bool = False
    ) -> None:
        """Add `count` variations of the parents. Each is laid out afresh, unless they should be `alike`."""
        is_afresh = self._source.seed_lays_out and not alike
        self.add(
            [
                (
                    self._source.vary(parent.parameters, strength, self._rng) | self.fixed,
                    int(self._rng.integers(2**31)) if is_afresh else parent.seed,
                )
                for parent in islice(cycle(parents), count)
            ]
        )

    def elite(self, count: int) -> list[Candidate]:
        """The best of several different regions, so that the search does not converge on one form."""
        value = self._value - _OFF_LIMITS * self._excess - (self._excess > 0)
        return [
            self._candidates[row] for row in choosing.spread_out(value, self._points, count, choosing.APART)
        ]

    def choose(self, count: int, surprises: int, like: Design | None) -> list[Suggestion]:
        """The suggestions, all within the limits."""
        if not self._candidates:
            raise PartiError(
                "There is nothing new to suggest: the study has every design within these ranges."
            )
        if not (rows := np.flatnonzero(self._excess == 0)).size:
            nearest = self._candidates[int(self._excess.argmin())]
            values = {**nearest.measures, **nearest.parameters}
            wanted = " and ".join(map(str, self._limits))
            reached = ", ".join(
                str(Limit(each.name, "=", values.get(each.name, "?"))) for each in self._limits
            )
            raise PartiError(
                f"None of {len(self._candidates):,} designs tried has {wanted}. The nearest has {reached}."
            )
        score, uncertainty, points = self._score[rows], self._uncertainty[rows], self._points[rows]
        value = self._value[rows]
        surprising: list[int] = []
        if like:
            liked = choosing.choose_like(value, points, self._places(self._blocks([like])), count)
        else:
            seen = self._places(self._blocks(self._family[-_SEEN:]))
            liked, surprising = choosing.choose(value, uncertainty, points, seen, count, surprises)
        return [
            Suggestion(
                "",
                each.parameters,
                each.measures,
                float(score[i]),
                float(uncertainty[i]),
                i in surprising,
                each.seed,
            )
            for i in liked + surprising
            for each in [self._candidates[rows[i]]]
        ]

    def _places(self, blocks: list[Block]) -> Floats:
        return self._scale.embed_new(blocks) / self._typical

    def _blocks(self, designs: Sequence[Candidate] | Sequence[Design]) -> list[Block]:
        return self._model.blocks([each.parameters for each in designs], [each.measures for each in designs])
