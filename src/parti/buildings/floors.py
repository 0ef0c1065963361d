"""Where a volume has floor, which of it is indoors, and the storeys that it makes."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from parti.buildings.volume import CIRCULATION, EMPTY, FLOOR, OTHER, WALL, Indices, Labels, Mask, Volume

LOWEST_ROOM = 1.5  # metres of headroom for floor to count, as under a pitched roof
STOREY_GAP = 2.0  # levels closer than this are one storey
SMALLEST_STOREY = 4.0  # square metres
_SIGHT_HEIGHTS = (1.4, 2.2)  # over railings and furniture; and over doors and most windows


@dataclass(frozen=True, eq=False)
class Floors:
    """One entry for each voxel of indoor floor. Furniture is looked through."""

    x: Indices
    y: Indices
    z: Indices  # of the first voxel above the floor
    height: Indices  # clear voxels up to the ceiling; 0 where there is none
    beside_walls: Indices  # of the four neighbours, how many are wall
    doorway: Mask
    stair: Mask
    levels: list[int]  # each storey's z, lowest first
    enclosure: float


def find_floors(volume: Volume) -> Floors:
    """Floor is indoors if it is covered and nearly all level lines of sight from it end on material.

    A model with no walls counts all its covered floor, and a top storey with no roof its enclosed floor.
    """
    labels, area = volume.labels, volume.pitch**2
    least = max(1, volume.voxels(LOWEST_ROOM) - volume.conservative)
    eye, lintel = (volume.voxels(height) for height in _SIGHT_HEIGHTS)
    x, y, z, height, below, above, walls, low_hits, high_hits, foot_hits = _spots(
        labels, sight_limits(labels), least, eye, lintel
    ).T
    hits = np.bitwise_count(low_hits | high_hits)
    covered, built = height > 0, z > 0
    indoors = covered & (hits >= 6)
    # The ground is a floor only where walls stand on it with no slab.
    on_ground = ~built & (height > lintel)
    if (indoors & built).sum() * area < SMALLEST_STOREY and 3 * (
        on_ground & (hits >= 5)
    ).sum() > 2 * on_ground.sum():
        indoors = (indoors & built) | (on_ground & (hits >= 5))
    else:
        indoors &= built | (on_ground & (hits >= 7) & (np.bitwise_count(foot_hits) >= 7))
    if indoors.sum() < (covered & built).sum() / 4:
        indoors = covered & built
    top = (labels.shape[2] - z) * volume.pitch < 5
    roofless = built & ~covered & top & (hits == 8) & (high_hits > 0)
    if roofless.sum() > (indoors & top).sum():
        indoors |= roofless
    level_floor = indoors & (below != CIRCULATION)
    levels = _levels(np.bincount(z[level_floor], minlength=labels.shape[2]) * area, volume)
    sheltered = indoors | (covered & built)
    enclosure = float(((hits + covered)[sheltered] / 9).mean()) if sheltered.any() else 0.0
    x, y, z, height, walls = (part[indoors] for part in (x, y, z, height, walls))
    return Floors(
        x, y, z, height, walls, above[indoors] == WALL, below[indoors] == CIRCULATION, levels, enclosure
    )


def _levels(areas: NDArray[np.floating], volume: Volume) -> list[int]:
    """The fullest levels that stand a storey apart, leaving out landings and small galleries."""
    near = np.convolve(areas, np.ones(3))[1:-1]
    gap, least = volume.voxels(STOREY_GAP), max(SMALLEST_STOREY, 0.08 * near.max())
    levels: list[int] = []
    for z in np.argsort(-areas, kind="stable").tolist():
        if areas[z] and near[z] >= least and all(abs(z - level) >= gap for level in levels):
            levels.append(z)
    return sorted(levels)


@njit(cache=True, nogil=True)
def sight_limits(labels: Labels) -> NDArray[np.int32]:
    """The first and last material on every level line, [way, line, z, end], for the ways x, y and diagonals."""
    nx, ny, nz = labels.shape
    limits = np.empty((4, nx + ny, nz, 2), np.int32)
    limits[:, :, :, 0], limits[:, :, :, 1] = nx + ny, -1
    for x in range(nx):
        for y in range(ny):
            for z in range(nz):
                if labels[x, y, z]:
                    for way, line, along in ((0, y, x), (1, x, y), (2, x + y, x), (3, x - y + ny, x)):
                        limits[way, line, z, 0] = min(limits[way, line, z, 0], along)
                        limits[way, line, z, 1] = along
    return limits


@njit(cache=True, nogil=True, _nrt=False)
def sight(limits: NDArray[np.int32], ny: int, x: int, y: int, z: int) -> int:
    """One bit for each of eight level lines of sight that ends on material; the four axes come first."""
    hits = 0
    if z < limits.shape[2]:
        for way, line, along in ((0, y, x), (1, x, y), (2, x + y, x), (3, x - y + ny, x)):
            hits |= (limits[way, line, z, 0] <= along) << 2 * way
            hits |= (limits[way, line, z, 1] >= along) << 2 * way + 1
    return hits


@njit(cache=True, nogil=True)
def _spots(labels: Labels, limits: NDArray[np.int32], least: int, eye: int, lintel: int) -> Indices:
    nx, ny, nz = labels.shape
    found = []
    for x in range(nx):
        for y in range(ny):
            for z in range(nz):
                below = np.int64(labels[x, y, z - 1] if z else FLOOR)
                if below != FLOOR and below != CIRCULATION:
                    continue
                top, glass = z, z
                while top < nz and (labels[x, y, top] == EMPTY or labels[x, y, top] == OTHER):
                    if labels[x, y, top] == OTHER and labels[x, y, top - 1] == EMPTY:
                        glass = top
                    top += 1
                if top - z < least:
                    continue
                above = np.int64(labels[x, y, top] if top < nz else EMPTY)
                height = top - z if top < nz else glass - z if glass - z > lintel else 0
                walls = 0
                for i, j in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                    walls += 0 <= i < nx and 0 <= j < ny and labels[i, j, z + least // 2] == WALL
                low = sight(limits, ny, x, y, z + min(eye, least - 1))
                high = sight(limits, ny, x, y, z + lintel) if z + lintel < top else 0
                if height or z:
                    found.append(
                        (x, y, z, height, below, above, walls, low, high, sight(limits, ny, x, y, z + 1))
                    )
    spots = np.empty((len(found), 10), np.int64)
    for row in range(len(found)):
        for column in range(10):
            spots[row, column] = found[row][column]
    return spots
