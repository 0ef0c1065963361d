"""How each category is set out. Lengths are metres, after the rules of the Yingzao Fayuan."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

from parti.gardens.twins.layout import (
    LINTEL,
    Layout,
    Outline,
    Platform,
    Point,
    Roof,
    Row,
    Stair,
    Steps,
    polygon,
    rectangle,
    ring,
    row,
)
from parti.gardens.twins.parameters import Choices

_FRONT, _BACK = (0.0, -1.0), (0.0, 1.0)
_SIDE_BAY = 0.8
_UPPER_STOREY = 0.7
_MARGIN = 0.55  # of a plinth, beyond the columns
_ONE = (1.0,)


def _bays(count: int, centre: float) -> tuple[float, ...]:
    return tuple(centre * (1 if abs(2 * bay + 1 - count) < 2 else _SIDE_BAY) for bay in range(count))


def _slopes(c: Choices, first: float, last: float) -> tuple[float, float]:
    return first * c.steepness, last * c.steepness


def _tizhan(depth: float) -> tuple[float, float]:
    """A hall's slopes run from five to seven tenths; a shallow roof steepens faster, like a kiosk's."""
    shallow = min(max((7.5 - depth) / 4, 0), 1)
    return 0.5 + 0.05 * shallow, 0.7 + 0.25 * shallow


def _upturned(c: Choices, roof: Roof) -> Roof:
    return replace(roof, corner=c.corner, upturn=c.upturn)


def _ridged(c: Choices, bays: Sequence[float], depth: float, level: float, hip: float, x: float = 0) -> Roof:
    """A hip-and-gable roof, or with no `hip` a hard gable."""
    width = sum(bays)
    lines = [x - width / 2 + reach for reach in accumulate(bays[:-1])]
    trusses = tuple(line for line in lines if abs(line - x) < width / 2 - hip - 0.4)
    slopes, overhang = _slopes(c, *_tizhan(depth)), 1.0 if depth > 5 else 0.85
    outline = rectangle(width, depth, x)
    roof = Roof("hard_gable", outline, level, depth / 2, slopes, overhang, c.ridge, trusses=trusses)
    return _upturned(c, replace(roof, kind="hip_gable", hip=hip)) if hip else roof


def _pointed(c: Choices, sides: int, apothem: float, level: float) -> Roof:
    slopes = _slopes(c, 0.5 if sides == 4 else 0.6, 1.0)
    return _upturned(
        c, Roof("pointed", polygon(sides, apothem), level, apothem, slopes, 0.85, peak=0.35 * apothem)
    )


def _skirt(c: Choices, outline: Outline, level: float, run: float) -> Roof:
    return _upturned(c, Roof("skirt", outline, level, run, _slopes(c, 0.5, 0.58), 0.85))


def _grounded(
    rows: Sequence[Row], roofs: Sequence[Roof], width: float, depth: float, column: float = 0.22
) -> Layout:
    """On a rectangular plinth, with a plaque over the middle bay, and steps to it and to any back door."""
    floor, front = rows[0].floor, rows[0]
    posts, middle = front.posts(), len(front.bays) // 2
    x, bay = (posts[middle][0] + posts[middle + 1][0]) / 2, posts[middle + 1][0] - posts[middle][0]
    plinth = Platform("plinth", rectangle(width + 2 * _MARGIN, depth + 2 * _MARGIN), floor)
    steps = [Steps((x, -depth / 2 - _MARGIN), _FRONT, 0.8 * bay, floor)]
    if rows[2].fills[middle] in ("open", "entry"):
        steps.append(Steps((-x, depth / 2 + _MARGIN), _BACK, 0.8 * bay, floor))
    plaque = (x, -depth / 2, front.top - LINTEL - 0.12)
    return Layout(tuple(rows), tuple(roofs), (plinth,), tuple(steps), column, plaque=plaque)


def _fronted(
    bays: Sequence[float], depth: float, veranda: float, fills: Sequence[str], floor: float, top: float
) -> list[Row]:
    """A room behind a front veranda. `fills` are the veranda, the screen, the ends and the back."""
    porch, screen, end, back = fills
    width, line = sum(bays), veranda - depth / 2
    across = (veranda, depth - 2 * veranda, veranda)
    plain = "none" if end == "none" else "wall"
    first = "none" if end == "none" else "rail"
    sides = (porch, f"{first} {end} {plain}", back, f"{plain} {end} {first}")
    return [
        *ring(rectangle(width, depth), (bays, across), sides, floor, top),
        row((-width / 2, line), (width / 2, line), bays, screen, floor, top),
    ]


def _girdled(
    c: Choices, bays: Sequence[float], depth: float, veranda: float, fills: Sequence[str], top: float
) -> tuple[list[Row], list[Roof]]:
    """A room with a veranda all round. `fills` are the veranda's four sides, then the room's."""
    floor, across = 0.45, (depth / 4, depth / 2, depth / 4) if depth > 4.4 else (depth,)
    long, short = (veranda, *bays, veranda), (veranda, *across, veranda)
    outer, inner = rectangle(sum(long), sum(short)), rectangle(sum(bays), depth)
    rows = list(ring(outer, (long, short), fills[:4], floor, top))
    if not c.double:
        rows += ring(inner, (bays, across), fills[4:], floor, top)
        return rows, [_ridged(c, long, sum(short), top, veranda - 0.3)]
    skirt = _skirt(c, outer, top, veranda)
    rows += ring(inner, (bays, across), fills[4:], floor, top)
    rows += ring(inner, (bays, across), ["clerestory"], top, skirt.top + 1.0, sill=skirt.top - top)
    return rows, [skirt, _ridged(c, bays, depth, skirt.top + 1.0, 0.11 * depth)]


def _hall_height(c: Choices) -> float:
    return 0.45 + min(max(0.8 * c.sized(4.5), 3.2), 3.9)


def _hall_four_sided(c: Choices, room: Sequence[str] = ("doors|entry", "doors")) -> Layout:
    bays, depth, veranda = _bays(c.bays, c.sized(3.9)), c.sized(5.6), 1.35
    rows, roofs = _girdled(c, bays, depth, veranda, ("seat|open", "seat") * 2 + tuple(room), _hall_height(c))
    return replace(_grounded(rows, roofs, sum(bays) + 2 * veranda, depth + 2 * veranda), eaves=len(roofs))


def _hall_hip_gable(c: Choices) -> Layout:
    if c.double:  # the lower eave needs a veranda to stand on
        return _hall_four_sided(c, ("windows|entry", "wall|wall_hexagon"))
    bays, depth, top = _bays(c.bays, c.sized(4.3)), c.sized(7.4), _hall_height(c)
    rows = _fronted(
        bays, depth, 1.3, ("rail|open", "doors|entry", "wall_hexagon", "windows|entry"), 0.45, top
    )
    return _grounded(rows, [_ridged(c, bays, depth, top, 0.9)], sum(bays), depth)


def _hall_hard_gable(c: Choices) -> Layout:
    bays, depth, top = _bays(c.bays, c.sized(4.1)), c.sized(8.2), _hall_height(c)
    rows = _fronted(bays, depth, 1.3, ("rail|open", "doors|entry", "none", "wall_window|entry"), 0.45, top)
    return _grounded(rows, [_ridged(c, bays, depth, top, 0)], sum(bays), depth)


def _xuan_open(c: Choices) -> Layout:
    bays, depth, top = _bays(c.bays, c.sized(3.1 if c.bays > 1 else 4.4)), c.sized(4.2), 3.3
    fills = ("seat|open", "bench", "wall_window", "bench")
    rows = ring(rectangle(sum(bays), depth), (bays, (1, 1)), fills, 0.3, top)
    return _grounded(rows, [_ridged(c, bays, depth, top, 0.5)], sum(bays), depth, 0.19)


def _xuan_studio(c: Choices) -> Layout:
    bays, depth, top = _bays(c.bays, c.sized(3.3)), c.sized(5.4), 3.35
    rows = ring(
        rectangle(sum(bays), depth), (bays, _ONE), ("windows|entry", "none", "wall_window", "none"), 0.3, top
    )
    return _grounded(rows, [_ridged(c, bays, depth, top, 0)], sum(bays), depth, 0.19)


def _floored(layout: Layout, boards: Platform, bays: Sequence[float], depth: float) -> Layout:
    """With an upper floor, and a stair along the back wall, behind a screen across the middle bay."""
    floor, half, line = layout.rows[0].floor, max(bays) / 2, depth / 2 - max(depth / 4, 1.2)
    screen = row((-half, line), (half, line), _ONE, "doors", floor, boards.top - 0.1)
    boards = replace(boards, stair=Stair((1.0 - sum(bays) / 2, depth / 2 - 0.62), 3.7, floor))
    return replace(layout, rows=(*layout.rows, screen), platforms=(*layout.platforms, boards), storeys=2)


def _tower_multi_eave(c: Choices) -> Layout:
    bays, depth, veranda, top = _bays(c.bays, c.sized(3.4)), c.sized(5.0), 1.35, 3.55
    fills = ("bench|open", "bench") * 2 + ("doors|entry", "wall|wall_moon", "windows", "wall|wall_moon")
    rows, (skirt, roof) = _girdled(replace(c, double=True), bays, depth, veranda, fills, top)
    upper = top + 0.35 + _UPPER_STOREY * (top - 0.1)
    rows[8:] = [replace(one, fills=("casements",) * len(one.bays), top=upper) for one in rows[8:]]
    layout = _grounded(
        rows, [skirt, replace(roof, level=upper)], sum(bays) + 2 * veranda, depth + 2 * veranda
    )
    return _floored(
        replace(layout, eaves=2), Platform("boards", rectangle(sum(bays), depth), top), bays, depth
    )


def _tower_hip_gable(c: Choices) -> Layout:
    bays, depth, level = _bays(c.bays, c.sized(3.2)), c.sized(5.4), 3.9
    outline, sides = rectangle(sum(bays), depth), (bays, (1, 2, 1))
    rows = [
        *ring(
            outline,
            sides,
            ("doors|entry", "wall|wall_hexagon", "wall_window", "wall|wall_hexagon"),
            0.4,
            level,
        ),
        *ring(outline, sides, ("doors", "wall|casements"), level, level + 0.3 + _UPPER_STOREY * 3.5),
    ]
    balcony = Platform("boards", rectangle(sum(bays) + 1.2, depth + 1.2), level, (0, 1, 2, 3))
    layout = _grounded(rows, [_ridged(c, bays, depth, rows[-1].top, 0.55)], sum(bays), depth)
    return _floored(layout, balcony, bays, depth)


def _tower_hard_gable(c: Choices) -> Layout:
    bays, depth, level = _bays(c.bays, c.sized(3.7)), c.sized(6.8), 4.0
    top = level + 0.3 + _UPPER_STOREY * 3.6
    rows = _fronted(bays, depth, 1.2, ("open", "windows|entry", "none", "wall_window"), 0.4, level)
    rows += _fronted(bays, depth, 1.2, ("rail", "doors", "none", "wall_window"), level, top)
    layout = _grounded(rows, [_ridged(c, bays, depth, top, 0)], sum(bays), depth)
    return _floored(layout, Platform("boards", rectangle(sum(bays), depth + 0.4), level), bays, depth)


def _centred(rows: Sequence[Row], roofs: Sequence[Roof], sides: int, apothem: float) -> Layout:
    """On a plinth of the plan's own shape."""
    floor, side = rows[0].floor, 2 * apothem * math.tan(math.pi / sides)
    plinth = Platform("plinth", polygon(sides, apothem + 0.45), floor)
    steps = Steps((0, -apothem - 0.45), _FRONT, min(side, 1.8), floor)
    plaque = (0, -apothem, rows[0].top - LINTEL - 0.08)
    return Layout(tuple(rows), tuple(roofs), (plinth,), (steps,), 0.18, 1, len(roofs), sides, plaque)


def _tower_polygonal(c: Choices) -> Layout:
    apothem, level, veranda = c.sized(2.9), 3.7, 0.55
    outer, inner = polygon(c.polygon, apothem), polygon(c.polygon, apothem - veranda)
    skirt, top = _skirt(c, outer, level, veranda), level + 0.5 + _UPPER_STOREY * 3.25
    rows = ring(outer, [_ONE], ("entry", *("windows", "wall_hexagon") * 3, "windows"), 0.45, level)
    rows += ring(inner, [_ONE], ["casements"], level, top, sill=skirt.top - level + 0.3)
    layout = _centred(rows, [skirt, _pointed(c, c.polygon, apothem - veranda, top)], c.polygon, apothem)
    boards = Platform("boards", outer, level, stair=Stair((-0.68 * apothem, 0.55), 1.1 * apothem, 0.45))
    return replace(layout, platforms=(*layout.platforms, boards), storeys=2, column=0.21)


def _xie_waterside(c: Choices) -> Layout:
    bays, depth, veranda = _bays(c.bays, c.sized(2.5 if c.bays > 1 else 4.0)), c.sized(3.4), 1.05
    fills = (
        "bench|open",
        "bench",
        "bench|open",
        "bench",
        "windows|screen" if c.bays > 1 else "screen",
        "wall_moon",
    )
    rows, roofs = _girdled(c, bays, depth, veranda, fills, 3.45)
    width, back = sum(bays) + 2 * veranda + 2 * _MARGIN, depth / 2 + veranda + _MARGIN
    ashore = Platform("plinth", rectangle(width, back, 0, back / 2), 0.45)
    afloat = Platform("piers", rectangle(width, back + 1.4, 0, -back / 2 - 0.7), 0.45, (0, 1, 3))
    layout = _grounded(rows, roofs, sum(bays) + 2 * veranda, depth + 2 * veranda, 0.19)
    return replace(layout, platforms=(ashore, afloat), steps=(Steps((0, back), _BACK, 2.0, 0.45),), shore=0.0)


def _xie_over_water(c: Choices) -> Layout:
    bays, depth, floor = _bays(c.bays, c.sized(3.0 if c.bays > 1 else 4.6)), c.sized(4.4), 0.6
    fills = ("rail", "casements", "casements|entry", "casements")
    rows = ring(rectangle(sum(bays), depth), (bays, (1, 1)), fills, floor, 3.65)
    layout = _grounded(rows, [_ridged(c, bays, depth, 3.65, 0.5)], sum(bays), depth, 0.19)
    deck = Platform("piers", rectangle(sum(bays) + 0.6, depth + 0.6), floor)
    steps = Steps((-layout.steps[0].at[0], depth / 2 + 0.3), _BACK, 1.5, floor, span=1.3)
    return replace(layout, platforms=(deck,), steps=(steps,), shore=depth / 2 + 1.2)


def _hull(bow: float, stern: float, beam: float) -> Outline:
    half = beam / 2
    port = ((bow + 2.2, -half), (stern - 0.5, -half), (stern, -0.86 * half))
    fore = ((bow + 1.1, 0.92 * half), (bow, 0.7 * half))
    return (*port, *((x, -y) for x, y in port[::-1]), *fore, *((x, -y) for x, y in fore[::-1]))


def _fang_boat(c: Choices) -> Layout:
    beam, floor = c.sized(3.2), 0.35
    fore, waist, aft = c.sized(3.0), (c.sized(1.55),) * c.bays, c.sized(4.1)
    start = 1.3 - (fore + sum(waist) + aft) / 2
    joint, stern, level = start + fore, start + fore + sum(waist), 3.3
    top = level + 0.4 + _UPPER_STOREY * (level - floor)
    cabin = rectangle(aft, beam, stern + aft / 2)
    rows = [
        *ring(
            rectangle(fore, beam, start + fore / 2), [_ONE], ("bench", "screen", "open", "open"), floor, 4.1
        ),
        *ring(
            rectangle(sum(waist), beam, (joint + stern) / 2),
            (waist, _ONE),
            ("casements", "none"),
            floor,
            2.9,
        ),
        *ring(cabin, [_ONE], ("wall_hexagon", "wall_window", "wall_hexagon", "wall_door"), floor, level),
        *ring(cabin, ((1, 3, 1), _ONE), ("wall|casements", "casements"), level, top),
    ]
    low = _ridged(c, waist, beam, 2.9, 0, (joint + stern) / 2)
    roofs = (
        _ridged(c, (fore,), beam, 4.1, 0.2, start + fore / 2),
        replace(low, kind="gable", slopes=_slopes(c, 0.4, 0.55), overhang=0.6),
        _ridged(c, (aft,), beam, top, 0.2, stern + aft / 2),
    )
    hull = Platform("hull", _hull(start - 3.0, stern + aft + 0.45, beam + 0.8), floor, (5, 6, 7, 8, 9))
    plank = Steps((start + fore / 2, beam / 2 + 0.4), _BACK, 0.9, floor, span=1.5)
    stair = Stair((stern + 0.55, beam / 2 - 0.5), aft - 1.25, floor, 0.65)
    platforms = (hull, Platform("boards", cabin, level, stair=stair))
    return Layout(tuple(rows), roofs, platforms, (plank,), 0.18, storeys=2, shore=beam / 2 + 1.5)


def _fang_land(c: Choices) -> Layout:
    bays, beam, floor, top = (c.sized(1.9), *(c.sized(2.2),) * c.bays), c.sized(3.5), 0.3, 3.15
    length, cabin = sum(bays), " ".join(["casements"] * c.bays)
    corners = rectangle(length, beam)
    rows = [
        row(corners[0], corners[1], bays, f"bench {cabin}", floor, top),
        row(corners[1], corners[2], _ONE, "wall_moon", floor, top),
        row(corners[2], corners[3], bays[::-1], f"{cabin} bench", floor, top),
        row(corners[3], corners[0], _ONE, "open", floor, top),
        row((bays[0] - length / 2, beam / 2), (bays[0] - length / 2, -beam / 2), _ONE, "entry", floor, top),
    ]
    deck = Platform("plinth", rectangle(length + 2.6, beam + 0.9, -0.85), floor)
    steps = Steps((-length / 2 - 2.15, 0), (-1, 0), 1.8, floor)
    return Layout(tuple(rows), (_ridged(c, bays, beam, top, 0.25),), (deck,), (steps,), 0.18)


def _ting(sides: int, side: float, height: float, c: Choices) -> Layout:
    """`height` is the columns', in sides."""
    side = c.sized(side * (1.25 if c.double else 1))
    apothem = side / 2 / math.tan(math.pi / sides)
    top = 0.4 + 0.3 + min(max(height * side, 2.6), 3.1)
    fills = ["open", *["bench"] * (sides - 1)]
    if c.walled:
        fills = ["wall_moon"] * 4 if sides == 4 else ["wall_door", *["wall_hexagon"] * (sides - 1)]
    outer = polygon(sides, apothem)
    rows = ring(outer, [_ONE], fills, 0.4, top)
    if not c.double:
        return _centred(rows, [_pointed(c, sides, apothem, top)], sides, apothem)
    skirt, inner = _skirt(c, outer, top, 0.75), polygon(sides, apothem - 0.75)
    rows += ring(inner, [_ONE], ["none"], 0.4, top)
    rows += ring(inner, [_ONE], ["clerestory"], top, skirt.top + 0.95, sill=skirt.top - top)
    return _centred(rows, [skirt, _pointed(c, sides, apothem - 0.75, skirt.top + 0.95)], sides, apothem)


def _ting_round(c: Choices) -> Layout:
    """Set out as one straight row, which is then bent into a circle."""
    radius, top = c.sized(2.2 if c.double else 1.7), 3.15
    half, bays = math.pi * radius, _ONE * 5

    def cone(inset: float, level: float) -> Roof:
        line, run = ((-half, inset), (half, inset)), radius - inset
        return Roof("cone", line, level, run, _slopes(c, 0.6, 0.9), 0.8, peak=0.15 * run)

    rows, roofs = [row((-half, 0), (half, 0), bays, "bench|open", 0.4, top)], [cone(0, top)]
    if c.double:
        roofs = [replace(roofs[0], run=0.75, slopes=_slopes(c, 0.5, 0.58), peak=0.0)]
        line, sill = ((-half, 0.75), (half, 0.75)), roofs[0].top + 0.2 - top
        rows.append(row(*line, bays, "none", 0.4, top))
        rows.append(row(*line, bays, "clerestory", top, top + sill + 0.95, sill=sill))
        roofs.append(cone(0.75, rows[-1].top))
    plinth = Platform("plinth", polygon(24, radius + 0.45), 0.4)
    steps = Steps((0, -radius - 0.38), _FRONT, 1.3, 0.4)
    return Layout(tuple(rows), tuple(roofs), (plinth,), (steps,), 0.17, 1, len(roofs), 0, radius=radius)


def _ting_fan(c: Choices) -> Layout:
    radius, depth, top = c.sized(4.0), c.sized(2.5), 3.05
    half = math.radians(35)
    width = 2 * half * radius
    bays = (width / 3,) * 3
    fills = ("bench", "wall_door", "wall_fan", "wall_door")
    rows = ring(rectangle(width, depth), (bays, _ONE, _ONE, _ONE), fills, 0.3, top)
    roof = replace(_ridged(c, bays, depth, top, 0.25), overhang=0.62, trusses=())

    def arc(reach: float) -> list[Point]:
        angles = [(half + 0.45 / reach) * (step / 4 - 1) for step in range(9)]
        return [(reach * math.sin(angle), radius - reach * math.cos(angle)) for angle in angles]

    outer, inner = arc(radius + depth / 2 + 0.45), arc(radius - depth / 2 - 0.45)
    plinth = Platform("plinth", (*outer, *inner[::-1]), 0.3)
    x, y = ((one + other) / 2 for one, other in zip(outer[-1], inner[-1], strict=True))
    steps = tuple(Steps((way * x, y), (way * math.cos(half), math.sin(half)), 1.1, 0.3) for way in (1, -1))
    return Layout(rows, (roof,), (plinth,), steps, 0.17, radius=radius)


def _ting_half(c: Choices) -> Layout:
    """A square kiosk's roof, cut off by the wall at its apex."""
    half, top, wall = c.sized(1.9), 3.3, 0.0
    corners = ((-half, wall), (-half, -half), (half, -half), (half, wall))
    rows = (
        row(corners[1], corners[2], (1, 2.2, 1), "bench|open", 0.4, top),
        row(corners[2], corners[3], _ONE, "bench", 0.4, top),
        row(corners[0], corners[1], _ONE, "bench", 0.4, top),
    )
    plinth = Platform(
        "plinth", rectangle(2 * half + 0.9, half + 0.45 + wall, 0, (wall - half - 0.45) / 2), 0.4
    )
    roof = replace(_pointed(c, 4, half, top), kind="half", outline=corners)
    return replace(_centred(rows, [roof], 4, half), platforms=(plinth,), wall=wall)


def _ting_hip_gable(c: Choices) -> Layout:
    bays = (c.sized(1.25), c.sized(2.5), c.sized(1.25)) if c.bays > 1 else (c.sized(3.7),)
    depth, top, fills = c.sized(3.2), 3.35, ("bench|open", "bench", "bench", "bench")
    if c.double:
        core = (0.75 * sum(bays),) if c.bays == 1 else bays
        rows, roofs = _girdled(c, core, 0.85 * depth, 0.85, (*fills, "none"), top)
        return replace(_grounded(rows, roofs, sum(core) + 1.7, 0.85 * depth + 1.7, 0.18), eaves=2)
    single = ring(rectangle(sum(bays), depth), (bays, _ONE), fills, 0.4, top)
    return _grounded(single, [_ridged(c, bays, depth, top, 0.25)], sum(bays), depth, 0.18)


SET_OUT: dict[str, Callable[[Choices], Layout]] = {
    "hall_hip_gable": _hall_hip_gable,
    "hall_hard_gable": _hall_hard_gable,
    "hall_four_sided": _hall_four_sided,
    "xuan_open": _xuan_open,
    "xuan_studio": _xuan_studio,
    "tower_multi_eave": _tower_multi_eave,
    "tower_hip_gable": _tower_hip_gable,
    "tower_hard_gable": _tower_hard_gable,
    "tower_polygonal": _tower_polygonal,
    "xie_waterside": _xie_waterside,
    "xie_over_water": _xie_over_water,
    "fang_boat": _fang_boat,
    "fang_land": _fang_land,
    "ting_square": partial(_ting, 4, 3.5, 0.8),
    "ting_hexagonal": partial(_ting, 6, 1.85, 1.5),
    "ting_octagonal": partial(_ting, 8, 1.75, 1.6),
    "ting_round": _ting_round,
    "ting_fan": _ting_fan,
    "ting_half": _ting_half,
    "ting_hip_gable": _ting_hip_gable,
}
