"""Buildings, and what joins them to the garden: corridors, terraces and steps."""

import numpy as np
import shapely

from parti.gardens import twins
from parti.gardens.scenery.bridges import balustrade
from parti.gardens.scenery.plan import Placed, Plan
from parti.gardens.scenery.programme import FROM_ABOVE
from parti.gardens.scenery.site import Site
from parti.gardens.scenery.solids import mesh, prism, stations, upright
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
        site.build_on(building.footprint, _approach(building))
        if not site.plan.inside or building is site.plan.focus:
            site.sight.keep_points(building.outline, base + size.floor + 0.5, base + size.height - 0.6)
        x, y, _ = size.standpoint
        for east, north in building.world([(x, y), (0, 0)]):
            site.lamps.append((east, north, base + size.floor + 2.1))
        if site.programme["viewpoint"] in FROM_ABOVE:
            site.sight.keep_points(
                [site.plan.station.spot(way, along) for way in (-0.7, 0.7) for along in (0.5, 0.85)], 0, 0
            )
        if base > 1:
            _stair(site, building)


def lay_terrace(site: Site) -> None:
    """A granite platform, railed except towards the building."""
    terrace = site.plan.terrace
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
    """Along the wall by the shore or, where a gate or a rockery stands there, along the far wall."""
    plan, side = site.plan, site.plan.side
    if plan.slots.keys() & {"moon_gate", "rockery"}:
        (x, y), (to_x, _) = plan.boundary[-1], plan.boundary[-2]
        points = np.array(
            [
                (x - 0.0 * side, y - 1.6),
                ((x + to_x) / 2, y - 1.6),
                (to_x - 2 * side, y - 3),
                (to_x + 4 * side, y - 3),
            ]
        )
    else:
        points = plan.boundary[2:5] + np.array([(0.6 * side, -1.7), (0.3 * side, -1.6), (1.6 * side, -1.0)])
    site.insert(twins.corridor(points, timber=site.programme["timber"]), "corridor")
    site.build_on(shapely.linestrings(points).buffer(1.2, cap_style="square"))
    site.lamps += [(x, y, 2.3) for x, y in stations(shapely.linestrings(points), 6)[0]]
    if site.programme.wishes.asks("corridor", "bench_rail"):
        site.sight.keep_points([points[0], points[0] + 0.7 * (points[1] - points[0])], 0.3, 3.4)


def _approach(building: Placed) -> shapely.Polygon:
    size = building.size
    ends = np.array(size.entrance) + np.outer((-1.5, 0.6 + 1.5 * building.at[2]), size.approach)
    return shapely.linestrings(building.world(ends)).buffer(0.6, cap_style="flat")


def _stair(site: Site, building: Placed) -> None:
    """Slabs that follow the mound down from the building's steps."""
    size, count = building.size, 12
    places = building.world(np.array(size.entrance) + np.outer(np.arange(count + 1) * 0.33, size.approach))
    levels = np.maximum(site.ground.heights(places), -0.3) + 0.06
    treads = [shapely.box(0.33 * step - 0.1, -1, 0.33 * (step + 1), levels[step]) for step in range(count)]
    site.add(mesh([upright(shapely.union_all(treads), places[0], places[-1], 1.2)], "granite", "steps"))
