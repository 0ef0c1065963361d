"""The parts of a picture, which of them are connected, and the aesthetic measure that follows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from parti.compute.kernels import kernel

CELLS = 256
"""Contact is judged on a grid with this many cells along the long side, whatever the resolution."""
_WORDS = CELLS // 64

SIZE_RATIO = 10
"""Parts further apart in area are figure and ground. Else one wall, found or missed, rules the measures."""

BETWEEN = math.radians(120)
"""A centre that sees two others at a wider angle lies between them, so a row is linked only step by step."""


@dataclass(frozen=True, eq=False)
class Parts:
    """Regions of a picture, which may overlap or nest. Part `i` is `points[starts[i]:starts[i + 1]]`."""

    shape: tuple[int, int]  # height and width of the picture
    points: NDArray[np.int32]  # [pixels, 2], as x and y
    starts: NDArray[np.int64]  # [parts + 1]

    @classmethod
    def from_points(cls, regions: Sequence[NDArray[np.int32]], shape: tuple[int, int]) -> Self:
        """From one [pixels, 2] array of x and y for each part, as OpenCV gives. Empty ones are dropped."""
        kept = [region for region in regions if len(region)]
        points = np.concatenate([np.empty((0, 2), np.int32), *kept], dtype=np.int32, casting="unsafe")
        return cls(shape, points, np.cumsum([0, *map(len, kept)], dtype=np.int64))

    @classmethod
    def from_masks(cls, masks: NDArray[np.bool_]) -> Self:
        """From [parts, height, width] masks. Empty ones are dropped."""
        height, width = masks.shape[1:]
        regions = [
            np.stack(np.divmod(np.flatnonzero(mask), width)[::-1], 1, dtype=np.int32) for mask in masks
        ]
        return cls.from_points(regions, (height, width))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def areas(self) -> NDArray[np.int64]:
        """[parts], in pixels."""
        return np.diff(self.starts)

    @cached_property
    def centres(self) -> NDArray[np.float64]:
        """[parts, 2] centroids, as x and y."""
        return _centroids(self.points, self.starts)

    def region(self, index: int) -> NDArray[np.int32]:
        """[pixels, 2] x and y of one part."""
        return self.points[self.starts[index] : self.starts[index + 1]]

    def mask(self, index: int) -> NDArray[np.bool_]:
        """[height, width] mask of one part."""
        mask = np.zeros(self.shape, np.bool_)
        x, y = self.region(index).T
        mask[y, x] = True
        return mask

    def within(self, subject: NDArray[np.bool_]) -> Self:
        """The parts that lie mostly inside a mask of this picture's shape."""
        regions = map(self.region, range(len(self)))
        inside = [region for region in regions if subject[region[:, 1], region[:, 0]].mean() > 0.5]
        return self.from_points(inside, self.shape)


def connections(parts: Parts) -> NDArray[np.intp]:
    """[connections, 2] pairs `i < j` of parts that are neighbours or are in contact.

    Contacts alone are too few, and too often those of one large doubtful part, to have a steady mean length.
    """
    connected = _neighbouring(parts)
    connected[tuple(contacts(parts).T)] = True
    return np.argwhere(np.triu(connected))


def contacts(parts: Parts) -> NDArray[np.intp]:
    """[contacts, 2] pairs `i < j` of parts of comparable size that overlap or touch."""
    longest = max(parts.shape)
    cell_of = np.arange(longest) * min(CELLS, longest) // longest
    cells = _occupied_cells(parts.points, parts.starts, cell_of)
    pairs = np.argwhere(_meeting(cells, _grown(cells)))
    areas = parts.areas[pairs]
    return np.compress(areas.max(1) <= SIZE_RATIO * areas.min(1), pairs, axis=0)


def part_measures(parts: Parts, prefix: str) -> dict[str, float]:
    """The paper's four measures of a set of parts. All are zero for a picture with no parts."""
    pairs = connections(parts)
    spans = parts.centres[pairs[:, 0]] - parts.centres[pairs[:, 1]]
    total_length = float(np.hypot(*spans.T).sum()) / math.sqrt(math.prod(parts.shape))
    return {
        f"{prefix}_parts": float(len(parts)),
        f"{prefix}_connections": float(len(pairs)),
        f"{prefix}_connection_length": total_length / max(len(pairs), 1),
        f"{prefix}_aesthetic_measure": total_length / max(len(parts), 1),
    }


def _neighbouring(parts: Parts) -> NDArray[np.bool_]:
    """[parts, parts]: the edges of the centres' Delaunay triangulation with no centre between their ends."""
    from scipy.spatial import Delaunay

    # A distant frame lets one part, or a single row of them, be triangulated too.
    frame = 10.0 * max(parts.shape) * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
    points = np.vstack([parts.centres, frame])
    apex = Delaunay(points).simplices
    left, right = np.roll(apex, 1, 1), np.roll(apex, -1, 1)
    places = points[:, 0] + 1j * points[:, 1]
    angles = np.abs(np.angle((places[left] - places[apex]) / (places[right] - places[apex])))
    edges, blocked = np.zeros((2, len(points), len(points)), np.bool_)
    edges[left, right], blocked[left, right] = True, angles > BETWEEN
    return np.asarray((edges | edges.T) & ~(blocked | blocked.T))[: len(parts), : len(parts)]


@kernel
def _centroids(points: NDArray[np.int32], starts: NDArray[np.int64]) -> NDArray[np.float64]:
    centres = np.empty((len(starts) - 1, 2))
    for part in range(len(centres)):
        x = y = 0
        for point in range(starts[part], starts[part + 1]):
            x += points[point, 0]
            y += points[point, 1]
        centres[part, 0] = x / (starts[part + 1] - starts[part])
        centres[part, 1] = y / (starts[part + 1] - starts[part])
    return centres


@kernel
def _occupied_cells(
    points: NDArray[np.int32], starts: NDArray[np.int64], cell_of: NDArray[np.int64]
) -> NDArray[np.uint64]:
    """[parts, rows, words], with one bit for each cell."""
    cells = np.zeros((len(starts) - 1, CELLS, _WORDS), np.uint64)
    for part in range(len(cells)):
        for point in range(starts[part], starts[part + 1]):
            column, row = cell_of[points[point, 0]], cell_of[points[point, 1]]
            cells[part, row, column >> 6] |= np.uint64(1) << np.uint64(column & 63)
    return cells


def _grown(cells: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The cells together with their eight neighbours."""
    words = cells.reshape(-1, _WORDS)
    wide = words | (words << 1) | (words >> 1)
    for word in range(1, _WORDS):
        wide[:, word] |= words[:, word - 1] >> 63
        wide[:, word - 1] |= words[:, word] << 63
    wide = wide.reshape(cells.shape)
    grown = wide.copy()
    grown[:, 1:] |= wide[:, :-1]
    grown[:, :-1] |= wide[:, 1:]
    return np.asarray(grown, np.uint64)


@kernel
def _meeting(cells: NDArray[np.uint64], grown: NDArray[np.uint64]) -> NDArray[np.bool_]:
    """[parts, parts], upper triangle. Only the words that both parts span are compared."""
    count = len(cells)
    cells, grown = cells.reshape(count, CELLS * _WORDS), grown.reshape(count, CELLS * _WORDS)
    first, last = np.zeros(count, np.int64), np.full(count, CELLS * _WORDS - 1)
    meeting = np.zeros((count, count), np.bool_)
    for part in range(count):
        while not grown[part, first[part]]:
            first[part] += 1
        while not grown[part, last[part]]:
            last[part] -= 1
        for other in range(part):
            for word in range(max(first[part], first[other]), min(last[part], last[other]) + 1):
                if cells[other, word] & grown[part, word]:
                    meeting[other, part] = True
                    break
    return meeting
