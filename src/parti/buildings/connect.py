"""Which triangles belong together, in meshes that may share no vertices or list every face twice."""

import numpy as np

from parti.buildings.surface import Faces
from parti.buildings.volume import Floats, Indices, Mask
from parti.compute.kernels import inner, integer, kernel

_WELD = 1e-5  # metres


@inner
def root_of(parents: Faces, item: int) -> int:
    """The representative of an item's set, in a union-find forest."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@inner
def unite(parents: Faces, one: int, other: int) -> None:
    """Merge two sets. The lower representative stays."""
    one, other = root_of(parents, one), root_of(parents, other)
    parents[max(one, other)] = min(one, other)


@inner
def _slot(a: int, b: int, c: int, size: int) -> int:
    mixed = (a * 0x2545F4914F6CDD1D + b) * 0x2545F4914F6CDD1D + c
    return (((mixed ^ (mixed >> 29)) * 0x2545F4914F6CDD1D >> 24) & 0x7FFFFFFFFF) % size


@kernel
def _table(size: int) -> Faces:
    """An empty hash table."""
    table = np.empty(size, np.int32)
    for slot in range(size):
        table[slot] = -1
    return table


@kernel
def _weld(vertices: Floats, faces: Faces, start: int, stop: int) -> None:
    """Make `faces` use the first of the vertices from `start` to `stop` that share a position."""
    table = _table(2 * (stop - start) + 1)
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


@kernel
def _drop_backs(faces: Faces, parents: Faces) -> None:
    """If every face comes twice, as when both sides are exported, give each second one the parent -1."""
    table = _table(2 * len(faces) + 1)
    waiting, backs, count = np.zeros(len(table), np.bool_), np.empty(len(faces), np.int32), 0
    for face in range(len(faces)):
        a, b, c = integer(faces[face, 0]), integer(faces[face, 1]), integer(faces[face, 2])
        slot = _slot(min(a, b, c), max(a, b, c), a + b + c, len(table))
        while table[slot] >= 0:
            d, e, f = faces[table[slot], 0], faces[table[slot], 1], faces[table[slot], 2]
            if min(a, b, c) == min(d, e, f) and max(a, b, c) == max(d, e, f) and a + b + c == d + e + f:
                break
            slot = (slot + 1) % len(table)
        if waiting[slot]:
            backs[count] = face
            count += 1
        table[slot], waiting[slot] = face, not waiting[slot]
    for index in range(count if count > 0.45 * len(faces) else 0):
        parents[backs[index]] = -1


@kernel
def connected_pieces(vertices: Floats, faces: Faces, starts: Indices, offsets: Indices, whole: Mask) -> Faces:
    """The first face of each face's piece, or -1 for a face that is left out.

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
        _drop_backs(faces[starts[mesh] : starts[mesh + 1]], parents[starts[mesh] : starts[mesh + 1]])
        table = _table(4 * (starts[mesh + 1] - starts[mesh]) + 1)  # each edge's latest use
        waiting = np.zeros(len(table), np.bool_)
        for edge in range(3 * starts[mesh], 3 * starts[mesh + 1]):
            if parents[edge // 3] < 0:
                continue
            a, b = faces[edge // 3, edge % 3], faces[edge // 3, (edge + 1) % 3]
            slot = _slot(integer(min(a, b)), integer(max(a, b)), integer(0), len(table))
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
        if parents[face] >= 0:
            parents[face] = parents[parents[face]]
    return parents
