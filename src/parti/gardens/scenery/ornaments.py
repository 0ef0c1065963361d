"""Lanterns, koi, people and a stone table."""

from functools import cache

import numpy as np

from parti.gardens.scenery.plan import Floats
from parti.gardens.scenery.site import Site
from parti.gardens.scenery.solids import mesh, post, skin, smooth_mesh, turned
from parti.gardens.twins import WATER_LEVEL
from parti.geometry.instances import placements
from parti.geometry.scene import Colour, Mesh

_KOI: tuple[Colour, ...] = (
    (0.9, 0.27, 0.06, 1),
    (0.95, 0.5, 0.1, 1),
    (0.93, 0.9, 0.84, 1),
    (0.8, 0.12, 0.06, 1),
)
_ROBES: tuple[Colour, ...] = (
    (0.87, 0.85, 0.8, 1),
    (0.6, 0.2, 0.17, 1),
    (0.3, 0.42, 0.52, 1),
    (0.72, 0.76, 0.66, 1),
)


def hang_lanterns(site: Site) -> None:
    """Under the front eaves of each building."""
    for building in site.plan.buildings:
        hooks = np.array(building.size.hooks)
        site.copies(
            _lantern(),
            placements(np.c_[building.world(hooks[:, :2]), hooks[:, 2] + building.at[2]]),
            "lantern",
        )


def release_koi(site: Site) -> None:
    """A school circles in the nearest water that the camera sees, with backs awash."""
    afloat = site.points[(site.ground.water(site.points) < -0.9) & (site.unbuilt(site.points) > 1)]
    centre = site.show(site.plan.station.spot(0.15, 0.4), 1.5, 0.25, afloat)
    angles, radii = site.rng.uniform(0, 2 * np.pi, 28), 2.2 * site.rng.random(28) ** 0.6
    places = np.c_[
        centre[:2] + radii[:, None] * np.c_[np.cos(angles), np.sin(angles)], np.full(28, WATER_LEVEL - 0.022)
    ]
    turns, wet = np.degrees(angles) + site.rng.normal(90, 25, 28), site.ground.water(places) < -0.5
    for number, colour in enumerate(_KOI):
        these = wet & (np.arange(28) % len(_KOI) == number)
        site.copies(
            [_koi(colour)],
            placements(places[these], turns[these], site.rng.uniform(0.55, 0.8, these.sum())),
            "koi",
        )


def invite_people(site: Site) -> None:
    """A pair in talk and one alone, on paths or open ground."""
    ground, station, side = site.ground, site.plan.station, site.plan.side
    footing = site.points[(ground.water(site.points) > 0.7) & (site.unbuilt(site.points) > 0.3)]
    robes = iter(site.rng.permutation(len(_ROBES)))
    for near, count in ((station.spot(0.3 * side, 0.8), 2), (station.spot(-0.6 * side, 0.9), 1)):
        foot = site.show(near, 0.7, 1.8, footing)
        for number in range(count):
            at = foot + np.array([0.62 * number - 0.31 * (count - 1), 0, 0.02])
            site.copies(
                _figure(_ROBES[next(robes)]), placements(at, 55 - 110 * number, 1 - 0.06 * number), "people"
            )


def set_table(site: Site) -> None:
    """A stone table and four drum stools give a paved court its scale."""
    paved = site.points[(site.ground.paved(site.points) < -1.4) & (site.unbuilt(site.points) > 1.5)]
    if not len(paved):
        return
    foot = site.show(site.plan.station.spot(0.45 * site.plan.headlands.side, 0.55), 1.2, 0.8, paved)
    table = [
        (0.3, 0),
        (0.3, 0.1),
        (0.17, 0.18),
        (0.22, 0.4),
        (0.16, 0.66),
        (0.5, 0.68),
        (0.5, 0.77),
        (0, 0.77),
    ]
    stool = skin(turned([(0.14, 0), (0.19, 0.12), (0.2, 0.24), (0.19, 0.36), (0.14, 0.47), (0, 0.47)], 14))
    stools = [
        stool + np.array([np.cos(angle), np.sin(angle), 0]) * 0.85 for angle in 0.5 + np.arange(4) * np.pi / 2
    ]
    site.add(mesh([piece + foot for piece in (skin(turned(table, 20)), *stools)], "granite", "table"))


def _ball(radius: float, z: float, stretch: float = 1.0) -> Floats:
    angles = np.linspace(0, np.pi, 9)
    return turned(np.c_[radius * np.sin(angles), z - stretch * radius * np.cos(angles)], 12)


@cache
def _lantern() -> tuple[Mesh, ...]:
    """Hangs from the origin."""
    caps = [skin(turned([(0, z), (0.085, z), (0.085, z + 0.05), (0, z + 0.05)], 8)) for z in (-0.29, -0.74)]
    fittings = [*caps, post((0, 0), 0.015, -0.25, 0), post((0, 0), 0.04, -0.98, -0.74)]
    return smooth_mesh(_ball(0.2, -0.49, 1.12), "lantern", "lantern"), mesh(fittings, "bronze", "lantern")


@cache
def _koi(colour: Colour) -> Mesh:
    """A metre long, swimming along x, with a bend in its tail."""
    along = np.array([-0.5, -0.42, -0.3, -0.1, 0.12, 0.3, 0.44, 0.5])
    body = turned(np.c_[[0.1, 0.07, 0.025, 0.075, 0.105, 0.095, 0.055, 0], along], 8)[:, :, ::-1].copy()
    body[:, :, 1] += 0.35 * np.minimum(along - 0.1, 0)[:, None] ** 2
    body[:2, :, 2] *= 0.25
    return smooth_mesh(body, "cloth", "koi", colour)


@cache
def _figure(robe: Colour) -> tuple[Mesh, ...]:
    """In a long robe with wide sleeves, facing −y."""
    gown = [
        (0.25, 0),
        (0.22, 0.45),
        (0.17, 0.95),
        (0.15, 1.08),
        (0.19, 1.28),
        (0.18, 1.38),
        (0.05, 1.45),
        (0.04, 1.5),
    ]
    parts = [smooth_mesh(turned(gown, 12) * (1, 0.72, 1), "cloth", "people", robe)]
    for way in (-1, 1):
        sleeve = turned([(0, 0.72), (0.09, 0.8), (0.095, 1.0), (0.065, 1.25), (0.05, 1.38), (0, 1.4)], 8)
        drop = 1.4 - sleeve[:, :, 2:]
        parts.append(
            smooth_mesh(sleeve + (0.18 * way, 0, 0) + drop * (0.04 * way, -0.2, 0), "cloth", "people", robe)
        )
    parts.append(smooth_mesh(_ball(0.085, 1.56, 1.25), "cloth", "people", (0.82, 0.66, 0.55, 1)))
    hair = (_ball(0.092, 1.6) + np.array([0, 0.025, 0]), _ball(0.045, 1.71) + np.array([0, 0.04, 0]))
    return (*parts, *(smooth_mesh(part, "cloth", "people", (0.07, 0.06, 0.06, 1)) for part in hair))
