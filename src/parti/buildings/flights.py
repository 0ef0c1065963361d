"""Straight lines up stairs, traced over the tops of voxels."""

import numpy as np

from parti.buildings.volume import CIRCULATION, EMPTY, Indices, Labels, Volume
from parti.compute.kernels import inner, integer, kernel

HIGHEST_STEP = 0.22  # metres, before rounding up to voxels
LEAST_HEADROOM = 1.5  # what is left of 2 m over a stair once tread and soffit have each gained a voxel
_DEEPEST_TREAD = 0.5


def step_voxels(volume: Volume) -> int:
    """The highest step that a person takes, in voxels."""
    return int(np.ceil(HIGHEST_STEP / volume.pitch))


def find_flights(volume: Volume, *, only_circulation: bool) -> Indices:
    """Rows of x, y, z, dx, dy, length, rise and steps, from the first riser's top to the last one's."""
    sizes = step_voxels(volume), volume.voxels(_DEEPEST_TREAD), volume.voxels(LEAST_HEADROOM)
    lines = _trace(volume.labels, only_circulation, *sizes)
    slope = lines[:, 6] / lines[:, 5]
    return np.asarray(lines[(slope > 0.3) & (slope < 1.25)])


@inner
def _stands(labels: Labels, x: int, y: int, z: int, headroom: int) -> bool:
    if not (0 <= x < labels.shape[0] and 0 <= y < labels.shape[1] and 0 <= z < labels.shape[2]):
        return False
    for above in range(z + 1, min(z + 1 + headroom, labels.shape[2])):
        if labels[x, y, above] != EMPTY:
            return False
    return bool(labels[x, y, z] != EMPTY)


@inner
def _next_riser(
    labels: Labels, x: int, y: int, z: int, dx: int, dy: int, up: int, step: int, tread: int, headroom: int
) -> tuple[int, int]:
    """How far away the level next changes in the sense `up`, and by how much; zeros if it does not."""
    for along in range(1, tread + 1):
        for rise in range(1, step + 1):
            if _stands(labels, x + dx * along, y + dy * along, z + up * rise, headroom):
                return along, rise
        if not _stands(labels, x + dx * along, y + dy * along, z, headroom):
            break
    return 0, 0


@kernel
def _trace(labels: Labels, only_circulation: bool, step: int, tread: int, headroom: int) -> Indices:
    lines = []
    up = integer(1)
    for x in range(labels.shape[0]):
        for y in range(labels.shape[1]):
            for z in range(labels.shape[2] - 1):
                if labels[x, y, z] == EMPTY or labels[x, y, z + 1] != EMPTY:
                    continue
                if only_circulation and labels[x, y, z] != CIRCULATION:
                    continue
                for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                    drop = _next_riser(labels, x, y, z, -dx, -dy, -up, step, up, headroom)[1]
                    if not drop or not _stands(labels, x, y, z, headroom):
                        continue
                    if _next_riser(labels, x - dx, y - dy, z - drop, -dx, -dy, -up, step, tread, headroom)[0]:
                        continue  # not the first riser
                    length, rise, steps = 0, 0, 0
                    while True:
                        i, j = x + dx * length, y + dy * length
                        along, gain = _next_riser(labels, i, j, z + rise, dx, dy, up, step, tread, headroom)
                        if not along:
                            break
                        length, rise, steps = length + along, rise + gain, steps + 1
                    if steps >= 3:
                        lines.append((x, y, z, dx, dy, length, rise, steps))
    found = np.empty((len(lines), 8), np.int64)
    for row in range(len(lines)):
        for column in range(8):
            found[row, column] = lines[row][column]
    return found
