"""Windows, outer doors, balconies, eaves, parapets and the columns under overhangs."""

import numpy as np
from scipy import ndimage

from parti.buildings.massing.massing import DOOR_HEIGHT, DOOR_WIDTH, SKIN, Massing, inner, tops
from parti.buildings.massing.partings import Run, runs
from parti.buildings.volume import EMPTY, FLOOR, OTHER, WALL, Indices, Labels, Mask

RAIL = 5
# Each style's window: its width (0 for the whole room's), sill and head.
WINDOWS = {
    "punched": (6, 4, 11),
    "tall": (4, 1, 12),
    "arched": (7, 2, 12),
    "ribbon": (0, 5, 11),
    "glazed": (0, 0, 12),
}
_BALCONY = 4
_EAVES = 2


def open_facades(
    labels: Labels, massing: Massing, level: int, floor: Indices, style: str, rng: np.random.Generator
) -> None:
    """Give each room its windows. `floor` numbers the rooms, and is negative where nobody can stand."""
    plan, heights = massing.plan(level), massing.floor_heights(level)
    inside, air = inner(plan), ~massing.mass[:, :, level + 2]
    ground = level == massing.levels[0]
    terrace = (heights == level) & (
        air if ground else massing.mass[:, :, level - 1] & ~massing.mass[:, :, level]
    )
    doors: list[tuple[float, Labels, Run]] = []
    for turns in range(4):
        side, rooms, levels = np.rot90(labels, turns), np.rot90(floor, turns), np.rot90(heights, turns)
        walled, free, decks = (np.rot90(mask, turns) for mask in (inside, air, terrace))
        facing = rooms[: -SKIN - 1] * (~walled[1:-SKIN] & free[SKIN + 1 :])
        for run in runs(facing, DOOR_WIDTH + 2):
            base, outside = int(levels[run.x, run.start]), run.x + SKIN + 1
            if run.value > 0 and base == level and decks[outside, run.start : run.stop].all():
                doors.append((rng.random(), side, run))
            if rng.random() < 0.88:
                _windows(side[run.x + 1 : outside, run.start : run.stop, base:], style)
            clear = free[outside : outside + _BALCONY + 8, run.start : run.stop].all()
            if (
                run.value > 0
                and not ground
                and clear
                and not decks[outside, run.start]
                and rng.random() < 0.07
            ):
                _balcony(side[run.x + 1 :, run.start : run.stop, base - 1 :])
    for _, side, run in sorted(doors, key=lambda door: door[0])[: 2 + plan.sum() // 4000]:
        _door(side[run.x + 1 : run.x + 1 + SKIN, run.start : run.stop, level:])
    # Curved and slanting walls have no straight run to set a window in, so they take a band.
    bent = ndimage.maximum_filter(_is_bent(plan), 5) & plan & ~inside
    band = labels[:, :, level + WINDOWS[style][1] : level + WINDOWS[style][2]]
    band[bent[:, :, None] & (band == WALL)] = OTHER


def _is_bent(plan: Mask) -> Mask:
    """The cells of an outline that are in no straight stretch of it."""
    edge = plan & ~ndimage.binary_erosion(plan)
    straight = [ndimage.grey_opening(edge, size) for size in ((5, 1), (1, 5))]
    return np.asarray(edge & ~straight[0] & ~straight[1])


def _windows(wall: Labels, style: str) -> None:
    """`wall` runs from its inner face outwards, along one room, from the floor up."""
    width, sill, head = WINDOWS[style]
    length = wall.shape[1]
    count = max(1, (length - 1) // (width + 4)) if width else 1
    width = min(width or length, length - 2)
    for number in range(count):
        start = round((number + 0.5) * length / count - width / 2)
        opening = np.ones((width, head - sill), np.bool_)
        if style == "arched":
            opening[[0, -1], -2:] = opening[[1, -2], -1] = False
        reveal = wall[:, start : start + width, sill:head]
        opening &= (reveal == WALL).all(axis=0)
        reveal[0, opening], reveal[1:, opening] = OTHER, EMPTY


def _door(wall: Labels) -> None:
    start = (wall.shape[1] - DOOR_WIDTH) // 2
    wall[:, start : start + DOOR_WIDTH, :DOOR_HEIGHT] = EMPTY


def _balcony(side: Labels) -> None:
    """`side` starts at the wall's inner face and at the floor's slab."""
    deck = side[SKIN : SKIN + _BALCONY]
    if side.shape[1] < 24:
        deck[:, :, 0] = FLOOR
        deck[-1, :, 1 : 1 + RAIL] = deck[:, [0, -1], 1 : 1 + RAIL] = OTHER
        _door(side[:SKIN, :, 1:])


def finish_roofs(labels: Labels, massing: Massing, rng: np.random.Generator) -> None:
    """Sloping roofs get eaves, terraces a rail, and other flat roofs a parapet or a brim."""
    heights = tops(massing.mass)
    heights[heights == 1] = 0  # the ground under an overhang is no roof
    flat, rail, brim = np.zeros(heights.shape, np.bool_), rng.choice([WALL, OTHER]), rng.random() < 0.35
    for top in np.flatnonzero(np.bincount(heights.ravel())[1:] > 60) + 1:
        deck = heights == top
        if ndimage.grey_opening(deck, 6).sum() < 0.9 * deck.sum() or (heights == top + 1).sum() > 20:
            continue
        edge = deck & (ndimage.minimum_filter(heights, 3, mode="constant") < top)
        if top in massing.levels:
            labels[edge, top : top + RAIL] = rail
        elif brim:
            continue
        else:
            labels[edge, top : top + 2] = WALL
        flat |= deck
    if (roof := (heights > 0) & ~flat).any():
        distance, nearest = ndimage.distance_transform_cdt(~roof, return_indices=True)
        eaves = heights[*nearest]
        x, y = np.nonzero((distance > 0) & (distance <= _EAVES) & (heights < eaves - 7))
        labels[x, y, eaves[x, y] - 1] = labels[x, y, eaves[x, y] - 2] = FLOOR


def prop_overhangs(labels: Labels, massing: Massing) -> None:
    """A column under each outer corner that is far from the storey below."""
    for below, level in zip(massing.levels, massing.levels[1:], strict=False):
        plan = massing.plan(level)
        free = ~ndimage.maximum_filter(massing.plan(below), 15) & massing.mass[:, :, below - 1]
        for turns in range(4):
            side, above, room = (np.rot90(array, turns) for array in (labels, plan, free))
            corners = above[1:, 1:] & ~above[:-1, 1:] & ~above[1:, :-1] & room[1:, 1:]
            for x, y in np.argwhere(corners) + 1:
                if above[x, y : y + 6].all() and above[x : x + 6, y].all():
                    side[x : x + 2, y : y + 2, below : level - 1] = WALL
