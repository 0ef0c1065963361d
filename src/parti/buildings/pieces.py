"""The paper's three data sets, cut from one building: the whole, spatial sequences and circulation."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from parti.buildings.floors import Floors, find_floors
from parti.buildings.tiles import split_tiles
from parti.buildings.volume import CIRCULATION, EMPTY, TILE, Indices, Mask, Volume
from parti.buildings.walking import find_walks

SETS = ("buildings", "sequences", "circulation")
LEAST_FILL = 0.01  # of a tile's voxels; emptier tiles teach a model nothing
_SEQUENCE = 9.6  # metres across a run of rooms
_WALL = 0.45
_MOST_SEQUENCES = 200


def cut_pieces(volume: Volume, *, fit: bool) -> dict[str, list[Volume]]:
    """Each set's 64³ volumes: at the volume's own pitch, or each scaled to `fit`."""
    floors = find_floors(volume)
    frame = _fitted if fit else _framed
    tiles = _fitted(volume) if fit else split_tiles(volume).values()
    return {
        "buildings": [tile for tile in tiles if fit or _holds_space(tile)],
        "sequences": [piece for rooms in _sequences(volume, floors) for piece in frame(rooms)],
        "circulation": [piece for stair in _circulation(volume) for piece in frame(stair)],
    }


def _holds_space(tile: Volume) -> bool:
    """False for a nearly empty tile, and for a sliver of façade or roof."""
    roomy = min(tile.trimmed().labels.shape) >= min(TILE // 4, tile.voxels(2.4))
    return roomy and int(np.count_nonzero(tile.labels)) >= LEAST_FILL * TILE**3


def _sequences(volume: Volume, floors: Floors) -> list[Volume]:
    """Rooms that open into one another, with the floor, walls and ceiling that form them.

    Each is what can be walked to from a doorway without leaving a square around it. Doorways are taken
    busiest first, and one that lies well inside an earlier sequence starts no other. A storey with no doorway
    gives one.
    """
    side, walks = max(volume.voxels(_SEQUENCE), 8), find_walks(volume)
    found: list[Volume] = []
    for level in floors.levels:
        here = np.abs(floors.z - level) * volume.pitch < 1
        indoors, doors, free = np.zeros((3, *volume.labels.shape[:2]), np.bool_)
        indoors[floors.x[here], floors.y[here]] = True
        doors[floors.x[here & floors.doorway], floors.y[here & floors.doorway]] = True
        x, y, _ = walks.cells[np.abs(walks.cells[:, 2] - level) * volume.pitch < 1].T
        free[x, y] = True
        heights = np.zeros(indoors.shape, np.int64)
        heights[floors.x[here], floors.y[here]] = floors.z[here] + floors.height[here]
        starts = (doors if (doors & free).any() else indoors) & free
        busy = ndimage.uniform_filter(doors + 0.05 * indoors, side, mode="constant") * starts
        while busy.max() > 0 and len(found) < _MOST_SEQUENCES:
            centre = np.unravel_index(busy.argmax(), busy.shape)
            square = _around(centre, side // 2 - volume.voxels(_WALL) - 1)
            joined, _ = ndimage.label((indoors & free)[square])
            start = tuple(at - part.start for at, part in zip(centre, square, strict=True))
            rooms = np.zeros_like(indoors)
            rooms[square] = joined == joined[start]
            busy[centre] = 0
            if rooms.sum() * volume.pitch**2 >= 12:
                busy[_around(centre, side * 2 // 3 if doors[centre] else len(busy) + busy.shape[1])] = 0
                top = max(int(np.percentile(heights[rooms], 90)), level + volume.voxels(2.4))
                found.append(_carved(volume, rooms, level - volume.voxels(0.45), top + volume.voxels(0.45)))
            else:
                busy[rooms] = 0
    return found


def _circulation(volume: Volume) -> list[Volume]:
    """Each stair or ramp, flights above one another together, with the floors and walls that it touches."""
    stairs = volume.labels == CIRCULATION
    groups, _ = ndimage.label(ndimage.maximum_filter(stairs.any(axis=2), volume.voxels(0.9)))
    found = []
    for number in range(1, groups.max() + 1):
        heights = np.flatnonzero(stairs[groups == number].any(axis=0))
        if (heights[-1] - heights[0]) * volume.pitch >= 0.6:
            low, high = heights[0] - volume.voxels(0.6), heights[-1] + volume.voxels(1.2)
            found.append(_carved(volume, groups == number, low, high))
    return found


def _around(centre: tuple[np.intp, ...], reach: int) -> tuple[slice, ...]:
    return tuple(slice(max(0, at - reach), at + reach + 1) for at in centre)


def _carved(volume: Volume, plan: Mask, low: int, high: int) -> Volume:
    """The material from `low` to `high` within a wall's thickness of `plan`."""
    kept = ndimage.binary_fill_holes(ndimage.maximum_filter(plan, 2 * volume.voxels(_WALL) + 1))
    ((xs, ys),) = ndimage.find_objects(kept.astype(np.uint8))
    piece = volume.window((xs.start, ys.start, low), (xs.stop - xs.start, ys.stop - ys.start, high - low))
    piece.labels[~kept[xs, ys]] = EMPTY
    return piece.trimmed()


def _framed(piece: Volume) -> list[Volume]:
    """The piece centred in plan in as few tiles as hold it."""
    shape = np.array(piece.labels.shape)
    whole = -(-shape // TILE) * TILE
    x, y, _ = (shape - whole) // 2
    tiles = split_tiles(piece.window((x, y, 0), tuple(whole))).values()
    return [
        tile
        for tile in tiles
        if np.count_nonzero(tile.labels) >= 0.1 * np.count_nonzero(piece.labels) / len(tiles)
    ]


def _fitted(piece: Volume) -> list[Volume]:
    return [fit_to_tile(piece)]


def fit_to_tile(volume: Volume) -> Volume:
    """The volume scaled to fit 64³."""
    volume = volume.trimmed()
    scaled = rescaled(volume, max(volume.labels.shape) / TILE)
    width, depth, _ = np.minimum(scaled.labels.shape, TILE).tolist()
    return scaled.window(((width - TILE) // 2, (depth - TILE) // 2, 0))


def rescaled(volume: Volume, scale: float) -> Volume:
    """With voxels `scale` times as large. Each takes the best label in it, so no thin wall is lost."""
    ranks = np.array([0, 2, 3, 4, 1], np.uint8)
    grid = ranks[volume.labels]
    for axis, side in enumerate(volume.labels.shape):
        starts: Indices = (np.arange(np.ceil(side / scale - 1e-9)) * scale).astype(np.int64)
        grid = np.maximum.reduceat(grid, starts, axis=axis)
    return replace(volume, labels=np.argsort(ranks).astype(np.uint8)[grid], pitch=volume.pitch * scale)
