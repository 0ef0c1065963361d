"""Sets a garden out. Features take their places along the far shore, and headlands lead the eye to them."""

from dataclasses import replace

import numpy as np
import shapely

from parti.gardens import twins
from parti.gardens.scenery import camera
from parti.gardens.scenery.clearing import clearing_of
from parti.gardens.scenery.plan import Floats, Headlands, Placed, Plan, Shape, Station
from parti.gardens.scenery.programme import Programme
from parti.render.tracing.view import View
from parti.study.generator import Parameters

_RISE = {"knoll": 2.1, "island": 0.55}


def plan_of(programme: Programme, seed: int) -> Plan:
    """The same seed gives the same plan."""
    rng, side = np.random.default_rng([seed, 0]), 1 if programme["open_side"] == "right" else -1
    category, inside = programme["category"], programme["viewpoint"] == "from_inside"
    main = Placed(category, programme.values, twins.dimensions(category, programme.values))
    other = _second(programme)
    focus, other = (other, main) if inside and other else (main, other)
    focus = _sited(focus, programme, side)
    slots, span = _slots(programme, focus, None if inside else other, side)
    station, view = camera.set_up(programme, focus, span, rng)
    if other and inside:
        x, y, z = other.size.standpoint
        other = replace(other, at=(station.x + x, y - station.reach, 0.0), turn=180.0)
        view = View((station.x, -station.reach, z), (station.x, 0, z + 0.05 * station.reach), station.field)
    elif other:
        other = replace(other, at=(slots["second"], other.size.depth / 2 - 1, 0.0), turn=-24.0 * side)

    boundary = _boundary(programme, focus, other, station, side, span[0] * side, rng)
    x, far = slots["inlet"], boundary[-2, 1] - 4
    inlet = np.array(
        [(x - side * 1.5, -0.3 * station.reach), (x, -1.5), (x + side * 0.8, 3), (x + side * 2.5, far)]
    )
    rockery = islet = None
    if "rockery" in slots:  # brought forward along its line of sight, so that it towers
        along = max(0.76, 1 - 7 / station.reach)
        rockery = np.array([station.x + (slots["rockery"] - station.x) * along, (along - 1) * station.reach])
    if programme.has("island") and (programme.siting != "island" or inside):
        islet = station.spot(-0.55 * side, 0.62) if rockery is None else station.spot(0.1 * side, 0.55)
    headlands = _headlands(programme, station, view, side, rockery is not None or islet is not None, rng)
    terrace = _terrace(programme, focus, station, side)
    plan = Plan(
        programme,
        side,
        focus,
        other,
        station,
        view,
        slots,
        boundary,
        inlet,
        headlands,
        rockery,
        islet,
        terrace,
    )
    return replace(plan, clearing=clearing_of(plan, rng))


def _second(programme: Programme) -> Placed | None:
    if programme.second is None:
        return None
    form: Parameters = {**twins.usual(programme.second), "timber": programme["timber"], "size": 0.9}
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
    """The x of each feature, and the range of x that the picture must take in, from the closed side."""
    xs = focus.outline[:, 0] * side
    skirt = {"knoll": 2.0, "island": 1.5}.get(programme.siting, 0.0)
    low, high = xs.min() - focus.size.overhang, xs.max() + focus.size.overhang
    slots, asks = {"inlet": high + skirt + 2.9}, programme.wishes.asks
    piled = asks("waterfall") or (asks("rockery") and programme.siting != "knoll")
    if programme.has("moon_gate") and programme.opening != "framed_view" and (asks("moon_gate") or not piled):
        slots["moon_gate"] = low - skirt - 2.6
        low -= (4.4 + skirt) * (asks("moon_gate") or programme["viewpoint"] != "close_up")
    if piled:
        slots["rockery"], low = low - 2.7, low - 6.2
    if asks("corridor", "lattice_window", "white_wall", "bench_rail", "courtyard") and len(slots) == 1:
        low -= 3.0 + skirt
    if asks("bridge", "arch_bridge", "covered_bridge", "stream") or programme.has("pagoda") or second:
        high = slots["inlet"] + 2.6
    elif programme["viewpoint"] not in ("close_up", "low_angle", "frontal"):
        high += 2.5
    if second:
        width = second.size.width + 2 * second.size.overhang
        slots["second"], high = high + 0.4 + width / 2, high + 0.4 + min(width, 4 + 0.4 * width)
    if programme["viewpoint"] == "frontal":
        low, high = -max(-low, high), max(-low, high)
    return {name: x * side for name, x in slots.items()}, (low * side, high * side)


def _boundary(
    programme: Programme,
    focus: Placed,
    other: Placed | None,
    station: Station,
    side: int,
    low: float,
    rng: np.random.Generator,
) -> Floats:
    """Close behind the building, then forward along the closed side; further off on the open side."""
    size, reach, court = focus.size, station.reach, programme.siting == "court"
    xs, back = focus.outline[:, 0] * side, focus.outline[:, 1].max()
    gap = {"knoll": 5.5, "island": 9.5}.get(programme.siting, 3.5 if size.shore is None else 5.5)
    if size.wall is not None:
        near = focus.world([(side * (size.width / 2 + 3), size.wall + 0.3), (-side * 4, size.wall + 0.3)])
        near[:, 0] *= side
        fold = near[1] + (-0.6, -0.05)
    else:
        near = np.array([(xs.max() + 1.0, back + gap), (xs.min() - 0.5, back + gap)])
        fold = np.array([xs.min() - 1.6, max(gap - 1.5, 0.5 * back + 1.5)])
    bend = np.array([min(fold[0] - 5 - 0.8 * (gap - 3.5), low - 1.5), fold[1] - rng.uniform(0.4, 1.6)])
    wing = bend - (rng.uniform(1.0, 2.0) if court else rng.uniform(3.0, 5.0), 11)
    middle, south = station.x * side, -reach - 12.0
    wide = (0.5 * reach if court else max(0.68 * reach, 16) + 5) * programme.number("breadth")
    left, right = min(middle - wide, wing[0] - 1), max(middle + wide + 2, near[0, 0] + 11)
    far = max(near[0, 1] + 1, 7) if court else max(near[0, 1] + 7, 12)
    if other and other.at[1] > -5:
        far = max(far, other.outline[:, 1].max() + 3)
        right = max(right, (other.outline[:, 0] * side).max() + 3)
    corners = [
        *near,
        fold,
        bend,
        wing,
        (left, wing[1] - 3),
        (left, south),
        (right, south),
        (right, far),
        (min(near[0, 0] + 14, right - 2), far),
        (near[0, 0] + 0.5, far),
    ]
    return np.asarray(np.array(corners) * (side, 1))


def _headlands(
    programme: Programme, station: Station, view: View, side: int, taken: bool, rng: np.random.Generator
) -> Headlands:
    """The near one shows in a lower corner. The middle one avoids the closed side, if that is `taken`."""
    way = -side if taken or programme.wishes.asks("moon_gate", "corridor", "terrace") else rng.choice([-1, 1])
    eye, corner, _, down = view.frame((3, 2))
    nearest = eye[2] / max(-(corner + 2 * down)[2], 0.01)  # the ground at the picture's lower edge
    along = float(np.clip(1.3 * nearest, 6, 0.45 * station.reach)) / station.reach
    inwards = 1.0 if programme.has("water") else 0.55
    near = station.spot(way * inwards * rng.uniform(0.55, 0.8), along)
    middle = station.spot(-way * inwards * rng.uniform(0.62, 0.8), max(rng.uniform(0.5, 0.6), along + 0.15))
    far = station.spot(way * rng.uniform(0.8, 0.95), rng.uniform(0.72, 0.78))
    return Headlands(int(way), near, middle, None if taken or station.reach < 19 else far)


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
