"""Where a volume has floor, which of it is indoors, and the storeys that it makes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from parti.buildings.volume import CIRCULATION, EMPTY, FLOOR, OTHER, WALL, Indices, Labels, Mask, Volume
from parti.compute.kernels import inner, integer, kernel

LOWEST_ROOM = 1.5  # metres of headroom somewhere in a room
_LOWEST_EAVES = 0.45
STOREY_GAP = 2.0  # levels closer than this are one storey
SMALLEST_STOREY = 4.0  # square metres
_EYE, _LINTEL = 1.4, 2.2  # over railings and furniture; and over doors and most windows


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


class _Spots(NamedTuple):
    """Every place with air over a floor, a stair or the ground."""

    x: Indices
    y: Indices
    z: Indices
    height: Indices
    below: Indices  # the label stood on
    above: Indices
    beside_walls: Indices
    hits: Indices  # how many of eight lines of sight end on material, at eye or lintel height
    lintel_hits: Indices
    foot_hits: Indices


def find_floors(volume: Volume) -> Floors:
    """Floor is indoors if it is covered and nearly all level lines of sight from it end on material."""
    labels = volume.labels
    heights = (volume.voxels(height) for height in (_LOWEST_EAVES, _EYE, _LINTEL))
    rows = _spots(labels, sight_limits(labels), ground_level(labels), *heights)
    spots = _Spots(*rows[:, :7].T, *np.bitwise_count(rows[:, 7:].T).astype(np.int64))
    low = (spots.height > 0) & (spots.height < volume.voxels(LOWEST_ROOM) - volume.conservative)
    indoors, sheltered = _indoors(volume, spots, low)
    stair = spots.below == CIRCULATION
    levels = _levels(
        np.bincount(spots.z[indoors & ~stair], minlength=labels.shape[2]) * volume.pitch**2, volume
    )
    for level in levels:
        here = (spots.z == level) & (indoors | (low & (spots.hits >= 6)))
        indoors[here] = _joined(spots.x[here], spots.y[here], indoors[here], labels.shape[:2])
    enclosure = (spots.hits + (spots.height > 0))[sheltered].sum() / max(9 * sheltered.sum(), 1)
    x, y, z, height, _, above, walls = (part[indoors] for part in spots[:7])
    return Floors(x, y, z, height, walls, above == WALL, stair[indoors], levels, float(enclosure))


def _indoors(volume: Volume, spots: _Spots, low: Mask) -> tuple[Mask, Mask]:
    """Which spots with headroom are indoors, and which are at least sheltered."""
    built = (spots.below == FLOOR) | (spots.below == CIRCULATION)
    covered = built & (spots.height > 0) & ~low
    indoors = covered & (spots.hits >= 6)
    # The ground is a floor where walls stand on it with no slab. With no other floor, arcades count too.
    ground = ~built & (spots.height > volume.voxels(_LINTEL))
    arcade = ground & (spots.hits >= 5)
    if indoors.sum() * volume.pitch**2 < SMALLEST_STOREY and 3 * arcade.sum() > 2 * ground.sum():
        indoors |= arcade
    else:
        indoors |= ground & (spots.hits >= 7) & (spots.lintel_hits >= 6) & (spots.foot_hits >= 7)
    if indoors.sum() < covered.sum() / 4:  # a frame with no walls
        indoors |= covered
    top = (volume.labels.shape[2] - spots.z) * volume.pitch < 5
    roofless = built & top & (spots.height == 0) & (spots.hits == 8) & (spots.lintel_hits > 0)
    if roofless.sum() > (indoors & top).sum():  # a top storey whose roof is not in the model
        indoors |= roofless
    return indoors, indoors | covered


def _joined(x: Indices, y: Indices, seeds: Mask, shape: tuple[int, ...]) -> Mask:
    """Which cells of a plan are joined to a seed. A room's floor runs on under a sloping roof or a stair."""
    plan = np.zeros(shape, np.bool_)
    plan[x, y] = True
    patches = ndimage.label(plan)[0][x, y]
    return np.isin(patches, patches[seeds])


def ground_level(labels: Labels) -> int:
    """The z at which the walls start, pits and piles aside. It is the ground where nothing lies lower."""
    walls = np.count_nonzero(labels == WALL, axis=(0, 1))
    return int(np.argmax(walls >= 0.3 * walls.max()))


def _levels(areas: NDArray[np.floating], volume: Volume) -> list[int]:
    """The fullest levels that stand a storey apart, leaving out landings and small galleries."""
    near = np.convolve(areas, np.ones(3))[1:-1]
    gap, least = volume.voxels(STOREY_GAP), max(SMALLEST_STOREY, 0.08 * near.max())
    levels: list[int] = []
    for z in np.argsort(-areas, kind="stable").tolist():
        if areas[z] and near[z] >= least and all(abs(z - level) >= gap for level in levels):
            levels.append(z)
    return sorted(levels)


@kernel
def sight_limits(labels: Labels) -> NDArray[np.int32]:
    """The first and last material on every level line: [way, line, z, end], along x, y and diagonals."""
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


@inner
def sight(limits: NDArray[np.int32], ny: int, x: int, y: int, z: int) -> int:
    """One bit for each of eight level lines of sight that ends on material; the four axes come first."""
    hits = 0
    if z < limits.shape[2]:
        for way, line, along in ((0, y, x), (1, x, y), (2, x + y, x), (3, x - y + ny, x)):
            hits |= (limits[way, line, z, 0] <= along) << 2 * way
            hits |= (limits[way, line, z, 1] >= along) << 2 * way + 1
    return hits


@kernel
def _spots(
    labels: Labels, limits: NDArray[np.int32], ground: int, least: int, eye: int, lintel: int
) -> Indices:
    nx, ny, nz = labels.shape
    found = []
    for x in range(nx):
        for y in range(ny):
            bare = True
            for z in range(nz):
                below = integer(labels[x, y, z - 1] if z else EMPTY)
                bare &= not EMPTY < below < OTHER
                if below != FLOOR and below != CIRCULATION and not (bare and z == ground):
                    continue
                top, glass = z, z
                while top < nz and (labels[x, y, top] == EMPTY or labels[x, y, top] == OTHER):
                    if labels[x, y, top] == OTHER and labels[x, y, top - 1] == EMPTY:
                        glass = top
                    top += 1
                if top - z < least and top < nz:
                    continue
                above = integer(labels[x, y, top] if top < nz else EMPTY)
                height = top - z if top < nz else glass - z if glass - z > lintel else 0
                walls = 0
                for i, j in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                    walls += 0 <= i < nx and 0 <= j < ny and labels[i, j, min(z + eye // 2, top - 1)] == WALL
                low = sight(limits, ny, x, y, z + eye if top == nz else min(z + eye, top - 1))
                high = sight(limits, ny, x, y, z + lintel) if z + lintel < top else 0
                if top > z and (height or not bare):
                    found.append(
                        (
                            x,
                            y,
                            z,
                            height,
                            below,
                            above,
                            walls,
                            low | high,
                            high,
                            sight(limits, ny, x, y, z + 1),
                        )
                    )
    spots = np.empty((len(found), 10), np.int64)
    for row in range(len(found)):
        for column in range(10):
            spots[row, column] = found[row][column]
    return spots
