"""The designs of a study as features, prepared once and shared by every fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from parti.errors import PartiError
from parti.taste.arrays import Floats, Rows, principal_axes, row_squares, sample_rows
from parti.taste.bases import FITTED_ROWS, EmbeddingBasis, TableBasis
from parti.taste.plan import Plan, draw_plan
from parti.taste.scaling import Scaling

Kind = Literal["parameters", "measures", "embedding"]

CHUNK = 2048  # designs transformed at a time, to bound memory
PERSONAL_TERMS = 40
BLOCK_SHARES = {"parameters": 1.0, "measures": 1.0, "embedding": 3.0}
PRIOR_WEIGHT = 0.5


@dataclass(frozen=True)
class Block:
    """Features of one kind: `values` is (designs, columns), NaN where missing."""

    kind: Kind
    columns: tuple[str, ...]  # empty for the embedding
    values: Floats
    weights: Floats | None = None  # how much each column is expected to matter, above 0 and at most 1


@dataclass(frozen=True)
class Features:
    """Some designs as the model sees them."""

    basis: Floats  # (n, k), centred on the study
    missing: Floats  # (n, blocks): the share of each block that the design lacks
    prior: Floats  # (n,): the standardised starting belief, 0 where there is none

    def __getitem__(self, rows: Rows | slice) -> "Features":
        return Features(self.basis[rows], self.missing[rows], self.prior[rows])


class Space:
    """`count` designs with their features and, perhaps, a starting belief about each one's score.

    `prior_weight` is the score per standard deviation of that belief, before any evidence.
    """

    def __init__(
        self,
        count: int,
        blocks: Sequence[Block] = (),
        prior: Floats | None = None,
        prior_weight: float = PRIOR_WEIGHT,
    ) -> None:
        self.count, self.prior_weight = count, prior_weight
        self.blocks: list[Block] = []  # those in which something varies
        self.bases: list[TableBasis | EmbeddingBasis] = []
        for block in blocks:
            _check(block, count)
            weights = np.ones(block.values.shape[1]) if block.weights is None else block.weights
            basis = (EmbeddingBasis if block.kind == "embedding" else TableBasis)(block.values, weights)
            if basis.terms:
                self.blocks.append(block)
                self.bases.append(basis)
        if prior is not None and np.shape(prior) != (count,):
            raise PartiError(f"The starting belief has shape {np.shape(prior)}, for {count} designs.")
        self._prior_scaling = Scaling(np.zeros((0, 1)) if prior is None else np.asarray(prior)[:, None])
        self.has_prior = bool(self._prior_scaling.varying)

        self.terms = [(index, term) for index, basis in enumerate(self.bases) for term in basis.terms]
        widths = [term.width for _, term in self.terms]
        self.term_of = np.repeat(np.arange(len(widths)), widths)  # for each basis function
        self.block_of = np.array([index for index, _ in self.terms], np.intp)[self.term_of]

        raw = self._transform(count, [block.values for block in self.blocks], prior)
        self._level = (raw.basis.sum(axis=0, dtype=float) / max(count, 1)).astype(np.float32)
        raw.basis[:] -= self._level
        self.present = 1 - raw.missing.sum(axis=0, dtype=float) / max(count, 1)  # for each block
        self._prior_level = float(raw.prior.sum()) / max(count, 1)
        self.features = Features(raw.basis, raw.missing, raw.prior - self._prior_level)
        self.sample = sample_rows(np.arange(count), FITTED_ROWS)

    def _transform(self, count: int, values: Sequence[Floats], prior: Floats | None) -> Features:
        basis = np.zeros((count, len(self.term_of)), np.float32)
        missing = np.zeros((count, len(self.bases)), np.float32)
        for index, transform in enumerate(self.bases):
            columns = np.flatnonzero(self.block_of == index)
            for start in range(0, count, CHUNK):
                rows = slice(start, start + CHUNK)
                basis[rows, columns[0] : columns[-1] + 1], missing[rows, index] = transform(
                    values[index][rows]
                )
        if prior is None or not self.has_prior:
            return Features(basis, missing, np.zeros(count))
        return Features(basis, missing, self._prior_scaling(np.asarray(prior)[:, None])[:, 0].astype(float))

    def features_of(self, blocks: Sequence[Block], prior: Floats | None = None) -> Features:
        """Features of designs outside the space. Columns are matched by name; absent ones are missing."""
        if not blocks:
            raise PartiError("New designs need at least one block of features, even an empty one.")
        count = len(blocks[0].values)
        for block in blocks:
            _check(block, count)
        given = {block.kind: block for block in blocks}
        raw = self._transform(
            count, [_aligned(own, given.get(own.kind), count) for own in self.blocks], prior
        )
        level = 0 if prior is None else self._prior_level
        return Features(raw.basis - self._level, raw.missing, raw.prior - level)

    @cached_property
    def moments(self) -> Floats:
        """The covariance (k, k) of the basis functions over the study."""
        basis = self.features.basis[self.sample]
        moments: Floats = (basis.T @ basis).astype(float) / max(len(basis), 1)
        return moments

    @cached_property
    def shares(self) -> Floats:
        """Variances (k,) for the basis functions' weights that give a taste of unit variance."""
        blocks = np.array([BLOCK_SHARES[block.kind] for block in self.blocks]) * self.present
        owner = np.array([index for index, _ in self.terms], np.intp)
        terms = np.array([term.share for _, term in self.terms])
        blocks *= [basis.weight for basis in self.bases]
        terms *= (blocks / blocks.sum() / np.bincount(owner, terms))[owner]
        spread = np.bincount(self.term_of, np.diag(self.moments), len(terms)) / self.present[owner]
        shares: Floats = (terms / np.maximum(spread, 0.02))[self.term_of]
        return shares

    @cached_property
    def personal_axes(self) -> Floats:
        """The few combinations (k, p) of basis functions along which jurors may differ."""
        scale = np.sqrt(self.shares).astype(np.float32)
        axes, _ = principal_axes(self.features.basis[self.sample] * scale, PERSONAL_TERMS)
        return scale[:, None] * axes

    @cached_property
    def personal_moments(self) -> Floats:
        """The covariance (p, p) of those combinations over the study."""
        return self.personal_axes.T @ self.moments @ self.personal_axes

    def _coordinates(self, features: Features) -> Floats:
        parts = [np.zeros((len(features.basis), 0), np.float32)]
        for index, basis in enumerate(self.bases):
            columns = np.flatnonzero(self.block_of == index)[: basis.width]
            spread = np.sqrt(np.diag(self.moments)[columns].sum() * len(self.bases))
            parts.append(features.basis[:, columns] / np.float32(spread))
        return np.hstack(parts)

    @cached_property
    def coordinates(self) -> Floats:
        """Every design (n, d), placed so that distance means unlike. The blocks share a variance of 1."""
        return self._coordinates(self.features)

    def embed_new(self, blocks: Sequence[Block]) -> Floats:
        """`coordinates` for designs outside the space."""
        return self._coordinates(self.features_of(blocks))

    def neighbours(self, row: int, count: int) -> list[int]:
        """The designs most like this one, nearest first; none if it has no features."""
        present = 1 - self.features.missing
        if not present[row].any():
            return []
        points = self.coordinates
        distances = row_squares(points) - 2 * points @ points[row]
        # A missing block sits at the centre, near everything; charge the distance that it hides.
        distances += self.features.missing.mean(axis=1)
        order = np.argsort(distances, kind="stable")[: count + 1]
        return [int(other) for other in order if other != row][:count]

    @cached_property
    def _plan(self) -> Plan:
        preference = ["measures", "parameters", "embedding"]
        for index in sorted(range(len(self.blocks)), key=lambda i: preference.index(self.blocks[i].kind)):
            block, basis = self.blocks[index], self.bases[index]
            known = self.features.missing[:, index] < 1
            if isinstance(basis, TableBasis) and basis.width > 1 and known.mean() >= 0.25:
                names = [block.columns[column] for column in basis.scaling.varying]
                return draw_plan(basis.scaling(block.values), names, known, self.coordinates)
        names = []
        for block, basis in zip(self.blocks, self.bases, strict=True):
            if isinstance(basis, TableBasis) and basis.axes is None:
                names += [block.columns[column] for column in basis.scaling.varying]
            else:
                names += ["appearance" if block.kind == "embedding" else block.kind] * basis.width
        return draw_plan(self.coordinates, names, np.ones(self.count, bool), self.coordinates)

    def plan(self) -> Floats:
        """Each design's place (n, 2) on the map."""
        return self._plan.places

    def plan_axes(self) -> tuple[str, str]:
        """What grows along each axis of the map, such as "more depth, less mass"."""
        return self._plan.axes


def _check(block: Block, count: int) -> None:
    shape = np.shape(block.values)
    if len(shape) != 2 or shape[0] != count or (block.kind != "embedding" and shape[1] != len(block.columns)):
        raise PartiError(
            f"The {block.kind} have shape {shape}, for {count} designs and {len(block.columns)} columns."
        )
    weights = block.weights
    if weights is not None and (np.shape(weights) != shape[1:] or not np.all((weights > 0) & (weights <= 1))):
        raise PartiError(f"The {block.kind} need {shape[1]} weights, each above 0 and at most 1.")


def _aligned(own: Block, new: Block | None, count: int) -> Floats:
    if new is not None and own.kind == "embedding":
        if new.values.shape[1] != own.values.shape[1]:
            raise PartiError(f"The embedding is {new.values.shape[1]} wide, not {own.values.shape[1]}.")
        return new.values
    values = np.full((count, own.values.shape[1]), np.nan)
    if new is not None:
        places = {name: place for place, name in enumerate(new.columns)}
        for column, name in enumerate(own.columns):
            if name in places:
                values[:, column] = new.values[:, places[name]]
    return values
