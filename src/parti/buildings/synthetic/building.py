"""A whole procedural building from its number."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import ndimage

from parti.buildings.massing.forms import Form, random_massing
from parti.buildings.massing.massing import (
    DOOR_HEIGHT,
    FACADE,
    INSIDE,
    MARGIN,
    PITCH,
    ROOF,
    SLAB,
    SPLIT,
    Box,
    Massing,
    inner,
)
from parti.buildings.massing.stairs import (
    GOING,
    LANDING,
    WIDTH,
    Stair,
    least_under,
    place_stairs,
    storeys_over,
    with_stairs,
)
from parti.buildings.parameters import PLANS, ROOFS, any_of
from parti.buildings.synthetic import facades
from parti.buildings.synthetic.facades import RAIL
from parti.buildings.synthetic.layout import divide, doorways, partitions, tidy
from parti.buildings.volume import CIRCULATION, EMPTY, FLOOR, OTHER, TILE, WALL, Indices, Labels, Mask, Volume

_GALLERY = 6


def random_form(rng: np.random.Generator, large: bool = False) -> Form:
    """Of a building that fits one tile, or of a `large` one."""
    plan = any_of(PLANS, rng)
    least = 38 if plan == "block" else 44 if plan == "ell" else 52
    sides = rng.integers(*((70, 130) if large else (least, TILE - 2 * MARGIN + 1)), size=2).tolist()
    storeys = int(rng.choice([1, 2, 3, 4], p=[0.06, 0.46, 0.38, 0.1]))
    roof = "flat" if storeys == 4 else any_of(ROOFS, rng)
    return Form(sides[0], sides[1], storeys, plan, roof, rng.random())


def synthetic_building(number: int) -> tuple[Volume, Massing]:
    """The same building for the same number. One in eleven is larger than a tile."""
    rng = np.random.default_rng([number, 0xB111D])
    massing = random_massing(random_form(rng, large=number % 11 == 10), rng)
    stairs = place_stairs(massing, rng)
    atrium = _atrium(massing, stairs, rng) if rng.random() < 0.5 else None
    whole = [stair.hall for stair in stairs] + ([atrium] if atrium else [])
    if len(stairs) == 1 and not atrium and np.diff(massing.levels).min() >= 16 and rng.random() < 0.6:
        massing = _split(massing, stairs[0].hall)

    materials = np.zeros(SLAB + 1, np.uint8)
    materials[[FACADE, ROOF, SLAB]] = WALL, FLOOR, FLOOR
    guide = massing.guide()
    labels = materials[guide]
    void = _void(atrium, rng) if atrium else None
    styles, largest = (
        rng.choice(list(facades.WINDOWS), 2, p=[0.32, 0.2, 0.13, 0.17, 0.18]),
        rng.integers(22, 33),
    )
    lines = [set[int](), set[int]()]
    for storey, (level, top) in enumerate(pairwise([*massing.levels, labels.shape[2] + 1])):
        plan = massing.plan(level)
        inside = inner(plan)
        roomier = rng.uniform(1, 1.4) if storey == 0 and stairs else 1
        cells = divide(inside, whole, lines, int(largest * roomier), rng)
        here = [stair for stair in stairs if storey < stair.storeys]
        for stair in here:
            if rng.random() < (0.3 if plan.sum() < TILE**2 else 0.9):
                _corridor(cells, stair, atrium)
        if massing.raised:
            cells[massing.raised.cells] += cells.max() * inside[massing.raised.cells]
        rooms = tidy(cells)
        walls = partitions(rooms)
        for stair in here:
            walls[stair.hall.cells] = False
        space = np.isin(guide[:, :, level - 1 : top + 2], (INSIDE, SLAB))
        space[:, :, 0] = space[:, :, top - level :] = False
        labels[:, :, level - 1 : top + 2][space & (walls | (plan & ~inside))[:, :, None]] = WALL

        floor = rooms * ~walls
        for stair in here:
            floor[stair.well.cells] *= -1
        if storey and void:
            floor[void.grown(1).cells] = -np.abs(floor[void.grown(1).cells])
            _open_floor(labels, void, level, floor < 0, inside)
        halls = {int(rooms[stair.box(-1, 0, 1, 2).cells].max()) for stair in here}
        for door in doorways(floor.clip(0), walls, halls, rng):
            _doorway(labels, massing, door, level)
        ground_differs = storey == 0 and styles[1] in ("glazed", "arched")
        facades.open_facades(labels, massing, level, floor, styles[int(ground_differs)], rng)
    for stair in stairs:
        _build_stair(labels, stair, massing.levels)
    facades.finish_roofs(labels, massing, rng)
    facades.prop_overhangs(labels, massing)
    if void and rng.random() < 0.7:
        over = labels[void.cells]
        over[guide[void.cells] == ROOF] = OTHER
    return Volume(labels, PITCH), with_stairs(massing, stairs)


def _atrium(massing: Massing, stairs: list[Stair], rng: np.random.Generator) -> Box | None:
    """A room that rises through all storeys, against the stair's hall or an outer wall if it can be."""
    served = storeys_over(massing) * (len(massing.levels) > 1)
    for stair in stairs:
        served[stair.hall.grown(1).cells] = 0
    width, depth = rng.integers(18, 29, 2).tolist()
    fits = least_under(served, (width, depth)) == len(massing.levels)
    if not fits.any():
        return None
    snug = np.argwhere(fits & (ndimage.uniform_filter(fits * 9.0, 3) < 4.5))
    x, y = rng.choice(snug if len(snug) else np.argwhere(fits)).tolist()
    return Box(x, x + width, y, y + depth)


def _void(atrium: Box, rng: np.random.Generator) -> Box:
    """The atrium less its gallery, which runs along two sides that meet, or along more in a large one."""
    sides = []
    for low, high in (atrium[:2], atrium[2:]):
        both, first = high - low > 21, rng.random() < 0.5
        sides += [low + _GALLERY * (both or first), high - _GALLERY * (both or not first)]
    return Box(*sides)


def _split(massing: Massing, hall: Box) -> Massing:
    """With the floors raised on the side of the hall that has most of them."""
    width, depth, _ = massing.mass.shape
    sides = [
        Box(0, hall.x0 - 1, 0, depth),
        Box(hall.x1 + 1, width, 0, depth),
        Box(0, width, 0, hall.y0 - 1),
        Box(0, width, hall.y1 + 1, depth),
    ]
    side = max(sides, key=lambda box: int(massing.plan(massing.levels[0])[box.cells].sum()))
    # A wall takes the cell before a change of room, so a low side reaches one cell farther.
    return replace(massing, raised=side._replace(x1=min(side.x1 + 1, width), y1=min(side.y1 + 1, depth)))


def _corridor(cells: Indices, stair: Stair, atrium: Box | None) -> None:
    """Run the hall's passage on through the building."""
    far = max(cells.shape)
    wide = stair.box(-far, far, WIDTH, stair.size[1]) if stair.straight else stair.box(-LANDING, 0, -far, far)
    strip = cells[wide._replace(x1=wide.x1 + 1, y1=wide.y1 + 1).cells]
    kept = cells[atrium.x0 + 1, atrium.y0 + 1] if atrium else 0
    strip[(strip > 0) & (strip != kept)] = cells[stair.box(-1, 0, 1, 2).cells].max()


def _open_floor(labels: Labels, void: Box, level: int, railed: Mask, inside: Mask) -> None:
    around = labels[*void.grown(1).cells, level : level + RAIL]
    around[(around == EMPTY) & (railed & inside)[void.grown(1).cells][:, :, None]] = OTHER
    labels[*void.cells, level - 1 : level + RAIL] = EMPTY


def _doorway(labels: Labels, massing: Massing, door: Box, level: int) -> None:
    """An opening, with steps before it if the floors on its two sides differ."""
    heights = massing.floor_heights(level)
    dx, dy = (1, 0) if door.x1 - door.x0 == 1 else (0, 1)
    before, after = int(heights[door.x0 - dx, door.y0 - dy]), int(heights[door.x0 + dx, door.y0 + dy])
    base = max(before, after)
    opening = labels[*door.cells, base : base + DOOR_HEIGHT]
    opening[opening == WALL] = EMPTY
    if before != after:
        way = 1 if after < before else -1
        for out in range(1, 2 * SPLIT - 1):
            x, y = way * out * dx, way * out * dy
            step = Box(door.x0 + x, door.x1 + x, door.y0 + y, door.y1 + y)
            labels[*step.cells, level : base - (out + 1) // 2] = CIRCULATION


def _build_stair(labels: Labels, stair: Stair, levels: tuple[int, ...]) -> None:
    levels = levels[: stair.storeys]
    for top in levels[1:]:
        labels[*stair.well.cells, top - 1] = EMPTY
    for bottom, top in pairwise(levels):
        risers = top - bottom
        first = risers if stair.straight else (risers + 1) // 2
        turn = int(GOING * (first - 1))
        for step in range(1, risers + 1):
            if step < first:
                tread = stair.box(int(GOING * (step - 1)), int(GOING * step), 0, WIDTH)
            elif step == first:
                tread = stair.box(turn, stair.run, 0, WIDTH if stair.straight else stair.size[1])
            else:
                far, near = (max(turn - int(GOING * (step - first - back)), 0) for back in (1, 0))
                tread = stair.box(near * (step < risers), far, WIDTH + 1, stair.size[1])
            labels[*tread.cells, max(bottom + step - 2, bottom) : bottom + step] = CIRCULATION
        if stair.straight:
            labels[*stair.box(0, stair.run, WIDTH, WIDTH + 1).cells, top : top + RAIL] = OTHER
    last = stair.box(-1, 0, 0, WIDTH + 1)
    labels[*last.cells, levels[-1] : levels[-1] + RAIL] = OTHER
