"""A dense network with one sigmoid output, trained as in the space frames paper."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parti.errors import PartiError

Floats = NDArray[np.float32]
Rows = NDArray[np.int64]

ACTIVATIONS = ("sigmoid", "ReLU", "tanh")
EPOCHS = 50
LEARNING_RATE = 0.001
RUNS = 10
_ROUNDING = 1e-9  # a column that varies by less than this share of its size, or of 1, is constant


@dataclass(frozen=True)
class Setting:
    """`layers` hidden layers of `neurons` each. The first has one activation and any others the second."""

    layers: int
    neurons: int
    first: str
    second: str

    @property
    def activations(self) -> list[str]:
        """Of every layer, the output included."""
        return [self.first, *[self.second] * (self.layers - 1), "sigmoid"]

    def __str__(self) -> str:
        return f"{self.layers} × {self.neurons}, {'–'.join(self.activations[:-1])}"


@dataclass(frozen=True)
class Examples:
    """Inputs and scores scaled to 0..1 by the range of the scored designs.

    Equal input columns always get equal updates, so `table` keeps one of each and the network trains the sum
    of their weights. Constant columns scale to zero and are left out.
    """

    table: Floats
    column_of: Rows
    """For each input, and then each mark of absence, its column in `table`, or -1."""
    targets: Floats
    scored: Rows
    lowest: float
    span: float

    @classmethod
    def scale(cls, inputs: ArrayLike, scores: ArrayLike) -> "Examples":
        """From inputs (n, d), with NaN for what is absent, and scores (n,), NaN if unscored."""
        inputs, scores = np.asarray(inputs, dtype=float), np.asarray(scores, dtype=float)
        if inputs.ndim != 2 or scores.shape != inputs.shape[:1]:
            raise PartiError(
                f"Give a row of inputs for each score, not shapes {inputs.shape} and {scores.shape}."
            )
        scored = np.flatnonzero(np.isfinite(scores))
        if len(scored) == 0:
            raise PartiError("No design has a score yet. Add picks or ratings first.")
        lowest, span = float(scores[scored].min()), float(np.ptp(scores[scored]))
        targets = (scores - lowest) / span if span > 0 else np.zeros_like(scores)

        scaled = np.hstack([_scale_columns(inputs, scored), _absences(inputs, scored)])
        distinct: dict[bytes, int] = {}
        column_of = np.full(scaled.shape[1], -1, dtype=np.int64)
        for index in np.flatnonzero(scaled.any(axis=0)):
            column_of[index] = distinct.setdefault(scaled[:, index].tobytes(), len(distinct))
        table = np.frombuffer(b"".join(distinct), np.float32).reshape(len(distinct), len(inputs)).T.copy()
        return cls(table, column_of, targets.astype(np.float32), scored, lowest, span)

    def only_scored(self) -> "Examples":
        rows = self.scored
        return replace(self, table=self.table[rows], targets=self.targets[rows], scored=np.arange(len(rows)))


def _scale_columns(inputs: NDArray[np.float64], scored: Rows) -> Floats:
    inputs = np.where(np.isfinite(inputs), inputs, np.nan)
    low, high = np.fmin.reduce(inputs[scored]), np.fmax.reduce(inputs[scored])
    varies = high - low > _ROUNDING * np.maximum(1, np.abs(high))
    inside = np.clip((inputs[:, varies] - low[varies]) / (high - low)[varies], 0, 1)
    scaled = np.zeros(inputs.shape, np.float32)
    scaled[:, varies] = np.where(np.isnan(inside), np.nanmean(inside[scored], axis=0), inside)
    return scaled


def _absences(inputs: NDArray[np.float64], scored: Rows) -> Floats:
    """A mark for each group of inputs that go missing together, such as the coordinates of a removed node."""
    absent = ~np.isfinite(inputs)
    groups: dict[bytes, list[int]] = {}
    for index in np.flatnonzero(absent[scored].any(axis=0) & ~absent[scored].all(axis=0)).tolist():
        groups.setdefault(absent[scored, index].tobytes(), []).append(index)
    marks = [absent[:, group].mean(axis=1) for group in groups.values()]
    return np.array(marks, np.float32).reshape(len(groups), len(inputs)).T


def glorot(setting: Setting, inputs: int, random: np.random.Generator) -> list[Floats]:
    """Starting weights, (inputs, units) for each layer. Biases start at zero."""
    matrices = []
    for shape in pairwise([inputs, *[setting.neurons] * setting.layers, 1]):
        matrix = random.random(shape, dtype=np.float32)
        matrix -= 0.5
        matrix *= 2 * (6 / sum(shape)) ** 0.5
        matrices.append(matrix)
    return matrices


def shuffles(rows: Rows, random: np.random.Generator, epochs: int = EPOCHS) -> Rows:
    """The order in which each epoch meets the training rows, (epochs, rows)."""
    return random.permuted(np.tile(rows, (epochs, 1)), axis=1)


class Network:
    """Weights in the layout that `paper_training` works on."""

    def __init__(self, examples: Examples, setting: Setting, start: Sequence[Floats]) -> None:
        from scipy.sparse import csr_array

        from parti.taste.paper_tiles import LANES, SIDE

        self.examples = examples
        kept = np.flatnonzero(examples.column_of >= 0)
        shape = (examples.table.shape[1], len(examples.column_of))
        merge = csr_array((np.ones(len(kept), np.float32), (examples.column_of[kept], kept)), shape=shape)
        matrices = [merge @ start[0], *start[1:]]
        fan_in, units = np.array([matrix.shape for matrix in matrices]).T
        rows = _round_up(fan_in + 1, SIDE)
        sizes = rows * _round_up(units, LANES) // LANES
        codes = [ACTIVATIONS.index(name) for name in setting.activations]
        self._layers = np.column_stack([sizes.cumsum() - sizes, rows, fan_in, units, codes]).astype(np.int64)
        self._weights = _aligned_zeros(sizes.sum(), LANES)
        # An odd number of cache lines from one design to the next keeps them out of each other's cache sets.
        self._stride = int(_round_up(rows, LANES).max()) + LANES // 2
        self._copies = np.zeros((len(matrices), self._stride), np.float32)
        for index, matrix in enumerate(matrices):
            self._copies[index, : len(matrix) + 1] = 1
            for unit, panel in zip(range(0, units[index], LANES), self._panels(index), strict=True):
                part = matrix[:, unit : unit + LANES]
                panel[: len(matrix), : part.shape[1]] = part
                panel[:, part.shape[1] :] = 1  # unused lanes would otherwise creep through the denormals
        self._copies[0, : shape[0]] = np.diff(merge.indptr)

    def train(self, orders: Rows) -> Floats:
        """Train for one epoch per row of `orders`, and return the scaled score of every design."""
        from parti.taste.paper_training import BATCH, run_batches

        table, lanes = self.examples.table, self._weights.shape[1]
        learning, everything = _batches(orders, BATCH), _batches(np.arange(len(table))[None], BATCH)
        batches = np.concatenate([learning, everything])
        predictions = np.empty(len(table), np.float32)
        run_batches(
            table,
            self.examples.targets,
            batches,
            (batches >= 0).sum(axis=1, dtype=np.int64),
            len(learning),
            LEARNING_RATE,
            self._layers,
            self._copies,
            self._weights,
            _aligned_zeros(len(self._weights), 2 * lanes),
            _aligned_zeros(3, len(self._layers) + 1, BATCH, self._stride),
            _aligned_zeros(self._stride + lanes, BATCH),
            predictions,
        )
        return predictions

    def layer(self, index: int) -> tuple[Floats, Floats]:
        """A layer's weights (inputs, units) and biases. The first layer's inputs are the table's columns."""
        fan_in, units = self._layers[index, 2:4]
        matrix = np.hstack(list(self._panels(index)))
        return matrix[:fan_in, :units], matrix[fan_in, :units]

    def _panels(self, index: int) -> Floats:
        start, rows, _, units, _ = self._layers[index]
        lanes = self._weights.shape[1]
        return self._weights[start : start + rows * -(-units // lanes)].reshape(-1, rows, lanes)


def _round_up(count: Rows, multiple: int) -> Rows:
    return -(-count // multiple) * multiple


def _batches(orders: Rows, size: int) -> Rows:
    """Each order cut into batches, its last one padded with -1."""
    padded = np.full((len(orders), -(-orders.shape[1] // size) * size), -1, dtype=np.int64)
    padded[:, : orders.shape[1]] = orders
    return padded.reshape(-1, size)


def _aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    memory = np.zeros(size + 16, np.float32)
    skip = -memory.ctypes.data % 64 // 4
    return memory[skip : skip + size].reshape(shape)
