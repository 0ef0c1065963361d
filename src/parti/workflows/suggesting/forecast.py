"""Taste for designs that have no picture yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from parti.study.generator import Parameters, Value
from parti.study.records import LIKING
from parti.study.store import Study
from parti.taste.model import Taste, learn
from parti.taste.space import Block, Space
from parti.workflows.columns import Column, block_of, columns_of
from parti.workflows.features import Features, features_of
from parti.workflows.generators import generator_named
from parti.workflows.learning import Votes, votes_of


@dataclass(frozen=True)
class Forecaster:
    """The study's votes, learned again on parameters and on the measures that need no picture."""

    features: Features
    votes: Votes
    generator: str  # of the unmade designs; none for an imported table's rows
    measure_names: tuple[str, ...]
    taste: Taste

    def blocks(
        self, parameters: Sequence[Parameters], measures: Sequence[Mapping[str, Value]]
    ) -> list[Block]:
        """Features of unmade designs."""
        rows = [self.features.as_columns(each, self.generator) for each in parameters]
        return [
            _worded(block_of(columns_of(rows, "parameters"), "parameters", len(rows)), self.features.columns),
            block_of(columns_of(measures, "measures"), "measures", len(measures)),
        ]


@dataclass(frozen=True)
class Forecast:
    """The predicted taste for one unmade design."""

    score: float
    uncertainty: float
    better_than: float  # the share of the study's designs that it is expected to beat


_latest: WeakKeyDictionary[Study, Forecaster] = WeakKeyDictionary()


def forecaster(study: Study, criterion: str, generator: str, measure_names: Sequence[str]) -> Forecaster:
    """Learned once for as long as the designs and votes stay the same."""
    features = features_of(study)
    votes = votes_of(study, study.jury.criterion(criterion), features.row_of)
    known = _latest.get(study)
    if (
        known
        and known.features is features
        and (known.votes, known.generator, known.measure_names) == (votes, generator, tuple(measure_names))
    ):
        return known
    count = len(features.designs)
    measures = [
        column for column in features.columns if column.kind == "measures" and column.name in measure_names
    ]
    space = Space(count, [features.blocks[0], block_of(measures, "measures", count)])
    taste = learn(space, votes.evidence, equal_jurors=votes.equal_jurors)
    _latest[study] = Forecaster(features, votes, generator, tuple(measure_names), taste)
    return _latest[study]


def forecast(
    study: Study,
    generator: str,
    parameters: Parameters,
    measures: Mapping[str, Value],
    criterion: str = LIKING,
    juror: str | None = None,
) -> Forecast | None:
    """The taste for a design from its parameters and `generator.measure`. None while there are no votes."""
    names = [measure.name for measure in generator_named(generator).measures]
    model = forecaster(study, criterion, generator, names)
    if not model.votes.jurors:
        return None
    number = model.votes.number_of(juror and study.jury.juror(juror))
    (score,), (uncertainty,) = model.taste.predict_new(model.blocks([parameters], [measures]), number)
    return Forecast(float(score), float(uncertainty), float(np.mean(model.taste.scores(number) < score)))


def _worded(block: Block, known: Sequence[Column]) -> Block:
    """A word that none of the new designs has is absent from them, not unknown."""
    given = {name.partition("=")[0] for name in block.columns}
    absent = [
        name
        for column in known
        if column.kind == "parameters" and column.name in given
        for word in column.words[:100]
        if (name := f"{column.name}={word}") not in block.columns
    ]
    zeros: NDArray[np.float64] = np.zeros((len(block.values), len(absent)))
    return Block(block.kind, (*block.columns, *absent), np.hstack([block.values, zeros]))
