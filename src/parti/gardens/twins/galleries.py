"""Parts that follow a line on the site: roofed corridors, and the tiled copings of walls."""

from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import ArrayLike

from parti.errors import PartiError
from parti.gardens.twins import parts, ridges, tiles
from parti.gardens.twins.framing import add_bays, add_columns
from parti.gardens.twins.layout import BED, Roof, row
from parti.gardens.twins.roofs import add_roof
from parti.gardens.twins.works import SQUARE, Array, Works, raised, unit, xyz
from parti.geometry.scene import Scene

_HALF, _HEIGHT, _BAY, _ARCH = 0.8, 2.65, 2.7, 0.55


def corridor(
    points: ArrayLike,
    floor: float = 0.15,
    fine: bool = True,
    timber: str = "chestnut",
    bridge: bool = False,
    benches: bool = False,
) -> Scene:
    """A gallery along a polyline in plan, between low seat walls, on a plinth that may stand in water.

    A `bridge` has railings and stands on piers, and its deck and roof arch between its ends.
    With `benches`, either kind has bench rails instead.
    """
    line = _distinct(points, 2)
    works, top = Works(curved=bridge), floor + _HEIGHT
    left, right = (line + way * _HALF * _normals(line) for way in (1, -1))
    counts = np.maximum(np.rint(np.linalg.norm(np.diff(line, axis=0), axis=1) / _BAY), 1).astype(int)
    rows, fill = [], "bench" if benches else "rail" if bridge else "seat"
    for side, bays in ((right, counts), (left[::-1], counts[::-1])):
        corners = tuple((x, y) for x, y in side.tolist())
        legs = zip(pairwise(corners), bays, strict=True)
        rows += [row(start, end, (1,) * count, fill, floor, top) for (start, end), count in legs]
        roof = Roof("pent", corners, top, _HALF, (0.55, 0.75), 0.65)
        add_roof(works, roof, floor, fine)
    add_columns(works, rows, 0.15)
    add_bays(works, rows, "fret")
    posts = np.array([post for one in rows for post in one.posts()]).reshape(2, -1, 2)
    x, y = np.stack([posts[0], posts[1, ::-1]], axis=1).transpose(2, 0, 1)
    works.sweep(parts.BEAM, xyz(x, y, top - 0.2), SQUARE, (0.1, 0.16))
    works.turned(parts.PURLIN, [(0.13, top - 0.2), (0.1, top + roof.rise)], xyz(x.mean(1), y.mean(1), 0), 8)
    walk = shapely.LineString(line).segmentize(0.4 if bridge else 100)
    path = shapely.get_coordinates(walk)
    for part, half, low, high in (
        (parts.STONE, 0.2, floor - 0.26 if bridge else BED, floor - 0.12),
        (parts.STONE, 0.26, floor - 0.12, floor),
        (parts.FLOOR, -0.12, floor - 0.02, floor + 0.003),
    ):
        _run(works, part, raised(path, 0), SQUARE * (2 * (_HALF + half), high - low) + (0, (low + high) / 2))
    if not bridge:
        return works.scene(timber)
    works.sweep(parts.STONE, xyz(x, y, floor - 0.34), SQUARE, (0.3, 0.2))
    works.turned(parts.STONE, [(0.32, BED - _ARCH), (0.3, floor - 0.2)], xyz(x, y, 0), 4)
    chord = line[-1] - line[0]

    def arched(at: Array) -> Array:
        share = (at[..., :2] - line[0]) @ chord / (chord @ chord)
        return at + xyz(0, 0, min(_ARCH, 0.06 * walk.length) * np.sin(np.pi * share))

    works.warp(arched)
    return works.scene(timber)


def coping(points: ArrayLike, thickness: float = 0.3, fine: bool = True) -> Scene:
    """The small roof of a wall, along the centre line of its top, (n, 3), which may rise and fall."""
    works = Works()
    add_coping(works, _distinct(points, 3), thickness, fine)
    return works.scene()


def add_coping(works: Works, line: Array, thickness: float, fine: bool) -> None:
    """Two courses corbel out under two short slopes and a ridge."""
    half, rise = thickness / 2 + 0.17, 0.11 + 0.55 * (thickness / 2 + 0.17)
    sideways = raised(_normals(line[:, :2]), 0)

    _run(works, parts.TRIM, line, SQUARE * (thickness + 0.08, 0.07) + (0, 0.015))
    _run(
        works,
        parts.BED,
        line,
        [(0, rise), (half, 0.11), (half - 0.03, 0.05), (0.03 - half, 0.05), (-half, 0.11)],
    )
    _run(works, parts.RIDGE, line, ridges.MOULDING * (0.17, 0.17) + (0, rise))
    _run(works, parts.RIDGE, line, ridges.ROLL * (0.11, 0.08) + (0, rise + 0.19))
    reach = np.append(0, np.cumsum(np.linalg.norm(np.diff(line, axis=0), axis=1)))
    for way in (1, -1):
        stations = np.linspace(0, reach[-1], 2 * max(round(reach[-1] / 0.21), 1) + 1)
        crest, eave = (
            np.stack([np.interp(stations, reach, axis) for axis in edge.T], axis=1)[::way]
            for edge in (line + xyz(0, 0, rise), line - way * half * sideways + xyz(0, 0, 0.11))
        )
        across = 2 * np.gradient(eave, axis=0)
        level = unit(across * (1, 1, 0))
        up_slope = xyz(-half * level[:, 1], half * level[:, 0], crest[:, 2] - eave[:, 2])
        for rows, pans in ((np.s_[1::2], False), (np.s_[2:-1:2], True)):
            if fine or not pans:
                works.copy(tiles.course(pans, fine), tiles.frames(eave[rows], across[rows], up_slope[rows]))
            lips = tiles.frames(eave[rows], across[rows], unit(up_slope[rows]))
            works.copy(tiles.eave_tile(pans), lips * (1, 1, 0.8, 1))


def _run(works: Works, part: parts.Part, line: Array, section: ArrayLike) -> None:
    """An upright section of (side, up) drawn along a polyline, mitred at its corners."""
    side, up = np.asarray(section, float).T
    x, y = _normals(line[:, :2]).T[..., None]
    works.tubes(part, line[:, None] + xyz(side * x, side * y, up))


def _distinct(points: ArrayLike, axes: int) -> Array:
    line = np.asarray(points, float).reshape(-1, axes)
    line = line[np.linalg.norm(np.diff(line[:, :2], axis=0, prepend=np.inf), axis=1) > 1e-6]
    if len(line) < 2:
        raise PartiError("A corridor or a coping needs at least two points that are apart in plan.")
    return np.asarray(line)


def _normals(line: Array) -> Array:
    """At each corner of a polyline, the way to a parallel line one metre to its left."""
    legs = unit(np.diff(line, axis=0))[:, ::-1] * (-1, 1)
    before, after = np.concatenate([legs[:1], legs]), np.concatenate([legs, legs[-1:]])
    normals: Array = (before + after) / np.maximum(1 + (before * after).sum(axis=1, keepdims=True), 0.3)
    return normals
