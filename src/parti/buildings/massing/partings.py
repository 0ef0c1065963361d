"""The straight stretches of wall between rooms, where a door or a window can go."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parti.buildings.massing.massing import DOOR_WIDTH
from parti.buildings.volume import Indices, Mask


class Run(NamedTuple):
    """Cells [x, start:stop] that have one value."""

    x: int
    start: int
    stop: int
    value: int


def runs(values: Indices, least: int) -> Iterator[Run]:
    """The runs along y of a value other than 0 that have at least this length."""
    padded = np.pad(values, ((0, 0), (1, 1)))
    x, y = np.nonzero(padded[:, 1:] != padded[:, :-1])
    for at in np.flatnonzero((np.diff(x) == 0) & (np.diff(y) >= least)).tolist():
        if value := int(values[x[at], y[at]]):
            yield Run(int(x[at]), int(y[at]), int(y[at + 1]), value)


def partings(rooms: Indices, walls: Mask, thickness: int = 1) -> Iterator[tuple[int, Run, tuple[int, int]]]:
    """Each stretch wide enough for a door: the axis across it, the floor before it, and its two rooms."""
    count = int(rooms.max()) + 1
    for axis, (room, wall) in enumerate(((rooms, walls), (rooms.T, walls.T))):
        before, after = room[: -thickness - 1].astype(np.int64), room[thickness + 1 :]
        between = np.all([wall[step : step + len(before)] for step in range(1, thickness + 1)], axis=0)
        for run in runs((before * count + after) * (between & (before > 0) & (after > 0)), DOOR_WIDTH):
            yield axis, run, divmod(run.value, count)
