"""Where a person can walk: the places to stand, joined by steps."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parti.buildings.connect import root_of, unite
from parti.buildings.flights import LEAST_HEADROOM, step_voxels
from parti.buildings.floors import Floors, ground_level, sight, sight_limits
from parti.buildings.volume import CIRCULATION, EMPTY, Indices, Labels, Mask, Volume
from parti.compute.kernels import inner, kernel

_BODY = 0.3  # metres across; a narrower slit is no way through
_KNEE = 0.6
_END_STEP = 0.45  # between a stair and a floor


@dataclass(frozen=True, eq=False)
class Walks:
    """Each place to stand. One can walk between places of the same `region`."""

    cells: Indices  # (n, 3): the first voxel above the ground, in the order of the volume
    region: Indices
    way_out: Mask  # a straight line leads from it out of the volume


def find_walks(volume: Volume) -> Walks:
    """The places with room to stand, on material or on the ground under the volume."""
    step = step_voxels(volume)
    sizes = step, max(step, volume.voxels(_END_STEP)), *map(volume.voxels, (_KNEE, LEAST_HEADROOM, _BODY))
    places = _walk(volume.labels, sight_limits(volume.labels), ground_level(volume.labels), *sizes)
    return Walks(places[:, :3], places[:, 4], places[:, 5] > 0)


def reachable_share(volume: Volume, floors: Floors) -> float:
    """The share of free indoor floor that can be reached from outside, through the doors of one storey."""
    walks, shape = find_walks(volume), (*volume.labels.shape[:2], volume.labels.shape[2] + 1)
    indoor = np.isin(
        np.ravel_multi_index(tuple(walks.cells.T), shape),
        np.ravel_multi_index((floors.x, floors.y, floors.z), shape),
    )
    if not indoor.any():
        return 0.0
    sizes = np.bincount(walks.region[indoor], minlength=len(indoor))
    reached = sizes.max()
    for level in floors.levels[:2]:  # the ground storey may stand on a cellar
        entrances = walks.way_out & (np.abs(walks.cells[:, 2] - level) * volume.pitch < 0.8)
        through = sizes[np.unique(walks.region[entrances])].sum()
        reached = max(reached, through)
    return float(reached / indoor.sum())


@inner
def _on_stair(labels: Labels, x: int, y: int, z: int) -> bool:
    return z > 0 and bool(labels[x, y, z - 1] == CIRCULATION)


@inner
def _fits(labels: Labels, x: int, y: int, low: int, high: int, body: int) -> bool:
    """Whether some square of side `body` around this column is clear from `low` to `high`."""
    nx, ny, nz = labels.shape
    for x0 in range(x - body + 1, x + 1):
        for y0 in range(y - body + 1, y + 1):
            clear = True
            for i in range(max(x0, 0), min(x0 + body, nx)):
                for j in range(max(y0, 0), min(y0 + body, ny)):
                    for z in range(low, min(high, nz)):
                        clear &= labels[i, j, z] == EMPTY
            if clear:
                return True
    return False


@kernel
def _walk(
    labels: Labels,
    limits: NDArray[np.int32],
    ground: int,
    step: int,
    end_step: int,
    knee: int,
    head: int,
    body: int,
) -> Indices:
    """Rows of x, y, z, the ceiling's z, region and way out."""
    nx, ny, nz = labels.shape
    found = []
    starts = np.zeros(nx * ny + 1, np.int64)
    for x in range(nx):
        for y in range(ny):
            bare = True
            for z in range(nz + 1):
                on_material = z > 0 and labels[x, y, z - 1] != EMPTY
                bare &= not on_material
                if not (on_material or (bare and z == ground)) or (z < nz and labels[x, y, z] != EMPTY):
                    continue
                top = z
                while top < nz and labels[x, y, top] == EMPTY:
                    top += 1
                top += 2 * head * (top == nz)
                if top - z >= head and _fits(labels, x, y, z + knee, z + head - step, body):
                    found.append((x, y, z, top))
            starts[x * ny + y + 1] = len(found)
    places, parents = np.empty((len(found), 6), np.int64), np.empty(len(found), np.int32)
    for place in range(len(found)):
        x, y, z, top = found[place]
        parents[place] = place
        for i, j in ((x - 1, y), (x, y - 1)):
            if i >= 0 and j >= 0:
                for other in range(starts[i * ny + j], starts[i * ny + j + 1]):
                    _, _, level, ceiling = found[other]
                    # Models often leave out floor finishes, which makes a stair's end step a high one.
                    end = _on_stair(labels, x, y, z) != _on_stair(labels, i, j, level)
                    if (
                        abs(level - z) <= (end_step if end else step)
                        and min(top, ceiling) - max(z, level) >= head - step
                    ):
                        unite(parents, place, other)
        blocked = 0
        for height in range(z + knee, z + head - step):
            blocked |= sight(limits, ny, x, y, height)
        places[place, 0], places[place, 1], places[place, 2], places[place, 3] = x, y, z, top
        places[place, 5] = blocked & 15 != 15
    for place in range(len(found)):
        places[place, 4] = root_of(parents, place)
    return places
