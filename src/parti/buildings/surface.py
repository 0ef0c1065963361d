"""Exact triangle-box overlap.

A triangle meets a box if its plane does and its three axis projections do (Schwarz and Seidel, 2010).
Each of those tests bounds an interval along a row of voxels, so rows are filled without testing a voxel.
"""

import math

import numpy as np
from numpy.typing import NDArray

from parti.buildings.volume import Floats, Indices, Labels, check_pitch, check_size
from parti.compute.kernels import inner, integer, kernel, share_out

Faces = NDArray[np.int32]
_BATCH = 256  # triangles that a thread takes in a row


def grid_around(low: Floats, high: Floats, pitch: float) -> tuple[Floats, tuple[int, ...]]:
    """The origin and shape of the grid whose first voxel is centred on `low` and which holds `high`."""
    check_pitch(pitch)
    extent = (high - low).tolist()
    sides = tuple(side / pitch + 1.5 for side in extent)
    size = " × ".join(f"{side:,.1f}" for side in extent)
    check_size(sides, f" The model measures {size} m: give a pitch larger than {pitch:g} m, or its unit.")
    return low - pitch / 2, tuple(int(side) for side in sides)


def surface_voxels(vertices: Floats, faces: Faces, pitch: float) -> tuple[Labels, Floats]:
    """1 in every voxel that a triangle touches, and the grid's origin."""
    low, high = bounds(vertices)
    origin, shape = grid_around(low, high, pitch)
    grid = np.zeros(shape, np.uint8)
    mark_surface(grid, origin, pitch, vertices, faces, 1)
    return grid, origin


def mark_surface(
    grid: Labels, origin: Floats, pitch: float, vertices: Floats, faces: Faces, value: int
) -> None:
    """Write `value` wherever a triangle touches the grid. Threads write one value, so they cannot clash."""

    def work(worker: int, workers: int) -> None:
        scratch = (
            np.empty((3, max(grid.shape) + 1, 2), np.int64),
            np.empty((4, 3)),
            np.empty((2, 3), np.int64),
        )
        layout = grid.reshape(-1), grid.shape, grid.strides, origin, 1 / pitch
        _mark(*layout, vertices, faces, value, *scratch, worker, workers)

    share_out(work, len(faces), 2000)


def bounds(points: NDArray[np.floating]) -> Floats:
    """The lowest and highest corner of `points` (n, 3), in one pass."""
    return np.array(_bounds(points))


@kernel
def _bounds(points: NDArray[np.floating]) -> tuple[tuple[float, ...], ...]:
    x0 = y0 = z0 = math.inf
    x1 = y1 = z1 = -math.inf
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        x0, y0, z0, x1, y1, z1 = min(x0, x), min(y0, y), min(z0, z), max(x1, x), max(y1, y), max(z1, z)
    return (x0, y0, z0), (x1, y1, z1)


@inner
def _rows(corners: Floats, u: int, v: int, last: int, spans: Indices, slot: int) -> None:
    """For each row of cells along axis u, the first and last cell along v that the projection touches."""
    ua, va, ub, vb = corners[0, u], corners[0, v], corners[1, u], corners[1, v]
    uc, vc = corners[2, u], corners[2, v]
    if ua > ub:
        ua, va, ub, vb = ub, vb, ua, va
    if ub > uc:
        ub, vb, uc, vc = uc, vc, ub, vb
    if ua > ub:
        ua, va, ub, vb = ub, vb, ua, va
    long, early, late = (vc - va) / (uc - ua), (vb - va) / (ub - ua), (vc - vb) / (uc - ub)
    middle, end = int(ub), int(uc)
    entry_low = entry_high = va
    for row in range(int(ua), end + 1):
        exit_low = exit_high = vc
        if row < end:
            one = va + long * (row + 1 - ua)
            other = va + early * (row + 1 - ua) if row < middle else vb + late * (row + 1 - ub)
            exit_low, exit_high = min(one, other), max(one, other)
        low, high = min(entry_low, exit_low), max(entry_high, exit_high)
        if row == middle:
            low, high = min(low, vb), max(high, vb)
        spans[slot, row, 0], spans[slot, row, 1] = int(low), min(int(high), last)
        entry_low, entry_high = exit_low, exit_high


@kernel
def _mark(
    cells: Labels,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    origin: Floats,
    scale: float,
    vertices: Floats,
    faces: Faces,
    value: int,
    spans: Indices,
    corners: Floats,
    box: Indices,
    worker: int,
    workers: int,
) -> None:
    normal, first, last = corners[3], box[0], box[1]
    for batch in range(worker * _BATCH, len(faces), workers * _BATCH):
        for face in range(batch, min(batch + _BATCH, len(faces))):
            i, j, k = np.uint32(faces[face, 0]), np.uint32(faces[face, 1]), np.uint32(faces[face, 2])
            spread, start, length, step = 0, 0, 0, 0
            for axis in range(3):
                a = (vertices[i, axis] - origin[axis]) * scale
                b = (vertices[j, axis] - origin[axis]) * scale
                c = (vertices[k, axis] - origin[axis]) * scale
                corners[0, axis], corners[1, axis], corners[2, axis] = a, b, c
                low, high = int(min(a, b, c)), min(int(max(a, b, c)), shape[axis] - 1)
                first[axis], last[axis] = low, high
                start += low * strides[axis]
                spread += high > low
                length += high - low
                step += strides[axis] * (high > low)
            if spread < 2:  # most triangles stay inside one row of voxels
                for along in range(length + 1):
                    cells[np.uint64(start + along * step)] = value
            elif spread == 2:  # inside one layer, the projection on that layer decides
                w = 0 if first[0] == last[0] else 1 if first[1] == last[1] else 2
                u, v = 1 if w == 0 else 0, 1 if w == 2 else 2
                if last[u] - first[u] > 4 * (last[v] - first[v]):
                    u, v = v, u
                _rows(corners, integer(u), integer(v), last[v], spans, integer(0))
                step = strides[v]
                for row in range(first[u], last[u] + 1):
                    start = first[w] * strides[w] + row * strides[u]
                    if step == 1:
                        for cell in range(start + spans[0, row, 0], start + spans[0, row, 1] + 1):
                            cells[np.uint64(cell)] = value
                    else:
                        for along in range(spans[0, row, 0], spans[0, row, 1] + 1):
                            cells[np.uint64(start + along * step)] = value
            else:
                w = 0
                for axis in range(3):
                    u, v = (axis + 1) % 3, (axis + 2) % 3
                    normal[axis] = (corners[1, u] - corners[0, u]) * (corners[2, v] - corners[0, v]) - (
                        corners[1, v] - corners[0, v]
                    ) * (corners[2, u] - corners[0, u])
                    if abs(normal[axis]) > abs(normal[w]):
                        w = axis
                u, v = 1 if w == 0 else 0, 1 if w == 2 else 2
                for slot in range(3):
                    across, along = v if slot == 2 else u, w if slot else v
                    _rows(corners, integer(across), integer(along), last[along], spans, slot)
                du, dv, reach = 0.0, 0.0, float(shape[w])  # a triangle with no area has no plane
                if abs(normal[w]) > 1e-9:
                    du, dv = -normal[u] / normal[w], -normal[v] / normal[w]
                    reach = (abs(du) + abs(dv)) / 2
                for row in range(first[u], last[u] + 1):
                    level = corners[0, w] + du * (row + 0.5 - corners[0, u]) + dv * (0.5 - corners[0, v])
                    for column in range(max(spans[0, row, 0], first[v]), spans[0, row, 1] + 1):
                        centre = level + dv * column
                        low = max(int(centre - reach), spans[1, row, 0], spans[2, column, 0])
                        high = min(int(centre + reach), spans[1, row, 1], spans[2, column, 1])
                        start = row * strides[u] + column * strides[v]
                        for along in range(low, high + 1):
                            cells[np.uint64(start + along * strides[w])] = value
