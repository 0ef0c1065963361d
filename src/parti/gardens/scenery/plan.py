"""The garden in plan, and its camera, with no meshes yet.

The building that the picture is about stands at the origin. The camera stands to the south and looks north.
Features take their places side by side along the far shore, and the camera steps back until all fit.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from parti.gardens import twins
from parti.gardens.scenery.programme import FROM_ABOVE, Programme
from parti.render.tracing.view import View
from parti.study.generator import Parameters

Floats = NDArray[np.float64]
Shape = Any
"""A Shapely geometry."""

ASPECT = 682 / 1024
OPENING_DISTANCE = 3.9  # from the eye to a wall that it looks through
_RISE = {"knoll": 2.1, "island": 0.55}


@dataclass(frozen=True)
class Placed:
    """A building on the site."""

    category: str
    parameters: Parameters
    size: twins.Dimensions
    at: tuple[float, float, float] = (0.0, 0.0, 0.0)
    turn: float = 0.0  # degrees anticlockwise

    def world(self, points: ArrayLike) -> Floats:
        """Where points in the building's own plan, (n, 2), lie on the site."""
        cos, sin = math.cos(math.radians(self.turn)), math.sin(math.radians(self.turn))
        return np.asarray(points, float) @ np.array([[cos, sin], [-sin, cos]]) + self.at[:2]

    def box(self, half_width: float, near: float, far: float) -> Shape:
        """A rectangle on the building's axis."""
        return shapely.polygons(
            self.world([(-half_width, near), (half_width, near), (half_width, far), (-half_width, far)])
        )

    @property
    def outline(self) -> Floats:
        """The footprint's corners."""
        return self.world(self.size.footprint)

    @property
    def footprint(self) -> Shape:
        """The plinth, deck or hull."""
        return shapely.polygons(self.outline)


@dataclass(frozen=True)
class Shot:
    """How a viewpoint frames the building."""

    fill: float  # the building's share of the picture's height
    foot: float  # how far down the picture its foot lies
    field: float = 54.0
    eye: float = 1.75


_SHOTS = {
    "across_water": Shot(0.47, 0.62),
    "distant": Shot(0.26, 0.62, eye=2.2),
    "low_angle": Shot(0.68, 0.86, 64, 0.55),
    "close_up": Shot(0.9, 0.93, 44),
    "from_inside": Shot(0.27, 0.58, 72),
}


@dataclass(frozen=True)
class Station:
    """Where the garden is composed from, at eye level."""

    x: float
    reach: float  # to the building
    field: float

    def spot(self, across: float | Floats, along: float | Floats) -> Floats:
        """The place `across` the picture, from −1 to 1, and `along` the way to the building, from 0 to 1."""
        half = math.tan(math.radians(self.field) / 2)
        return np.array([self.x + across * half * along * self.reach, (along - 1) * self.reach]).T


@dataclass(frozen=True)
class Plan:
    """Metres, with x across the picture and y away from the camera."""

    programme: Programme
    side: int  # 1 if the view runs on to the right of the building, −1 to the left
    focus: Placed  # at the origin: the brief's building or, seen from inside that, the one opposite
    other: Placed | None
    station: Station
    view: View
    slots: dict[str, float]  # the x of each feature on the far shore
    boundary: Floats  # the line of the garden wall, which starts behind the building
    inlet: Floats  # the centre line of the arm of water, or the path, that leads out of sight
    clearing: Shape  # the pond or, in a dry garden, the paved court
    spit: Floats  # the tip of the bank in the foreground
    islet: Floats | None
    terrace: Shape | None

    @property
    def inside(self) -> bool:
        """Whether the camera stands in the brief's building."""
        return self.programme["viewpoint"] == "from_inside"

    @property
    def buildings(self) -> list[Placed]:
        """The brief's building, then any second."""
        both = [self.focus, self.other] if self.other else [self.focus]
        return both[::-1] if self.inside else both


def plan_of(programme: Programme, seed: int) -> Plan:
    """Sets the garden out."""
    rng, side = np.random.default_rng([seed, 0]), 1 if programme["open_side"] == "right" else -1
    category, inside = programme["category"], programme["viewpoint"] == "from_inside"
    main = Placed(category, programme.values, twins.dimensions(category, programme.values))
    other = _second(programme)
    focus, other = (other, main) if inside and other else (main, other)
    focus = _sited(focus, programme, side)
    slots, span = _slots(programme, focus, None if inside else other, side)
    station, view = _camera(programme, focus, span)
    if other and inside:
        x, y, z = other.size.standpoint
        other = replace(other, at=(station.x + x, y - station.reach, 0.0), turn=180.0)
        view = View((station.x, -station.reach, z), (station.x, 0, z + 0.07 * station.reach), station.field)
    elif other:
        other = replace(other, at=(slots["second"], other.size.depth / 2 - 1, 0.0), turn=-24.0 * side)

    boundary = _boundary(programme, focus, other, station, side, rng)
    x, far = slots["inlet"], boundary[-2, 1] - 4
    inlet = np.array(
        [(x - side * 1.5, -0.3 * station.reach), (x, -1.5), (x + side * 0.8, 3), (x + side * 2.5, far)]
    )
    spit = station.spot(side * rng.choice([-1, 1]) * rng.uniform(0.8, 0.95), rng.uniform(0.45, 0.55))
    islet = None
    if programme.has("island") and (programme.siting != "island" or inside):
        islet, spit = station.spot(-0.62 * side, 0.62), station.spot(0.95 * side, 0.45)
    terrace = _terrace(programme, focus, station, side)
    plan = Plan(
        programme, side, focus, other, station, view, slots, boundary, inlet, None, spit, islet, terrace
    )
    return replace(plan, clearing=_clearing(plan, rng))


def _second(programme: Programme) -> Placed | None:
    if programme.second is None:
        return None
    form = twins.usual(programme.second) | {"timber": programme["timber"], "size": 0.9}
    return Placed(programme.second, form, twins.dimensions(programme.second, form))


def _sited(building: Placed, programme: Programme, side: int) -> Placed:
    """Turned to face into the picture. A boat shows its bow."""
    turn = {"frontal": 0.0, "three_quarter": 40.0}.get(programme["viewpoint"], programme.number("turn"))
    light = building.category.startswith(("ting", "xuan_open")) and programme.has("water")
    rise = _RISE.get(programme.siting, 0.45 if light and programme.siting == "bank" else 0.0)
    if building.size.shore is not None or building.size.wall is not None:
        rise = 0.0
    return replace(
        building, at=(0, 0, rise), turn=turn * (1 if building.category.startswith("fang") else side)
    )


def _slots(
    programme: Programme, focus: Placed, second: Placed | None, side: int
) -> tuple[dict[str, float], tuple[float, float]]:
    """The x of each feature, and the range of x that the picture must take in."""
    xs = focus.outline[:, 0] * side
    skirt = {"knoll": 2.0, "island": 1.5}.get(programme.siting, 0.0)
    low, high = xs.min() - focus.size.overhang, xs.max() + focus.size.overhang
    slots, asks = {"inlet": high + skirt + 2.9}, programme.wishes.asks
    if programme.has("moon_gate") and programme.opening != "framed_view":
        slots["moon_gate"] = low - skirt - 2.6
        low -= (4.4 + skirt) * (asks("moon_gate") or programme["viewpoint"] != "close_up")
    if asks("waterfall") or (asks("rockery") and programme.siting != "knoll"):
        slots["rockery"], low = low - 3.0, low - 5.0
    if asks("corridor", "lattice_window", "white_wall", "bench_rail") and len(slots) == 1:
        low -= 3.0 + skirt
    if asks("bridge", "arch_bridge", "covered_bridge", "stream", "pagoda") or second:
        high = slots["inlet"] + 2.6
    elif programme["viewpoint"] not in ("close_up", "low_angle", "frontal"):
        high += 2.5
    if second:
        width = second.size.width + 2 * second.size.overhang
        slots["second"], high = high + 0.4 + width / 2, high + 0.4 + min(width, 4 + 0.4 * width)
    if programme["viewpoint"] == "frontal":
        low, high = -max(-low, high), max(-low, high)
    return {name: x * side for name, x in slots.items()}, (low * side, high * side)


def _camera(programme: Programme, focus: Placed, span: tuple[float, float]) -> tuple[Station, View]:
    viewpoint, wet = programme["viewpoint"], programme.has("pond")
    shot = _SHOTS.get(viewpoint, Shot(0.56, 0.68) if wet else Shot(0.62, 0.76, 58))
    if programme.wishes.asks("reflection") and viewpoint != "from_inside":
        shot = replace(shot, fill=min(shot.fill, 0.44), foot=0.58)
    elif viewpoint in ("close_up", "low_angle") and programme.wishes.wanted:
        shot = replace(shot, fill=min(shot.fill, 0.68), foot=0.76)  # leaves room for what is asked for
    across = 1.0 if viewpoint == "close_up" else 0.92
    if programme.opening:
        shot, across = Shot(0.34, 0.6, 60, 1.2), 0.56
    crowding = 1 + 0.025 * max(len(programme.wishes.wanted) - 4, 0)
    width = 2 * math.tan(math.radians(shot.field) / 2)  # of the picture, a metre away
    top = focus.at[2] + focus.size.height
    reach = max((top + 0.45) / (shot.fill * width * ASPECT), abs(span[1] - span[0]) / (across * width))
    reach = max(reach * crowding * programme.number("distance") + 0.2 * focus.size.depth, 15)
    station = Station(sum(span) / 2, reach, shot.field)
    if viewpoint in FROM_ABOVE:
        pitch, back = (math.radians(34), 1.75) if viewpoint == "aerial" else (math.radians(17), 1.25)
        target = (station.x, -0.13 * reach if viewpoint == "aerial" else -0.06 * reach, 1.5)
        eye = (station.x, target[1] - back * reach * math.cos(pitch), 1.5 + back * reach * math.sin(pitch))
        return station, View(eye, target, 48, upright=False)
    height = shot.eye + (0.5 if programme.wishes.asks("koi", "paving") and shot.eye > 1.5 else 0)
    aim = (shot.foot - 0.5) * width * ASPECT * reach - 0.45
    return station, View(
        (station.x, -reach, height), (station.x, 0, aim), shot.field, viewpoint != "low_angle"
    )


def _boundary(
    programme: Programme,
    focus: Placed,
    other: Placed | None,
    station: Station,
    side: int,
    rng: np.random.Generator,
) -> Floats:
    """Close behind the building and along the shore on one side; further off on the open side."""
    size, reach = focus.size, station.reach
    xs, back = focus.outline[:, 0] * side, focus.outline[:, 1].max()
    gap = {"knoll": 5.5, "island": 9.5}.get(programme.siting, 3.5 if size.shore is None else 5.5)
    if size.wall is not None:
        near = focus.world([(side * (size.width / 2 + 3), size.wall + 0.3), (-side * 4, size.wall + 0.3)])
        near[:, 0] *= side
        fold = near[1] + (-6, -0.3)
    else:
        near = np.array([(xs.max() + 1.0, back + gap), (xs.min() - 0.5, back + gap)])
        fold = np.array([xs.min() - 1.6, max(gap - 1.5, 0.5 * back + 1.5)])
    wide = max(0.68 * reach * programme.number("breadth"), 16) + 5
    middle, south = station.x * side, -reach - 9.0
    left = min(middle - wide, fold[0] - 14)
    far = max(near[0, 1] + (2.5 if programme.siting == "court" else 7), 12)
    if other and other.at[1] > -5:
        far = max(far, other.outline[:, 1].max() + 3)
    corners = [
        *near,
        fold,
        (fold[0] - 10, fold[1] - rng.uniform(0.8, 2.6)),
        (left, fold[1] - 7),
        (left, south),
        (middle + wide + 3, south),
        (middle + wide + 3, far - rng.uniform(2, 5)),
        (near[0, 0] + 12, far),
        (near[0, 0] + 0.5, far),
    ]
    return np.array(corners) * (side, 1)


def _terrace(programme: Programme, focus: Placed, station: Station, side: int) -> Shape | None:
    """Before the building or, where that cannot have one, in the foreground."""
    if programme.siting == "terrace":
        front = min(y for _, y in focus.size.footprint)
        return focus.box(
            max(0.42 * focus.size.width, 3), front - min(2 + 0.15 * focus.size.width, 4), front + 1
        )
    if programme.has("terrace"):
        x, y = station.spot(-0.2 * side, 0.5)
        return shapely.box(min(x, x - 9 * side), -station.reach, max(x, x - 9 * side), y)
    return None


def _blob(centre: ArrayLike, radii: ArrayLike, rng: np.random.Generator, rough: float = 0.07) -> Shape:
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    waves = np.arange(3, 10)[:, None]
    swell = 1 + rough * (np.sin(waves * angles + rng.uniform(0, 7, waves.shape)) * 2.2 / waves).sum(axis=0)
    return shapely.polygons(np.c_[np.cos(angles), np.sin(angles)] * swell[:, None] * radii + centre)


def _strip(line: ArrayLike, half_width: float) -> Shape:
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


def _clearing(plan: Plan, rng: np.random.Generator) -> Shape:
    programme, station, side, reach = plan.programme, plan.station, plan.side, plan.station.reach
    breadth, wet = programme.number("breadth"), programme.has("water")
    ashore = programme.wishes.asks("paving", "courtyard") or programme.opening
    south = -reach + (max(0.4 * reach, 9) if ashore else 2.5)
    if programme.has("stream") and not programme.has("pond"):
        bends = [(0.25, 0.75), (-0.25, 0.58), (0.3, 0.42), (-0.3, 0.28), (-3, 0.16)]
        line = [*plan.inlet[:0:-1], *(station.spot(across * side, along) for across, along in bends)]
        opened, kept = [_strip(line, 1.55 * breadth)], []
    elif not wet:
        court = plan.focus.world((0, -plan.focus.size.depth / 2 - 1.5))
        walk = [
            station.spot(0.1 * side, 0) - (0, 6),
            station.spot(-0.3 * side, 0.25),
            station.spot(0.15 * side, 0.55),
            court,
        ]
        opened = [
            _blob(court, (0.5 * plan.focus.size.width + 1.5, 3.8 * breadth), rng),
            _winding(walk, (1.5 * breadth, 2.0), rng),
        ]
        opened, kept = [*opened, _strip([court, *plan.inlet[1:]], 0.8)], []
    else:
        radii = (0.56 * reach * breadth, -south / 2)
        opened = [
            _blob((station.x, south / 2), radii, rng),
            _winding(plan.inlet, (3.0, 1.8), rng),
        ]
        if not ashore:
            opened.append(_strip([(station.x, south + 2), (station.x, south / 2)], 2.6))
        outwards = np.sign(plan.spit[0] - station.x)
        kept = [
            _winding(
                [plan.spit + (outwards * 1.4, 0), plan.spit + (outwards * 0.6 * reach, -3)], (1.7, 5), rng
            )
        ]
        if rng.random() < 0.7 and not plan.inside:  # the near bank shows in the other lower corner
            toe = station.spot(-outwards * rng.uniform(0.95, 1.15), 8.2 / reach)
            kept.append(_strip([toe, toe - (4 * outwards, 2), toe - (4 * outwards, 9)], 1.3))
    if "rockery" in plan.slots:
        x = plan.slots["rockery"]
        kept.append(_strip([(x, -0.3), (x, 9)], 2.9))
        opened += [_strip([(x, -4.5), (station.x, -0.4 * reach)], 2.2)] * programme.has("waterfall")
    if plan.islet is not None:
        kept.append(_blob(plan.islet, (2.1, 1.7), rng))
    for building in plan.buildings:
        size = building.size
        if size.shore is not None:
            opened.append(building.box(size.width / 2 + 2.5, -size.depth / 2 - 6, size.shore))
            kept.append(building.box(size.width / 2 + 1, size.shore, size.shore + 9))
        elif building is plan.focus and programme.siting == "island":
            opened.append(_blob((0, 0), np.hypot(size.width, size.depth) / 2 + 6.5, rng))
            kept.append(shapely.buffer(building.footprint, 1.9, quad_segs=2))
        elif wet or building.at[2]:
            margin = 0.9 + 1.15 * building.at[2] + 0.6 * (not building.at[2] and building is plan.focus)
            behind = building.world([(-size.width / 2, size.depth + 3), (size.width / 2, size.depth + 3)])
            land = shapely.convex_hull(shapely.multipoints(np.r_[building.outline, behind]))
            kept.append(shapely.buffer(land, margin, quad_segs=2))
        else:
            opened.append(_strip([building.world(size.entrance), station.spot(0, 0.6)], 1.5))
    if "moon_gate" in plan.slots and not wet:
        opened.append(
            _strip([(plan.slots["moon_gate"], 9), (plan.slots["moon_gate"], -2), station.spot(0, 0.6)], 1)
        )
    inset = 3.0 if wet and programme.has("corridor") else 1.8 if wet else 0.1
    within = shapely.buffer(shapely.polygons(plan.boundary), -inset, join_style="mitre")
    clearing = shapely.difference(shapely.union_all(opened) & within, shapely.union_all(kept))
    if plan.terrace is not None and wet:  # the water washes its foot
        clearing = (
            clearing | (shapely.buffer(plan.terrace, 2.0, quad_segs=2) & _before(plan))
        ) - plan.terrace
    return clearing


def _before(plan: Plan) -> Shape:
    """The ground in front of the building."""
    return plan.focus.box(500, -500, min(y for _, y in plan.focus.size.footprint) - 0.8)
