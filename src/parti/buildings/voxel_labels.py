"""Labels from the voxels alone, for scans, plain voxel arrays and parts that are wall and floor in one."""

import numpy as np
from numba import njit

from parti.buildings.flights import find_flights
from parti.buildings.names import UNSURE
from parti.buildings.threads import share_out
from parti.buildings.volume import CIRCULATION, EMPTY, FLOOR, OTHER, WALL, Labels, Volume

_FARTHEST = 2.0  # metres looked along each way
_STEEPEST_ROOF = 1.6  # rise over run


def label_voxels(volume: Volume) -> None:
    """Give every unsure voxel the label of the shape it lies in: thin upwards is floor, sideways is wall."""
    labels = volume.labels
    unsure = labels == UNSURE
    count = np.count_nonzero(unsure)
    if not count:
        return
    reach = max(4, volume.voxels(_FARTHEST))
    share_out(lambda *turn: _label(labels, volume.pitch, reach, *turn), count, 20_000)
    depth = volume.voxels(0.3)
    for x, y, z, dx, dy, length, rise, _ in find_flights(volume, only_circulation=False).tolist():
        if rise * volume.pitch >= 0.85 and labels[x, y, z + 1 :].any():  # open to the sky, it is a roof
            for along in range(length + 1):
                top = z + round(along * rise / length)
                column = x + dx * along, y + dy * along, slice(max(top - depth, 0), top + 2)
                labels[column][unsure[column]] = CIRCULATION


@njit(cache=True, nogil=True, _nrt=False)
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


@njit(cache=True, nogil=True)
def _label(labels: Labels, pitch: float, reach: int, worker: int, workers: int) -> None:
    still = np.int64(0)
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
