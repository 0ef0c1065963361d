"""Array types and the linear algebra that several modules share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

NEGLIGIBLE = 1e-5  # a share of the largest variance that single precision cannot tell from nothing


def sample_rows(rows: Rows, limit: int) -> Rows:
    """At most `limit` of the rows, always the same ones. Not every k-th, as sweeps are periodic."""
    if len(rows) <= limit:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, limit, replace=False))


def principal_axes(centred: Floats, limit: int) -> tuple[Floats, Floats]:
    """The leading unit axes (d, k) of rows (n, d) and the variance along each (k,), signs fixed."""
    count, width = centred.shape
    if not centred.any():
        return np.zeros((width, 0), np.float32), np.zeros(0)
    if min(count, width) > 2 * limit + 100:
        sketch = np.random.default_rng(0).standard_normal((count, limit + 32), dtype=np.float32)
        for _ in range(2):  # subspace iteration (Halko, Martinsson and Tropp, 2011)
            sketch = np.linalg.qr(centred @ (centred.T @ sketch)).Q
        centred = sketch.T @ centred
    wide = len(centred) < width
    squares, axes = np.linalg.eigh((centred @ centred.T if wide else centred.T @ centred).astype(float))
    keep = np.flatnonzero(squares > NEGLIGIBLE * squares[-1])[::-1][:limit]
    squares, axes = squares[keep], axes[:, keep]
    if wide:
        axes = centred.T @ axes / np.sqrt(squares)
    leading = np.abs(axes).round(4).argmax(axis=0)
    axes = axes * np.sign(axes[leading, np.arange(len(keep))])
    return axes.astype(np.float32), squares / count


def inverse_root(precision: Floats) -> Floats:
    """The upper triangular R for which R @ R.T is the inverse of `precision`."""
    return _invert_lower(np.linalg.cholesky(precision)).T


def _invert_lower(lower: Floats) -> Floats:
    # SciPy could do this, but its BLAS has threads of its own that fight NumPy's.
    half = len(lower) // 2
    if half < 16:
        return np.tril(np.linalg.inv(lower))
    inverse = np.zeros_like(lower)
    inverse[:half, :half] = first = _invert_lower(lower[:half, :half])
    inverse[half:, half:] = second = _invert_lower(lower[half:, half:])
    inverse[half:, :half] = -second @ lower[half:, :half] @ first
    return inverse


def sum_by(index: Rows, values: Floats, count: int) -> Floats:
    """The total of `values` for each index below `count`."""
    return np.bincount(index, values, count).astype(float, copy=False)


def row_squares(matrix: Floats) -> Floats:
    """The squared length of each row."""
    squares: Floats = np.einsum("ij,ij->i", matrix, matrix)
    return squares


def lookup(keys: Rows, values: Floats, wanted: Rows) -> Floats:
    """The value of each wanted key, or 0. `keys` are sorted."""
    if not len(keys):
        return np.zeros(len(wanted))
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], 0.0)
