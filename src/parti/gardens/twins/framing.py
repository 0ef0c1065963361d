"""Rows of columns on stone bases, the beams that they carry, and their bays."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise, permutations

import numpy as np
import shapely

from parti.gardens.twins import parts
from parti.gardens.twins.joinery import bench_corner, fill_bay
from parti.gardens.twins.layout import LINTEL, Row
from parti.gardens.twins.slopes import mitres
from parti.gardens.twins.works import SQUARE, Array, Works, along, circle, raised, xyz

_WIDEST_VERANDA = 1.4
_DRUM = np.array([(1.25, 0), (1.55, 0.05), (1.65, 0.11), (1.5, 0.17), (1.2, 0.2)])


def add_columns(
    works: Works, rows: Sequence[Row], diameter: float, bend: Callable[[Array], Array] = np.array
) -> None:
    """Round and tapering, wherever `bend` puts them. Those on the ground floor stand on stone drums."""
    tops: dict[tuple[float, float, float], float] = {}
    for row in rows:
        for x, y in bend(np.array(row.posts())).round(6).tolist():
            tops[x, y, row.floor] = max(tops.get((x, y, row.floor), 0), row.top)
    feet = np.array(list(tops))
    heights = np.stack([feet[:, 2], np.array(list(tops.values())) - 0.04], axis=1)
    ring = circle(12) * diameter * np.array([1, 0.9])[:, None, None]
    works.tubes(parts.COLUMN, raised(feet[:, None, None, :2] + ring, heights[..., None]))
    grounded = feet[:, 2] == rows[0].floor
    works.turned(parts.BASE, _DRUM * (diameter, 1), feet[grounded])
    _tie(works, feet[grounded & (heights[:, 1] > rows[0].top - 0.05), :2], rows[0].top - LINTEL + 0.09)


def _tie(works: Works, posts: Array, height: float) -> None:
    """A beam across the veranda, from each inner column to the nearest outer ones."""
    outer = shapely.dwithin(shapely.multipoints(posts).convex_hull.boundary, shapely.points(posts), 0.5)
    apart = np.linalg.norm(posts[~outer, None] - posts[outer], axis=2)
    inner, nearest = np.nonzero(apart < np.minimum(apart.min(axis=1, keepdims=True) + 0.01, _WIDEST_VERANDA))
    ends = np.stack([posts[~outer][inner], posts[outer][nearest]], axis=1)
    works.sweep(parts.BEAM, raised(ends, height), SQUARE, (0.09, 0.17))


def add_bays(works: Works, rows: Sequence[Row], pattern: str) -> None:
    """Bays that are alike are made once."""
    places: dict[tuple[str, float, float, float], list[Array]] = {}
    for row in rows:
        for fill, (start, end) in zip(row.fills, pairwise(row.posts()), strict=True):
            bay = (fill, round(math.dist(start, end), 6), row.top - row.floor, row.sill)
            places.setdefault(bay, []).append(along(start, end, row.floor))
    for (fill, width, height, sill), transforms in places.items():
        works.merge(_bay(fill, width, height, sill, pattern, works.curved), np.concatenate(transforms))
    for one, other in permutations(rows, 2):
        if one.end == other.start and one.fills[-1] == other.fills[0] == "bench":
            mitre = mitres((one.start, one.end, other.end), closed=False)[1]
            if mitre > 0.05:  # in a valley the two benches already meet
                works.merge(bench_corner(mitre), along(other.start, other.end, other.floor))


def _bay(fill: str, width: float, height: float, sill: float, pattern: str, curved: bool) -> Works:
    """An eave purlin over a frieze of small panels and a tie beam, and the fill below."""
    works, under = Works(curved), height - LINTEL
    works.sweep(parts.PURLIN, xyz([-0.06, width + 0.06], 0, height - 0.08), circle(8), 0.17)
    works.boxes(parts.BEAM, (0, width), (-0.045, 0.045), (under, under + 0.16))
    works.boxes(parts.BEAM, (0, width), (-0.012, 0.012), (under + 0.16, height + 0.08))
    struts = np.linspace(0, width, max(round(width / 0.9), 1) + 1)[1:-1]
    works.boxes(parts.BEAM, struts[:, None] + (-0.04, 0.04), (-0.035, 0.035), (under + 0.16, height - 0.1))
    if sill:
        works.boxes(parts.JOINERY, (0, width), (-0.03, 0.03), (0, sill))
    works.merge(fill_bay(fill, width, under - sill, pattern, curved), along((0, 0), (1, 0), sill))
    return works


# 山水間, "among hills and waters": strokes of (x, z, thickness) in a square of ten.
_CHARACTERS = (
    ["5 9.5 1.3  5 5 1.1  5 2 1", "1.5 6 1.1  1.4 1.5 1.1  1.5 1.5 1  8.6 2 1", "8.6 6.2 1.2  8.4 0.8 1"],
    ["5 10 1.3  5.1 1 1.1  5 0 1.2  3.6 1.2 .3", "1 6.2 .9  4 6.8 1.1  3 3.5 1  .5 1.5 .3",
     "8.4 8 1.2  5.8 5.6 .4", "5.4 6.2 .5  7 3.4 1.1  8.8 1.9 1.5  10 1.7 .3"],
    ["1.2 9.5 1  1.1 0 1.1", "1.2 9.2 .6  4.2 9.4 .7  4.2 9.4 .7  4.1 6.2 .7", "1.2 7.8 .5  4 7.9 .5",
     "1.2 6.4 .5  4 6.5 .5", "5.8 9.5 .7  5.8 6.2 .7", "5.8 7.9 .5  8.8 8 .5", "5.8 6.5 .5  8.8 6.6 .5",
     "5.8 9.3 .6  9 9.6 .8  9 9.6 1.1  9 .4 1.1  8.8 -.2 1.1  7.6 .7 .3", "3.6 4.9 .7  3.6 1.4 .7",
     "3.6 4.7 .5  6.5 4.9 .6  6.5 4.9 .7  6.4 1.3 .7", "3.6 3.2 .5  6.4 3.3 .5", "3.6 1.7 .5  6.4 1.8 .5"],
)  # fmt: skip


@cache
def plaque() -> Works:
    """A name board one metre wide, read from the right. The origin is the middle of its lower edge."""
    works = Works()
    works.boxes(parts.PLAQUE, (-0.5, 0.5), (0, 0.04), (0, 0.34))
    works.boxes(parts.PLAQUE, [(-0.34, -0.3), (0.3, 0.34)], (0.02, 0.12), (0.14, 0.18))  # into the beam
    for place, character in zip((0.18, -0.11, -0.4), _CHARACTERS, strict=True):
        strokes = [np.array(stroke.split(), float).reshape(-1, 3) * 0.022 for stroke in character]
        works.strokes(parts.GILT, [stroke + np.array([place, 0.06, 0]) for stroke in strokes], 0.5)
    return works
