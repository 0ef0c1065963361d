"""A roof, from its purlins up."""

import math

import numpy as np
import shapely

from parti.gardens.twins import ornaments, parts, ridges, tiles
from parti.gardens.twins.joinery import blind_window
from parti.gardens.twins.layout import TILE_BED, Roof
from parti.gardens.twins.slopes import RECESS, VERGE, Slope, profile, slopes_of
from parti.gardens.twins.works import SQUARE, Array, Works, along, circle, xyz
from parti.geometry.instances import placements

_RAFTER = 0.07  # deep
_PURLIN = 0.17  # across


def add_roof(works: Works, roof: Roof, floor: float, fine: bool) -> None:
    """Hard gables are built up from `floor`."""
    for slope, places in slopes_of(roof).items():
        own = Works(works.curved)
        _deck(own, slope)
        _rafters(own, slope)
        tiles.lay(own, slope, fine)
        if slope.mitres[0] > 0 and roof.lift:
            _hip_beam(own, slope)
            ridges.hip(own, slope)
        if roof.kind == "skirt" or (roof.kind == "cone" and not roof.peak):
            ridges.band(own, slope)
        elif math.isfinite(slope.hip):
            ridges.verges(own, slope, slope.hip - 0.15, slope.hip + 0.08, min(0.11 + 0.04 * roof.run, 0.25))
        elif roof.kind == "hard_gable":
            ridges.verges(own, slope, 0.1, 0.12 - VERGE, 0.15)
        works.merge(own, places)
    if roof.kind in ("hip_gable", "gable", "hard_gable"):
        _ridged(works, roof, floor)


def _stations(slope: Slope, curved: bool) -> Array:
    """The x of the deck's ribs. Slopes that share a hip get the same points on it."""
    roof, (left, right) = slope.roof, slope.span
    top = roof.hip if roof.kind == "hip_gable" else roof.run
    y = np.append(slope.tip + (top - slope.tip) * np.linspace(0, 1, 19) ** 1.4, slope.run)
    starts, ends = slope.ends(y)
    inner = starts.max() + 1e-4, ends.min() - 1e-4
    middle = np.linspace(*inner, 2 + max(int((inner[1] - inner[0]) / (0.2 if curved else 0.45)), 0))
    return np.unique(np.concatenate([starts, middle, ends]).clip(left, right).round(9))


def _deck(works: Works, slope: Slope) -> None:
    """The closed shell that the tiles are bedded on."""
    x = _stations(slope, works.curved)
    foot, head = slope.limits(x)
    shares = np.sin(np.linspace(0, np.pi / 2, 15))
    y = foot[:, None] + (head - foot)[:, None] * (0.5 * shares + np.linspace(0, 0.5, 15))
    upper = slope.points(x[:, None], y, TILE_BED)
    lower = upper - (0, 0, TILE_BED - _RAFTER)
    works.sheets(parts.BED, upper)
    works.sheets(parts.SOFFIT, lower)
    works.sheets(parts.RAFTER, np.stack([upper[:, 0], lower[:, 0]]))
    for edge in (np.s_[0], np.s_[-1], np.s_[:, -1]):
        works.sheets(parts.BED, np.stack([upper[edge], lower[edge]]))


def _rafters(works: Works, slope: Slope) -> None:
    """Rafters and flying rafters, which fan out under a corner, and the purlins that carry them."""
    roof, (left, right) = slope.roof, slope.span
    x = np.linspace(left + 0.1, right - 0.1, max(round((right - left) / 0.22), 2))
    root = x.copy()
    if roof.lift:
        start, end = slope.ends(np.array(min(0.7, roof.run, slope.hip - 1e-6)))
        root = x.clip(start, end)
    foot, head = slope.limits(x)[0] + 0.04, slope.limits(root)[1]
    x, root, foot, head = (values[head - foot > 0.3, None] for values in (x, root, foot, head))
    flying = np.minimum(0.36 * roof.overhang / (head - foot), 0.5)
    for shares, size in (
        (flying + (1 - flying) * np.linspace(0, 1, 9), (0.065, _RAFTER + 0.02)),
        (flying * np.linspace(0, 1.1, 3), (0.055, 0.055)),
    ):
        paths = slope.points(x + (root - x) * shares, foot + (head - foot) * shares, _RAFTER - size[1] / 2)
        works.sweep(parts.RAFTER, paths, SQUARE, size)
    y = np.arange(1, roof.spans + 1) * roof.run / roof.spans
    y = y[(y <= slope.run + 1e-6) & (roof.run > 1.0)]
    housed = np.where(y > slope.hip, RECESS - 0.04, 0.1 * (slope.verge > 0))  # in a gable wall
    ends = np.stack(slope.ends(y), axis=1) + np.outer(housed, (1, -1))
    long = ends[:, 1] - ends[:, 0] > 0.3
    lines = xyz(ends[long], y[long, None], profile(roof, y[long, None]) - _PURLIN / 2)
    works.sweep(parts.PURLIN, lines, circle(8), _PURLIN)


def _hip_beam(works: Works, slope: Slope) -> None:
    top = slope.roof.hip if slope.roof.kind == "hip_gable" else slope.run
    y = slope.tip + (top - slope.tip) * np.linspace(0, 1, 18) ** 1.6
    depths = np.interp(y, [slope.tip, slope.tip + 0.55, 0.5], [0.05, 0.22, 0.18])
    path = slope.points(slope.mitres[0] * y, y, _RAFTER)
    works.sweep(parts.RAFTER, path, SQUARE - (0, 0.5), np.stack([0.04 + 0.4 * depths, depths], axis=1))


def _ridged(works: Works, roof: Roof, floor: float) -> None:
    """The cross frames, the gables and the main ridge."""
    (left, near), _, (right, far), _ = roof.outline
    frame = _truss(roof)
    for x in roof.trusses:
        works.merge(frame, along((x, near), (x, far)))
    gable = _hard_gable(roof, floor) if roof.kind == "hard_gable" else _gable(roof)
    works.merge(gable, np.concatenate([along((right, near), (right, far)), along((left, far), (left, near))]))
    if not roof.rounded:
        length = right - left - 2 * roof.hip - (0 if roof.hip else 0.1)
        crest = ((left + right) / 2, (near + far) / 2, roof.top - roof.crest)
        works.merge(ridges.main_ridge(length, roof.ridge), placements(crest))


def _truss(roof: Roof) -> Works:
    """Ever shorter beams, each on posts that stand on the one below. x runs across the building."""
    works, depth = Works(), 2 * roof.run
    y = np.linspace(0, roof.run, roof.spans + 1)
    z = profile(roof, y) - _PURLIN
    spans = np.stack([y, depth - y], axis=1)
    works.boxes(parts.BEAM, spans[:-1], (-0.08, 0.08), z[:-1, None] + (-0.22, 0.02))
    posts = spans[1:, :, None] + (-0.07, 0.07)
    works.boxes(parts.BEAM, posts, (-0.07, 0.07), np.stack([z[:-1], z[1:] + 0.02], axis=1)[:, None])
    return works


def _rake(roof: Roof, start: float, above: float) -> Array:
    """The line of the roof across the building, as (x, z), from `start` in from each eave purlin."""
    y = roof.run - (roof.run - start) * np.linspace(1, 0, 14) ** 1.4
    z = profile(roof, y) + above
    return np.stack([np.concatenate([y, 2 * roof.run - y[-2::-1]]), np.concatenate([z, z[-2::-1]])], axis=1)


def _bargeboard(roof: Roof, start: float, depth: float) -> shapely.Geometry:
    top = _rake(roof, start, TILE_BED + 0.02)
    widening = 1 + 0.5 * (1 - np.abs(top[:, :1] - roof.run) / (roof.run - start)) ** 2
    return shapely.Polygon(np.concatenate([top, (top - widening * (0, depth))[::-1]]))


def _gable(roof: Roof) -> Works:
    """A plastered triangle on a beam, behind a bargeboard, with scrollwork in relief."""
    works, start = Works(), roof.hip
    y = start + RECESS - 0.08 if start else 0.0
    line, foot = _rake(roof, y, TILE_BED - 0.03), float(profile(roof, np.array(y)))
    span = (y, 2 * roof.run - y)
    works.plate(parts.GABLE, shapely.Polygon([(y, foot + 0.08), *line, (span[1], foot + 0.08)]), y, y + 0.08)
    works.boxes(parts.BEAM, span, (y + 0.01, y + 0.13), (foot - 0.14, foot + 0.1))
    if not start:
        return works
    board = min(0.06 + 0.055 * roof.run, 0.24)
    works.plate(parts.RIDGE, _bargeboard(roof, start, board), start - 0.04, start + 0.03)
    sill = foot + TILE_BED
    works.sweep(
        parts.RIDGE, xyz(np.add(span, (0.15, -0.15)), y - 0.04, sill - 0.04), ridges.MOULDING, (0.16, 0.14)
    )
    size = (line[:, 1].max() - sill - 0.12 - 1.5 * board) / 0.68
    if size > 0.4:
        place = placements((roof.run, y, sill + 0.12 + 0.05 * size), scales=[(size, 0.8, size)])
        works.merge(ornaments.scrollwork(parts.RELIEF), place)
    return works


def _hard_gable(roof: Roof, floor: float) -> Works:
    """A wall up to the tiles, whose ends corbel out under the eaves."""
    works, depth, out = Works(), 2 * roof.run, 0.72 * roof.overhang
    line = _rake(roof, -out, TILE_BED - 0.03)
    under = line[0, 1] - 0.2
    corbel = np.array([(-0.3, floor), (-0.3, under - 0.62), (-0.38, under - 0.56), (-0.42, under - 0.3),
                       (-0.52, under - 0.12), (-out, under)])  # fmt: skip
    wall = shapely.Polygon([*corbel, *line, *(corbel[::-1] * (-1, 1) + (depth, 0))])
    face = 0.06 - VERGE
    works.plate(parts.GABLE, wall, face, 0.14)
    works.plate(parts.TRIM, _bargeboard(roof, -out, 0.26), face - 0.04, face + 0.02)
    heads = shapely.box([-2, depth + 0.2], under - 0.7, [-0.2, depth + 2], under + 0.1)
    works.plate(
        parts.TRIM, shapely.intersection(wall.buffer(0.015, join_style="mitre"), heads), face - 0.02, 0.16
    )
    works.boxes(parts.TRIM, (-0.32, depth + 0.32), (face - 0.02, 0.16), (floor, floor + 0.45))
    works.merge(blind_window(), placements((roof.run, face, roof.level - 0.9)))
    return works
