"""Massings drawn at random: a block that is cut into, stepped, shifted and roofed."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from scipy import ndimage

from parti.buildings.massing.massing import HEADROOM, MARGIN, Box, Massing, inner
from parti.buildings.massing.stairs import least_under
from parti.buildings.volume import TILE, Floats, Mask

_WING = 17  # the narrowest part that holds a room, or a stair
_WIDEST_SPAN = 60
_DEEPEST = 66  # no room is farther than this from an outer wall


@dataclass(frozen=True)
class Form:
    """What is asked of a massing. The rest is left to the seed."""

    width: int
    depth: int
    storeys: int
    plan: str = "block"
    roof: str = "flat"
    strangeness: float = 0.0
    footprint: Mask | None = None  # instead of `plan`; it has the shape (width, depth)
    overhang: int = 200  # the farthest that a storey may reach past the one below


def random_massing(form: Form, rng: np.random.Generator) -> Massing:
    """A massing whose storeys are each in one piece, and have room for a stair if the plan has."""
    heights = _storey_heights(form, rng)
    levels = tuple((1 + np.cumsum([0, *heights])).tolist())
    lines = [
        _lines(side, 3 if form.plan not in ("block", "ell") else 2, rng) for side in (form.width, form.depth)
    ]
    base = np.pad(_plan(form, lines, rng) if form.footprint is None else form.footprint, MARGIN)
    plans = np.repeat(base[None], form.storeys, axis=0)
    size = np.clip(np.sqrt(form.width * form.depth) / 55, 1, 5)
    for _ in range(int(size * (0.6 + 3.5 * form.strangeness + rng.random()))):
        changed = _changed(plans, lines, form.strangeness, rng)
        if np.array_equal(changed.any(axis=0), base) and _is_sound(changed, form.overhang):
            plans = changed
    top = levels[-1] + 24 if levels[-1] > TILE - 3 or size > 1.1 else TILE
    mass = _roofed(plans, levels, top, form.roof, rng)
    if form.footprint is None and rng.random() < 0.7 * form.strangeness - 0.1:
        kept = _rounded(base, rng)
        if _has_room_for_stair(plans & kept):
            mass &= kept[:, :, None]
    mass[:, :, 0] = mass.any(axis=2)
    return Massing(mass, levels[:-1])


def _storey_heights(form: Form, rng: np.random.Generator) -> list[int]:
    usual = int(rng.choice([14, 15, 15, 16, 17] if form.storeys < 3 else [14, 15, 15]))
    heights = [usual + int(rng.choice([0, 0, 1, 2])) * (form.storeys != 4)] + [usual] * (form.storeys - 1)
    heights[-1] += 1  # a roof is thicker than a floor
    return heights


def _lines(side: int, least: int, rng: np.random.Generator) -> list[int]:
    """Grid lines from 0 to `side`, no closer than a wing is wide."""
    bays = max(1, min(side // _WING, max(least + int(rng.random() < 0.3), side // int(rng.integers(24, 40)))))
    spare = rng.dirichlet(np.full(bays, 2.0)) * max(side - bays * _WING, 0)
    return [0, *np.cumsum(spare + _WING).astype(int)[:-1].tolist(), side]


def _plan(form: Form, lines: list[list[int]], rng: np.random.Generator) -> Mask:
    cells = np.ones([len(line) - 1 for line in lines], np.bool_)
    turned = np.rot90(cells, int(rng.integers(4)))
    across, deep = turned.shape
    end, back = max(1, across // 3), max(1, int(deep * rng.uniform(0.35, 0.67)))
    if min(across, deep) > 1:
        if form.plan == "ell" or (across < 3 and form.plan != "block"):
            turned[: max(1, across // 2), :back] = False
        elif form.plan == "tee":
            turned[:end, :back] = turned[-end:, :back] = False
        elif form.plan == "you" or (deep < 3 and form.plan != "block"):
            turned[end:-end, :back] = False
        elif form.plan == "court":
            turned[end:-end, max(1, deep // 3) : -max(1, deep // 3)] = False
        elif form.plan == "cross":
            for x, y in product((np.s_[:end], np.s_[-end:]), (np.s_[: deep // 3], np.s_[-(deep // 3) :])):
                turned[x, y] = False
    plan = np.repeat(np.repeat(cells, np.diff(lines[0]), 0), np.diff(lines[1]), 1)
    return plan & ~_light_courts(plan) if min(plan.shape) > 2 * _DEEPEST else plan


def _light_courts(plan: Mask) -> Mask:
    """Courts wherever a plan is too deep for daylight, with wings between them."""
    courts = ndimage.minimum_filter(plan, 2 * _DEEPEST - 2 * _WING + 1, mode="constant")
    for axis, side in enumerate(plan.shape):
        for middle in np.linspace(0, side, round(side / (2.4 * _DEEPEST)) + 1)[1:-1].astype(int):
            courts.swapaxes(0, axis)[middle - _DEEPEST // 2 : middle + _DEEPEST // 2] = False
    return np.asarray(ndimage.grey_opening(courts, 2 * _WING - 1))


def _changed(plans: Mask, lines: list[list[int]], strangeness: float, rng: np.random.Generator) -> Mask:
    """With a terrace, a porch, a loggia, or a storey drawn back under the next."""
    spans = []
    for line in lines:
        count = int(rng.integers(1, max(2, (len(line) + 1) // 2)))
        start = int(rng.choice([0, len(line) - 1 - count, int(rng.integers(len(line) - count))]))
        spans += [line[start] + MARGIN, line[start + count] + MARGIN]
    box, storeys, plans = Box(*spans), len(plans), plans.copy()
    move = rng.choice(3, p=np.array([3.0, 1.0, 0.3 + 3 * strangeness]) / (4.3 + 3 * strangeness))
    if move == 0 and storeys > 1:
        plans[int(rng.integers(1, storeys)) :, *box.cells] = False
    elif move == 1 and storeys > 1:
        plans[int(rng.integers(storeys - 1)) if rng.random() < strangeness else 0, *box.cells] = False
    else:
        side = np.rot90(plans[int(rng.integers(storeys))], int(rng.integers(4)))
        side[: MARGIN + int(rng.integers(6, 13))] = False
    return plans


def _is_sound(plans: Mask, overhang: int) -> bool:
    if (plans[1:] & ~ndimage.maximum_filter(plans[:-1], (1, 2 * overhang + 1, 2 * overhang + 1))).any():
        return False
    if any(ndimage.label(plan)[1] != 1 for plan in plans):
        return False
    if (ndimage.grey_opening(plans, (1, 14, 14)) != plans).any() or plans.sum((1, 2)).min() < 900:
        return False
    return _has_room_for_stair(plans)


def _has_room_for_stair(plans: Mask) -> bool:
    common = inner(np.asarray(plans.all(axis=0))).astype(np.int64)
    return any(least_under(common, size).any() for size in ((25, 11), (11, 25)))


def _roofed(plans: Mask, levels: tuple[int, ...], top: int, roof: str, rng: np.random.Generator) -> Mask:
    mass, z = np.zeros((*plans.shape[1:], top), np.bool_), np.arange(top)
    slope = rng.uniform(0.5, 1.0)
    for storey, plan in enumerate(plans):
        mass[:, :, levels[storey] - 1 : levels[storey + 1]] |= plan[:, :, None]
        highest = storey == len(plans) - 1
        if roof != "flat" and (highest or rng.random() < 0.35):
            room = top - 1 - levels[storey + 1] if highest else HEADROOM - 2
            rise, exposed = np.zeros(plan.shape), plan & ~plans[storey + 1 :].any(axis=0)
            for box in _largest_boxes(exposed):
                rise[box.cells] = np.maximum(rise[box.cells], _rise(box, roof, slope, room))
            rise *= exposed
            mass |= (z >= levels[storey + 1]) & (z < levels[storey + 1] + rise.round()[:, :, None])
    return mass


def _largest_boxes(plan: Mask) -> list[Box]:
    """The rectangles in a plan that no other contains. A slanting or curved plan gets the one around it."""
    xs, ys = (np.flatnonzero(np.diff(plan, axis=axis, prepend=False).any(axis=1 - axis)) for axis in (0, 1))
    if len(xs) * len(ys) > 150 or any(np.count_nonzero(np.diff(lines) < 3) > 3 for lines in (xs, ys)):
        return [Box(int(xs[0]), int(xs[-1]), int(ys[0]), int(ys[-1]))]
    cells, boxes = np.pad(plan[np.ix_(xs, ys)], ((1, 0), (1, 0))), []
    for (a, b), (c, d) in product(
        combinations(range(1, len(xs) + 1), 2), combinations(range(1, len(ys) + 1), 2)
    ):
        sides = cells[a - 1, c:d], cells[b, c:d], cells[a:b, c - 1], cells[a:b, d]
        if cells[a:b, c:d].all() and not any(side.all() for side in sides):
            boxes.append(Box(int(xs[a - 1]), int(xs[b - 1]), int(ys[c - 1]), int(ys[d - 1])))
    return boxes


def _rise(box: Box, roof: str, slope: float, room: int) -> Floats:
    """A roof's height over its eaves."""
    sides = box.x1 - box.x0, box.y1 - box.y0
    width, length = sorted(sides)
    bays = (
        max(2, round(width / 20))
        if roof in ("vaults", "sawtooth") and width > 30
        else -(-width // _WIDEST_SPAN)
    )
    span = width / bays
    across, along = (np.arange(width)[:, None] + 0.5) % span, np.arange(length) + 0.5
    from_eaves, from_end = np.minimum(across, span - across), np.minimum(along, length - along)
    arc = np.sqrt(1 - (0.9 * (2 * across / span - 1)) ** 2) - 0.436
    rise = {
        "gable": slope * from_eaves,
        "hip": slope * np.minimum(from_eaves, from_end),
        "shed": slope / 2.5 * across,
        "sawtooth": slope / 1.6 * across,
        "dome": 0.8 * span * arc * np.sqrt(1 - (2 * along / length - 1) ** 2),
    }.get(roof, 0.7 * span * arc)
    rise = np.broadcast_to(rise * min(1.0, room / max(rise.max(), 1)), (width, length))
    return np.asarray(rise if sides[0] <= sides[1] else rise.T)


def _rounded(base: Mask, rng: np.random.Generator) -> Mask:
    """The whole plan with some of its corners rounded or cut off."""
    kept = np.ones_like(base)
    radius, power = int(rng.uniform(0.22, 0.4) * min(*base.shape, 100)), rng.choice([1, 2, 2])
    reach = np.clip(radius + MARGIN - 0.5 - np.arange(radius + MARGIN), 0, None) ** power
    for turns in rng.choice(4, int(rng.integers(1, 5)), replace=False):
        np.rot90(kept, turns)[: len(reach), : len(reach)] &= reach[:, None] + reach < radius**power
    return kept
