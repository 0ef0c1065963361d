"""Telling the parts of a user's frame apart: its columns, its layers and the panels of its roof."""

import numpy as np
import shapely

from parti.frames.arrays import Flags, Floats, Indices, cross_2d, dot, norm, spans, sum_at
from parti.frames.frame import BOTTOM, COLUMNS, TOP, WEB

_STEEP = 0.5  # the sine of the least slope of a column's strut
_PLUMB = 0.97
_REACH = 6
_LEAN = 0.13  # the mean sine; a single layer curved to a radius of four bars has less
_MOST_CORNERS = 6  # a face with more is an opening


def find_layers(joints: Floats, ends: Indices, held: Flags) -> Indices:
    """The layer of each bar, from geometry alone."""
    vectors = spans(joints, ends)
    slopes = vectors[:, 2] / norm(vectors)
    links, rises = np.vstack([ends, ends[:, ::-1]]), np.r_[slopes, -slopes]

    def count(chosen: Flags) -> Indices:
        return np.bincount(links[chosen, 0], minlength=len(joints))

    on_ground = held[:, 2]
    in_column = on_ground & (count(rises < _STEEP) == 0) & (count(on_ground[links[:, 1]]) == 0)
    forks = (count(in_column[links[:, 1]]) == 1) & (count(rises < _STEEP) == 1) & (count(rises > 0) > 0)
    in_column |= forks & ~on_ground
    in_roof = ~in_column[links].any(axis=1)
    if not in_roof.any():  # a tripod, say
        return np.full(len(ends), WEB)
    on_top = ~_covered(joints, links[in_roof], rises[in_roof])
    layers = np.array([BOTTOM, WEB, TOP])[on_top[ends].sum(axis=1)]
    return np.where(in_roof[: len(ends)], layers, COLUMNS)


def _covered(joints: Floats, links: Indices, rises: Floats) -> Flags:
    """Joints whose bars lean on the whole to the roof's upper side or, in a single layer, are under a post.

    That side is along the normal of a plane fitted to the joints within a few bars, so slopes do not mislead.
    """
    count = len(joints)
    degree = np.maximum(np.bincount(links[:, 0], minlength=count), 1)[:, None]

    def nearby(values: Floats) -> Floats:
        for _ in range(_REACH):
            values = sum_at(links[:, 0], values[links[:, 1]], count) / degree
        return values

    points = joints - joints.mean(axis=0)
    centres, squares = nearby(points), nearby((points[:, None] * points[..., None]).reshape(-1, 9))
    normals = np.linalg.eigh(squares.reshape(-1, 3, 3) - centres[:, None] * centres[..., None])[1][..., 0]
    normals *= np.sign(normals[:, 2:])
    vectors = spans(joints, links)
    sines = dot(vectors, normals[links[:, 0]]) / norm(vectors)
    lean = np.bincount(links[:, 0], sines, count) / degree[:, 0]
    if np.percentile(lean, 80) > _LEAN and np.percentile(lean, 20) < -_LEAN / 2:
        in_middle = np.bincount(links[sines > 0.5, 0], minlength=count) >= 3
        return (lean > _LEAN) | in_middle
    under_post = np.bincount(links[rises > _PLUMB, 0], minlength=count) > 0
    return under_post & (normals[:, 2] > 0.9)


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
