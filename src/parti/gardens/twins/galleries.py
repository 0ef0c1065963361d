"""Parts that follow a line on the site: roofed corridors, and the tiled copings of walls."""

from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import ArrayLike

from parti.errors import PartiError
from parti.gardens.twins import parts, ridges, tiles
from parti.gardens.twins.framing import add_rows
from parti.gardens.twins.layout import BED, Roof, row
from parti.gardens.twins.roofs import add_roof
from parti.gardens.twins.slopes import profile
from parti.gardens.twins.works import SQUARE, Array, Works, unit, xyz
from parti.geometry.scene import Scene

_HALF, _HEIGHT, _BAY = 0.8, 2.65, 2.7


def corridor(points: ArrayLike, floor: float = 0.15, fine: bool = True, timber: str = "chestnut") -> Scene:
    """A gallery along a polyline in plan, with low seat walls. Its plinth reaches the bed of a pond."""
    line = _distinct(points, 2)
    works, top = Works(), floor + _HEIGHT
    left, right = (line + way * _HALF * _normals(line) for way in (1, -1))
    counts = np.maximum(np.rint(np.linalg.norm(np.diff(line, axis=0), axis=1) / _BAY), 1).astype(int)
    rows = []
    for side, bays in ((right, counts), (left[::-1], counts[::-1])):
        corners = tuple((x, y) for x, y in side.tolist())
        legs = zip(pairwise(corners), bays, strict=True)
        rows += [row(start, end, (1,) * count, "seat", floor, top) for (start, end), count in legs]
        add_roof(works, Roof("pent", corners, top, _HALF, (0.52, 0.7), 0.7), floor, fine)
    add_rows(works, rows, 0.15, "palace")
    near = [post for one in rows[: len(counts)] for post in one.posts()]
    far = [post for one in rows[len(counts) :] for post in one.posts()][::-1]
    ties = np.stack([near, far], axis=1)
    works.sweep(parts.BEAM, xyz(ties[..., 0], ties[..., 1], top - 0.2), SQUARE, (0.1, 0.16))
    crown = float(profile(Roof("pent", (), top, _HALF, (0.52, 0.7)), np.array(_HALF)))
    works.turned(parts.PURLIN, [(0.13, top - 0.2), (0.1, crown)], xyz(*ties.mean(axis=1).T, 0), 8)
    walk = shapely.LineString(line).buffer(_HALF, cap_style="flat", join_style="mitre")
    for part, half, low, high in (
        (parts.STONE, 0.22, BED, floor - 0.12),
        (parts.STONE, 0.28, floor - 0.12, floor),
        (parts.FLOOR, -0.12, floor - 0.02, floor + 0.003),
    ):
        works.slab(part, walk.buffer(half, join_style="mitre"), low, high)
    return works.scene(timber)


def coping(points: ArrayLike, thickness: float = 0.3, fine: bool = True) -> Scene:
    """The small roof of a wall, along the centre line of its top, (n, 3), which may rise and fall."""
    works = Works()
    add_coping(works, _distinct(points, 3), thickness, fine)
    return works.scene()


def add_coping(works: Works, line: Array, thickness: float, fine: bool) -> None:
    """Two courses corbel out under two short slopes and a ridge."""
    half, rise = thickness / 2 + 0.17, 0.11 + 0.55 * (thickness / 2 + 0.17)
    sideways = xyz(*_normals(line[:, :2]).T, 0)

    def run(part: parts.Part, section: ArrayLike) -> None:
        side, up = np.asarray(section, float).T
        works.tubes(part, line[:, None] + side[:, None] * sideways[:, None] + xyz(0, 0, up))

    run(parts.TRIM, SQUARE * (thickness + 0.08, 0.07) + (0, 0.015))
    run(parts.BED, [(0, rise), (half, 0.11), (half - 0.03, 0.05), (0.03 - half, 0.05), (-half, 0.11)])
    run(parts.RIDGE, ridges.MOULDING * (0.17, 0.17) + (0, rise))
    run(parts.RIDGE, ridges.ROLL * (0.11, 0.08) + (0, rise + 0.19))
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


def _distinct(points: ArrayLike, axes: int) -> Array:
    line = np.asarray(points, float).reshape(-1, axes)
    line = line[np.linalg.norm(np.diff(line[:, :2], axis=0, prepend=np.inf), axis=1) > 1e-6]
    if len(line) < 2:
        raise PartiError("A corridor or a coping needs at least two points that are apart in plan.")
    return line


def _normals(line: Array) -> Array:
    """At each corner of a polyline, the way to a parallel line one metre to its left."""
    legs = unit(np.diff(line, axis=0))[:, ::-1] * (-1, 1)
    before, after = np.concatenate([legs[:1], legs]), np.concatenate([legs, legs[-1:]])
    normals: Array = (before + after) / np.maximum(1 + (before * after).sum(axis=1, keepdims=True), 0.3)
    return normals
