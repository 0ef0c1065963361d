"""Rooms and corridors, from the plan of each storey."""

import numpy as np
from scipy import ndimage

from parti.buildings.floors import Floors
from parti.buildings.volume import Floats, Indices, Mask, Volume

WIDEST_DOOR = 1.0  # metres; a narrower gap divides two rooms even with no lintel over it
SMALLEST_ROOM = 1.0  # square metres
CORRIDOR_WIDTHS = (0.75, 3.0)
_SLENDERNESS = 3.5  # a corridor's length over its width, at least


def rooms_and_corridors(volume: Volume, floors: Floors) -> tuple[Floats, Floats]:
    """Each room's usual clear height (NaN with no ceiling), and the width at each voxel of corridor."""
    heights, widths = [np.zeros(0)], [np.zeros(0)]
    glazed = np.ones(len(floors.z), np.bool_)
    for height in (1.0, 1.5, 2.0):
        z = np.minimum(floors.z + volume.voxels(height), volume.labels.shape[2] - 1)
        glazed &= volume.labels[floors.x, floors.y, z] > 0
    for level in floors.levels:
        here = (np.abs(floors.z - level) * volume.pitch < 1) & ~(floors.doorway | floors.stair | glazed)
        clear = np.zeros(volume.labels.shape[:2])
        clear[floors.x[here], floors.y[here]] = np.where(floors.height[here], floors.height[here], np.nan)
        plan = clear != 0
        rooms = _rooms(plan, volume)
        numbers = np.unique(rooms[rooms > 0])
        if len(numbers):
            usual = np.atleast_1d(ndimage.median(np.nan_to_num(clear[plan]), rooms[plan], numbers))
            heights.append(np.where(usual > 0, (usual + volume.conservative) * volume.pitch, np.nan))
        along, across = ((_runs(plan, axis) + volume.conservative) * volume.pitch for axis in range(2))
        width, length = np.minimum(along, across), np.maximum(along, across)
        narrow = (width >= CORRIDOR_WIDTHS[0]) & (width <= CORRIDOR_WIDTHS[1])
        corridor = ndimage.minimum_filter(plan, 3) & narrow & (length > _SLENDERNESS * width)
        widths.append(width[corridor])
    return np.concatenate(heights), np.concatenate(widths)


def _rooms(plan: Mask, volume: Volume) -> Indices:
    """A number for each room on some of its floor: its core, or all of it if it is too narrow to have one."""
    spaces, count = ndimage.label(ndimage.grey_opening(plan, volume.voxels(0.45), mode="constant"))
    side = volume.voxels(WIDEST_DOOR) + (not volume.conservative)
    cores, _ = ndimage.label(ndimage.minimum_filter(plan, side, mode="constant"))
    cores *= np.bincount(cores.ravel())[cores] * volume.pitch**2 > 0.2
    has_core = np.bincount(spaces[cores > 0], minlength=count + 1) > 0
    small = ~has_core & (np.bincount(spaces.ravel()) * volume.pitch**2 >= SMALLEST_ROOM)
    small[0] = False
    return np.asarray(np.where(cores > 0, cores + count, spaces * small[spaces]), np.int64)


def _runs(plan: Mask, axis: int) -> Indices:
    """The length of the unbroken line of floor through each voxel."""
    line = np.zeros((3, 3), np.bool_)
    line.swapaxes(0, axis)[:, 1] = True
    runs, _ = ndimage.label(plan, line)
    return np.asarray(np.bincount(runs.ravel())[runs])
