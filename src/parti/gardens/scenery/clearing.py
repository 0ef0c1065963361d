"""The outline of the pond or stream or, in a dry garden, of the paving."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike

from parti.gardens.scenery.plan import OPENING_DISTANCE, Plan, Shape

Shapes = tuple[list[Shape], list[Shape]]
"""What is opened, and what is kept as land within it."""


def clearing_of(plan: Plan, rng: np.random.Generator) -> Shape:
    """Within the wall, and clear of all that stands on land."""
    programme, wet = plan.programme, plan.programme.has("water")
    outline = _pond if programme.has("pond") else _stream if wet else _court
    opened, kept = outline(plan, rng)
    round_buildings = _round_buildings(plan, rng)
    opened, kept = opened + round_buildings[0], kept + round_buildings[1]
    if plan.rockery is not None:
        kept.append(_strip([plan.rockery, plan.rockery + np.array([-9 * plan.side, 4])], 2.5))
        if programme.has("waterfall"):
            opened.append(_strip([plan.rockery - (0, 4.2), plan.station.spot(0, 0.5)], 2.2))
    if plan.islet is not None:
        kept.append(_blob(plan.islet, (2.1, 1.7), rng))
    if "moon_gate" in plan.slots and not wet:
        x = plan.slots["moon_gate"]
        opened.append(_strip([(x, 9), (x, -2), plan.station.spot(0, 0.6)], 1))
    inset = 3.0 if wet and programme.has("corridor") else 1.8 if wet else 0.1
    within = shapely.buffer(shapely.polygons(plan.boundary), -inset, join_style="mitre")
    clearing = shapely.difference(shapely.union_all(opened) & within, shapely.union_all(kept))
    if plan.terrace is not None and wet:  # the water washes its foot
        wash = shapely.buffer(plan.terrace, 2.0, quad_segs=2) & _before(plan)
        clearing = (clearing | wash) - plan.terrace
    return clearing


def _pond(plan: Plan, rng: np.random.Generator) -> Shapes:
    programme, station, reach = plan.programme, plan.station, plan.station.reach
    ashore = programme.wishes.asks("paving", "courtyard")
    near = max(0.36 * reach, 9) if ashore else OPENING_DISTANCE + 2.2 if programme.opening else 2.5
    south = min(near - reach, -7)
    radii = (0.56 * reach * programme.number("breadth"), -south / 2)
    opened = [_blob((station.x, south / 2), radii, rng), _winding(plan.inlet, (3.0, 1.8), rng)]
    if not ashore:
        opened.append(_strip([(station.x, south + 2), (station.x, south / 2)], 2.6))
    return opened, _headlands(plan, rng)


def _stream(plan: Plan, rng: np.random.Generator) -> Shapes:
    bends = [(0.25, 0.75), (-0.25, 0.58), (0.3, 0.42), (-0.3, 0.28), (-3, 0.16)]
    line = [*plan.inlet[:0:-1], *(plan.station.spot(across * plan.side, along) for across, along in bends)]
    return [_strip(line, 1.55 * plan.programme.number("breadth"))], []


def _court(plan: Plan, rng: np.random.Generator) -> Shapes:
    """A court is paved between raised beds. Elsewhere a walk winds up to a forecourt."""
    station, side, size, breadth = plan.station, plan.side, plan.focus.size, plan.programme.number("breadth")
    front = plan.focus.world((0, -size.depth / 2 - 1.5))
    walk = [station.spot(0, 0) - (0, 6), station.spot(-0.3 * plan.headlands.side, 0.25)]
    walk += [station.spot(0.15 * plan.headlands.side, 0.55), front]
    opened = [_blob(front, (0.5 * size.width + 1.5, 3.8 * breadth), rng)]
    opened.append(_strip([front, (plan.slots["inlet"] - 2 * side, -2), *plan.inlet[2:]], 0.7))
    if plan.programme.siting != "court":
        return [*opened, _winding(walk, (1.5 * breadth, 2.0), rng)], []
    opened.append(_blob(station.spot(0, 0.38), np.array([0.2 * breadth, 0.48]) * station.reach, rng))
    return opened, _headlands(plan, rng)


def _headlands(plan: Plan, rng: np.random.Generator) -> list[Shape]:
    lands, girth = plan.headlands, 1 if plan.programme.has("water") else 1.5
    tips = [(lands.middle, -lands.side, 1.6, 1), (lands.far, lands.side, 1.4, 3)]
    if not (plan.inside or plan.programme.opening):
        tips.append((lands.near, lands.side, 1.1, -3))
    shapes = []
    for tip, way, width, drift in tips:
        if tip is not None:
            spine = np.array([(0.8 * way * width * girth, 0), (0.6 * way * plan.station.reach, drift)])
            shapes.append(_winding(tip + spine, (width * girth, 4), rng))
    return shapes


def _round_buildings(plan: Plan, rng: np.random.Generator) -> Shapes:
    opened, kept = [], []
    for building in plan.buildings:
        size = building.size
        if size.shore is not None:
            opened.append(building.box(size.width / 2 + 2.5, -size.depth / 2 - 6, size.shore))
            kept.append(building.box(size.width / 2 + 1, size.shore, size.shore + 9))
        elif building is plan.focus and plan.programme.siting == "island":
            opened.append(_blob((0, 0), np.hypot(size.width, size.depth) / 2 + 6.5, rng))
            kept.append(shapely.buffer(building.footprint, 1.9, quad_segs=2))
        elif plan.programme.has("water") or building.at[2]:
            margin = 0.9 + 1.15 * building.at[2] + 0.6 * (not building.at[2] and building is plan.focus)
            behind = building.world([(-size.width / 2, size.depth + 3), (size.width / 2, size.depth + 3)])
            land = shapely.convex_hull(shapely.multipoints(np.r_[building.outline, behind]))
            kept.append(shapely.buffer(land, margin, quad_segs=2))
        else:
            opened.append(_strip([building.world(size.entrance), plan.station.spot(0, 0.6)], 1.5))
    return opened, kept


def _blob(centre: ArrayLike, radii: ArrayLike, rng: np.random.Generator, rough: float = 0.07) -> Shape:
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    waves = np.arange(3, 10)[:, None]
    swell = 1 + rough * (np.sin(waves * angles + rng.uniform(0, 7, waves.shape)) * 2.2 / waves).sum(axis=0)
    return shapely.polygons(np.c_[np.cos(angles), np.sin(angles)] * swell[:, None] * radii + centre)


def _strip(line: Sequence[ArrayLike], half_width: float) -> Shape:
    return shapely.buffer(shapely.linestrings(line), half_width, quad_segs=2)


def _winding(line: ArrayLike, half_widths: tuple[float, float], rng: np.random.Generator) -> Shape:
    """A band along a line, whose two edges wander."""
    path = shapely.get_coordinates(shapely.segmentize(shapely.linestrings(line), 1.6))
    run = np.gradient(path, axis=0)
    across = run[:, ::-1] * (1, -1) / np.linalg.norm(run, axis=1, keepdims=True)
    steps, widths = np.arange(len(path))[:, None], np.linspace(*half_widths, len(path))[:, None]
    phases = rng.uniform(0, 7, 3)
    path = path + across * 0.45 * widths * np.sin(0.55 * steps + phases[2])
    left, right = (
        path + way * across * widths * (1 + 0.2 * np.sin(1.4 * steps + phases[max(way, 0)]))
        for way in (1, -1)
    )
    ends = [
        path[[end]] + way * 0.8 * widths[end] * across[end, ::-1] * (-1, 1) for end, way in ((-1, 1), (0, -1))
    ]
    return shapely.buffer(shapely.polygons(np.r_[left, ends[0], right[::-1], ends[1]]), 0)


def _before(plan: Plan) -> Shape:
    """The ground in front of the building."""
    return plan.focus.box(500, -500, min(y for _, y in plan.focus.size.footprint) - 0.8)
