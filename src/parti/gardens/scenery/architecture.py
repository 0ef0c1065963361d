"""Buildings, and what joins them to the garden: corridors, terraces and steps."""

import numpy as np
import shapely

from parti.gardens import twins
from parti.gardens.scenery.bridges import balustrade
from parti.gardens.scenery.plan import Floats, Placed, Plan, Shape
from parti.gardens.scenery.programme import FROM_ABOVE
from parti.gardens.scenery.site import Site
from parti.gardens.scenery.solids import mesh, prism, stations
from parti.geometry.scene import Scene

BUILDING_LABELS = ("building", "second_building")


def model_buildings(plan: Plan) -> list[Scene]:
    """The twins of the plan's buildings, each about its own origin."""
    return [twins.build(building.category, building.parameters).scene for building in plan.buildings]


def erect(site: Site, models: list[Scene]) -> None:
    """Stand the buildings on the site, and keep them in view."""
    for building, model, label in zip(site.plan.buildings, models, BUILDING_LABELS, strict=False):
        size, base = building.size, building.at[2]
        site.insert(model, label, building.at, building.turn)
        climb = _climb(building)
        site.build_on(building.footprint, shapely.linestrings(climb).buffer(0.55, quad_segs=2))
        if not site.plan.inside or building is site.plan.focus:
            site.sight.keep_points(building.outline, base + size.floor + 0.5, base + size.height - 0.6)
        for east, north in building.world([(0, 0), size.standpoint[:2]][: 1 + (size.depth > 6)]):
            site.lamps.append((east, north, base + size.floor + 2.1))
        if site.programme["viewpoint"] in FROM_ABOVE:
            site.sight.keep_points(
                [site.plan.station.spot(way, along) for way in (-0.7, 0.7) for along in (0.5, 0.85)], 0, 0
            )
        if base:
            _stair(site, climb)


def lay_terrace(site: Site) -> None:
    """A granite platform, railed except towards the building."""
    terrace: Shape = site.plan.terrace
    site.add(mesh([prism(terrace, -1.2, 0.08)], "granite", "terrace"))
    edge = terrace.buffer(-0.15, join_style="mitre").exterior - site.plan.focus.footprint.buffer(0.5)
    if not site.programme.has("water"):
        edge -= site.plan.focus.box(1.3, -50, 0)
    for rail in shapely.get_parts(shapely.line_merge(edge)):
        site.add(mesh(balustrade(shapely.get_coordinates(rail), 0.08, 0.5), "granite", "terrace"))
    site.build_on(terrace)
    if site.programme.siting != "terrace":
        site.sight.keep_points(shapely.get_coordinates(terrace)[1:3], 0, 0.5)


def run_corridor(site: Site) -> None:
    """Forward along the closed side or, where a gate or a rockery stands there, along the far wall."""
    plan, side = site.plan, site.plan.side
    if plan.slots.keys() & {"moon_gate", "rockery"}:
        start, end = plan.boundary[-1], plan.boundary[-2]
        middle = (start + end) / 2
        points = np.array(
            [start, middle - (1.2 * side, 0), middle + np.array([1.2 * side, -1.4]), end - (0, 1.4)]
        )
        points -= (0, 1.6)
    else:
        wall = shapely.linestrings(plan.boundary[2:5])
        points = shapely.get_coordinates(wall.offset_curve(1.65 * side, join_style="mitre"))
    benches = site.programme.wishes.asks("bench_rail")
    site.insert(twins.corridor(points, timber=site.programme["timber"], benches=benches), "corridor")
    site.build_on(shapely.linestrings(points).buffer(1.2, cap_style="square"))
    site.lamps += [(x, y, 2.3) for x, y in stations(shapely.linestrings(points), 6)[0]]
    if site.programme.wishes.asks("corridor", "bench_rail"):
        site.sight.keep_points(points[:2], 0.3, 3.4)
    else:
        site.sight.keep_points(points[:2], 1.2, 3.0)


def _climb(building: Placed) -> Floats:
    """The way to the door. On a mound it turns aside as it descends, as a mountain path would."""
    size, rise = building.size, building.at[2]
    ahead, aside = (
        np.array(size.approach),
        np.sign(building.turn or 1) * np.array(size.approach[::-1]) * (-1, 1),
    )
    headings = np.linspace(0, 1.25 * (rise > 1), 2 + round(6.5 * rise))[:, None] ** 0.7
    strides = 0.34 * (np.cos(headings) * ahead + np.sin(headings) * aside)
    return building.world(size.entrance - strides[0] + strides.cumsum(axis=0))


def _stair(site: Site, climb: Floats) -> None:
    """Rough slabs that follow the mound or bank down from the building's steps."""
    angles, slabs, rng = np.linspace(0, 2 * np.pi, 7, endpoint=False), [], np.random.default_rng(0)
    for place, level in zip(climb, site.ground.heights(climb), strict=True):
        outline = place + np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(0.5, 0.78, (7, 1))
        if level > -1.15:  # the last is a landing, just above the water
            slabs.append(prism(shapely.polygons(outline), -1.2, max(level, twins.WATER_LEVEL) + 0.1))
    site.add(mesh(slabs, "yellow_stone" if site.programme.stone == "yellow_stone" else "limestone", "steps"))
