"""A model's triangles as a list of parts: its elements, or the connected pieces of meshes that name none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parti.buildings.connect import connected_pieces
from parti.buildings.surface import Faces
from parti.buildings.volume import Floats, Indices, Mask
from parti.compute.kernels import inner, kernel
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
        sums = np.zeros((8, len(self.sources)))
        _shapes(self.vertices, self.faces, self.starts, sums)
        area, upright, level, plan, length, width, depth, upward = sums
        height, tilt = self.high[:, 2] - self.low[:, 2], np.degrees(np.arccos(np.minimum(upward, 1)))
        return Shapes(area, upright, level, plan, length, width, height, depth, tilt)

    @cached_property
    def _along_x(self) -> tuple[Indices, Floats]:
        order = np.argsort(self.low[:, 0])
        return order, self.low[order, 0]

    def inside(self, low: Floats, high: Floats) -> Indices:
        """The parts that lie wholly inside a box."""
        order, xs = self._along_x
        near = order[xs.searchsorted(low[0]) : xs.searchsorted(high[0], "right")]
        return near[((self.low[near] >= low) & (self.high[near] <= high)).all(axis=1)]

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
    boxes = np.empty((2, len(sources), 3))
    _boxes(vertices, faces, starts, boxes)
    return Parts(vertices, faces, starts, sources, *boxes)


@kernel
def _boxes(vertices: Floats, faces: Faces, starts: Indices, boxes: Floats) -> None:
    for part in range(len(starts) - 1):
        for axis in range(3):
            low, high = math.inf, -math.inf
            for face in range(starts[part], starts[part + 1]):
                a, b = vertices[faces[face, 0], axis], vertices[faces[face, 1], axis]
                c = vertices[faces[face, 2], axis]
                low, high = min(low, a, b, c), max(high, a, b, c)
            boxes[0, part, axis], boxes[1, part, axis] = low, high


@inner
def area_vector(vertices: Floats, faces: Faces, face: int) -> tuple[float, float, float, float]:
    """A face's normal, as long as its area, and that area."""
    i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
    ax, ay = vertices[j, 0] - vertices[i, 0], vertices[j, 1] - vertices[i, 1]
    bx, by = vertices[k, 0] - vertices[i, 0], vertices[k, 1] - vertices[i, 1]
    az, bz = vertices[j, 2] - vertices[i, 2], vertices[k, 2] - vertices[i, 2]
    x, y, z = (ay * bz - az * by) / 2, (az * bx - ax * bz) / 2, (ax * by - ay * bx) / 2
    return x, y, z, math.sqrt(x * x + y * y + z * z)


@kernel
def _shapes(vertices: Floats, faces: Faces, starts: Indices, sums: Floats) -> None:
    """The four areas; the length, width and depth; and the largest face's |normal z|."""
    for part in range(len(starts) - 1):
        largest, widest, cos, sin, nx, ny, nz = 1e-12, 1e-12, 1.0, 0.0, 0.0, 0.0, 1.0
        for face in range(starts[part], starts[part + 1]):
            x, y, z, area = area_vector(vertices, faces, face)
            sums[0, part] += area
            sums[1, part] += area * (abs(z) < _UPRIGHT * area)
            sums[2, part] += area * (abs(z) > _LEVEL * area)
            sums[3, part] += abs(z)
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
        sums[4, part], sums[5, part] = max(u1 - u0, v1 - v0), min(u1 - u0, v1 - v0)
        sums[6, part], sums[7, part] = w1 - w0, abs(nz)
