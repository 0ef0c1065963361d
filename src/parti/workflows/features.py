"""Everything known about a study's designs, in the form that taste takes. Built once per change."""

import math
import threading
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from parti.study.records import LIKING, Design
from parti.study.store import Study
from parti.taste.space import PRIOR_WEIGHT, Block, Space
from parti.workflows.columns import Column, block_of, columns_of

Item = TypeVar("Item")

# The shipped predictor that each criterion starts from, and which way it points.
_STARTING_BELIEFS = {LIKING: ("liking", 1), "complexity": ("complexity", 1), "simplicity": ("complexity", -1)}
# People agree on what looks complex far more than on what they like.
_BELIEF_WEIGHTS = {"liking": PRIOR_WEIGHT, "complexity": 1.0}
_PICTURE_MEASURE_WEIGHT = 0.15  # the embedding already holds most of what these say
_EMBEDDING_VALUES = 120_000_000  # a larger study keeps every nth column, which likeness hardly notices
_PATIENCE = 10  # while designs keep arriving, at most a tenth of the time goes to rebuilding


class Features:
    """A snapshot. A design's row is its place in `designs`."""

    def __init__(self, study: Study, designs: Sequence[Design]) -> None:
        self.designs = designs
        self.row_of = {design.id: row for row, design in enumerate(designs)}
        examples = {design.origin.generator: design for design in designs if design.origin.generator}
        self.generators = list(examples)
        uses = Counter(name for design in examples.values() for name in design.parameters)
        self._homonyms = {name for name, count in uses.items() if count > 1}
        self.columns: list[Column] = [
            *columns_of([self.as_columns(d.parameters, d.origin.generator) for d in designs], "parameters"),
            *columns_of([design.measures for design in designs], "measures"),
        ]
        self.pictured = np.array([bool(design.pictures) for design in designs], dtype=bool)
        self.embeddings: NDArray[np.float16] | None = None
        self._stride = 1
        self._predicted = {name: np.full(len(designs), np.nan) for name, _ in _STARTING_BELIEFS.values()}
        if self.pictured.any():
            self._load_embeddings(study)
        self._spaces: dict[tuple[str, int] | None, Space] = {}
        self.lock = threading.RLock()
        self.built = time.monotonic()
        self.cost = 0.0

    def as_columns(self, parameters: Mapping[str, Item], generator: str) -> Mapping[str, Item]:
        """Parameters under the names of their columns, which keep a frame's depth apart from a building's."""
        if not (self._homonyms and generator):
            return parameters
        return {
            f"{name} of {generator}" if name in self._homonyms else name: value
            for name, value in parameters.items()
        }

    @cached_property
    def blocks(self) -> list[Block]:
        """Parameters, measures and, where there is one, the embedding."""
        parameters, measures = (
            block_of([column for column in self.columns if column.kind == kind], kind, len(self.designs))
            for kind in ("parameters", "measures")
        )
        if self.embeddings is None:
            return [parameters, measures]
        return [parameters, *pictured_blocks(measures, self.embeddings, self._stride)]

    def space(self, criterion: str = LIKING) -> Space:
        """The designs as taste sees them, with the criterion's starting belief."""
        belief = None if self.embeddings is None else _STARTING_BELIEFS.get(criterion)
        with self.lock:
            if belief not in self._spaces:
                start = time.monotonic()
                prior = belief and belief[1] * self._predicted[belief[0]]
                weight = _BELIEF_WEIGHTS[belief[0]] if belief else PRIOR_WEIGHT
                self._spaces[belief] = Space(len(self.designs), self.blocks, prior, weight)
                self.cost += time.monotonic() - start
            return self._spaces[belief]

    def _load_embeddings(self, study: Study) -> None:
        from parti.images import embedding
        from parti.images.score import score

        for ids, vectors in study.measured.embeddings(embedding.VERSION):
            present = [design_id in self.row_of for design_id in ids]
            if not (rows := [self.row_of[design_id] for design_id in compress(ids, present)]):
                continue
            vectors = vectors[present]
            self._stride = stride = math.ceil(len(self.designs) * vectors.shape[1] / _EMBEDDING_VALUES)
            if self.embeddings is None:
                self.embeddings = np.full((len(self.designs), len(vectors[0, ::stride])), np.nan, np.float16)
            self.embeddings[rows] = vectors[:, ::stride]
            scores = score(vectors)
            for name, values in self._predicted.items():
                values[rows] = scores[name]


def pictured_blocks(measures: Block, embeddings: NDArray[np.float16], stride: int = 1) -> list[Block]:
    """Measures and every `stride`-th column of the embedding, weighted by how well each predicts taste."""
    from parti.images import embedding, phr2, quick

    of_pictures = {measure.name for measure in (*quick.MEASURES, *phr2.MEASURES)}
    weights = np.array([_PICTURE_MEASURE_WEIGHT if name in of_pictures else 1 for name in measures.columns])
    parts = np.full(embedding.WIDTH, 0.1)
    for group, stages in (("texture", (0.5, 1)), ("content", (0.8, 0.8))):
        # In each stage the patches' mean says far more than the class token or the patches' spread.
        parts[embedding.GROUPS[group]].reshape(2, 3, -1)[:] = np.outer(stages, (0.2, 1, 0.2))[:, :, None]
    return [replace(measures, weights=weights), Block("embedding", (), embeddings, parts[::stride])]


_latest: WeakKeyDictionary[Study, Features] = WeakKeyDictionary()
_building = threading.Lock()


def features_of(study: Study, *, hurry: bool = False) -> Features:
    """The study as it is now. In a `hurry`, a snapshot that was slow to build may serve a little longer."""
    known = _latest.get(study)
    if hurry and known and known.cost > 0.05 and time.monotonic() - known.built < _PATIENCE * known.cost:
        return known
    with _building:
        start = time.monotonic()
        designs = study.designs.all()
        if (known := _latest.get(study)) is None or known.designs is not designs:
            known = _latest[study] = Features(study, designs)
            known.cost = known.built - start
        return known
