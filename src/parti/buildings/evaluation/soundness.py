"""Whether one sample is a building at all: in one piece, flat, with rooms, storeys and a stair."""

import numpy as np
from scipy import ndimage

from parti.buildings.evaluation.climbing import climbable
from parti.buildings.evaluation.surfaces import exposed, flat, flatness, opened, seen
from parti.buildings.floors import SMALLEST_STOREY, Floors, find_floors
from parti.buildings.measures import with_structure
from parti.buildings.volume import TILE, Indices, Mask, Volume
from parti.buildings.walking import reachable_share

_PERSON = (0.6, 0.6, 1.8)  # metres
_DEBRIS = 1.0  # cubic metres; a smaller loose piece encloses nothing
_NEAR_LEVEL = 0.45  # metres


def soundness(volume: Volume, floors: Floors | None = None) -> dict[str, float]:
    """The figures of one sample. A volume smaller than a tile counts as the tile that holds it.

    `stair` (some storey leads to the next) and `linked_storeys` (the share that do) need two storeys.
    """
    if floors is None:
        volume = with_structure(volume)
        floors = find_floors(volume)
    pieces, sizes = find_pieces(volume)
    room, walled = enclosed_room(volume, pieces, sizes)
    levels = _inhabited(volume, room, floors)
    whole = max(volume.labels.size, TILE**3)
    figures = {
        "material": sizes.sum() / whole,
        "connected": sizes.max() / max(sizes.sum(), 1),
        **flatness(volume),
        "room": np.count_nonzero(room) / whole,
        "walled_room": np.count_nonzero(walled) / whole,
        "storeys": len(levels),
        "reachable_floor": reachable_share(volume, floors),
    }
    if links := climbable(volume, room, levels):
        figures |= {"stair": any(links), "linked_storeys": np.mean(links)}
    return {name: float(value) for name, value in figures.items()}


def find_pieces(volume: Volume) -> tuple[Indices, Indices]:
    """Each voxel's face-connected piece, and each piece's size. Air is piece 0, of size 0."""
    pieces, count = ndimage.label(volume.labels)
    return pieces, np.bincount(pieces[volume.labels > 0], minlength=count + 1)


def enclosed_room(volume: Volume, pieces: Indices, sizes: Indices) -> tuple[Mask, Mask]:
    """Air where a person fits, over flat floor and under cover: with material on three sides, and on four.

    Three are enough for room, because a tile's side cuts the fourth wall off many of a building's rooms.
    """
    material = volume.labels > 0
    built = (sizes * volume.pitch**3 >= _DEBRIS)[pieces]
    room = opened(~material, {axis: volume.voxels(side) for axis, side in enumerate(_PERSON)})
    sides = sum(seen(built, axis, way).view(np.uint8) for axis in range(2) for way in (1, -1))
    over_floor = flat(exposed(material, 2, 1), 2, volume) & built
    for z in range(1, material.shape[2]):
        over_floor[:, :, z] |= over_floor[:, :, z - 1] & ~material[:, :, z]
    room &= over_floor & seen(built, 2, 1)
    return room & (sides >= 3), room & (sides == 4)


def _inhabited(volume: Volume, room: Mask, floors: Floors) -> list[int]:
    """The storeys on which enough enclosed room stands. A stack of bare slabs has none."""
    near = volume.voxels(_NEAR_LEVEL)
    return [
        level
        for level in floors.levels
        if np.count_nonzero(room[:, :, level : level + near + 1].any(axis=2)) * volume.pitch**2
        >= SMALLEST_STOREY
    ]
