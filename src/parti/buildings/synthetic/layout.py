"""The rooms of a storey, and the doorways that join them."""

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from parti.buildings.massing.massing import DOOR_WIDTH, Box
from parti.buildings.massing.partings import partings
from parti.buildings.volume import Indices, Mask

_NARROWEST = 10
_SMALLEST = 90  # cells; a smaller room joins its neighbour


def divide(
    inside: Mask, whole: list[Box], lines: list[set[int]], largest: int, rng: np.random.Generator
) -> Indices:
    """A number for each room. No wall crosses a box of `whole`; walls prefer `lines`, and add to them."""
    cells = np.zeros(inside.shape, np.int64)
    edges = [
        set((1 + np.flatnonzero(np.count_nonzero(np.diff(inside, axis=axis), axis=1 - axis) > 5)).tolist())
        for axis in (0, 1)
    ]
    waiting, count = [Box(0, inside.shape[0], 0, inside.shape[1])], 0
    while waiting:
        box = waiting.pop()
        if not inside[box.cells].any():
            continue
        x, y = (np.flatnonzero(inside[box.cells].any(axis=axis)) for axis in (1, 0))
        tight = Box(box.x0 + x[0], box.x0 + x[-1] + 1, box.y0 + y[0], box.y0 + y[-1] + 1)
        if cut := _cut(tight, whole, edges, lines, largest, rng):
            axis, at = cut
            lines[axis].add(at)
            waiting += [box._replace(**{f"{'xy'[axis]}{end}": at}) for end in (0, 1)]
        else:
            cells[box.cells] = (count := count + 1)
    return cells * inside


def _cut(
    box: Box,
    whole: list[Box],
    edges: list[set[int]],
    lines: list[set[int]],
    largest: int,
    rng: np.random.Generator,
) -> tuple[int, int] | None:
    held = [b for b in whole if b.x0 < box.x1 and box.x0 < b.x1 and b.y0 < box.y1 and box.y0 < b.y1]
    choices = []
    for axis in (0, 1):
        low, high = box[2 * axis : 2 * axis + 2]
        spans = [(b[2 * axis], b[2 * axis + 1] + 1) for b in held]  # a wall takes the cell before its cut
        sides = {end for span in spans for end in span}
        for at in range(low + _NARROWEST, high - _NARROWEST + 1):
            if any(start < at < stop for start, stop in spans):
                continue
            if at in sides:
                choices.append((4 + rng.random(), axis, at))
            elif high - low > largest and not any(0 < abs(at - edge) < 7 for edge in edges[axis] | sides):
                middle = 1 - abs(2 * (at - low) / (high - low) - 1)
                known = 1.5 * (at in edges[axis]) + (at in lines[axis])
                choices.append((known + middle + min(high - low, 60) / 60 + 0.3 * rng.random(), axis, at))
    return max(choices)[1:] if choices else None


def tidy(cells: Indices) -> Indices:
    """Each piece as a room of its own, with scraps given to the room that they share most with."""
    from skimage.measure import label

    rooms = np.asarray(label(cells, connectivity=1))
    for number, place in enumerate(ndimage.find_objects(rooms), 1):
        around = rooms[Box(place[0].start, place[0].stop, place[1].start, place[1].stop).grown(1).cells]
        room = around == number
        if room.sum() < _SMALLEST or not ndimage.minimum_filter(room, 6, mode="constant").any():
            neighbours = around[ndimage.binary_dilation(room) & ~room & (around > 0)]
            if len(neighbours):
                around[room] = np.bincount(neighbours).argmax()
    return rooms


def partitions(rooms: Indices) -> Mask:
    """The cells of inner wall."""
    padded = np.pad(rooms, ((0, 1), (0, 1)))
    others = padded[1:, :-1], padded[:-1, 1:], padded[1:, 1:]
    return np.asarray((rooms > 0) & np.any([(other > 0) & (other != rooms) for other in others], axis=0))


def doorways(floor: Indices, walls: Mask, halls: set[int], rng: np.random.Generator) -> list[Box]:
    """Openings that join all rooms, by way of the halls where they can. `floor` numbers the free floor."""
    found = [
        (rng.random() - len(halls.intersection(pair)), axis, run, pair)
        for axis, run, pair in partings(floor, walls)
    ]
    joined, boxes = DisjointSet(range(floor.max() + 1)), []
    for _, axis, run, pair in sorted(found):
        if joined.merge(*pair) or rng.random() < 0.08:
            spare = run.stop - run.start - DOOR_WIDTH
            if spare > 8 and rng.random() < 0.25:
                start, stop = run.start + 2, run.stop - 2
            else:
                start = run.start + int(rng.choice([min(1, spare), spare // 2, max(spare - 1, 0)]))
                stop = start + DOOR_WIDTH
            boxes.append(
                Box(start, stop, run.x + 1, run.x + 2) if axis else Box(run.x + 1, run.x + 2, start, stop)
            )
    return boxes
