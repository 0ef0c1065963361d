"""Where the stairs of a massing go."""

from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np
from scipy import ndimage

from parti.buildings.massing.massing import Box, Massing, Well, inner
from parti.buildings.volume import Indices

WIDTH = 5  # of a flight
GOING = 1.5
LANDING = 6
_REACH = 70  # floor farther than this from every stair gets another
_SLIVER = 10  # a strip of floor narrower than this is no room
_LEAST_UNSERVED = 200


@dataclass(frozen=True)
class Stair:
    """A straight or dog-leg stair in its hall. Its own axes are u, up the first flight, and v, across."""

    straight: bool
    run: int  # the well's length
    along_y: bool
    flip_u: bool
    flip_v: bool
    x: int = 0
    y: int = 0
    storeys: int = 0
    lowest: int = 0  # the storey that it starts from

    @property
    def size(self) -> tuple[int, int]:
        """The hall's, in u and v."""
        return self.run + LANDING * (1 + self.straight), 2 * WIDTH + 1 + self.straight

    @property
    def hall(self) -> Box:
        return self.box(-LANDING, self.size[0] - LANDING, 0, self.size[1])

    @property
    def well(self) -> Box:
        return self.box(0, self.run, 0, WIDTH if self.straight else self.size[1])

    def box(self, u0: int, u1: int, v0: int, v1: int) -> Box:
        """A rectangle in the stair's axes, where u is 0 at the first step."""
        length, width = self.size
        u = (length - LANDING - u1, length - LANDING - u0) if self.flip_u else (u0 + LANDING, u1 + LANDING)
        v = (width - v1, width - v0) if self.flip_v else (v0, v1)
        x, y = (v, u) if self.along_y else (u, v)
        return Box(self.x + x[0], self.x + x[1], self.y + y[0], self.y + y[1])


def with_stairs(massing: Massing, stairs: list[Stair]) -> Massing:
    """The massing with these stairs' wells."""
    wells = [
        Well(stair.well, stair.box(0, 4, 0, WIDTH), bottom, top)
        for stair in stairs
        for bottom, top in pairwise(massing.levels[stair.lowest : stair.lowest + stair.storeys])
    ]
    return replace(massing, wells=tuple(wells))


def storeys_over(massing: Massing) -> Indices:
    """How many storeys, unbroken from the lowest, have floor inside their walls at each place."""
    return np.asarray(np.cumprod([inner(massing.plan(level)) for level in massing.levels], 0).sum(axis=0))


def least_under(values: Indices, size: tuple[int, int]) -> Indices:
    """The least value in the rectangle of `size` that has its low corner at each place."""
    origin = [-(side // 2) for side in size]
    return np.asarray(ndimage.minimum_filter(values, size, mode="constant", origin=origin))


def place_stairs(
    massing: Massing, rng: np.random.Generator, near: tuple[float, float] | None = None
) -> list[Stair]:
    """Stairs that reach as many storeys as can be reached. The first is as close to `near` as it fits."""
    if len(massing.levels) < 2:
        return []
    served, stairs = storeys_over(massing), list[Stair]()
    tallest = int(np.diff(massing.levels).max())
    while np.count_nonzero(served > 1) > _LEAST_UNSERVED:
        # Each is sought around the tallest floor that is left, so the work grows with the building's area.
        x, y = np.argwhere(served == served.max())[0] if stairs else (0, 0)
        around = Box(x - _REACH, x + _REACH, y - _REACH, y + _REACH) if stairs else Box(0, 10**6, 0, 10**6)
        stair = _best_stair(served[around.cells], tallest, rng, None if stairs else near)
        if stair is None:
            if not stairs:
                break
            served[around.cells] = 0
            continue
        stairs.append(replace(stair, x=stair.x + max(int(around.x0), 0), y=stair.y + max(int(around.y0), 0)))
        hall = stairs[-1].hall
        nearby = served[hall.grown(_REACH).cells]
        nearby[nearby <= stair.storeys] = 0
    _serve_the_rest(massing, stairs, tallest, rng)
    return stairs


def _serve_the_rest(massing: Massing, stairs: list[Stair], tallest: int, rng: np.random.Generator) -> None:
    """Add a stair for each separate floor that has none from below, as in a second tower or over pilotis."""
    floors = np.array([inner(massing.plan(level)) for level in massing.levels])
    for storey in range(1, len(floors)):
        pieces, free = ndimage.label(floors[storey])[0], floors[storey - 1 :]
        reached = set()
        for stair in stairs:
            if stair.lowest < storey < stair.lowest + stair.storeys:
                reached.add(pieces[stair.well.x0, stair.well.y0])
        for number, place in enumerate(ndimage.find_objects(pieces), 1):
            if number in reached:
                continue
            usable = free & (pieces == number)
            for stair in stairs:
                first, last = (
                    max(end + 1 - storey, 0) for end in (stair.lowest, stair.lowest + stair.storeys)
                )
                usable[first:last, *stair.well.grown(1).cells] = False
            if found := _best_stair(np.cumprod(usable[:, *place], 0).sum(axis=0), tallest, rng, None):
                x, y = found.x + place[0].start, found.y + place[1].start
                stairs.append(replace(found, x=x, y=y, lowest=storey - 1))


def _best_stair(
    served: Indices, tallest: int, rng: np.random.Generator, near: tuple[float, float] | None
) -> Stair | None:
    best, best_score = None, -np.inf
    for straight, along_y in product((False, True), repeat=2):
        run = int(GOING * (tallest - 1)) if straight else int(GOING * ((tallest - 1) // 2)) + WIDTH
        stair = Stair(straight, run, along_y, False, False)
        size = stair.size[::-1] if along_y else stair.size
        storeys = least_under(served, size)
        if storeys.max() < 2:
            continue
        fits = storeys == storeys.max()
        x, y = np.nonzero(fits)
        # The free floor on the low and high side of the hall, along x and along y.
        gaps = np.minimum([_free(fits, axis, back)[x, y] for axis in (0, 1) for back in (0, 1)], _SLIVER)
        score = (gaps == 0).any(axis=0) - 3.0 * ((gaps > 0) & (gaps < _SLIVER)).sum(axis=0)
        score += 1e4 * storeys.max() + rng.random() * 1.2 + rng.random(len(x)) * 0.5
        if near:
            score -= np.hypot(x + size[0] / 2 - near[0], y + size[1] / 2 - near[1])
        if score[at := int(score.argmax())] > best_score:
            # The landing faces the floor that it serves, and a straight flight runs along the outer wall.
            room = gaps[:, at] + rng.random(4)
            u, v = (room[2:], room[:2]) if along_y else (room[:2], room[2:])
            flips = bool(u[1] > u[0]), bool(v[0] > v[1]) if straight else bool(rng.integers(2))
            best = Stair(straight, run, along_y, *flips, int(x[at]), int(y[at]), int(storeys.max()))
            best_score = score[at]
    return best


def _free(fits: Indices, axis: int, backwards: int) -> Indices:
    """How many unbroken places come before each one along an axis."""
    line = np.flip(fits, axis) if backwards else fits
    count = np.cumsum(line, axis)
    count = count - np.maximum.accumulate(np.where(line, 0, count), axis) - 1
    return np.asarray(np.flip(count, axis) if backwards else count)
