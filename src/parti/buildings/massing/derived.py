"""The massing of a building that came without one, so that it can be learned from or changed."""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from parti.buildings.floors import Floors, find_floors
from parti.buildings.massing.massing import MARGIN, SKIN, Box, Massing, Well
from parti.buildings.measures import with_structure
from parti.buildings.volume import CIRCULATION, Indices, Labels, Mask, Volume
from parti.errors import PartiError

_TALLEST_ROOM, _LOWEST_STOREY = 60, 10


def with_massing(volume: Volume) -> tuple[Volume, Massing]:
    """The building with a margin around it, and its massing.

    A coarse volume is taken voxel for voxel, so several of its floors can share one of the massing's storeys.
    """
    volume = with_structure(volume.trimmed())
    volume = volume.window((-MARGIN, -MARGIN, -1), tuple(side + 2 * MARGIN for side in volume.labels.shape))
    floors = find_floors(volume)
    if not floors.levels:
        raise PartiError("It has no storey: no floor was found under a roof.")
    mass, levels = _mass(volume.labels, floors), floors.levels[:1]
    for level in floors.levels:
        levels += [level] * (level - levels[-1] >= _LOWEST_STOREY)
    if not mass.any():
        raise PartiError("It has no room that is a metre wide.")
    return volume, Massing(mass, tuple(levels), _wells(volume.labels, mass, tuple(levels)))


def _mass(labels: Labels, floors: Floors) -> Mask:
    """The indoor air, with the walls between rooms and a skin around."""
    steps = np.zeros((*labels.shape[:2], labels.shape[2] + _TALLEST_ROOM + 1), np.int8)
    heights = np.where(floors.height > 0, np.minimum(floors.height, _TALLEST_ROOM), 14)
    clear = ~floors.doorway
    np.add.at(steps, (floors.x[clear], floors.y[clear], floors.z[clear]), 1)
    np.add.at(steps, (floors.x[clear], floors.y[clear], (floors.z + heights)[clear]), -1)
    air = np.pad(steps.cumsum(axis=2, dtype=np.int8)[:, :, : labels.shape[2]] > 0, 12)
    air = ndimage.grey_closing(air, (9, 9, 7))
    flat = np.zeros((3, 3, 3), np.bool_)
    flat[:, :, 1] = ndimage.generate_binary_structure(2, 1)
    holes, count = ndimage.label(~air, flat)
    air |= (np.bincount(holes.ravel(), minlength=count + 1) < 600)[holes]  # shafts, but not courts
    air = ndimage.grey_opening(air, (5, 5, 1))
    mass = ndimage.maximum_filter(air, (2 * SKIN + 1, 2 * SKIN + 1, SKIN + 2))
    return np.ascontiguousarray(mass[12:-12, 12:-12, 12:-12])


def _wells(labels: Labels, mass: Mask, levels: tuple[int, ...]) -> tuple[Well, ...]:
    wells = []
    for bottom, top in pairwise(levels):
        stairs = (labels[:, :, bottom:top] == CIRCULATION) & mass[:, :, bottom:top]
        groups, _ = ndimage.label(ndimage.grey_closing(stairs.any(axis=2), 3))
        for number, place in enumerate(ndimage.find_objects(groups), 1):
            x, y, z = np.nonzero(stairs[place] & (groups[place] == number)[:, :, None])
            if len(z) and np.ptp(z) > (top - bottom) / 2:
                x, y, low = x + place[0].start, y + place[1].start, z <= z.min() + 1
                wells.append(Well(_around(x, y), _around(x[low], y[low]), bottom, top))
    return tuple(wells)


def _around(x: Indices, y: Indices) -> Box:
    return Box(int(x.min()), int(x.max()) + 1, int(y.min()), int(y.max()) + 1)
