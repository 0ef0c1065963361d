"""Choosing among candidates: liked, unlike each other and what was seen, and a few surprises.

Distances are in units of the distance between two random designs, and values in standard deviations of
the score over random designs.
"""

import numpy as np
from scipy.spatial.distance import cdist, pdist

from parti.taste.arrays import Floats

APART = 0.55  # designs nearer than this begin to crowd each other
CROWDING = 1.5  # the value that an exact repeat loses
OUTLANDISH = 0.7  # the value lost per unit of distance from every random design, where predictions overreach
_SURPRISE_APART = 1.0
_LIKE_APART = 0.3
_LIKE_PULL = 5.0  # the value lost per unit of distance from the design to stay near


def typical_distance(points: Floats) -> float:
    """The mean distance between two of these points, or 1 if they do not differ."""
    return (float(pdist(points[:400]).mean()) if len(points) > 1 and points.shape[1] else 0.0) or 1.0


def distance_to(points: Floats, others: Floats) -> Floats:
    """From each point to the nearest of `others`."""
    nearest = np.full(len(points), np.inf)
    for start in range(0, len(others), 2048):
        nearest = np.minimum(nearest, cdist(points, others[start : start + 2048]).min(axis=1))
    return nearest


def spread_out(
    value: Floats, points: Floats, count: int, apart: float, clearance: Floats | None = None
) -> list[int]:
    """Take the best rows one by one, charging each for how near it is to those taken.

    `clearance` is each row's distance from other things to avoid. The charge is bounded, so where only a few
    kinds of design are liked, variety gives way before liking does.
    """
    chosen: list[int] = []
    nearest = np.full(len(value), np.inf) if clearance is None else clearance
    for _ in range(min(count, len(value))):
        worth = value - CROWDING * np.maximum(1 - nearest / apart, 0)
        worth[chosen] = -np.inf
        chosen.append(int(worth.argmax()))
        nearest = np.minimum(nearest, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return chosen


def choose(
    value: Floats, uncertainty: Floats, points: Floats, seen: Floats, count: int, surprises: int
) -> tuple[list[int], list[int]]:
    """The rows of the liked suggestions, and of the surprising ones.

    A surprise is uncertain, far from the rest, and might turn out to be liked best.
    """
    clearance = distance_to(points, seen)
    liked = spread_out(value, points, count - surprises, APART, clearance)
    rest = np.setdiff1d(np.arange(len(value)), liked)
    promise = uncertainty / uncertainty.mean() + 0.2 * value
    clearance = np.minimum(clearance, distance_to(points, points[liked]))
    surprising = spread_out(promise[rest], points[rest], surprises, _SURPRISE_APART, clearance[rest])
    return liked, [int(rest[place]) for place in surprising]


def choose_like(value: Floats, points: Floats, model: Floats, count: int) -> list[int]:
    """Rows near `model` that can still be told from it and from each other, the better liked preferred."""
    distance = np.linalg.norm(points - model, axis=1)
    return spread_out(0.5 * value - _LIKE_PULL * distance, points, count, _LIKE_APART, distance)
