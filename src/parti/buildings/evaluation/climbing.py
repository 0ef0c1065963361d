"""Whether a stair leads from one storey to the next, and not a ladder, a ledge or a heap."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from parti.buildings.volume import CIRCULATION, Indices, Mask, Volume
from parti.buildings.walking import Walks, find_walks

_STEP = 0.2  # metres of rise from one voxel to the next; at least one voxel
_STRIDE = 0.45  # the highest step that `find_walks` allows
_SCRAMBLE = 0.3  # the share of a storey's height that may be gained off the stair, or by higher steps
_LANDING = 2.0  # square metres of room that one must reach at each end
_FREE = 1e-6  # an edge that costs nothing would be no edge


def climbable(volume: Volume, room: Mask, levels: Sequence[int]) -> list[bool]:
    """For each storey but the highest, whether one can walk from its room up a stair to the next one's."""
    if len(levels) < 2 or not (volume.labels == CIRCULATION).any():
        return [False] * max(len(levels) - 1, 0)
    walks = find_walks(volume)
    x, y, z = walks.cells.T
    indoors = room[x, y, np.minimum(z, room.shape[2] - 1)]
    graph, least = _scrambles(volume, walks), _LANDING / volume.pitch**2
    found = []
    for low, high in pairwise(levels):
        below, above = (indoors & (np.abs(z - level) * volume.pitch <= _STRIDE) for level in (low, high))
        starts = below & (np.bincount(walks.region[below], minlength=len(z)) >= least)[walks.region]
        allowed = _SCRAMBLE * (high - low)
        cost = dijkstra(graph, directed=False, indices=np.flatnonzero(starts), limit=allowed, min_only=True)
        found.append(bool(np.count_nonzero(np.isfinite(cost[above])) >= least))
    return found


def _scrambles(volume: Volume, walks: Walks) -> csr_array:
    """The steps between neighbouring places, each costing the height that it gains by no proper stair."""
    x, y, z = walks.cells.T
    stair = (z > 0) & (volume.labels[x, y, z - 1] == CIRCULATION)
    along = [_neighbours(volume, walks, axis) for axis in range(2)]
    # A place with no neighbour to one side or the other is a ledge one voxel wide.
    wide = np.logical_and(*(np.bincount(pairs.ravel(), minlength=len(z)) > 0 for pairs in along))
    one, other = np.concatenate(along, axis=1)
    one, other = (end[wide[one] & wide[other]] for end in (one, other))
    rise = np.abs(z[one] - z[other])
    free = (stair[one] | stair[other]) * volume.voxels(_STEP)
    return csr_array((np.maximum(rise - free, _FREE), (one, other)), shape=(len(z), len(z)))


def _neighbours(volume: Volume, walks: Walks, axis: int) -> Indices:
    """(2, n): the pairs of places of one region, side by side along `axis` and within a stride."""
    stride = volume.voxels(_STRIDE)
    shape = np.add(volume.labels.shape, (1, 1, 2 * stride + 1))
    keys = np.ravel_multi_index(tuple((walks.cells + np.array([0, 0, stride])).T), tuple(shape))
    pairs = []
    for rise in range(-stride, stride + 1):
        wanted = keys + shape[axis + 1 :].prod() + rise
        other = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        (one,) = np.nonzero((keys[other] == wanted) & (walks.region[other] == walks.region))
        pairs.append(np.stack([one, other[one]]))
    return np.concatenate(pairs, axis=1)
