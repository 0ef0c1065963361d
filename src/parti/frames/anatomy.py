"""Telling the parts of a user's frame apart: its columns, its layers and the panels of its roof."""

from itertools import combinations

import numpy as np
import shapely

from parti.frames.arrays import Flags, Floats, Indices, cross_2d, norm, pair_keys, spans
from parti.frames.frame import BOTTOM, COLUMNS, TOP, WEB

_STEEP = 0.5  # the sine of the least slope of a column's strut
_PLUMB = 0.97
_NEIGHBOURS = 9  # of each joint that are looked at, the steepest upwards first
_MOST_CORNERS = 6  # a face with more is an opening


def find_layers(joints: Floats, ends: Indices, held: Flags) -> Indices:
    """The layer of each bar, from geometry alone."""
    vectors = spans(joints, ends)
    slopes = vectors[:, 2] / norm(vectors)
    links, rises = np.vstack([ends, ends[:, ::-1]]), np.r_[slopes, -slopes]

    def count(chosen: Flags) -> Indices:
        return np.bincount(links[chosen, 0], minlength=len(joints))

    in_column = held[:, 2] & (count(rises < _STEEP) == 0)
    forks = (count(in_column[links[:, 1]]) == 1) & (count(rises < _STEEP) == 1) & (count(rises > 0) > 0)
    in_column |= forks
    in_roof = ~in_column[links].any(axis=1)
    if not in_roof.any():  # a tripod, say
        return np.full(len(ends), WEB)
    on_top = ~_covered(joints, links[in_roof], rises[in_roof])
    layers = np.array([BOTTOM, WEB, TOP])[on_top[ends].sum(axis=1)]
    return np.where(in_roof[: len(ends)], layers, COLUMNS)


def _covered(joints: Floats, links: Indices, rises: Floats) -> Flags:
    """Joints with a post above them, or a corner of a panel: three neighbours joined by two bars or more."""
    count = len(joints)
    order = np.lexsort((-rises, links[:, 0]))
    links, rises = links[order], rises[order]
    place = np.arange(len(links)) - np.searchsorted(links[:, 0], links[:, 0])
    near = np.full((count, _NEIGHBOURS), -1)
    near[links[place < _NEIGHBOURS, 0], place[place < _NEIGHBOURS]] = links[place < _NEIGHBOURS, 1]
    offsets, keys = joints[near] - joints[:, None], pair_keys(links, count)
    pairs = list(combinations(range(_NEIGHBOURS), 2))
    wanted = pair_keys(near[:, pairs].reshape(-1, 2), count)
    joined = dict(zip(pairs, np.isin(wanted, keys).reshape(count, -1).T.astype(int), strict=True))
    covered: Flags = np.bincount(links[rises > _PLUMB, 0], minlength=count) > 0
    for i, j, k in combinations(range(_NEIGHBOURS), 3):
        rows = np.flatnonzero(
            (joined[i, j] + joined[j, k] + joined[i, k] >= 2) & (near[:, k] >= 0) & ~covered
        )
        a, b, c = offsets[rows, i], offsets[rows, j], offsets[rows, k]
        weights = np.array([cross_2d(b, c), cross_2d(c, a), cross_2d(a, b)])
        total, reach = weights.sum(axis=0), (norm(a) + norm(b) + norm(c)) / 3
        weights /= np.where(total == 0, 1, total)
        above = (weights * [a[:, 2], b[:, 2], c[:, 2]]).sum(axis=0) > 0.1 * reach
        covered[rows] = above & (weights.min(axis=0) > -0.02) & (np.abs(total) > 0.01 * reach**2)
    return covered


def find_panels(joints: Floats, top_bars: Indices) -> Indices:
    """The faces that the top layer encloses on plan. Of two bars that cross, the longer is a brace."""
    plan = joints[:, :2]
    lengths = norm(spans(plan, top_bars))
    top_bars = top_bars[np.argsort(lengths, kind="stable")][np.sort(lengths) > 1e-6]
    lines = shapely.linestrings(plan[top_bars].reshape(-1, 2, 2))
    first, second = shapely.STRtree(lines).query(lines, "crosses")
    faces = shapely.get_parts(shapely.polygonize(np.delete(lines, np.maximum(first, second))))
    used = np.unique(top_bars)
    joint_at = {tuple(plan[joint]): joint for joint in used[np.argsort(joints[used, 2])]}
    corners, owners = shapely.get_coordinates(shapely.get_exterior_ring(faces), return_index=True)
    numbers = np.array([joint_at[tuple(corner)] for corner in corners], np.int64)
    panels = []
    for ring in np.split(numbers, np.flatnonzero(np.diff(owners)) + 1):
        if 3 < len(ring) <= _MOST_CORNERS + 1:
            offsets = plan[ring] - plan[ring[0]]
            ring = (ring if cross_2d(offsets[:-1], offsets[1:]).sum() > 0 else ring[::-1])[:-1]
            panels += [ring[[0, k, k + 1, min(k + 2, len(ring) - 1)]] for k in range(1, len(ring) - 1, 2)]
    return np.array(panels, np.int64).reshape(-1, 4)
