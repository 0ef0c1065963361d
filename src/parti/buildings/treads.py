"""Finds stairs in a mesh: level patches the size of a tread, each one step above and beyond another."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from parti.buildings.connect import root_of, unite
from parti.buildings.parts import Parts, area_vector
from parti.buildings.surface import Faces
from parti.buildings.volume import Floats, Indices, Mask
from parti.compute.kernels import integer, kernel

RISERS = (0.09, 0.25)  # metres
GOINGS = (0.1, 0.62)
TREAD_DEPTHS = (0.12, 0.8)
TREAD_WIDTHS = (0.5, 12.0)


class Treads(NamedTuple):
    """The faces that belong to treads, with the area and the flight of each."""

    faces: Indices
    areas: Floats
    flights: Indices


def find_treads(parts: Parts, searched: Mask) -> Treads:
    """The treads among the `searched` parts."""
    faces, areas, roots = _level_patches(parts.vertices, parts.faces, parts.starts, searched)
    _, patch = np.unique(roots, return_inverse=True)
    area, centre, depth, width = _rectangles(parts.vertices[parts.faces[faces]], areas, patch)
    fits = np.flatnonzero(_within(depth, TREAD_DEPTHS) & _within(width, TREAD_WIDTHS) & (area > 0.09))
    centre, area = centre[fits], area[fits]
    one, other = KDTree(centre).query_pairs(0.67, output_type="ndarray").T
    step = np.abs(centre[one] - centre[other])
    going = np.hypot(step[:, 0], step[:, 1])
    linked = _within(step[:, 2], RISERS) & _within(going, GOINGS) & (going > 0.7 * step[:, 2])
    linked &= _within(area[one] / area[other], (0.35, 1 / 0.35))
    chain = _chains(len(fits), one[linked].copy(), other[linked].copy())
    low, high = np.full((2, len(fits), 3), np.inf) * np.array([1, -1])[:, None, None]
    np.minimum.at(low, chain, centre)
    np.maximum.at(high, chain, centre)
    reach = (high - low)[chain]
    climbs = (reach[:, 2] > 0.28) & (np.hypot(reach[:, 0], reach[:, 1]) > np.maximum(0.45, 0.3 * reach[:, 2]))
    flight = np.full(len(depth), -1)
    flight[fits[climbs]] = chain[climbs]
    found = flight[patch] >= 0
    return Treads(faces[found], areas[found], flight[patch][found])


def _within(values: Floats, limits: tuple[float, float]) -> Mask:
    return (values >= limits[0]) & (values <= limits[1])


def _rectangles(corners: Floats, areas: Floats, patch: Indices) -> tuple[Floats, ...]:
    """Each patch's area and centre, and the sides of the rectangle that has its second moments."""
    area = np.bincount(patch, areas).astype(np.float64)

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(patch, values * areas) / area)

    centre = np.stack([mean(corners[:, :, axis].mean(axis=1)) for axis in range(3)], axis=1)
    x, y = (corners[:, :, axis] - centre[patch, axis, None] for axis in range(2))
    xx, yy, xy = (mean(((a * b).sum(1) + a.sum(1) * b.sum(1)) / 12) for a, b in ((x, x), (y, y), (x, y)))
    middle, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
    return area, centre, np.sqrt(12 * np.maximum(middle - spread, 0)), np.sqrt(12 * (middle + spread))


@kernel
def _level_patches(
    vertices: Floats, faces: Faces, starts: Indices, searched: Mask
) -> tuple[Indices, Floats, Indices]:
    """Level faces, their areas, and a number shared by those of one part that touch."""
    found, areas = np.empty(len(faces), np.int64), np.empty(len(faces))
    parents, user = np.empty(len(faces), np.int32), np.empty(len(vertices), np.int32)
    user[:] = -1
    count = 0
    for part in range(len(searched)):
        first = count
        for face in range(starts[part], starts[part + 1] if searched[part] else 0):
            _, _, z, area = area_vector(vertices, faces, face)
            if area > 1e-4 and abs(z) > 0.998 * area:
                found[count], areas[count], parents[count] = face, area, count
                for corner in range(3):
                    if user[faces[face, corner]] >= first:
                        unite(parents, integer(count), integer(user[faces[face, corner]]))
                    user[faces[face, corner]] = count
                count += 1
    roots = np.empty(count, np.int64)
    for item in range(count):
        roots[item] = root_of(parents, item)
    return found[:count], areas[:count], roots


@kernel
def _chains(count: int, one: Indices, other: Indices) -> Indices:
    parents, roots = np.empty(count, np.int32), np.empty(count, np.int64)
    for item in range(count):
        parents[item] = item
    for link in range(len(one)):
        unite(parents, one[link], other[link])
    for item in range(count):
        roots[item] = root_of(parents, item)
    return roots
