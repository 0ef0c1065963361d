"""The crisp surface of a volume: flat faces merged into rectangles, joined into a closed manifold.

Each voxel is a core cube, and cores are joined wherever all the voxels between them are material. Voxels
that meet only along an edge therefore never touch. Along each axis, fine cell 2i is voxel i's core and fine
cell 2i + 1 the joint after it.
"""

import numpy as np

from parti.buildings.surface import Faces
from parti.buildings.volume import Floats, Indices, Labels
from parti.compute.kernels import inner, kernel


def block_surface(labels: Labels, core: float) -> tuple[Floats, Faces, Labels]:
    """Vertices in voxels, outward faces and their labels. `core` is half a core's side, under 0.5."""
    found = []
    for w in range(3):
        layers = np.pad(np.moveaxis(labels, w, 0), ((1, 1), (0, 1), (0, 1)))
        found.append(_rectangles(np.ascontiguousarray(layers)))
    corners = np.concatenate([_corners(rectangles, w) for w, rectangles in enumerate(found)])
    x, y, z = 2 * np.array(labels.shape)
    strides = np.array([[1, x * z, x], [y * z, 1, y], [y * z, z, 1]])
    _, first, numbers = np.unique((corners @ strides[2]).ravel(), return_index=True, return_inverse=True)
    points, numbers = corners.reshape(-1, 3)[first], numbers.reshape(-1, 4)
    # Sorted along each axis in turn, the points on one edge stand together.
    orders = np.array([np.argsort(points @ stride) for stride in strides])
    ranks = np.empty_like(orders)
    np.put_along_axis(ranks, orders, np.arange(len(points)), axis=1)
    axes = (corners != np.roll(corners, -1, axis=1)).argmax(axis=2)
    counts = np.abs(ranks[axes, numbers] - ranks[axes, np.roll(numbers, -1, axis=1)])
    per_rectangle = counts.sum(axis=1) - 2
    faces = np.empty((per_rectangle.sum(), 3), np.int32)
    _triangles(numbers, axes, orders, ranks, counts, faces)
    face_labels = np.repeat(np.concatenate(found)[:, 5].astype(np.uint8), per_rectangle)
    return points // 2 + 0.5 + np.where(points % 2, core, -core), faces, face_labels


@inner
def _bare_row(here: Labels, there: Labels, fine: int, row: Labels) -> bool:
    """Write the label of each fine cell of a row that is material `here` and not `there`. True if any is."""
    a, b, any_bare = fine // 2, (fine + 1) // 2, False
    for column in range(here.shape[1] - 1):
        core = (here[a, column] != 0) & (here[b, column] != 0)
        joint = core & (here[a, column + 1] != 0) & (here[b, column + 1] != 0)
        covered = (there[a, column] != 0) & (there[b, column] != 0)
        joint &= not (covered & (there[a, column + 1] != 0) & (there[b, column + 1] != 0))
        core &= not covered
        row[2 * column], row[2 * column + 1] = here[a, column] * core, here[a, column] * joint
        any_bare |= core | joint
    return any_bare


@kernel
def _rectangles(layers: Labels) -> Indices:
    """Rows of plane, first row, end row, first column, end column and label. Equal runs in a stack merge."""
    found = []
    rows, columns = 2 * layers.shape[1] - 2, 2 * layers.shape[2] - 2
    row = np.zeros(columns + 1, np.uint8)
    # For the run that starts at each column: its first row, its end column, its label and its end row.
    stacks = np.zeros((columns, 4), np.int64)
    for plane in range(2 * len(layers) - 4):
        here, there = layers[plane // 2 + 1], layers[plane // 2 + 2 * (plane % 2)]
        for fine in range(rows):
            start = 0 if _bare_row(here, there, fine, row) else columns
            while start < columns:
                stop = start + 1
                while stop < columns and row[stop] == row[start]:
                    stop += 1
                first, end, label, last = (
                    stacks[start, 0],
                    stacks[start, 1],
                    stacks[start, 2],
                    stacks[start, 3],
                )
                if row[start] and (last != fine or end != stop or label != row[start]):
                    if label:
                        found.append((plane, first, last, start, end, label))
                    stacks[start, 0], stacks[start, 1], stacks[start, 2] = fine, stop, row[start]
                if row[start]:
                    stacks[start, 3] = fine + 1
                start = stop
        for start in range(columns):
            if stacks[start, 2]:
                found.append(
                    (plane, stacks[start, 0], stacks[start, 3], start, stacks[start, 1], stacks[start, 2])
                )
                stacks[start, 2] = 0
    table = np.empty((len(found), 6), np.int64)
    for index in range(len(found)):
        for column in range(6):
            table[index, column] = found[index][column]
    return table


def _corners(rectangles: Indices, w: int) -> Indices:
    """Each rectangle's corners, (n, 4, 3), anticlockwise from outside."""
    u, v = (axis for axis in range(3) if axis != w)
    corners = np.empty((len(rectangles), 4, 3), np.int64)
    corners[..., w] = rectangles[:, :1]
    corners[..., u], corners[..., v] = rectangles[:, [1, 2, 2, 1]], rectangles[:, [3, 3, 4, 4]]
    backwards = rectangles[:, 0] % 2 == w % 2
    corners[backwards] = corners[backwards, ::-1]
    return corners


@kernel
def _triangles(
    corners: Indices, axes: Indices, orders: Indices, ranks: Indices, counts: Indices, faces: Faces
) -> None:
    """Triangles through every point on each rectangle's edges, so that neighbours share all their edges.

    A diagonal halves the rectangle, and each leg of a half is fanned from a point on the other leg.
    """
    ring, done = np.empty(orders.shape[1] + 1, np.int64), 0
    for rectangle in range(len(corners)):
        size = 0
        for edge in range(4):
            axis = axes[rectangle, edge]
            start, stop = (
                ranks[axis, corners[rectangle, edge]],
                ranks[axis, corners[rectangle, (edge + 1) % 4]],
            )
            for rank in range(start, stop, 1 if stop > start else -1):
                ring[size] = orders[axis, rank]
                size += 1
        ring[size] = ring[0]
        for half in range(2):
            start = half * (counts[rectangle, 0] + counts[rectangle, 1])
            corner = start + counts[rectangle, 2 * half]
            stop = corner + counts[rectangle, 2 * half + 1]
            for index in range(start, stop - 1):
                near, apex = (index, corner + 1) if index < corner else (index + 1, start)
                faces[done, 0], faces[done, 1], faces[done, 2] = ring[near], ring[near + 1], ring[apex]
                done += 1
