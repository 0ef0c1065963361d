"""The massing of a building that came without one, so that it can be learned from or changed."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import ndimage

from parti.buildings.floors import Floors, find_floors
from parti.buildings.massing.massing import MARGIN, SKIN, Box, Massing, Well
from parti.buildings.measures import with_structure
from parti.buildings.volume import CIRCULATION, Labels, Mask, Volume
from parti.errors import PartiError

_TALLEST_ROOM = 60


def with_massing(volume: Volume) -> tuple[Volume, Massing]:
    """The building from its lowest floor up, with a margin around it, and its massing."""
    volume = with_structure(volume.trimmed())
    floors = find_floors(volume)
    if not floors.levels:
        raise PartiError("It has no storey: no floor was found under a roof.")
    mass, (width, depth, height) = _mass(volume.labels, floors), volume.labels.shape
    corner = -MARGIN, -MARGIN, floors.levels[0] - 1
    shape = width + 2 * MARGIN, depth + 2 * MARGIN, height + MARGIN - corner[2]
    mass = replace(volume, labels=mass.view(np.uint8)).window(corner, shape).labels.view(np.bool_)
    volume = volume.window(corner, shape)
    levels = tuple(level - corner[2] for level in floors.levels)
    return volume, Massing(mass, levels, _wells(volume.labels, mass, levels))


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
    mass = ndimage.maximum_filter(air, (2 * SKIN + 1, 2 * SKIN + 1, SKIN + 2), origin=(0, 0, 0))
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


def _around(x: np.ndarray, y: np.ndarray) -> Box:
    return Box(int(x.min()), int(x.max()) + 1, int(y.min()), int(y.max()) + 1)
