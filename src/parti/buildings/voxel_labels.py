"""Labels from the voxels alone, for scans, plain voxel arrays and parts that are wall and floor in one."""

import numpy as np

from parti.buildings.flights import find_flights
from parti.buildings.names import UNSURE
from parti.buildings.volume import CIRCULATION, EMPTY, FLOOR, OTHER, WALL, Labels, Mask, Volume
from parti.compute.kernels import inner, integer, kernel, share_out

_FARTHEST = 2.0  # metres looked along each way
_LEAST_FLIGHT = 0.7  # metres of rise
_WIDEST_HOLE = 1.8  # across a flight, where noise broke the lines up it
_STEEPEST_ROOF = 1.6  # rise over run


def label_voxels(volume: Volume) -> None:
    """Give every unsure voxel the label of the shape it lies in: thin upwards is floor, sideways is wall."""
    labels = volume.labels
    unsure = labels == UNSURE
    count = int(np.count_nonzero(unsure))
    if not count:
        return
    reach = max(4, volume.voxels(_FARTHEST))
    share_out(lambda *turn: _label(labels, volume.pitch, reach, *turn), count, 20_000)
    _label_stairs(volume, unsure)


def _label_stairs(volume: Volume, unsure: Mask) -> None:
    """Flights under a roof, with their shorter neighbours. Open to the sky, such a slope is itself a roof."""
    from scipy import ndimage

    labels, depth = volume.labels, volume.voxels(0.45)
    lines = find_flights(volume, only_circulation=False)
    if not (lines[:, 6] * volume.pitch >= _LEAST_FLIGHT).any():
        return
    short, long = np.zeros((2, *labels.shape), np.bool_)
    for x, y, z, dx, dy, length, rise, _ in lines.tolist():
        if labels[x, y, z + 1 :].any():
            long[x, y, z] |= rise * volume.pitch >= _LEAST_FLIGHT
            for along in range(length + 1):
                top = z + round(along * rise / length)
                short[x + dx * along, y + dy * along, max(top - depth, 0) : top + 2] = True
    groups, count = ndimage.label(short, np.ones((3, 3, 3)))
    wide_enough = np.bincount(groups[long], minlength=count + 1) >= volume.voxels(0.45)
    across = volume.voxels(_WIDEST_HOLE)
    labels[ndimage.grey_closing(wide_enough[groups], (across, across, 1)) & unsure] = CIRCULATION


@inner
def _run(labels: Labels, x: int, y: int, z: int, dx: int, dy: int, dz: int, reach: int) -> int:
    """How many voxels of material lie in a line through this one."""
    count = 1
    for way in (-1, 1):
        for step in range(1, reach + 1):
            i, j, k = x + way * step * dx, y + way * step * dy, z + way * step * dz
            if not (0 <= i < labels.shape[0] and 0 <= j < labels.shape[1] and 0 <= k < labels.shape[2]):
                break
            if labels[i, j, k] == EMPTY:
                break
            count += 1
    return count


@kernel
def _label(labels: Labels, pitch: float, reach: int, worker: int, workers: int) -> None:
    still = integer(0)
    for x in range(worker, labels.shape[0], workers):
        for y in range(labels.shape[1]):
            for z in range(labels.shape[2]):
                if labels[x, y, z] != UNSURE:
                    continue
                tall = _run(labels, x, y, z, still, still, still + 1, reach)
                narrow, wide = np.inf, 0.0
                for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)):
                    run = _run(labels, x, y, z, dx, dy, still, reach) * (1.41 if dx * dy else 1.0)
                    narrow, wide = min(narrow, run), max(wide, run)
                if tall > _STEEPEST_ROOF * narrow:
                    labels[x, y, z] = WALL if tall * pitch > 0.55 else OTHER if wide * pitch < 1 else FLOOR
                else:
                    labels[x, y, z] = FLOOR if wide * pitch > 0.4 else OTHER
