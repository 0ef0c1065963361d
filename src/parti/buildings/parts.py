"""A model's triangles as a list of parts: its elements, or the connected pieces of meshes that name none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit

from parti.buildings.connect import connected_pieces
from parti.buildings.surface import Faces
from parti.buildings.volume import Floats, Indices, Mask
from parti.errors import PartiError
from parti.geometry.scene import Mesh

_UPRIGHT, _LEVEL = 0.26, 0.9998  # |normal z| of faces within 15° of vertical, and 1° of horizontal


class Shapes(NamedTuple):
    """What the labelling knows about each part. Lengths are taken along the part's own axes in plan."""

    area: Floats
    upright_area: Floats
    level_area: Floats
    plan_area: Floats  # of all faces seen from above, so twice the footprint of a solid
    length: Floats
    width: Floats
    height: Floats
    depth: Floats  # across the largest face
    tilt: Floats  # of the largest face, in degrees from horizontal


@dataclass(frozen=True, eq=False)
class Parts:
    """Part i has `faces[starts[i]:starts[i + 1]]` and comes from mesh `sources[i]`."""

    vertices: Floats
    faces: Faces
    starts: Indices
    sources: Indices
    low: Floats
    high: Floats

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(*_shapes(self.vertices, self.faces, self.starts).T, *_sizes(self))

    def by_mesh(self) -> "Parts":
        """The same triangles, with each mesh as one part."""
        sources, firsts = np.unique(self.sources, return_index=True)
        low, high = np.minimum.reduceat(self.low, firsts), np.maximum.reduceat(self.high, firsts)
        return Parts(
            self.vertices, self.faces, np.append(self.starts[firsts], len(self.faces)), sources, low, high
        )


def split_parts(meshes: Sequence[Mesh], whole: Mask) -> Parts:
    """Meshes marked `whole` are one part each. The others fall into their connected pieces."""
    counts = np.array([len(mesh.faces) for mesh in meshes])
    offsets = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    vertices = np.concatenate([mesh.vertices for mesh in meshes], dtype=np.float64)
    faces = np.concatenate([mesh.faces for mesh in meshes], dtype=np.int32)
    faces += np.repeat(offsets[:-1].astype(np.int32), counts)[:, None]
    if not np.isfinite(vertices.sum()):
        raise PartiError("Some of the model's coordinates are not numbers.")
    mesh_starts = starts = np.concatenate([[0], np.cumsum(counts)])
    firsts = starts[:-1]
    if not whole.all():
        roots = connected_pieces(vertices, faces, mesh_starts, offsets, whole)
        order = np.argsort(roots, kind="stable")[np.count_nonzero(roots < 0) :]
        faces = faces[order]
        starts = np.append(np.flatnonzero(np.diff(roots[order], prepend=-1)), len(faces))
        firsts = order[starts[:-1]]
    sources = np.searchsorted(mesh_starts, firsts, "right") - 1
    return Parts(vertices, faces, starts, sources, *_boxes(vertices, faces, starts))


def _sizes(parts: Parts) -> tuple[Floats, ...]:
    along, across, depth, upward = _extents(parts.vertices, parts.faces, parts.starts).T
    height = parts.high[:, 2] - parts.low[:, 2]
    tilt = np.degrees(np.arccos(np.minimum(upward, 1)))
    return np.maximum(along, across), np.minimum(along, across), height, depth, tilt


@njit(cache=True, nogil=True)
def _boxes(vertices: Floats, faces: Faces, starts: Indices) -> Floats:
    boxes = np.empty((2, len(starts) - 1, 3))
    for part in range(len(starts) - 1):
        for axis in range(3):
            low, high = math.inf, -math.inf
            for face in range(starts[part], starts[part + 1]):
                a, b = vertices[faces[face, 0], axis], vertices[faces[face, 1], axis]
                c = vertices[faces[face, 2], axis]
                low, high = min(low, a, b, c), max(high, a, b, c)
            boxes[0, part, axis], boxes[1, part, axis] = low, high
    return boxes


@njit(cache=True, nogil=True, _nrt=False)
def area_vector(vertices: Floats, faces: Faces, face: int) -> tuple[float, float, float, float]:
    """A face's normal, as long as its area, and that area."""
    i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
    ax, ay = vertices[j, 0] - vertices[i, 0], vertices[j, 1] - vertices[i, 1]
    bx, by = vertices[k, 0] - vertices[i, 0], vertices[k, 1] - vertices[i, 1]
    az, bz = vertices[j, 2] - vertices[i, 2], vertices[k, 2] - vertices[i, 2]
    x, y, z = (ay * bz - az * by) / 2, (az * bx - ax * bz) / 2, (ax * by - ay * bx) / 2
    return x, y, z, math.sqrt(x * x + y * y + z * z)


@njit(cache=True, nogil=True)
def _shapes(vertices: Floats, faces: Faces, starts: Indices) -> Floats:
    sums = np.zeros((len(starts) - 1, 4))
    for part in range(len(sums)):
        for face in range(starts[part], starts[part + 1]):
            _, _, z, area = area_vector(vertices, faces, face)
            sums[part, 0] += area
            sums[part, 1] += area * (abs(z) < _UPRIGHT * area)
            sums[part, 2] += area * (abs(z) > _LEVEL * area)
            sums[part, 3] += abs(z)
    return sums


@njit(cache=True, nogil=True)
def _extents(vertices: Floats, faces: Faces, starts: Indices) -> Floats:
    """Extents along the part's two axes in plan and across its largest face, and that face's |normal z|."""
    extents = np.zeros((len(starts) - 1, 4))
    for part in range(len(extents)):
        largest, widest, cos, sin, nx, ny, nz = 1e-12, 1e-12, 1.0, 0.0, 0.0, 0.0, 1.0
        for face in range(starts[part], starts[part + 1]):
            x, y, z, area = area_vector(vertices, faces, face)
            side = math.sqrt(x * x + y * y)
            if area > largest:
                largest, nx, ny, nz = area, x / area, y / area, z / area
            if side > widest:
                widest, cos, sin = side, x / side, y / side
        u0 = v0 = w0 = math.inf
        u1 = v1 = w1 = -math.inf
        for corner in range(3 * starts[part], 3 * starts[part + 1]):
            i = faces[corner // 3, corner % 3]
            x, y, z = vertices[i, 0], vertices[i, 1], vertices[i, 2]
            u, v, w = x * cos + y * sin, y * cos - x * sin, x * nx + y * ny + z * nz
            u0, v0, w0, u1, v1, w1 = min(u0, u), min(v0, v), min(w0, w), max(u1, u), max(v1, v), max(w1, w)
        extents[part, 0], extents[part, 1], extents[part, 2] = u1 - u0, v1 - v0, w1 - w0
        extents[part, 3] = abs(nz)
    return extents
