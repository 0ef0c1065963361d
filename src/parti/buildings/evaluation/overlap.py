"""The greatest overlap of a tile with any window of a volume, in any of eight turns and mirrorings.

Columns are packed into 64-bit words, so one placement costs about a microsecond. There are millions, and
nearly all are ruled out unseen: two shapes share no more voxels in a slice than the emptier one has there.
A placement is (turn, x, y, z), where x, y, z is the window's corner in the volume.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from parti.buildings.volume import TILE, Indices, Labels
from parti.compute.kernels import inner, integer, kernel

Words = NDArray[np.uint64]
Counts = NDArray[np.int32]
TURNS = 8
_START_SPACING = 12  # voxels between the places at which a climb may start
_PROMISING = 0.62  # of the best IoU so far; a start below this is not climbed from
_REACH = 8  # voxels looked along each way in a climb


class Packed(NamedTuple):
    """A volume to search in. Its profiles and its words' rows have a tile's side of air at each end."""

    words: Words  # [layer of 64 levels, x, y], with a layer of air below and above
    sums: Counts  # [x, y, z]: the material in the box below these indices
    along_x: Counts  # the most material that any window has in each slice
    along_y: Counts
    along_z: Counts


class Turned(NamedTuple):
    """A tile in each of its turns."""

    words: Words  # [turn, x, y]
    profiles: Counts  # [turn, axis, slice]
    boxes: Indices  # [turn, axis, start or stop] of its material
    total: int


def turned(labels: Labels, turn: int) -> Labels:
    """Quarter turns about z; from 4 up, of the mirror image."""
    return np.rot90(labels[::-1] if turn >= 4 else labels, turn)


def pack_tile(labels: Labels) -> Turned:
    """A 64³ tile that holds some material."""
    turns = [pack(np.ascontiguousarray(turned(labels, turn))) for turn in range(TURNS)]
    profiles = np.array([[profile[TILE:-TILE] for profile in turn[2:]] for turn in turns])
    boxes = np.stack([(profiles > 0).argmax(2), TILE - (profiles[:, :, ::-1] > 0).argmax(2)], axis=2)
    words = np.array([turn.words[1, :, TILE:-TILE] for turn in turns])
    return Turned(words, profiles, boxes, int(profiles[0, 0].sum()))


def pack(labels: Labels) -> Packed:
    """A volume of any size."""
    nx, ny, nz = labels.shape
    words = np.zeros((-(-nz // TILE) + 2, nx, ny + 2 * TILE), np.uint64)
    sums = np.zeros((nx + 1, ny + 1, nz + 1), np.int32)
    _pack(np.ascontiguousarray(labels), words, sums)
    profiles = np.zeros((3, max(labels.shape) + 2 * TILE), np.int32)
    for axis, side in enumerate(labels.shape):
        profiles[axis, TILE : TILE + side] = _fullest(np.moveaxis(sums, axis, 0))
    return Packed(words, sums, *profiles)


def _fullest(sums: Counts) -> Counts:
    """For each slice across the first axis, the most material that any window has in it."""
    one, other = (min(TILE, side - 1) for side in sums.shape[1:])
    sums = sums[:, one:] - sums[:, :-one]
    sums = sums[:, :, other:] - sums[:, :, :-other]
    return np.asarray((sums[1:] - sums[:-1]).max(axis=(1, 2)))


def _emit_popcount(_context: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


_popcount = cast(Callable[[Any], int], intrinsic(_emit_popcount))


@kernel
def _pack(labels: Labels, words: Words, sums: Counts) -> None:
    for x in range(labels.shape[0]):
        for y in range(labels.shape[1]):
            column, here, count = labels[x, y], sums[x + 1, y + 1], 0
            left, behind, corner = sums[x, y + 1], sums[x + 1, y], sums[x, y]
            for z in range(len(column)):
                if column[z]:
                    count += 1
                    words[z // TILE + 1, x, y + TILE] |= np.uint64(1) << np.uint64(z % TILE)
                here[z + 1] = count + left[z + 1] + behind[z + 1] - corner[z + 1]


@inner
def _within(sums: Counts, x0: int, x1: int, y0: int, y1: int, z0: int, z1: int) -> int:
    """The material in a box that overlaps the volume."""
    x0, x1 = (min(max(x0, 0), sums.shape[0] - 1), min(max(x1, 0), sums.shape[0] - 1))
    y0, y1 = (min(max(y0, 0), sums.shape[1] - 1), min(max(y1, 0), sums.shape[1] - 1))
    z0, z1 = (min(max(z0, 0), sums.shape[2] - 1), min(max(z1, 0), sums.shape[2] - 1))
    upper = sums[x1, y1, z1] - sums[x0, y1, z1] - sums[x1, y0, z1] + sums[x0, y0, z1]
    return integer(upper - sums[x1, y1, z0] + sums[x0, y1, z0] + sums[x1, y0, z0] - sums[x0, y0, z0])


@inner
def _most_shared(profile: Counts, other: Counts, shift: int) -> int:
    """The most that two shapes with these slices can share."""
    shared, slices = np.int32(0), other[shift + TILE :]
    for i in range(TILE):
        shared = np.int32(shared + min(profile[i], slices[i]))
    return integer(shared)


@inner
def _iou(tile: Turned, volume: Packed, turn: int, x: int, y: int, z: int, least: float) -> float:
    """A placement's IoU, or 0 as soon as it is sure to be under `least`."""
    held = _within(volume.sums, x, x + TILE, y, y + TILE, z, z + TILE)
    if not held:
        return 0.0
    needed = least / (1 + least) * (tile.total + held) - 1e-6
    layer, down = z // TILE + 1, np.uint64(z % TILE)
    up, profile = np.uint64(TILE - 1) - down, tile.profiles[turn, 0]
    shared = _most_shared(profile, volume.along_x, x)  # each slice's count then replaces its bound
    for i in range(max(tile.boxes[turn, 0, 0], -x), min(tile.boxes[turn, 0, 1], volume.words.shape[1] - x)):
        if shared < needed:
            return 0.0
        low, high = volume.words[layer, x + i, y + TILE :], volume.words[layer + 1, x + i, y + TILE :]
        row = tile.words[turn, i]
        shared -= min(profile[i], volume.along_x[x + i + TILE])
        for j in range(TILE):
            shared += _popcount(row[j] & ((low[j] >> down) | (high[j] << up << np.uint64(1))))
    return float(shared / (tile.total + held - shared))


@kernel
def climb(tile: Turned, volume: Packed, best: float, placement: Indices) -> float:
    """A better IoU than `best`, with its `placement`, if sliding from likely places finds one."""
    nx, ny, nz = volume.sums.shape
    level, most = 0, 0.0
    for z in range(1 - TILE, nz - 1):  # the height at which the storeys agree best
        agreement = 0.0
        for k in range(TILE):
            agreement += tile.profiles[0, 2, k] * float(volume.along_z[z + TILE + k])
        if agreement > most:
            level, most = z, agreement
    here = np.empty(4, np.int64)
    for turn in range(TURNS):
        (x0, x1), (y0, y1) = tile.boxes[turn, 0], tile.boxes[turn, 1]
        spare_x, spare_y = nx - 1 - (x1 - x0), ny - 1 - (y1 - y0)
        across, along = max(spare_x, 0) // _START_SPACING + 1, max(spare_y, 0) // _START_SPACING + 1
        for start in range(across * along):
            here[0], here[3] = turn, level
            here[1] = spare_x * (2 * (start // along) + 1) // (2 * across) - x0
            here[2] = spare_y * (2 * (start % along) + 1) // (2 * along) - y0
            iou = _iou(tile, volume, integer(turn), here[1], here[2], here[3], _PROMISING * best)
            if iou > _PROMISING * best:
                iou = _slide(tile, volume, here, iou)
            if iou > best:
                best = iou
                for part in range(4):
                    placement[part] = here[part]
    return best


@inner
def _slide(tile: Turned, volume: Packed, here: Indices, iou: float) -> float:
    """Move `here` along one axis after another until none gives a better IoU."""
    axis, settled = 1, 0
    while settled < 3:
        start = chosen = here[axis]
        for place in range(start - _REACH, start + _REACH + 1):
            here[axis] = place
            found = _iou(tile, volume, here[0], here[1], here[2], here[3], iou)
            if found > iou:
                iou, chosen = found, place
        here[axis] = chosen
        axis, settled = axis % 3 + 1, settled + 1 if chosen == start else 1
    return iou


@kernel
def search(tile: Turned, volume: Packed, best: float, least: float, placement: Indices) -> float:
    """The greatest IoU of all, with its `placement`, if it beats `best` and reaches `least`; or `best`."""
    sums, total, least = volume.sums, tile.total, max(least, best)
    nx, ny, nz = sums.shape
    levels, count = np.empty((nz + TILE, 2), np.int64), 0
    for z in range(1 - TILE, nz - 1):
        levels[count, 0], levels[count, 1] = z, _most_shared(tile.profiles[0, 2], volume.along_z, z)
        count += levels[count, 1] >= least * total - 1e-6
    if not count or best >= 1:
        return best
    by_x, turns_x = _by_shift(tile, integer(0), volume.along_x, nx - 1, least)
    by_y, turns_y = _by_shift(tile, integer(1), volume.along_y, ny - 1, least)
    window = np.zeros(nz + 2 * TILE, np.int32)
    for x in range(1 - TILE, nx - 1):
        for y in range(1 - TILE, ny - 1 if turns_x[x + TILE] else -TILE):
            turns, profiled = turns_x[x + TILE] & turns_y[y + TILE], False
            for level in range(count if turns else 0):
                z = levels[level, 0]
                held = _within(sums, x, x + TILE, y, y + TILE, z, z + TILE)
                needed = least / (1 + least) * (total + held) - 1e-6
                if min(held, levels[level, 1]) < needed:
                    continue
                if not profiled:
                    _profile_window(sums, x, y, window)
                    profiled = True
                if _most_shared(tile.profiles[0, 2], window, z) < needed:
                    continue
                for turn in range(TURNS):
                    if min(by_x[x + TILE, turn], by_y[y + TILE, turn]) < needed:
                        continue
                    (x0, x1), (y0, y1), (z0, z1) = (
                        tile.boxes[turn, 0],
                        tile.boxes[turn, 1],
                        tile.boxes[turn, 2],
                    )
                    if _within(sums, x + x0, x + x1, y + y0, y + y1, z + z0, z + z1) < needed:
                        continue
                    iou = _iou(tile, volume, integer(turn), x, y, z, least)
                    if iou >= least and iou > best:
                        best = least = iou
                        placement[0], placement[1], placement[2], placement[3] = turn, x, y, z
    return best


@kernel
def _by_shift(tile: Turned, axis: int, profile: Counts, side: int, least: float) -> tuple[Indices, Indices]:
    """By shift along an axis: the most that each turn can share, and a bit for each that may be enough."""
    most, turns = np.zeros((side + TILE, TURNS), np.int64), np.zeros(side + TILE, np.int64)
    for shift in range(1 - TILE, side):
        for turn in range(TURNS):
            most[shift + TILE, turn] = _most_shared(tile.profiles[turn, axis], profile, shift)
            turns[shift + TILE] |= (most[shift + TILE, turn] >= least * tile.total - 1e-6) << turn
    return most, turns


@inner
def _profile_window(sums: Counts, x: int, y: int, window: Counts) -> None:
    """The material at each level of the windows at x, y."""
    x0, x1 = max(x, 0), min(x + TILE, sums.shape[0] - 1)
    y0, y1 = max(y, 0), min(y + TILE, sums.shape[1] - 1)
    a, b, c, d = sums[x1, y1], sums[x0, y1], sums[x1, y0], sums[x0, y0]
    for z in range(len(a) - 1):
        window[TILE + z] = a[z + 1] - b[z + 1] - c[z + 1] + d[z + 1] - (a[z] - b[z] - c[z] + d[z])
