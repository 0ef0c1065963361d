"""Which way is up and how long a unit is, judged from the geometry where a file does not say."""

import numpy as np
from numpy.typing import NDArray

from parti.geometry.align import main_angle, unturning
from parti.geometry.samples import Samples, percentiles

UPRIGHT = {
    "z": np.eye(3),
    "y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "x": np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]]),
    "-z": np.diag([1.0, -1, -1]),
    "-y": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "-x": np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]]),
}
"""The turn that brings each axis onto z."""

UNIT_SHARES = {"m": 0.6, "mm": 0.2, "cm": 0.08, "in": 0.07, "ft": 0.05}
"""A guess at how often each unit is meant by a file that names none."""

SIGN_WEIGHTS = np.array([5.9, 29.6, 33.8, 2.9, 2.2, 2.6, 2.8])
"""The log-odds that each of `upright_signs` is worth, from a logistic fit (see docs/models.md)."""

LEAST_SAMPLES = 50
COLUMNS = 8


def odds_of_y_up(samples: Samples, low: NDArray[np.float64]) -> float:
    """The log-odds that y, and not z, is up. `low` is the lowest corner of the model's box."""
    return float(SIGN_WEIGHTS @ (upright_signs(samples, low, "y") - upright_signs(samples, low, "z")))


def upright_signs(samples: Samples, low: NDArray[np.float64], up: str) -> NDArray[np.float64]:
    """How much a model looks like a building when `up` is taken as up, in seven ways."""
    if len(samples.points) < LEAST_SAMPLES:
        return np.zeros(len(SIGN_WEIGHTS))
    samples = samples.turned(UPRIGHT[up])
    core = samples.core()
    size = _size(core)
    places = ((samples.points - core[0]) / size).clip(0, 0.999)
    heights, rise = places[:, 2], np.abs(samples.normals[:, 2])
    level, plumb = rise > 0.985, rise < (0.17 if samples.scanned else 0.03)
    sloping = heights[~level & (rise > 0.25)]
    levels = np.bincount((heights[level] * 40).astype(int), minlength=40) / len(heights)
    if samples.scanned:
        levels = (
            levels / 2 + _crowding(samples, 40)[0]
        )  # the planes miss slabs that were seen from both sides
    cells = (places[:, 0] * 12).astype(int) * 12 + (places[:, 1] * 12).astype(int)
    floors, tops = np.ones(144), np.zeros(144)
    np.minimum.at(floors, cells, heights)
    np.maximum.at(tops, cells, heights)
    built = tops >= floors
    signs = {
        "floors are level and walls plumb, however the plan is turned": (level | plumb).mean(),
        "much of an interior lies at a few levels": _interior(samples) * np.sqrt(levels @ levels),
        "slopes are high up": (sloping - 0.5).sum() / np.sqrt(max(len(sloping), 1) * len(heights)),
        "the base is flatter than the top": (floors[built] < 0.1).mean() - (tops[built] > 0.9).mean(),
        "it stands on zero": abs((UPRIGHT[up] @ low)[2]) < 0.002 * size.max(),
        "it is moved in plan, not in height": -np.log1p(abs(core[0, 2]) / size.max()),
        "little is below zero": np.clip(core[0, 2] / size[2], -1, 0),
    }
    return np.array(list(signs.values()), np.float64)


def likeliest_unit(samples: Samples, size: float, units: dict[str, float]) -> str:
    """The unit in which an upright model, `size` across, has the most usual size, rooms and walls."""
    if len(samples.points) > 2 * LEAST_SAMPLES:
        size = float(np.ptp(samples.core(), axis=0).max())
    metres = np.array([units[name] for name in UNIT_SHARES])
    odds = np.log(list(UNIT_SHARES.values()))
    odds += np.log(_usual(size * metres, (0.9, 25, 0.9), (0.1, 25, 1.8)))
    if len(samples.points) >= LEAST_SAMPLES:
        samples = samples.turned(unturning(main_angle(samples)))
        height = _size(samples.core())[2]
        heights = _gaps_between_scanned_levels(samples) if samples.scanned else _gaps(samples, 2)
        room = _weighted_median(heights)
        if not samples.scanned and heights.sum() < 0.15 * height * COLUMNS**2:  # there are no ceilings
            room, heights = height, np.empty(0)
        across = np.concatenate([_gaps(samples, 0), _gaps(samples, 1)])
        thin = across[(across < room / 5) & (across > room / 60)]
        walled = not samples.scanned and _interior(samples) > 0 and len(thin) > 0.35 * len(across)
        # The height of a bare massing block says nothing of its scale; that of a room or a storey does.
        storeys = (np.abs(heights - room) < 0.05 * room).sum() > 1.5 * COLUMNS**2
        if walled:
            odds += np.log(_usual(np.median(thin) * metres, (0.9, 0.2, 0.6), (0.1, 0.2, 1.5)))
        if room and (walled or storeys or samples.scanned):
            rooms = _usual(room * metres, (0.8, 2.8, 0.22), (0.19, 4.2, 0.5), (0.01, 4, 2))
            odds += np.log(rooms) * (1.0 if len(heights) else 0.5)
    return list(UNIT_SHARES)[int(odds.argmax())]


def _size(box: NDArray[np.float64]) -> NDArray[np.float64]:
    """A box's sides, none of them zero."""
    return np.asarray(np.maximum(box[1] - box[0], 1e-3 * np.linalg.norm(box[1] - box[0]) + 1e-30))


def _interior(samples: Samples) -> float:
    """From 0, for a model with no more surface than its box, to 1, for one with much more."""
    size = _size(samples.core())
    return (
        1.0 if samples.scanned else float(np.clip(samples.area / (2 * size @ np.roll(size, 1)) - 1.1, 0, 1))
    )


def _usual(values: NDArray[np.float64], *bumps: tuple[float, float, float]) -> NDArray[np.float64]:
    """The density of a mixture of log-normals, each given by its share, median and spread."""
    logs = np.log(np.maximum(values, 1e-300))
    parts = [
        share / spread * np.exp(-(((logs - np.log(mid)) / spread) ** 2) / 2) for share, mid, spread in bumps
    ]
    return np.asarray(np.sum(parts, axis=0) + 1e-300)


def _gaps(samples: Samples, axis: int) -> NDArray[np.float64]:
    """The distances between successive large surfaces that lines along `axis` pass through."""
    facing = samples.points[np.abs(samples.normals[:, axis]) > 0.97]
    if len(facing) < LEAST_SAMPLES:
        return np.empty(0)
    walls = samples.points[
        np.abs(samples.normals[:, 2]) < 0.5
    ]  # unlike the ground, they end with the building
    core = percentiles(walls if len(walls) >= LEAST_SAMPLES else samples.points, 1)
    low, size = core[0], _size(core)
    count, fineness = COLUMNS, 2000
    places = (facing - low) / size
    first, second = np.floor(np.delete(places, axis, axis=1) * count).T
    within = (np.minimum(first, second) >= 0) & (np.maximum(first, second) < count)
    steps = (places[:, axis].clip(-1, 2) * fineness).round() + fineness
    keys, hits = np.unique(((first * count + second) * 4 * fineness + steps)[within], return_counts=True)
    columns = (keys // (4 * fineness)).astype(int)
    most = np.zeros(count * count, int)
    np.maximum.at(most, columns, hits)
    large = hits >= np.maximum(0.35 * most[columns], 2)
    return np.asarray(np.diff(keys[large])[np.diff(columns[large]) == 0] * size[axis] / fineness)


def _crowding(samples: Samples, bins: int) -> tuple[NDArray[np.float64], float]:
    """The share of a scan in each slice of its height, beyond that of nearby slices; and a slice's height."""
    low, high = percentiles(samples.scatter, 0.5)[:, 2].tolist()
    margin = 0.01 * (high - low)
    counts, edges = np.histogram(samples.scatter[:, 2], bins, (low - margin, high + margin))
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(counts, bins // 8, "reflect"), bins // 4 + 1)
    return (counts - np.median(nearby, axis=1)).clip(0) / len(samples.scatter), float(edges[1] - edges[0])


def _gaps_between_scanned_levels(samples: Samples) -> NDArray[np.float64]:
    """The distances between the heights at which a scan's points crowd, its bottom and its top."""
    shares, step = _crowding(samples, 120)
    crowded = shares > max(0.006, 0.15 * shares.max())
    crowded[[0, -1]] = True
    return np.diff(np.flatnonzero(crowded)) * step


def _weighted_median(gaps: NDArray[np.float64]) -> float:
    """The gap that a random height most typically falls in; 0 if there are none."""
    ordered = np.sort(gaps)
    return float(ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)]) if len(gaps) else 0.0
