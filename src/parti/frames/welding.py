"""From drawn lines to joints and bars."""

import numpy as np
import shapely
from scipy.spatial import KDTree

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.frames.arrays import Floats, Indices, dot, norm, pair_keys, pieces, point_text
from parti.frames.truss import check_size, first_few

TOLERANCE = 0.002  # m: ends this close are one joint, so coordinates may be rounded to the millimetre


def weld(segments: Floats) -> tuple[Floats, Indices]:
    """The joints of (m, 2, 3) lines, in the order drawn, and each line's two joints."""
    points = segments.reshape(-1, 3)
    _, first, which = np.unique(
        np.round(points / TOLERANCE * 8), axis=0, return_index=True, return_inverse=True
    )
    groups = pieces(KDTree(points[first]).query_pairs(TOLERANCE, output_type="ndarray"), len(first))[which]
    earliest = np.unique(groups, return_index=True)[1]
    return points[np.sort(earliest)], earliest.argsort().argsort()[groups].reshape(-1, 2)


def bars_of(segments: Floats, name: str) -> tuple[Floats, Indices, Indices]:
    """Joints, bars, and the line that each bar came from. A line is cut at every joint that it passes."""
    check_size(1, len(segments))
    joints, ends = weld(segments)
    lines = np.flatnonzero(ends[:, 0] != ends[:, 1])
    if not len(lines):
        raise PartiError(f"Every line is shorter than {1000 * TOLERANCE:g} mm. Check the unit.")
    if len(lines) < len(ends):
        dots = segments[ends[:, 0] == ends[:, 1], 0]
        sentences = [f"The line at {point_text(point)} has zero length and is left out." for point in dots]
        notes.warning("%s: %s", name, first_few(sentences))
    used, ends = np.unique(ends[lines], return_inverse=True)
    joints = joints[used]
    ends, source = _cut(joints, ends.reshape(-1, 2))
    kept = np.sort(np.unique(pair_keys(ends, len(joints)), return_index=True)[1])
    if len(kept) < len(ends):
        sentences = [
            f"The bar from {point_text(start)} to {point_text(end)} is a duplicate and counts once."
            for start, end in joints[np.delete(ends, kept, axis=0)]
        ]
        notes.warning("%s: %s", name, first_few(sentences))
    return joints, ends[kept], lines[source[kept]]


def joints_on(joints: Floats, segments: Floats) -> tuple[Indices, Indices]:
    """Each of the (m, 2, 3) lines and each joint that lies on it, in order along the line."""
    tree = shapely.STRtree(shapely.points(joints[:, :2]))
    plan = shapely.linestrings(segments[..., :2] + [[0, 0], [1e-6, 0]])  # a post still needs a length
    line, joint = tree.query(plan, "dwithin", TOLERANCE)
    vectors, offsets = segments[line, 1] - segments[line, 0], joints[joint] - segments[line, 0]
    along = (dot(offsets, vectors) / np.maximum(dot(vectors, vectors), 1e-300)).clip(0, 1)
    passed = norm(offsets - along[:, None] * vectors) <= TOLERANCE
    order = np.lexsort((along[passed], line[passed]))
    return line[passed][order], joint[passed][order]


def _cut(joints: Floats, ends: Indices) -> tuple[Indices, Indices]:
    line, joint = joints_on(joints, joints[ends])
    same = line[1:] == line[:-1]
    return np.column_stack([joint[:-1], joint[1:]])[same], line[1:][same]
