"""Choosing among candidates: liked, unlike each other and what was seen, and a few surprises."""

import numpy as np
from scipy.spatial.distance import cdist, pdist

from parti.taste.arrays import Floats

APART = 0.62  # the least distance between two suggestions, as a share of that between two random designs
_FROM_SEEN = 0.5  # of that least distance
_SURPRISE_APART = 1.3
_RELAXATION = 0.85


def typical_distance(points: Floats) -> float:
    """The mean distance between two of these points."""
    return float(pdist(points[:400]).mean()) if len(points) > 1 and points.shape[1] else 0.0


def distance_to(points: Floats, others: Floats) -> Floats:
    """From each point to the nearest of `others`."""
    nearest = np.full(len(points), np.inf)
    for start in range(0, len(others), 2048):
        nearest = np.minimum(nearest, cdist(points, others[start : start + 2048]).min(axis=1))
    return nearest


def spread_out(value: Floats, points: Floats, count: int, apart: float, clearance: Floats) -> list[int]:
    """The most valuable rows that lie `apart`, and whose `clearance` from things to avoid is as large.

    When too few are left, the distance is relaxed by steps.
    """
    chosen: list[int] = []
    clearance = np.array(clearance, dtype=float)
    while len(chosen) < min(count, len(value)):
        if not (free := np.flatnonzero(clearance >= apart)).size:
            apart = min(apart * _RELAXATION, max(float(clearance.max()), 0.0) / _RELAXATION)
            continue
        chosen.append(int(free[value[free].argmax()]))
        clearance = np.minimum(clearance, np.linalg.norm(points - points[chosen[-1]], axis=1))
        clearance[chosen[-1]] = -1
    return chosen


def choose(
    score: Floats,
    uncertainty: Floats,
    points: Floats,
    seen: Floats,
    count: int,
    surprises: int,
    typical: float,
) -> tuple[list[int], list[int]]:
    """The rows of the liked suggestions, and of the surprising ones.

    A surprise is one that might turn out best, is not expected to be disliked, and is far from the rest.
    """
    clearance = distance_to(points, seen) / _FROM_SEEN
    liked = spread_out(score, points, count - surprises, APART * typical, clearance)
    rest = np.setdiff1d(np.arange(len(score)), liked)
    promise = (uncertainty + 0.25 * score - 1e3 * (score < np.quantile(score, 0.25)))[rest]
    clearance = np.minimum(clearance, distance_to(points, points[liked]))[rest]
    surprising = spread_out(promise, points[rest], surprises, _SURPRISE_APART * APART * typical, clearance)
    return liked, [int(rest[place]) for place in surprising]
