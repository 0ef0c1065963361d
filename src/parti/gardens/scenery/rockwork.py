"""Stacking rocks: banks, mounds, rockeries, single peaks and a waterfall."""

import numpy as np
import shapely

from parti.gardens.scenery import rocks
from parti.gardens.scenery.ground import ease
from parti.gardens.scenery.plan import Floats
from parti.gardens.scenery.site import Site
from parti.gardens.scenery.solids import mesh, prism, smooth_mesh, stations
from parti.gardens.twins import WATER_LEVEL
from parti.geometry.instances import placements


def edge_banks(site: Site) -> None:
    """Courses of rock round the water and the court's beds, higher in some reaches and lower in others."""
    ground, rng, wet = site.ground, site.rng, site.programme.has("water")
    edge = (ground.pond if wet else ground.paving).boundary
    if edge.is_empty:
        return
    if site.programme.stone is None:
        site.add(mesh([prism(edge.buffer(0.3 if wet else 0.1, quad_segs=2), -1.2, 0.1)], "granite", "kerb"))
        return
    lines = [stations(line, 0.2) for line in shapely.get_parts(edge)]
    points, turns = (np.concatenate(column) for column in zip(*lines, strict=True))
    inland = (
        np.c_[ground.water(points + (0.3, 0)), ground.water(points + (0, 0.3))]
        - ground.water(points)[:, None]
    )
    remote = ease(np.linalg.norm(np.c_[points, 0 * turns] - site.plan.view.eye, axis=1), 5, 20)
    scales = (0.55 + 0.45 * remote) * (1 if wet else 0.75)  # a large stone close by would fill the picture
    behind = ground.heights(points + 5 * inland)
    for course, chance in enumerate((9, 0.35, -0.6, -1.2) if wet else (9, -0.6)):
        tally = np.floor(np.cumsum(0.2 / (1.05 * scales)) + rng.random())
        levels = (WATER_LEVEL - 0.14 if wet else -0.08) + scales * (
            0.36 * course + rng.normal(0, 0.05, len(points))
        )
        feet = np.c_[points + inland * (course + rng.normal(0, 0.6, (len(points), 1))), levels]
        sizes = (scales * rng.lognormal(0.42 - 0.1 * course, 0.25, len(feet)))[:, None] * rng.uniform(
            (0.85, 0.85, 0.6), (1.2, 1.2, 1.05), feet.shape
        )
        kept = (ground.swell(points) + rng.normal(0, 0.45, len(feet)) < chance) | (levels + 0.25 < behind)
        kept &= (
            (np.diff(tally, prepend=-1) > 0)
            & (site.unbuilt(feet) > 0.35 + 0.1 * course)
            & (ground.outside(feet) < -0.5)
        )
        if course:
            kept &= site.sight.intrusion(site.sight.boxes(feet, 0.5, 0.5 * sizes[:, 2])) < 2
        stack(site, feet[kept], sizes[kept], turns[kept] + rng.normal(0, 22, kept.sum()))


def face_slopes(site: Site) -> None:
    """Rocks hold up every steep slope, so that a mound reads as a rockery with pockets of planting."""
    if site.programme.stone is None:
        return
    ground, rng = site.ground, site.rng
    centres = [building.at[:2] for building in site.plan.buildings if building.at[2]]
    for centre in centres + ([] if ground.hill is None else [ground.hill]):
        points = rng.uniform(-11, 11, (900, 2)) + centre
        feet = ground.on(points)
        slope = np.hypot(*(ground.heights(points + step) - feet[:, 2] for step in ((0.3, 0), (0, 0.3)))) / 0.3
        kept = (slope > 0.45) & site.plantable(points, 0.35) & (ground.swell(points[:, ::-1]) < 0.7)
        kept &= rng.random(len(points)) < (0.3 if centre is ground.hill else 1)
        sizes = rng.lognormal(0.28, 0.22, (kept.sum(), 1)) * rng.uniform(
            (0.9, 0.9, 1), (1.2, 1.2, 1.5), (kept.sum(), 3)
        )
        label = "rockery" if site.programme.has("rockery") and "rockery" not in site.plan.slots else ""
        stack(site, feet[kept] - (0, 0, 0.4), sizes, rng.uniform(0, 360, kept.sum()), label)


def pile_rockery(site: Site) -> None:
    """A cliff of corbelled courses with a main summit and a lesser one, and perhaps a fall between them."""
    x, rng = site.plan.slots["rockery"], site.rng
    summits = [(x - 1.1 * site.plan.side, 0.2, 2.3, 4.3), (x + 1.5 * site.plan.side, 0.0, 1.7, 3.1)]
    for east, north, radius, height in summits:
        for z in np.arange(-0.6, height - 0.6, 0.42):
            reach = radius * (1 - 0.8 * (max(z, 0) / height) ** 1.5) * rng.uniform(0.82, 1.08)
            count = max(int(6 * reach), 3)
            angles = np.linspace(0, 2 * np.pi, count, endpoint=False) + rng.uniform(0, 7)
            out = np.c_[np.cos(angles), np.sin(angles)] * (reach - 0.4) * rng.uniform(0.8, 1.2, (count, 1))
            feet = np.c_[out + (east, north), z + rng.normal(0, 0.1, count)]
            sizes = rng.uniform((1.2, 1.3, 1.1), (1.9, 1.8, 1.9), (count, 3))
            stack(site, feet, sizes, np.degrees(angles) + 90 + rng.normal(0, 25, count), "rockery")
        if site.programme.stone == "taihu_rock":
            _peak(site, np.array([east, north, height - 0.7]), 0.42 * height, "rockery")
        site.occupy(np.array([[east, north]]), radius)
    site.sight.keep_points([(x - 2.5, -1), (x + 2.5, -1)], 0.3, 3.5)
    if site.programme.has("waterfall"):
        _waterfall(site, x + 0.3 * site.plan.side)


def raise_peaks(site: Site) -> None:
    """Single Taihu rocks, set up like sculpture where wall or foliage stands behind them."""
    programme, station, side = site.programme, site.plan.station, site.plan.side
    asked = programme.wishes.asks("taihu_rock")
    places = []
    if programme.composes("screened_view"):
        places.append((station.spot(0.55 * side, 0.35), 2.9))
    if asked or not programme.has("water"):
        places.append((site.wished_place("taihu_rock", station.spot(0.55 * side, 0.62), 1.5), 3.5))
    if site.rng.random() < 0.7:
        places.append((station.spot(-0.8 * side, 0.95), 2.6))
    if not (asked or programme.stone == "taihu_rock"):
        places = places[: programme.composes("screened_view")]
    for near, height in places if programme.stone else []:
        foot = site.show(near, 0.3 * height, height)
        if asked or programme.stone == "taihu_rock":
            _peak(site, foot, height, "taihu_rock")
        else:
            tiers = np.linspace(0, 0.6 * height, 4)[:, None]
            stack(
                site,
                foot + tiers * (0, 0, 1),
                (2.2, 2, 1.7) - 0.4 * tiers * (1, 1, 0),
                site.rng.uniform(0, 360, 4),
            )
        angles = site.rng.uniform(0, 7) + np.array([0, 1.7, 3.3, 4.8])
        around = foot + 0.2 * height * np.c_[np.cos(angles), np.sin(angles), -0.3 + 0 * angles]
        stack(site, around, site.rng.uniform(0.9, 1.4, (4, 3)), np.degrees(angles) + 90)


def stack(site: Site, feet: Floats, sizes: Floats, turns: Floats, label: str = "") -> None:
    """Boulders of the garden's stone, darker where they stand in the wet."""
    stone, rng = str(site.programme.stone), site.rng
    transforms = placements(feet, turns + 180 * rng.integers(2, size=len(feet)), sizes)
    transforms[:, 2, :2] = rng.normal(0, 0.07, (len(feet), 2))  # no bed is quite level
    dry = ease(feet[:, 2:], WATER_LEVEL - 0.3, 0.3)
    tints = rng.uniform(0.78, 1.08, (len(feet), 1)) * (np.array([0.72, 0.73, 0.66]) * (1 - dry) + dry)
    variants = rng.integers(rocks.BOULDERS, size=len(feet))
    labels = np.full(len(feet), label or stone, object)
    for form, within in site.ground.landform(feet) if not label else []:
        labels[within] = form
    for name in sorted(set(labels)):
        for variant in range(rocks.BOULDERS):
            these = (variants == variant) & (labels == name)
            site.copies([rocks.boulder(stone, variant)], transforms[these], name, tints[these])


def _peak(site: Site, foot: Floats, height: float, label: str) -> None:
    where = placements(foot - (0, 0, 0.1), site.rng.normal(0, 15) + 180 * site.rng.integers(2), height)
    site.copies([rocks.peak(int(site.rng.integers(rocks.PEAKS)))], where, label)


def _waterfall(site: Site, x: float) -> None:
    """Threads of water in three leaps, each landing on a ledge."""
    rng, fall = site.rng, np.linspace(0, 1, 7)
    for y, top, bottom, width in (
        (-1.35, 2.8, 1.7, 0.6),
        (-2.0, 1.7, 0.7, 0.9),
        (-2.75, 0.7, WATER_LEVEL, 1.3),
    ):
        stack(
            site,
            np.array([[x, y + 0.5, top - 0.85], [x, y + 0.6, top - 1.5]]),
            np.full((2, 3), 1.6),
            np.zeros(2),
            "rockery",
        )
        for offset in np.linspace(-0.5, 0.5, int(14 * width)) * width:
            leap, half = rng.uniform(0.3, 0.55), rng.uniform(0.012, 0.04)
            line = np.c_[x + offset * (1 + 0.25 * fall), y - leap * fall, top + (bottom - top) * fall**2]
            line = np.r_[line[:1] + (0, 0.5, 0.02), line]
            site.add(smooth_mesh(np.stack([line - (half, 0, 0), line + (half, 0, 0)]), "foam", "waterfall"))
    froth = rng.normal((x, -3.3, WATER_LEVEL - 0.02), (0.5, 0.25, 0), (60, 3))
    bubble = mesh([prism(shapely.Point(0, 0).buffer(1, quad_segs=2), 0, 0.5)], "foam", "waterfall")
    site.copies([bubble], placements(froth, 0, rng.uniform(0.05, 0.14, 60)), "waterfall")
    site.sight.keep_points([(x - 0.8, -3), (x + 0.8, -3)], WATER_LEVEL, 2.8)
