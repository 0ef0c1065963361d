"""Meshes as a tree of facets that rays can search.

A facet is a triangle, or two that make a parallelogram, as most leaves and boards do. A packet is eight
facets in eleven rows: a corner, two edges, the most that the two edge coordinates may add up to, and numbers.
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from parti.compute.kernels import loose_kernel
from parti.errors import PartiError
from parti.geometry.scene import Mesh
from parti.geometry.tubes import eight_bits
from parti.geometry.write_parts import packed
from parti.render.tracing.hierarchy import grow
from parti.render.tracing.lanes import Floats

PACKET = 88
UNCOLOURED = FLAT = -1
MOST_FACETS = 2**24  # their numbers are kept as floats


@dataclass(frozen=True, eq=False)
class Prototype:
    """`facets` rows hold the part, its colour as 0xRRGGBB, and three corner normals of 30 bits."""

    nodes: Floats
    packets: Floats
    facets: NDArray[np.int32]
    bounds: NDArray[np.float64]  # (2, 3)


_remembered: WeakKeyDictionary[Mesh, tuple[tuple[Mesh, ...], Prototype]] = WeakKeyDictionary()


def remembered_prototype(parts: tuple[Mesh, ...]) -> Prototype:
    """`build_prototype`, done once for as long as the meshes live."""
    known = _remembered.get(parts[0])
    if known is None or known[0] != parts[1:]:
        known = _remembered[parts[0]] = parts[1:], build_prototype(parts)
    return known[1]


def build_prototype(parts: tuple[Mesh, ...]) -> Prototype:
    """Faces with no area, or with corners that are not numbers, are left out."""
    total = sum(len(part.faces) for part in parts)
    if total > MOST_FACETS:
        raise PartiError(f"The scene has {total:,} distinct triangles; the limit is {MOST_FACETS:,}.")
    shapes, boxes = np.empty((total, 10), np.float32), np.zeros((total, 8), np.float32)
    facets, count = np.empty((total, 5), np.int32), 0
    for number, part in enumerate(parts):
        if not len(part.faces):
            continue
        if not 0 <= part.faces.min() <= part.faces.max() < len(part.vertices):
            raise PartiError(f"The mesh {part.name!r} has faces that name missing vertices.")
        vertices, faces = (
            np.array(part.vertices, np.float64, order="C"),
            np.array(part.faces, np.int32, order="C"),
        )
        count = _add(vertices, faces, _colours(part), _normals(part), number, count, shapes, boxes, facets)
    boxes = boxes[:count]
    nodes, leaves = grow(boxes, 8)
    packets = np.zeros((len(leaves), PACKET), np.float32)
    _pack(boxes, leaves, shapes, packets)
    root = nodes[0, :48].reshape(2, 3, 8).astype(float)
    bounds = np.array([root[0].min(axis=1), root[1].max(axis=1)])
    return Prototype(nodes, packets, facets[:count].copy(), bounds)


def _colours(part: Mesh) -> NDArray[np.int64]:
    if part.face_colours is not None:
        return packed(part.face_colours).reshape(len(part.faces))
    colour = UNCOLOURED if part.colour is None else packed(eight_bits(part.colour))
    return np.full(len(part.faces), colour, np.int64)


def _normals(part: Mesh) -> NDArray[np.int64]:
    if part.normals is None:
        return np.full(len(part.vertices), FLAT, np.int64)
    levels = (np.nan_to_num(part.normals).clip(-1, 1) * 511 + 511.5).astype(np.int64)
    codes: NDArray[np.int64] = levels[:, 0] << 20 | levels[:, 1] << 10 | levels[:, 2]
    return codes.reshape(len(part.vertices))


@loose_kernel
def _add(
    vertices: NDArray[np.float64],
    faces: NDArray[np.int32],
    colours: NDArray[np.int64],
    normals: NDArray[np.int64],
    part: int,
    count: int,
    shapes: Floats,
    boxes: Floats,
    facets: NDArray[np.int32],
) -> int:
    face = 0
    while face < len(faces):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        after = min(face + 1, len(faces) - 1)
        d = faces[after, 2]
        paired = faces[after, 0] == a and faces[after, 1] == c and colours[after] == colours[face]
        paired = paired and normals[a] == FLAT
        area = 0.0
        for axis in range(3):
            corner, other = vertices[b, axis], (axis + 1) % 3
            first, second = vertices[a, axis] - corner, vertices[c, axis] - corner
            shapes[count, axis], shapes[count, 3 + axis], shapes[count, 6 + axis] = corner, first, second
            paired = paired and abs(corner + first + second - vertices[d, axis]) < 1e-5
            across = vertices[b, other]
            area += abs(first * (vertices[c, other] - across) - second * (vertices[a, other] - across))
        last = d if paired else a
        for axis in range(3):
            corners = vertices[a, axis], vertices[b, axis], vertices[c, axis], vertices[last, axis]
            boxes[count, axis], boxes[count, 4 + axis] = min(corners) - 1e-5, -max(corners) - 1e-5
        shapes[count, 9], boxes[count, 3] = 2 if paired else 1, count
        facets[count, 0], facets[count, 1] = part, colours[face]
        facets[count, 2], facets[count, 3], facets[count, 4] = normals[b], normals[a], normals[c]
        count += 0 < area < 1e18
        face += 2 if paired else 1
    return count


@loose_kernel
def _pack(boxes: Floats, leaves: NDArray[np.int64], shapes: Floats, packets: Floats) -> None:
    for leaf in range(len(leaves)):
        for lane in range(leaves[leaf, 1] - leaves[leaf, 0]):
            facet = int(boxes[leaves[leaf, 0] + lane, 3])
            for row in range(10):
                packets[leaf, 8 * row + lane] = shapes[facet, row]
            packets[leaf, 80 + lane] = facet
