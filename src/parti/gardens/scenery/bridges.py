"""Zigzag, arched and covered bridges."""

from itertools import pairwise

import numpy as np
import shapely

from parti.gardens import twins
from parti.gardens.scenery.plan import Floats
from parti.gardens.scenery.site import Site
from parti.gardens.scenery.solids import mesh, post, prism, upright

_DECK = 0.06


def cross_water(site: Site) -> None:
    """High bridges close the inlet, one behind another. A zigzag bridge skims the water in front of them."""
    plan, programme, nearest = site.plan, site.programme, 0.5
    for kind, build, angle in (("arch_bridge", _arch, 10), ("covered_bridge", _covered, -6)):
        if programme.has(kind):
            start, end = _narrows(site, nearest, angle * plan.side)
            build(site, start, end)
            nearest = (start[1] + end[1]) / 2 + 4.2
    if programme.has("zigzag_bridge"):
        _zigzag(site, *_low_crossing(site))


def _narrows(site: Site, nearest: float, angle: float) -> tuple[Floats, Floats]:
    """A short span over the inlet, not far beyond y = `nearest`."""
    x, ys = site.plan.slots["inlet"], nearest + np.arange(0, 8, 1.5)
    spans = [_span(site, np.array([x + 0.2 * y * site.plan.side, y]), angle) for y in ys]
    lengths = np.array([np.linalg.norm(end - start) for start, end in spans])
    return spans[int(np.argmin(np.maximum(lengths, 8) + 0.3 * ys))]


def _low_crossing(site: Site) -> tuple[Floats, Floats]:
    """From a headland towards the building if the way is clear, or else across the inlet's mouth."""
    plan, side, focus = site.plan, site.plan.side, site.plan.focus
    pond, alone = site.programme.has("pond"), not site.programme.has("arch_bridge", "covered_bridge")
    landing = plan.headlands.middle if plan.headlands.side != side else plan.headlands.far
    if pond and alone and landing is not None and focus.size.shore is None and plan.terrace is None:
        east, north = way = focus.world((0.35 * side * focus.size.width, -focus.size.depth / 2)) - landing
        return _span(
            site, landing + 0.35 * way + np.array([0.8 * side, 0]), np.degrees(np.arctan2(north, east))
        )
    return _span(
        site, np.array([plan.slots["inlet"] - 0.5 * side, -2.5 if alone or not pond else -5]), -22 * side
    )


def balustrade(line: Floats, floor: float, height: float = 0.42) -> list[Floats]:
    """A low stone rail, such as one sits on: a beam on short posts."""
    pieces = []
    for start, end in pairwise(line):
        length = float(np.linalg.norm(end - start))
        pieces.append(
            upright(shapely.box(0, floor + height - 0.13, length, floor + height), start, end, 0.15)
        )
        for share in np.linspace(0, 1, max(round(length / 1.5), 1) + 1):
            pieces.append(post(start + share * (end - start), 0.19, floor, floor + height + 0.07))
    return pieces


def _span(site: Site, through: Floats, angle: float) -> tuple[Floats, Floats]:
    """From bank to bank, on a line through the water nearest to a point."""
    pond = site.ground.pond - shapely.union_all([building.footprint for building in site.plan.buildings])
    way = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    middle = shapely.get_coordinates(shapely.shortest_line(pond.buffer(-0.9), shapely.points(through)))[0]
    reaches = shapely.get_parts(shapely.linestrings([middle - 90 * way, middle + 90 * way]) & pond)
    ends = shapely.get_coordinates(reaches[shapely.distance(reaches, shapely.points(middle)).argmin()])
    return ends[0] - 0.7 * way, ends[-1] + 0.7 * way


def _zigzag(site: Site, start: Floats, end: Floats) -> None:
    length = float(np.linalg.norm(end - start))
    legs = 2 * max(round(length / 6), 1) + 1
    across = (end - start)[::-1] * (1, -1) / length
    sway = np.r_[0, 0.08 * min(length, 10) * (-1.0) ** np.arange(legs - 1), 0]
    line = shapely.linestrings(np.linspace(start, end, legs + 1) + np.outer(sway, across))
    deck = line.buffer(0.72, cap_style="flat", join_style="mitre")
    pieces = [prism(deck, _DECK - 0.2, _DECK)]
    for offset in (-0.62, 0.62):
        rail = line.offset_curve(offset, join_style="mitre")
        pieces += balustrade(shapely.get_coordinates(rail), _DECK)
        pieces += [post(at, 0.26, -1.2, _DECK - 0.2) for at in shapely.get_coordinates(rail)]
    site.add(mesh(pieces, "granite", "zigzag_bridge"))
    site.build_on(deck.buffer(0.15, quad_segs=1))
    for leg in pairwise(shapely.get_coordinates(line)[1:-1]):
        site.sight.keep_points(leg, -0.3, 0.55)


def _arch(site: Site, start: Floats, end: Floats) -> None:
    """One ring of voussoirs which, with its reflection, nearly closes a circle."""
    way = (end - start) / np.linalg.norm(end - start)
    start, end = start - 0.7 * way, end + 0.7 * way
    length, across = float(np.linalg.norm(end - start)), way[::-1] * (1, -1)
    radius = min(0.24 * length, 1.75)
    crown = twins.WATER_LEVEL + radius + 0.3

    def deck(x: Floats) -> Floats:
        return crown * np.clip(1.18 * np.sin(np.pi * x / length), 0, 1) ** 1.2

    edges = np.linspace(0, length, round(length / 0.34) + 1)
    treads = np.c_[np.repeat(edges, 2)[1:-1], np.repeat(deck((edges[1:] + edges[:-1]) / 2), 2)]
    opening = shapely.Point(length / 2, twins.WATER_LEVEL - 0.08).buffer(radius, quad_segs=10)
    pieces = [
        upright(shapely.Polygon([(0, -1.2), *treads, (length, -1.2)]).buffer(0) - opening, start, end, 1.9)
    ]
    pieces.append(upright(opening.buffer(0.24) - opening.buffer(-0.02), start, end, 2.0))
    posts = np.linspace(0.35, length - 0.35, 2 * round(length / 2.6))
    slope = np.c_[posts, deck(posts)]
    for offset in (-0.92 * across, 0.92 * across):
        for low, high in ((-0.14, 0.14), (0.4, 0.54)):
            band = shapely.Polygon(np.r_[slope + np.array([0, low]), slope[::-1] + np.array([0, high])])
            pieces.append(upright(band, start + offset, end + offset, 0.24 if low < 0 else 0.13))
        pieces += [post(start + offset + x * way, 0.18, z, z + 0.72) for x, z in slope]
    site.add(mesh(pieces, "granite", "arch_bridge"))
    site.build_on(shapely.linestrings([start, end]).buffer(1.1, cap_style="flat"))
    site.sight.keep_points([start + 0.2 * (end - start), start + 0.8 * (end - start)], -0.2, crown + 0.5)


def _covered(site: Site, start: Floats, end: Floats) -> None:
    site.insert(twins.corridor([start, end], timber=site.programme["timber"], bridge=True), "covered_bridge")
    site.build_on(shapely.linestrings([start, end]).buffer(1.2, cap_style="square"))
    site.sight.keep_points([start, end], 0.3, 3.6)
