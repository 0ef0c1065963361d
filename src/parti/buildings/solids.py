"""Fills thick walls and slabs, and leaves rooms empty.

Rays along x, y and z each vote on whether a voxel is inside a part, by the parity of their crossings.
Parity ignores which way a face points, and a ray that passes through a hole abstains.
"""

import math

import numpy as np

from parti.buildings.names import UNSURE
from parti.buildings.parts import Parts
from parti.buildings.surface import Faces
from parti.buildings.volume import EMPTY, WALL, Floats, Indices, Labels, Mask, Volume
from parti.compute.kernels import inner, integer, kernel, share_out

THICKEST_SOLID = 2.0  # metres; a closed shape that is thicker in every direction is a room
THICKEST_AMONG_ZONES = 0.6  # where rooms are drawn as boxes, a narrow box is a corridor
THICKEST_CAVITY = 0.7
_RAY = (0.5013717, 0.4987193, 0.5007331)  # off centre, so that rays miss the edges of round dimensions


def thickness_limits(volume: Volume, parts: Parts, trusted: Mask) -> tuple[Floats, Mask]:
    """How thick each part may be and still be filled, and which are hollow. `trusted` parts are solids."""
    limits = np.where(trusted, np.inf, 0.0)
    thickness = fill_parts(volume, parts, np.flatnonzero(~trusted), limits, EMPTY)
    hollow, area = thickness > THICKEST_SOLID, parts.shapes.area
    limits[~trusted] = THICKEST_AMONG_ZONES if area[hollow].sum() > area.sum() / 3 else THICKEST_SOLID
    return limits, hollow


def fill_between_shells(volume: Volume, parts: Parts, hollow: Mask, value: int) -> None:
    """In a building that is one sealed solid, the outside and the rooms are separate shells of one mesh."""
    nested = np.bincount(parts.sources, hollow) > 1
    if nested.any():
        wholes = parts.by_mesh()
        fill_parts(
            volume,
            wholes,
            np.flatnonzero(nested[wholes.sources]),
            np.full(len(wholes.sources), THICKEST_SOLID),
            value,
        )


def fill_parts(volume: Volume, parts: Parts, chosen: Indices, limits: Floats, value: int) -> Floats:
    """Write `value` inside each chosen part that is within its limit. Returns their median thickness."""
    low = ((parts.low - volume.origin) / volume.pitch).astype(np.int64)
    sides = ((parts.high - volume.origin) / volume.pitch).astype(np.int64) - low + 1
    chosen = chosen[(sides[chosen] > 2).all(axis=1)]  # anything thinner is all surface
    thickness = np.zeros(len(limits))

    corners = volume.origin + low * volume.pitch

    def work(worker: int, workers: int) -> None:
        mine = chosen[worker::workers].copy()
        scratch = np.empty((3, (sides[mine] + 1).prod(axis=1).max()), np.uint8), np.empty(256, np.int64)
        triangles, boxes = (parts.vertices, parts.faces, parts.starts), (corners, low, sides)
        _fill(volume.labels, volume.pitch, *triangles, *boxes, mine, limits, value, *scratch, thickness)

    if len(chosen):
        share_out(work, len(chosen), 8)
    return thickness


def cut_doorways(volume: Volume, parts: Parts, doors: Mask) -> None:
    """Open the wall where a door was drawn on it with no hole behind, as in energy and sketch models."""
    s, sides = parts.shapes, parts.high - parts.low
    leaves = doors & (s.height > 1.7) & (s.length > 0.55) & (sides[:, :2].min(axis=1) < 0.5)
    leaves &= s.upright_area > 0.8 * s.length * s.height  # not the frame
    for door in np.flatnonzero(leaves):
        low, high = ((end[door] - volume.origin) / volume.pitch for end in (parts.low, parts.high))
        across = int(sides[door, :2].argmin())
        opening = [slice(int(start) + 1, int(stop)) for start, stop in zip(low, high, strict=True)]
        middle, reach = int((low[across] + high[across]) / 2), volume.voxels(0.45)
        opening[across] = slice(middle, middle + 1)
        behind = volume.labels[tuple(opening)]
        if np.count_nonzero((behind == WALL) | (behind == UNSURE)) > 0.9 * behind.size:
            opening[across] = slice(max(middle - reach, 0), middle + reach + 1)
            wall = volume.labels[tuple(opening)]
            wall[(wall == WALL) | (wall == UNSURE)] = EMPTY


def fill_cavities(volume: Volume, value: int) -> None:
    """Fill sealed gaps too thin to be a room, such as the inside of a wall drawn as two loose sheets."""
    from scipy import ndimage

    air, count = ndimage.label(volume.labels == EMPTY)
    sealed = np.ones(count + 1, np.bool_)
    for axis in range(3):
        for side in (0, -1):
            sealed[air[(slice(None),) * axis + (side,)]] = False
    sealed[0] = False
    thickest = THICKEST_CAVITY / volume.pitch
    for index, box in enumerate(ndimage.find_objects(air), 1):
        if sealed[index]:
            cavity = air[box] == index
            thin = min(cavity.shape) <= thickest
            if thin or not ndimage.minimum_filter(cavity, int(thickest) + 1, mode="constant").any():
                volume.labels[box][cavity] = value


@inner
def _cross(
    crossings: Labels, sides: Indices, corner: Floats, pitch: float, vertices: Floats, faces: Faces, w: int
) -> None:
    """Flip entry n of a ray along axis w for each triangle that it meets just before voxel n."""
    u, v, scale = 1 if w == 0 else 0, 1 if w == 2 else 2, 1 / pitch
    for face in range(len(faces)):
        i, j, k = faces[face, 0], faces[face, 1], faces[face, 2]
        ua, va = (
            (vertices[i, u] - corner[u]) * scale - _RAY[u],
            (vertices[i, v] - corner[v]) * scale - _RAY[v],
        )
        ub, vb = (vertices[j, u] - vertices[i, u]) * scale, (vertices[j, v] - vertices[i, v]) * scale
        uc, vc = (vertices[k, u] - vertices[i, u]) * scale, (vertices[k, v] - vertices[i, v]) * scale
        area = ub * vc - vb * uc
        if abs(area) < 1e-9:
            continue
        wa = (vertices[i, w] - corner[w]) * scale + 0.5
        wb, wc = (vertices[j, w] - vertices[i, w]) * scale, (vertices[k, w] - vertices[i, w]) * scale
        rows = min(math.floor(ua + max(0.0, ub, uc)) + 1, sides[u])
        columns = min(math.floor(va + max(0.0, vb, vc)) + 1, sides[v])
        inverse = 1 / area
        for row in range(max(0, math.ceil(ua + min(0.0, ub, uc))), rows):
            for column in range(max(0, math.ceil(va + min(0.0, vb, vc))), columns):
                s = ((row - ua) * vc - (column - va) * uc) * inverse
                t = ((column - va) * ub - (row - ua) * vb) * inverse
                if s >= 0 and t >= 0 and s + t <= 1:
                    ray = (row * sides[v] + column) * (sides[w] + 1)
                    crossings[ray + min(int(wa + s * wb + t * wc), sides[w])] ^= 1


@inner
def _vote(crossings: Labels, sides: Indices, w: int, votes: Labels, spans: Labels) -> None:
    """Add 2 for inside and 1 for no opinion, and keep the shortest run through each voxel that is inside."""
    u, v, length = 1 if w == 0 else 0, 1 if w == 2 else 2, sides[w]
    steps = sides[1] * sides[2], sides[2], integer(1)
    for row in range(sides[u]):
        for column in range(sides[v]):
            ray, start, count = (
                (row * sides[v] + column) * (length + 1),
                row * steps[u] + column * steps[v],
                0,
            )
            for n in range(length + 1):
                count += crossings[ray + n]
            if count % 2:
                for n in range(length):
                    votes[start + n * steps[w]] += 1
            elif count:
                entered = -1
                for n in range(length + 1):
                    if crossings[ray + n] and entered < 0:
                        entered = n
                    elif crossings[ray + n]:
                        for cell in range(start + entered * steps[w], start + n * steps[w], steps[w]):
                            votes[cell] += 2
                            spans[cell] = min(spans[cell], n - entered)
                        entered = -1


@kernel
def _fill(
    grid: Labels,
    pitch: float,
    vertices: Floats,
    faces: Faces,
    starts: Indices,
    corners: Floats,
    low: Indices,
    sides: Indices,
    chosen: Indices,
    limits: Floats,
    value: int,
    scratch: Labels,
    counts: Indices,
    thickness: Floats,
) -> None:
    crossings, votes, spans = scratch[0], scratch[1], scratch[2]
    for part in chosen:
        nx, ny, nz = sides[part, 0], sides[part, 1], sides[part, 2]
        for cell in range(nx * ny * nz):
            votes[cell], spans[cell] = 0, 255
        for w in range(3):
            for cell in range((nx + 1) * (ny + 1) * (nz + 1)):
                crossings[cell] = 0
            _cross(
                crossings,
                sides[part],
                corners[part],
                pitch,
                vertices,
                faces[starts[part] : starts[part + 1]],
                w,
            )
            _vote(crossings, sides[part], w, votes, spans)
        inside = 0
        for span in range(256):
            counts[span] = 0
        for cell in range(nx * ny * nz):
            if votes[cell] > 3:
                inside += 1
                counts[spans[cell]] += 1
        median, reached = 0, counts[0]
        while 2 * reached < inside:
            median += 1
            reached += counts[median]
        thickness[part] = pitch * median
        if inside and thickness[part] <= limits[part]:
            for x in range(1, nx - 1):
                for y in range(1, ny - 1):
                    for z in range(1, nz - 1):
                        cell = (x * ny + y) * nz + z
                        # Only three rays that agree may fill a voxel deep inside a thick place.
                        if votes[cell] == 6 or (votes[cell] > 3 and spans[cell] * pitch <= limits[part]):
                            grid[low[part, 0] + x, low[part, 1] + y, low[part, 2] + z] = value
