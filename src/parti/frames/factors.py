"""The two ways to factorise a stiffness matrix: compiled and sparse, or dense with nothing to load first."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np

from parti.frames.arrays import Floats, Indices

DENSE_JOINTS, DENSE_BARS = 400, 2000  # up to here, a dense solve is over before Numba could be loaded


class Factor(Protocol):
    """The Cholesky factor of one stiffness matrix. A held direction has a row of the identity."""

    positive: bool

    def solve(self, loads: Floats) -> Floats:
        """The (n, 3) displacements under `loads`, which are zero in held directions."""


def factoriser(
    ends: Indices, directions: Floats, free: Floats, once: bool
) -> Callable[[Floats, float], Factor]:
    """A function from the bars' stiffnesses, and a shift for the diagonal, to a factor. `free` is 1 or 0."""
    if once and len(free) <= DENSE_JOINTS and len(ends) <= DENSE_BARS:
        return partial(_DenseFactor, ends, directions, free)
    from parti.frames.cholesky import SparseFactor
    from parti.frames.dissection import find_pattern

    return partial(SparseFactor, find_pattern(len(free), ends), directions, free)


class _DenseFactor:
    def __init__(
        self, ends: Indices, directions: Floats, free: Floats, stiffness: Floats, shift: float
    ) -> None:
        stretch = np.zeros((len(ends), *free.shape))
        stretch[np.arange(len(ends)), ends.T] = -directions, directions
        rows = (stretch * free).reshape(len(ends), -1) * np.sqrt(stiffness)[:, None]
        try:
            lower = np.linalg.cholesky(rows.T @ rows + np.diag(shift + (1 - free.ravel())))
            self._inverse, self.positive = np.linalg.inv(lower), True
        except np.linalg.LinAlgError:
            self.positive = False

    def solve(self, loads: Floats) -> Floats:
        moves: Floats = self._inverse @ loads.ravel() @ self._inverse
        return moves.reshape(-1, 3)
