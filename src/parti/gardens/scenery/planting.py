"""Planting in layers: specimens that must be seen, then canopy, understorey, shrubs and ground cover."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import KDTree

from parti.gardens.plants import SPECIES
from parti.gardens.scenery.plan import Floats
from parti.gardens.scenery.programme import FROM_ABOVE
from parti.gardens.scenery.site import Site

Mix = dict[str, float]

SPECIMENS = (
    "wisteria",
    "peony",
    "banana",
    "plum",
    "maple",
    "crabapple",
    "magnolia",
    "osmanthus",
    "bamboo",
    "pine",
    "willow",
)
_LEANING = ("willow", "pine", "plum")
_GROUPS = {"bamboo": 5, "banana": 3, "peony": 9, "plum": 2, "crabapple": 2}
_CANOPY: dict[str, Mix] = {
    "spring": {"camphor": 4.5, "elm": 4, "ginkgo": 1},
    "summer": {"camphor": 4, "elm": 4, "ginkgo": 1},
    "autumn": {"camphor": 4.5, "elm": 3, "ginkgo": 1.4},
    "winter": {"camphor": 2.5, "elm": 5, "ginkgo": 1},
}


def plant_specimens(site: Site) -> None:
    """Each plant that the brief names, where it can be seen."""
    station, side = site.plan.station, site.plan.side
    usual = [(-0.75, 0.9), (0.7, 0.85), (-0.6, 1.1), (0.5, 1.15), (0.9, 0.6), (-0.9, 0.6)]
    small = {"peony": site.plan.headlands.near, "wisteria": site.plan.headlands.middle}  # lost from afar
    for number, species in enumerate(filter(site.programme.wishes.asks, SPECIMENS)):
        kind, (across, along) = SPECIES[species], usual[number % len(usual)]
        near = small.get(species, station.spot(across * side, along))
        radius = max(kind.radius, 1.2)
        foot = site.show(site.wished_place(species, near, radius), 0.8 * radius, kind.height)
        _set(site, species, foot[None], kind.height)
        many = site.programme.relation_to_building(species) == "among"
        count = (_GROUPS.get(species, 1) - 1) * (1 + many) + 6 * many
        free = (
            site.points[site.plantable(site.points, 0.4)]
            if many
            else foot[:2] + site.rng.normal(0, radius, (60, 2))
        )
        free = _spaced(
            free[np.argsort(np.linalg.norm(free - (0 if many else foot[:2]), axis=1))][:400], kind.radius
        )
        _scatter(site, {species: 1}, free[site.plantable(free)], limit=count)
    if site.programme.wishes.asks("lotus"):
        afloat = site.points[(site.ground.water(site.points) < -1.3) & (site.unbuilt(site.points) > 1.3)]
        _set(site, "lotus", site.show(station.spot(-0.55 * side, 0.55), 1.5, 0.9, afloat)[None])


def fill_in(site: Site) -> None:
    """Everything else, from the tallest down."""
    density = site.programme.number("planting")
    _canopy(site, density)
    _understorey(site, density)
    _shrubs(site, density)
    if site.programme.has("pond"):
        _aquatics(site)


def _canopy(site: Site, density: float) -> None:
    """Tall trees hide the horizon. Their skyline dips behind the roof, so that its outline shows."""
    plan, ground, rng = site.plan, site.ground, site.rng
    above = site.programme["viewpoint"] in FROM_ABOVE
    beyond = 2.6 * plan.station.reach if above else 24
    points = rng.uniform(
        plan.boundary.min(axis=0) - (beyond, 0), plan.boundary.max(axis=0) + beyond, (5000, 2)
    )
    seen = site.sight.places(ground.on(points))
    near = (abs(seen[:, 0] - 0.5) < 0.68) & (seen[:, 1] > -0.1) & (points[:, 1] > (-99 if above else 2))
    rim = (
        (ground.outside(points) > -7)
        & (ground.outside(points) < 6)
        & (points[:, 1] > -0.45 * plan.station.reach)
    )
    kept = (near | rim) & site.plantable(points, 0.6) & (site.room(points) > 2.2)
    points = _spaced(points[kept], (6.5 if above else 5.2) / density**0.5)
    feet, heights = ground.on(points), rng.uniform(9.5, 18, len(points))
    if above:
        heights *= np.interp(points[:, 1], (-0.5 * plan.station.reach, 5), (0.38, 0.68))
    else:
        seen, top = site.sight.places(feet), site.sight.places(feet + np.array([0, 0, 1]))
        roof = site.sight.places([(0, 0, plan.focus.at[2] + plan.focus.size.height)])[0]
        dip = np.exp(-(((seen[:, 0] - roof[0] - 0.06 * plan.side) / 0.27) ** 2))
        low, high = (
            (0.42, 0.2) if site.programme.composes("borrowed_view") else (min(roof[1] + 0.12, 0.33), -0.1)
        )
        skyline = high + dip * (low - high) + rng.normal(0.03, 0.07, len(feet)) * (1 - 0.7 * dip)
        allowed = (seen[:, 1] - skyline) / (seen[:, 1] - top[:, 1]).clip(1e-4)
        heights = np.where(abs(seen[:, 0] - 0.5) < 0.7, np.minimum(heights, allowed.clip(5.5)), heights)
    _scatter(site, _CANOPY[site.programme["season"]] | {"pine": 0.6}, points, heights)


def _understorey(site: Site, density: float) -> None:
    """Small trees and bamboo before the wall, and evergreens to close the gaps between trunks."""
    ground, accent, reach = site.ground, site.programme["accent"], site.plan.station.reach
    points = site.points[site.plantable(site.points, 0.7) & (site.room(site.points) > 1.2)]
    points = _spaced(
        points[points[:, 1] > -0.62 * reach],
        (6 if site.programme["viewpoint"] in FROM_ABOVE else 4.6) / density**0.5,
    )
    walled = site.programme.has("white_wall")
    seasonal = {"spring": "crabapple", "autumn": "maple", "winter": "plum"}.get(
        site.programme["season"], "banana"
    )
    mix = {"osmanthus": 2.0, "bamboo": 1.5, "maple": 1.0, seasonal: 1.5} | (
        {accent: 1.5} if accent != "willow" else {}
    )
    _scatter(site, mix, points[site.rng.random(len(points)) < (0.7 if walled else 1)])
    low, high = site.plan.boundary.min(axis=0), site.plan.boundary.max(axis=0)
    points = site.rng.uniform((low[0] - 20, -0.3 * reach), high + 20, (2500, 2))
    outside = ground.outside(points)
    points = _spaced(
        points[(outside > 1.8) & (outside < (6 if walled else 14)) & (site.room(points) > 0)], 2.8
    )
    thicket = {"osmanthus": 2.0, "bamboo": 1.0}
    if not any(map(site.programme.wishes.allows, thicket)):
        thicket = {"shrub": 1}
    _scatter(site, thicket, points, site.rng.uniform(4.2, 6.2, len(points)))
    beyond = site.plan.station.spot(np.linspace(-1.2, 1.2, 44), 1 + (high[1] + 7) / reach + np.zeros(44))
    _scatter(site, {"shrub": 1}, beyond, np.full(44, 2.8))  # or the horizon would show between the trunks


def _shrubs(site: Site, density: float) -> None:
    """Jasmine trails over the bank, shrubs gather in drifts, and mondo grass covers what is left."""
    ground, rng, station = site.ground, site.rng, site.plan.station
    wedge = station.spot(rng.uniform(-1.15, 1.15, 9000), rng.uniform(0.15, 1.35, 9000))
    points = np.concatenate([site.points, wedge])
    rng.shuffle(points)
    points = points[site.plantable(points, 0.15) & (ground.outside(points) < 0)]
    shore, drift = ground.water(points), ground.swell(points * (-1.7, 1.7))
    bank = _spaced(points[(shore < 0.8) & (drift > -0.35)], 1.3)
    close, lift = bank[:, 1] < 14 - station.reach, 0.3 * (site.programme.stone is not None)
    _scatter(site, {"jasmine": 1.6, "shrub": 1, "azalea": 0.4, "iris": 0.9}, bank[~close], lift=lift)
    _scatter(
        site, {"azalea": 1, "iris": 1.5}, bank[close], rng.uniform(0.55, 0.8, close.sum()), lift=lift / 2
    )
    inland = site.plantable(points, 0.6) & (shore > 1) & (drift > 0.3 - density)
    beds = _spaced(points[inland], 1.55 / density**0.5)
    _scatter(site, {"shrub": 3, "azalea": 1.6}, beds, rng.lognormal(0, 0.3, len(beds)))
    edge = np.minimum(ground.paved(points), shore)
    in_view = abs(site.sight.places(ground.on(points))[:, 0] - 0.5) < 0.58
    tufts = _spaced(points[(shore > 0.4) & (in_view | (edge < 0.8))], 0.36)
    _scatter(site, {"grass": 1}, tufts, rng.uniform(0.22, 0.36, len(tufts)), tolerance=3)


def _aquatics(site: Site) -> None:
    """In drifts by the banks, so that the middle of the pond still mirrors the building."""
    ground, wishes, season = site.ground, site.programme.wishes, site.programme["season"]
    lotus = wishes.asks("lotus") or (
        wishes.allows("lotus") and season == "summer" and site.rng.random() < 0.45
    )
    points = site.points[(ground.water(site.points) < -1.1) & (site.room(site.points) > 0.9)]
    feet = ground.on(points)
    aside = abs(site.sight.places(feet)[:, 0] - site.sight.places([(0, 0, 0)])[0, 0])
    apart = np.linalg.norm(feet - site.plan.view.eye, axis=1) > 8
    lush = ground.swell(points * 1.3) + 6 * (aside.clip(0, 0.45) - 0.3) + 0.12 * ground.water(points)
    if lotus:
        drifts = _spaced(points[apart & (lush > (-0.4 if wishes.asks("lotus") else 0.5))], 1.45)
        _scatter(site, {"lotus": 1}, drifts, site.rng.uniform(0.7, 1.0, len(drifts)))
    elif season != "winter" and wishes.allows("lotus") and site.rng.random() < 0.6:  # pads pass for lotus
        pads = _spaced(points[apart & (lush > 1.0)], 1.4)
        _scatter(site, {"water_lily": 1}, pads, site.rng.uniform(0.06, 0.09, len(pads)))


def _scatter(
    site: Site,
    mix: Mix,
    points: Floats,
    heights: Floats | None = None,
    *,
    limit: int | None = None,
    lift: float = 0.0,
    tolerance: float = 1.0,
) -> None:
    """Plants of the mix at those of the points where they hide nothing."""
    mix = {species: odds for species, odds in mix.items() if site.programme.wishes.allows(species)}
    if not mix or not len(points):
        return
    feet, odds = site.ground.on(points) + np.array([0, 0, lift]), np.array(list(mix.values()))
    chosen = site.rng.choice(len(mix), len(feet), p=odds / odds.sum())
    for number, species in enumerate(mix):
        kind, these = SPECIES[species], chosen == number
        tall = kind.height * site.rng.uniform(0.75, 1.2, these.sum()) if heights is None else heights[these]
        boxes = site.sight.boxes(feet[these], 0.85 * kind.radius * tall / kind.height, tall)
        crowns = feet[these], kind.radius * tall / kind.height, tall
        close = np.linalg.norm(feet[these] - site.plan.view.eye, axis=1) < 5 * (
            tall > 0.45
        )  # leaves are coarse
        harmful = close | site.shading(*crowns) | (site.crowding(*crowns) & (tall > 1))
        looming = (boxes[:, 3] - boxes[:, 1] > 0.3 + 0.12 * tall) & (site.sight.unseen(boxes) < 0.95)
        free = np.flatnonzero((site.sight.intrusion(boxes) < tolerance) & ~looming & ~harmful)[:limit]
        _set(site, species, feet[these][free], tall[free])


def _set(site: Site, species: str, feet: Floats, heights: ArrayLike | None = None) -> None:
    """Leaning trees reach for the middle of the pond."""
    east, north = (site.plan.station.spot(0, 0.55) - feet[:, :2]).T
    turns = np.degrees(np.arctan2(north, east)) + site.rng.normal(0, 20, len(feet))
    site.plant(species, feet, heights, turns if species in _LEANING else None)


def _spaced(points: Floats, gap: float) -> Floats:
    """Those of the points, taken in order, that are at least `gap` from all taken before."""
    taken: NDArray[np.bool_] = np.ones(len(points), bool)
    tree = KDTree(points.reshape(-1, 2))
    for number, point in enumerate(points):
        if taken[number]:
            taken[tree.query_ball_point(point, gap)] = False
            taken[number] = True
    return points[taken]
