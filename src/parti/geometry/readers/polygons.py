"""Polygons to triangles."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.readers.numbers import ranges
from parti.geometry.scene import Mesh

BATCH = 200_000


def check_indices(indices: NDArray[np.integer], count: int) -> None:
    """Refuse references to vertices that do not exist."""
    if indices.size and (indices.min() < 0 or indices.max() >= count):
        raise PartiError("it refers to vertices that it does not hold, so it is cut short or damaged")


def triangulate(
    vertices: NDArray[np.float64], corners: NDArray[np.integer], counts: NDArray[np.integer]
) -> NDArray[np.int32]:
    """`count - 2` triangles for each polygon, in order. `corners` lists all polygons' vertices in a row."""
    check_indices(corners, len(vertices))
    corners = corners.astype(np.int32, copy=False)
    if (counts == 3).all():
        return corners.reshape(-1, 3)
    starts = np.cumsum(counts, dtype=np.intp) - counts
    keep = counts >= 3
    starts, counts = starts[keep], counts[keep].astype(np.intp)
    parts = [
        _triangulate(vertices, corners, starts[first : first + BATCH], counts[first : first + BATCH])
        for first in range(0, len(counts), BATCH)
    ]
    return np.concatenate([np.empty((0, 3), np.int32), *parts])


def _triangulate(
    vertices: NDArray[np.float64],
    corners: NDArray[np.int32],
    starts: NDArray[np.intp],
    counts: NDArray[np.intp],
) -> NDArray[np.int32]:
    sizes = counts - 2
    second = ranges(starts + 1, sizes)
    fans = np.stack([np.repeat(corners[starts], sizes), corners[second], corners[second + 1]], axis=1)
    apex = vertices[fans[:, 0]]
    normals = np.cross(vertices[fans[:, 1]] - apex, vertices[fans[:, 2]] - apex)
    firsts = np.cumsum(sizes) - sizes
    overall = np.add.reduceat(normals, firsts)
    # A fan covers its polygon exactly unless one of its triangles is turned over.
    facing = np.einsum("ij,ij->i", normals, np.repeat(overall, sizes, axis=0))
    concave = np.minimum.reduceat(facing, firsts) < -1e-9 * np.einsum("ij,ij->i", overall, overall)
    for polygon in np.flatnonzero(concave):
        ring = corners[starts[polygon] : starts[polygon] + counts[polygon]]
        ears = ring[fill([vertices[ring]], overall[polygon])][: sizes[polygon]]
        own = fans[firsts[polygon] : firsts[polygon] + sizes[polygon]]
        own[len(ears) :] = ring[0]  # corners in a straight line give fewer ears
        own[: len(ears)] = ears
    return fans


def fill(rings: list[NDArray[np.float64]], normal: NDArray[np.float64] | None = None) -> NDArray[np.int32]:
    """Triangles over the points of a flat outline and its holes, each (n, 3), wound as the outline is."""
    import mapbox_earcut

    points = np.concatenate(rings) - rings[0][0]
    if normal is None:
        outline = points[: len(rings[0])]
        normal = np.cross(outline[:-1], outline[1:]).sum(axis=0)
    axis = int(np.abs(normal).argmax())
    flat = np.ascontiguousarray(points[:, [(axis + 1) % 3, (axis + 2) % 3]])
    ends = np.cumsum([len(ring) for ring in rings], dtype=np.uint32)
    ears = np.asarray(mapbox_earcut.triangulate_float64(flat, ends), np.int32).reshape(-1, 3)
    return ears if normal[axis] > 0 else ears[:, ::-1]  # earcut winds anticlockwise


def used_part(
    vertices: NDArray[np.float64], indices: NDArray[np.int32]
) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """Only the vertices that `indices` use, and `indices` renumbered."""
    if not indices.size:
        return vertices[:0], indices
    low, high = int(indices.min()), int(indices.max()) + 1
    if low < 0 or high > len(vertices):
        check_indices(indices, len(vertices))
    if high - low > 8 * indices.size:
        used, renumbered = np.unique(indices, return_inverse=True)
        return vertices[used], renumbered.reshape(indices.shape).astype(np.int32)
    indices = indices - np.int32(low) if low else indices
    present = np.zeros(high - low, bool)
    present[indices] = True
    if np.count_nonzero(present) == len(present):
        return vertices[low:high], indices
    return vertices[low:high][present], (np.cumsum(present, dtype=np.int32) - 1)[indices]


def part_of(mesh: Mesh, chosen: NDArray[np.bool_]) -> Mesh:
    """The triangles for which `chosen` is true."""
    vertices, faces = used_part(mesh.vertices, mesh.faces[chosen])
    colours = None if mesh.face_colours is None else mesh.face_colours[chosen]
    return replace(mesh, vertices=vertices, faces=faces, face_colours=colours)
