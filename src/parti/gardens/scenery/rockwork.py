"""Stacking rocks: banks, mounds, rockeries, single peaks and a waterfall."""

import numpy as np
import shapely

from parti.gardens.scenery import rocks
from parti.gardens.scenery.ground import ease
from parti.gardens.scenery.plan import OPENING_DISTANCE, Floats
from parti.gardens.scenery.site import Site
from parti.gardens.scenery.solids import mesh, prism, smooth_mesh, stations
from parti.gardens.twins import WATER_LEVEL
from parti.geometry.instances import placements


def edge_banks(site: Site) -> None:
    """Rock round the water and the court's beds: low ledges in some reaches, and crags in others."""
    ground, rng, wet = site.ground, site.rng, site.programme.has("water")
    edge = (ground.pond if wet else ground.paving).boundary
    if edge.is_empty:
        return
    if site.programme.stone is None:
        site.add(mesh([prism(edge.buffer(0.3 if wet else 0.1, quad_segs=2), -1.2, 0.1)], "granite", "kerb"))
        return
    lines = [stations(line, 0.2) for line in shapely.get_parts(edge)]
    points, turns = (np.concatenate(column) for column in zip(*lines, strict=True))
    outside = ground.water if wet else ground.paved
    inland = (
        np.c_[outside(points + np.array([0.3, 0])), outside(points + np.array([0, 0.3]))]
        - outside(points)[:, None]
    )
    remote = ease(np.linalg.norm(np.c_[points, 0 * turns] - site.plan.view.eye, axis=1), 5, 20)
    scales = (0.55 + 0.45 * remote) * (1 if wet else 0.7)  # a large stone close by would fill the picture
    behind, lands = ground.heights(points + 5 * inland), site.plan.headlands
    mass = ground.swell(1.6 * points) + sum(
        1.6 * ease(np.linalg.norm(points - tip, axis=1), 3.5, 1)
        for tip in (lands.near, lands.middle)[not wet :]
    )
    for course, least in enumerate((-9, -0.1, 0.45)):
        upright, count = course == 2, len(points)
        tally = np.floor(np.cumsum(0.2 / (1.05 * scales)) + rng.random())
        levels = (WATER_LEVEL - 0.16 if wet else -0.1) + scales * (
            0.4 * (course == 1) + rng.normal(0, 0.06, count)
        )
        feet = np.c_[points + inland * (course + rng.normal(0, 0.8, (count, 1))), levels]
        sizes = rng.uniform((0.85, 0.85, 0.7), (1.2, 1.2, 1.25), feet.shape)
        sizes *= (scales * rng.lognormal(0.36 - 0.09 * course, 0.3, count).clip(0.6, 2.1))[:, None]
        kept = (mass + rng.normal(0, 0.5, count) > least) | (behind > 0.25 * course)
        kept &= (np.diff(tally, prepend=-1) > 0) & (site.unbuilt(feet) > 0.35 + 0.1 * course)
        kept &= ground.outside(feet) < -0.5
        if course:
            kept &= site.sight.intrusion(site.sight.boxes(feet, 0.5, 0.5 * course * sizes[:, 2])) < 2
        stack(site, feet[kept], sizes[kept], turns[kept] + rng.normal(0, 22, kept.sum()), upright=upright)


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
        label = "rockery" if site.programme.has("rockery") and site.plan.rockery is None else ""
        for upright, these in enumerate(np.array_split(feet[kept], 2)):
            sizes = rng.lognormal(0.28, 0.25, (len(these), 1)) * rng.uniform(
                (0.9, 0.9, 0.8), 1.2, these.shape
            )
            sunk = these - sizes * (0, 0, 0.25 + 0.2 * upright)
            stack(site, sunk, sizes, rng.uniform(0, 360, len(these)), label, upright=bool(upright))


def pile_rockery(site: Site) -> None:
    """A host summit and a guest, a gorge between them, and foothills. Plants root in the ledges."""
    centre, rng, side = np.asarray(site.plan.rockery), site.rng, site.plan.side
    falls, scale = site.programme.has("waterfall"), float(np.clip(site.plan.station.reach / 24, 0.85, 1.2))
    columns = [  # across and back from the gorge, and height
        *(
            (-1.4, 0.2, 4.3),
            (-2.7, 0.6, 3.4),
            (-4.0, 0.4, 2.5),
            (0, 1.0, 3.3),
            (1.4, 0.3, 2.9),
            (2.4, 0.6, 1.7),
        ),
        *((-1.6, -1.2, 2.3), (-3.0, -0.9, 1.6), (1.4, -1.1, 1.4), (-1.7, -2.2, 0.8), (1.7, -2.0, 0.5)),
    ]
    ledges = []
    for across, back, height in np.array(columns) * (1, 1, scale) + rng.normal(0, 0.15, (len(columns), 3)):
        count, place = max(round(height / 1.25), 1), centre + np.array([across * side, back])
        step, tiers = (height + 0.5) / (count + 0.45), np.arange(count)
        feet = np.c_[place + rng.normal(0, 0.2, (count, 2)), step * tiers - 0.5]
        girths = (1.7 + 0.2 * (count - tiers)) * rng.uniform(0.85, 1.1, count) * min(1, 0.6 + 0.25 * height)
        sizes = np.c_[girths, 1.1 * girths, np.full(count, 1.45 * step)]
        stack(site, feet, sizes, rng.normal(0, 35, count), "rockery", upright=True)
        ledges.append(np.append(feet[-1, :2], height - 0.35))
        site.occupy(place[None], 1.0)
    tops = np.array(ledges)
    stack(
        site,
        tops[[1, 4, 6]] - (0, 0.2, 0.25),
        np.full((3, 3), (2.0, 1.8, 1.1)),
        rng.normal(0, 25, 3),
        "rockery",
    )
    site.plant("jasmine", tops[[2, 7, 8]] + (0, -0.3, 0), 0.8)
    site.plant("shrub", tops[[1, 3, 5, 9]] + (0, 0.3, -0.1), (1.2, 1.3, 0.9, 0.6))
    for species in list(filter(site.programme.wishes.allows, ("pine", "maple")))[:1]:
        site.plant(species, tops[[1]] + (0, 0.7, -0.9), 4.2, 90 - 90 * side)
    site.sight.keep_points(centre + np.array([(-2.5, -1), (2.5, -1)]), 0.3, 3.5)
    if falls:
        _waterfall(site, centre, 2.6 * scale)


def raise_peaks(site: Site) -> None:
    """Single Taihu rocks, set up like sculpture where wall or foliage stands behind them."""
    plan, programme, rng = site.plan, site.programme, site.rng
    asked, stone = programme.wishes.asks("taihu_rock"), programme.stone
    pierced, places = asked or stone == "taihu_rock", []
    if programme.composes("screened_view") and stone:
        places.append((plan.station.spot(0.55 * plan.side, 0.35), 2.9))
    if pierced and (asked or not programme.has("water")):
        places.append((site.wished_place("taihu_rock", plan.headlands.middle, 1.5), 3.2))
    if pierced and rng.random() < 0.7:
        places.append((plan.station.spot(-0.7 * plan.side, 0.98), 2.6))
    for near, height in places:
        foot = site.show(near, 0.3 * height, height)
        if pierced:
            _peak(site, foot, height)
        else:
            feet = foot + np.outer((-0.1, 0.4 * height), (0, 0, 1))
            stack(
                site, feet, np.array([(1.9, 1.9, 1.6), (1.4, 1.4, 1.5)]), rng.uniform(0, 360, 2), upright=True
            )
        angles = rng.uniform(0, 7) + np.array([0, 1.7, 3.3, 4.8])
        around = foot + 0.2 * height * np.c_[np.cos(angles), np.sin(angles), -0.3 + 0 * angles]
        stack(site, around, rng.uniform(0.9, 1.4, (4, 3)), np.degrees(angles) + 90)
    if pierced and programme.opening == "framed_view":
        x, y, _ = plan.view.eye
        _peak(site, np.array([x - 1.72 * plan.side, y + OPENING_DISTANCE - 0.55, 0]), 1.6)


def stack(
    site: Site, feet: Floats, sizes: Floats, turns: Floats, label: str = "", *, upright: bool = False
) -> None:
    """Ledges, or `upright` crags, of the garden's stone, darker where they stand in the wet."""
    stone, rng = str(site.programme.stone), site.rng
    transforms = placements(feet, turns + 180 * rng.integers(2, size=len(feet)), sizes)
    transforms[:, 2, :2] = rng.normal(0, 0.07, (len(feet), 2))  # no bed is quite level
    dry = ease(feet[:, 2:], WATER_LEVEL - 0.3, 0.3)
    tints = rng.uniform(0.62, 1.0, (len(feet), 1)) * (np.array([0.8, 0.8, 0.72]) * (1 - dry) + dry)
    tints *= 1 + rng.random((len(feet), 1)) * (0.06, 0, -0.12)
    variants = rng.integers(rocks.VARIANTS, size=len(feet))
    labels = np.full(len(feet), label or stone, object)
    for form, within in site.ground.landform(feet) if not label else []:
        labels[within] = form
    for name in sorted(set(labels)):
        for variant in range(rocks.VARIANTS):
            these = (variants == variant) & (labels == name)
            rock = (rocks.crag if upright else rocks.boulder)(stone, variant)
            site.copies([rock], transforms[these], name, tints[these])


def _peak(site: Site, foot: Floats, height: float) -> None:
    where = placements(foot - (0, 0, 0.1), site.rng.normal(0, 15) + 180 * site.rng.integers(2), height)
    site.copies([rocks.peak(int(site.rng.integers(rocks.VARIANTS)))], where, "taihu_rock")


def _waterfall(site: Site, gorge: Floats, height: float) -> None:
    """Threads of water in three leaps, each landing on a ledge."""
    (x, north), rng, fall = gorge, site.rng, np.linspace(0, 1, 7)
    levels = np.r_[height * np.array([1, 0.5, 0.18]), WATER_LEVEL]
    leaps = zip(north - np.array([0.7, 1.6, 2.6]), levels, levels[1:], (0.55, 0.8, 1.15), strict=False)
    for y, top, bottom, width in leaps:
        feet = np.array([[x, y + 0.62, top - drop] for drop in (0.75, 1.3, 1.85)])
        stack(site, feet, np.full((3, 3), (1.7, 1.7, 1.45)), np.zeros(3), "rockery")
        for offset in np.linspace(-0.5, 0.5, int(26 * width)) * width:
            leap, half = rng.uniform(0.2, 0.55), rng.uniform(0.005, 0.025)
            line = np.c_[x + offset * (1 + 0.25 * fall), y - leap * fall, top + (bottom - top) * fall**2]
            line = np.r_[line[:1] + np.array([0, 0.5, 0.02]), line]
            site.add(
                smooth_mesh(
                    np.stack([line - (half, 0, 0), line + np.array([half, 0, 0])]), "foam", "waterfall"
                )
            )
    froth = rng.normal((x, north - 3.2, WATER_LEVEL - 0.01), (0.5, 0.25, 0), (240, 3))
    bubble = mesh([prism(shapely.Point(0, 0).buffer(1, quad_segs=2), 0, 0.5)], "foam", "waterfall")
    site.copies([bubble], placements(froth, 0, rng.uniform(0.03, 0.08, 240)), "waterfall")
    site.sight.keep_points([(x - 0.8, north - 3), (x + 0.8, north - 3)], WATER_LEVEL, height)
