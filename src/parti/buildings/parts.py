"""A model's triangles as a list of parts: its elements, or the connected pieces of meshes that name none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit

from parti.buildings.surface import Faces
from parti.buildings.volume import Floats, Indices, Mask
from parti.errors import PartiError
from parti.geometry.scene import Mesh

_WELD = 1e-5  # metres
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
    if not whole.all():
        roots = _pieces(vertices, faces, mesh_starts, offsets, whole)
        order = np.argsort(roots, kind="stable")
        faces = faces[order]
        starts = np.append(np.flatnonzero(np.diff(roots[order], prepend=-1)), len(faces))
    low, high = _boxes(vertices, faces, starts)
    return Parts(vertices, faces, starts, np.searchsorted(mesh_starts, starts[:-1], "right") - 1, low, high)


def _sizes(parts: Parts) -> tuple[Floats, ...]:
    along, across, depth, upward = _extents(parts.vertices, parts.faces, parts.starts).T
    height = parts.high[:, 2] - parts.low[:, 2]
    tilt = np.degrees(np.arccos(np.minimum(upward, 1)))
    return np.maximum(along, across), np.minimum(along, across), height, depth, tilt


@njit(cache=True, nogil=True, _nrt=False)
def root_of(parents: Faces, item: int) -> int:
    """The representative of an item's set, in a union-find forest."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@njit(cache=True, nogil=True, _nrt=False)
def unite(parents: Faces, one: int, other: int) -> None:
    """Merge two sets. The lower representative stays."""
    one, other = root_of(parents, one), root_of(parents, other)
    parents[max(one, other)] = min(one, other)


@njit(cache=True, nogil=True, _nrt=False)
def _slot(a: int, b: int, c: int, size: int) -> int:
    mixed = (a * 0x2545F4914F6CDD1D + b) * 0x2545F4914F6CDD1D + c
    return (((mixed ^ (mixed >> 29)) * 0x2545F4914F6CDD1D >> 24) & 0x7FFFFFFFFF) % size


@njit(cache=True, nogil=True)
def _weld(vertices: Floats, faces: Faces, start: int, stop: int) -> None:
    """Make `faces` use the first of the vertices from `start` to `stop` that share a position."""
    table = np.full(2 * (stop - start) + 1, -1, np.int32)
    first = np.empty(stop - start, np.int32)
    for vertex in range(start, stop):
        x, y = round(vertices[vertex, 0] / _WELD), round(vertices[vertex, 1] / _WELD)
        z = round(vertices[vertex, 2] / _WELD)
        slot = _slot(x, y, z, len(table))
        while table[slot] >= 0 and not (
            round(vertices[table[slot], 0] / _WELD) == x
            and round(vertices[table[slot], 1] / _WELD) == y
            and round(vertices[table[slot], 2] / _WELD) == z
        ):
            slot = (slot + 1) % len(table)
        if table[slot] < 0:
            table[slot] = vertex
        first[vertex - start] = table[slot]
    for face in range(len(faces)):
        for corner in range(3):
            faces[face, corner] = first[faces[face, corner] - start]


@njit(cache=True, nogil=True)
def _pieces(vertices: Floats, faces: Faces, starts: Indices, offsets: Indices, whole: Mask) -> Faces:
    """The first face of each face's piece.

    Faces that share an edge are joined two by two in the order of the file. Solids that touch therefore
    stay apart even in a format with no objects, such as STL.
    """
    parents = np.empty(len(faces), np.int32)
    for mesh in range(len(whole)):
        for face in range(starts[mesh], starts[mesh + 1]):
            parents[face] = starts[mesh] if whole[mesh] else face
        if whole[mesh]:
            continue
        _weld(vertices, faces[starts[mesh] : starts[mesh + 1]], offsets[mesh], offsets[mesh + 1])
        table = np.full(4 * (starts[mesh + 1] - starts[mesh]) + 1, -1, np.int32)  # each edge's latest use
        waiting = np.zeros(len(table), np.bool_)
        for edge in range(3 * starts[mesh], 3 * starts[mesh + 1]):
            a, b = faces[edge // 3, edge % 3], faces[edge // 3, (edge + 1) % 3]
            slot = _slot(np.int64(min(a, b)), np.int64(max(a, b)), np.int64(0), len(table))
            while table[slot] >= 0:
                c, d = (
                    faces[table[slot] // 3, table[slot] % 3],
                    faces[table[slot] // 3, (table[slot] + 1) % 3],
                )
                if (a == c and b == d) or (a == d and b == c):
                    break
                slot = (slot + 1) % len(table)
            if waiting[slot]:
                unite(parents, edge // 3, table[slot] // 3)
            table[slot], waiting[slot] = edge, not waiting[slot]
    for face in range(len(faces)):
        parents[face] = parents[parents[face]]
    return parents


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
