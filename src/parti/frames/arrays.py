"""Array types and the few vector helpers that this package shares."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Flags = NDArray[np.bool_]


def dot(a: Floats, b: Floats) -> Floats:
    """Dot products along the last axis."""
    products: Floats = np.einsum("...i,...i->...", a, b)
    return products


def norm(vectors: Floats) -> Floats:
    """Lengths along the last axis."""
    return np.sqrt(dot(vectors, vectors))


def cross_2d(a: Floats, b: Floats) -> Floats:
    """The upward part of cross products along the last axis."""
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def spans(joints: Floats, ends: Indices) -> Floats:
    """The vector from each bar's first joint to its second, (m, 3)."""
    return joints.take(ends[:, 1], axis=0) - joints.take(ends[:, 0], axis=0)


def sum_at(places: Indices, vectors: Floats, count: int) -> Floats:
    """(count, d) sums of the (k, d) `vectors` that share a place."""
    return np.column_stack([np.bincount(places, column, count) for column in vectors.T]).astype(np.float64)


def pair_keys(pairs: Indices, count: int) -> Indices:
    """One number for each pair of indices below `count`, the same in either order."""
    keys: Indices = np.minimum(pairs[:, 0], pairs[:, 1]) * count + np.maximum(pairs[:, 0], pairs[:, 1])
    return keys


def pieces(pairs: Indices, count: int) -> Indices:
    """A number for each of `count` items, shared by those that `pairs` connect."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(len(pairs)), pairs.T), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def point_text(point: Floats) -> str:
    """Coordinates as they are written in messages."""
    return "(" + ", ".join(f"{value + 0.0:.7g}" for value in point) + ")"
