"""What fills a bay: x runs between the columns' centres, outside is −y, and z is up from the floor."""

from functools import cache, lru_cache

import numpy as np
import shapely
from shapely import affinity

from parti.gardens.twins import parts
from parti.gardens.twins.lattices import frame, hanging, lattice_bars
from parti.gardens.twins.works import SQUARE, Array, Works, circle, xyz
from parti.geometry.instances import placements

_SEAT, _SILL = 0.45, 0.85
_WALL = 0.075  # half a wall's thickness, which leaves the columns showing
_JAMB = 0.13  # from a column's centre to the first leaf
_GOOSE_NECK = np.array([(-0.11, 0), (-0.2, 0.06), (-0.26, 0.15), (-0.27, 0.25), (-0.3, 0.34), (-0.38, 0.42)])
_BACK_RAILS, _BACK_RAIL_SIZES = [0, 3, 5], np.array([0.06, 0.03, 0.06])[:, None, None]  # on these points


def fill_bay(fill: str, width: float, height: float, pattern: str, curved: bool) -> Works:
    """`height` is up to the beam."""
    works = Works(curved)
    if fill in ("open", "seat", "bench", "rail"):
        works.bars(parts.LATTICE, hanging(width - 0.18) + np.array([0.09, height - 0.01]), 0.024, 0.035)
    if fill in ("seat", "bench"):
        works.boxes(parts.WALL, (0, width), (-_WALL, _WALL), (0, _SEAT - 0.06))
        works.boxes(parts.TRIM, (0, width), (-0.16, 0.16), (_SEAT - 0.06, _SEAT))
    if fill == "bench":
        _backrest(works, width)
    elif fill == "rail":
        railing(works, width, pattern)
    elif fill in ("doors", "entry", "windows", "casements", "clerestory"):
        _glazing(works, fill, width, height, pattern)
    elif fill == "screen":
        _screen(works, width, height)
    elif fill.startswith("wall"):
        _wall(works, fill.removeprefix("wall").lstrip("_"), width, height, pattern)
    return works


def _backrest(works: Works, width: float) -> None:
    """The goose-neck rail that leans out over the water."""
    y, z = _GOOSE_NECK.T
    x = np.linspace(0.06, width - 0.06, round(width / 0.11))[:, None]
    works.sweep(parts.BENCH_RAIL, xyz(x, y, _SEAT + z), SQUARE, 0.028, (1, 0, 0), capped=False)
    rails = xyz([-0.03, width + 0.03], y[_BACK_RAILS, None], _SEAT + z[_BACK_RAILS, None])
    works.sweep(parts.BENCH_RAIL, rails, circle(6), _BACK_RAIL_SIZES)
    hooks = xyz([[0.0], [width]], [0, y[-1]], _SEAT + z[-1])
    works.sweep(parts.BENCH_RAIL, hooks, SQUARE, 0.035)


@cache
def bench_corner(mitre: float) -> Works:
    """Carries a bench round the column before it. `mitre` is the tangent of half the turn."""
    works, (y, z) = Works(), _GOOSE_NECK.T
    before = -1j * (1 - 1j * mitre) / (1 + 1j * mitre)
    outward = np.array([before, -mitre - 1j, -1j])  # square to the last bench, the mitre, square to this one
    seat = np.append(0.16 * outward, 0)
    works.tubes(parts.TRIM, xyz(seat.real, seat.imag, [[_SEAT - 0.06], [_SEAT]]))
    at = -y[:, None] * outward
    points = xyz(at.real, at.imag, _SEAT + z[:, None])
    works.sweep(parts.BENCH_RAIL, points[_BACK_RAILS], circle(6), _BACK_RAIL_SIZES)
    works.sweep(parts.BENCH_RAIL, points[:, 1], SQUARE, 0.04)
    return works


def railing(works: Works, width: float, pattern: str) -> None:
    """Lattice panels under an open band and a handrail."""
    works.boxes(parts.RAILING, (0, width), (-0.03, 0.03), [(0.07, 0.13), (0.66, 0.71), (0.84, 0.91)])
    posts = np.linspace(0.1, width - 0.1, max(round(width / 1.1), 1) + 1)
    works.boxes(parts.RAILING, posts[:, None] + (-0.025, 0.025), (-0.025, 0.025), (0, 0.86))
    panel = lattice_bars(pattern, posts[1] - posts[0], 0.56, 1.3)
    shifts = np.stack([posts[:-1], np.full(len(posts) - 1, 0.11)], axis=1)
    works.bars(parts.RAILING, panel + shifts[:, None, None], 0.024, 0.03)


def _glazing(works: Works, fill: str, width: float, height: float, pattern: str) -> None:
    """A row of leaves over a sill, under a transom where the bay is tall."""
    foot = {"windows": _SILL, "casements": _SILL if height > 1.95 else 0.06}.get(fill, 0.08)
    head = height - 0.5 if height > 3.15 else height
    clear = width - 2 * _JAMB
    count = 2 * max(round(clear / 1.2), 1)
    if fill == "windows":
        works.boxes(parts.WALL, (0, width), (-0.1, 0.1), (0, foot - 0.06))
    elif foot == _SILL:
        _leaves(works, _leaf(clear / count, foot - 0.06, "", "panel"), count, clear, 0)
    works.boxes(
        parts.JOINERY, (0, width), (-0.06, 0.06), [(max(foot - 0.08, 0), foot), (head - 0.04, head + 0.04)]
    )
    works.boxes(parts.JOINERY, [(0, _JAMB), (width - _JAMB, width)], (-0.04, 0.04), (0, height))
    if head < height:
        lights = max(count // 2, 1)
        _leaves(works, _leaf(clear / lights, height - head, pattern, "light"), lights, clear, head)
    if fill == "clerestory":
        count //= 2
    kind = {"doors": "door", "entry": "door", "clerestory": "light"}.get(fill, "window")
    leaf = _leaf(clear / count, head - foot, pattern, kind)
    _leaves(works, leaf, count, clear, foot, ajar=fill == "entry")


def _leaves(works: Works, leaf: Works, count: int, clear: float, z: float, ajar: bool = False) -> None:
    width = clear / count
    places, turns = xyz(_JAMB + width * np.arange(count), 0, z), np.zeros(count)
    if ajar:  # up to two leaves fold back on each side of the middle
        folded = min(count // 2, 2)
        for way, turn in ((-1, 92), (1, 88)):
            leaves = count // 2 + way * np.arange(folded) - (way < 0)
            places[leaves, 0] = _JAMB + clear / 2 + way * (folded * width - 0.03 - 0.065 * np.arange(folded))
            turns[leaves] = turn
    works.copy(leaf, placements(places, turns))


@lru_cache(256)
def _leaf(width: float, height: float, pattern: str, kind: str) -> Works:
    """Stiles and rails round a lattice. A door has panels below, up to a third of its height."""
    works, stile = Works(), 0.05
    between = {
        "door": [0.17, 0.35 * height - 0.17, 0.35 * height, height - 0.2],
        "window": [0.16] if height > 1.2 else [],
    }
    rails = [0, *between.get(kind, []), height - stile]
    works.boxes(parts.JOINERY, [(0.004, stile), (width - stile, width - 0.004)], (-0.03, 0.03), (0, height))
    works.boxes(parts.JOINERY, (stile, width - stile), (-0.028, 0.028), np.add.outer(rails, (0, stile)))
    fields = np.stack([np.add(rails[:-1], stile), rails[1:]], axis=1)
    glazed = np.zeros(len(fields), bool)
    glazed[np.argmax(fields[:, 1] - fields[:, 0])] = kind != "panel"
    works.boxes(parts.JOINERY, (stile, width - stile), (-0.008, 0.008), fields[~glazed])
    works.boxes(parts.JOINERY, (0.09, width - 0.09), (-0.02, 0.02), fields[~glazed] + (0.035, -0.035))
    for low, high in fields[glazed]:
        bars = lattice_bars(pattern, width - 2 * stile, high - low)
        works.bars(parts.LATTICE, bars + np.array([stile, low]), 0.019, 0.036)
        works.sheets(parts.PAPER, xyz([stile, width - stile], 0.006, [[low], [high]]))
    return works


def _opening(shape: str, width: float, height: float) -> shapely.Geometry:
    """The hole in a wall, about x = 0."""
    middle = min(1.6, 0.55 * height)
    if shape == "moon":
        diameter = min(width - 0.4, height - 0.15, 2.25)
        return shapely.Polygon(circle(40) * diameter + (0, diameter / 2 + 0.04))
    if shape == "door":
        half, top = min(0.48, width / 2 - 0.25), min(2.15, height - 0.12)
        return shapely.box(0.2 - half, 0.24, half - 0.2, top - 0.2).buffer(0.2, join_style="bevel")
    if shape == "fan":
        angles = np.linspace(-0.8, 0.8, 13)
        arc = np.stack([np.sin(angles), np.cos(angles)], axis=1)
        return shapely.Polygon(np.concatenate([1.45 * arc, 0.8 * arc[::-1]]) + np.array([0, middle - 0.8]))
    if shape == "hexagon":
        return shapely.Polygon(circle(6) * min(1.15, width - 0.65) + (0, middle))
    half = min(0.75, width / 2 - 0.4)
    return shapely.box(-half, middle - 0.55, half, middle + 0.55)


def _clipped(bars: Array, shape: shapely.Geometry) -> Array:
    pieces = shapely.get_parts(shapely.intersection(shapely.linestrings(bars), shape))
    ends = [shapely.get_point(pieces[shapely.length(pieces) > 0.01], end) for end in (0, -1)]
    return np.stack([shapely.get_coordinates(points) for points in ends], axis=1)


def _grille(works: Works, hole: shapely.Geometry, pattern: str) -> None:
    left, low, right, high = hole.bounds
    bars = lattice_bars(pattern, right - left, high - low, 1.2) + np.array([left, low])
    works.bars(parts.LATTICE, _clipped(bars, hole), 0.022, 0.04)


def _surround(hole: shapely.Geometry, width: float) -> shapely.Geometry:
    return hole.buffer(width, join_style="mitre") - hole.buffer(-0.01, join_style="mitre")


def _wall(works: Works, shape: str, width: float, height: float, pattern: str) -> None:
    wall = shapely.box(0, 0, width, height)
    if shape:
        hole = affinity.translate(_opening(shape, width, height), width / 2)
        works.plate(parts.TRIM, _surround(hole, 0.08) & wall, -_WALL - 0.02, _WALL + 0.02)
        if shape in ("hexagon", "window"):
            _grille(works, hole, "ice" if shape == "hexagon" else pattern)
        wall -= hole
    works.plate(parts.WALL, wall, -_WALL, _WALL)


def _screen(works: Works, width: float, height: float) -> None:
    """A carved screen round a circular doorway."""
    hole = affinity.translate(_opening("moon", width, height), width / 2)
    bay = shapely.box(0.09, 0, width - 0.09, height)
    works.plate(parts.JOINERY, _surround(hole, 0.06) & bay, -0.035, 0.035)
    works.bars(parts.JOINERY, frame(*bay.bounds), 0.06, 0.06)
    _grille(works, bay - hole, "ice")


@cache
def blind_window() -> Works:
    """An octagonal window that is set on the face of a gable, about the origin."""
    works, hole = Works(), shapely.Polygon(circle(8) * 1.1)
    works.plate(parts.TRIM, _surround(hole, 0.09), -0.05, 0.02)
    works.plate(parts.PAPER, hole, -0.005, 0.02)
    _grille(works, hole, "ice")
    return works
