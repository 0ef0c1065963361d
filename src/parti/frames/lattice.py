"""The flat patterns that frames start from. Each cell is a pyramid: its corners on top, its apex below."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from parti.frames.arrays import Flags, Floats, Indices, pair_keys, pieces


@dataclass(frozen=True, eq=False)
class Lattice:
    """Cells over the square from -1 to 1. Points that no cell uses keep their place."""

    points: Floats  # (n, 2)
    cells: Indices  # (c, 4) anticlockwise; a triangle repeats its last corner
    slots: Indices  # (c,) each cell's number before any was removed

    @cached_property
    def corners(self) -> Flags:
        """(c, 4): false for a triangle's repeated corner."""
        distinct: Flags = self.cells != np.roll(self.cells, 1, axis=1)
        return distinct

    @cached_property
    def centres(self) -> Floats:
        """(c, 2)"""
        return self.mean(self.points)

    @cached_property
    def _sides(self) -> tuple[Indices, Indices, Flags]:
        """Every side of every cell, sorted; its cell; and whether it is the side before it over again."""
        sides = np.stack([np.roll(self.cells, 1, axis=1), self.cells], axis=2)[self.corners]
        keys = pair_keys(sides, len(self.points))
        order = np.argsort(keys, kind="stable")
        return sides[order], np.nonzero(self.corners)[0][order], np.diff(keys[order], prepend=-1) == 0

    @cached_property
    def edges(self) -> Indices:
        """(e, 2) points"""
        sides, _, again = self._sides
        return sides[~again]

    @cached_property
    def rim(self) -> Indices:
        """The edges that have a cell on their left only."""
        sides, _, again = self._sides
        return sides[~again & ~np.roll(again, -1)]

    @cached_property
    def neighbours(self) -> Indices:
        """(k, 2) cells that share an edge"""
        _, owners, again = self._sides
        return np.column_stack([owners[np.roll(again, -1)], owners[again]])

    def mean(self, values: Floats) -> Floats:
        """The mean of (n, d) values over each cell's corners."""
        means: Floats = np.einsum("ck,ckd->cd", self._weights, values.take(self.cells, axis=0))
        return means

    @cached_property
    def _weights(self) -> Floats:
        weights: Floats = self.corners / self.corners.sum(axis=1, keepdims=True)
        return weights

    def keep(self, kept: Flags) -> "Lattice":
        """The largest piece of the kept cells that hangs together by edges."""
        links = self.neighbours[kept[self.neighbours].all(axis=1)]
        piece = pieces(links, len(kept))
        kept = kept & (piece == np.bincount(piece, kept).argmax())
        return Lattice(self.points, self.cells[kept], self.slots[kept])


@lru_cache(maxsize=32)
def make_lattice(grid: str, cells_x: int, cells_y: int) -> Lattice:
    """A square, diagonal or triangular pattern whose edges are about as long as the square one's."""
    points, cells = {"square": _square, "diagonal": _diagonal, "triangular": _triangular}[grid](
        cells_x, cells_y
    )
    return Lattice(points, cells, np.arange(len(cells)))


def _square(cells_x: int, cells_y: int) -> tuple[Floats, Indices]:
    x, y = np.meshgrid(np.linspace(-1, 1, cells_x + 1), np.linspace(-1, 1, cells_y + 1))
    first = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    return np.column_stack([x.ravel(), y.ravel()]), first + np.array([0, 1, cells_x + 2, cells_x + 1])


def _diagonal(cells_x: int, cells_y: int) -> tuple[Floats, Indices]:
    """A diamond about each inner edge of a coarser square pattern, and half of one at its rim."""
    coarse = make_lattice("square", round(cells_x / 2**0.5), round(cells_y / 2**0.5))
    sides, owners, again = coarse._sides
    middles, first = len(coarse.points) + owners, np.roll(again, -1)
    diamonds = np.column_stack([sides[first, 0], middles[again], sides[first, 1], middles[first]])
    halves = np.column_stack([sides, middles, middles])[~again & ~first]
    return np.vstack([coarse.points, coarse.centres]), np.vstack([diamonds, halves])


def _triangular(cells_x: int, cells_y: int) -> tuple[Floats, Indices]:
    """Rows of triangles, an even number so that the pattern is symmetrical, with halves at both ends."""
    across, rows = max(3, round(cells_x * 0.8)), 2 * max(2, round(cells_y * 0.46))
    even = np.linspace(-1, 1, across + 1)
    odd = np.r_[-1, (even[1:] + even[:-1]) / 2, 1]
    lines = [odd if row % 2 else even for row in range(rows + 1)]
    starts = np.cumsum([0, *map(len, lines)])
    points = np.column_stack([np.concatenate(lines), np.linspace(-1, 1, rows + 1).repeat(np.diff(starts))])
    strips = []
    for row in range(rows):
        short, long = (
            starts[row + row % 2] + np.arange(len(even)),
            starts[row + 1 - row % 2] + np.arange(len(odd)),
        )
        strip = np.vstack(
            [
                np.column_stack([short[:-1], short[1:], long[1:-1]]),
                np.column_stack([long[1:], long[:-1], short]),
            ]
        )
        strips.append(strip[:, ::-1] if row % 2 else strip)
    return points, np.vstack(strips)[:, [0, 1, 2, 2]]
