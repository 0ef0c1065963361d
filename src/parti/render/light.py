"""Sun and sky as fixed rigs of parallel lamps, each with its own shadow map. Nothing is random."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parti.compute.kernels import loose_kernel
from parti.render.camera import fit_map
from parti.render.fragments import Fragments
from parti.render.model import Model
from parti.render.raster import FAR, Floats, Numbers, draw

_BLOCK = 512
_GOLDEN_ANGLE = 137.50776
_SUN_RADIUS = 2.0  # degrees: a soft box rather than the true sun
_CLEARANCE = 1.45  # map pixels: just over the farthest that a look-up reaches, so no face shades itself


class Rig(NamedTuple):
    """Lamps of equal strength."""

    lamps: list[tuple[float, float]]  # azimuth and elevation
    scale: float  # map pixels a unit


def sun(azimuth: float, elevation: float, scale: float, count: int) -> Rig:
    """Lamps spread evenly over a small disc."""
    widen = 1 / max(math.cos(math.radians(elevation)), 0.05)
    lamps = []
    for turn, area in _spiral(count):
        reach, angle = _SUN_RADIUS * math.sqrt(area), math.radians(turn)
        lamps.append((azimuth + widen * reach * math.cos(angle), elevation + reach * math.sin(angle)))
    return Rig(lamps, scale)


def sky(azimuth: float, scale: float, count: int) -> Rig:
    """Lamps spread evenly over the upper half of the sphere."""
    return Rig([(azimuth + turn, math.degrees(math.asin(area))) for turn, area in _spiral(count)], scale)


def shine(model: Model, rig: Rig, *targets: Floats) -> list[Floats]:
    """The light that reaches each set of places, (6, n), as a share of that on open level ground."""
    totals = [np.zeros(places.shape[1], np.float32) for places in targets]
    for azimuth, elevation in rig.lamps:
        projection, shape = fit_map(azimuth, elevation, model.corners, rig.scale)
        nearness = np.full(shape, FAR)
        draw(model, projection, nearness)
        for places, total in zip(targets, totals, strict=True):
            _receive(places, projection.astype(np.float32), rig.scale, nearness, total)
    level = sum(math.sin(math.radians(elevation)) for _, elevation in rig.lamps)
    return [total / np.float32(level) for total in totals]


def _spiral(count: int) -> Iterator[tuple[float, float]]:
    return ((index * _GOLDEN_ANGLE, (index + 0.5) / count) for index in range(count))


@loose_kernel
def _receive(places: Floats, matrix: Floats, scale: float, nearness: Floats, total: Floats) -> None:
    """Add Lambert's cosine times the lamp's visibility, blended from the four nearest map pixels."""
    height, width = nearness.shape
    zero, one = np.float32(0), np.float32(1)
    lift, unit = np.float32(_CLEARANCE / scale), np.float32(1 / scale)
    last_u, last_v = np.float32(width - 2), np.float32(height - 2)
    ux, uy, uz, u0 = matrix[0, 0], matrix[0, 1], matrix[0, 2], matrix[0, 3]
    vx, vy, vz, v0 = matrix[1, 0], matrix[1, 1], matrix[1, 2], matrix[1, 3]
    lx, ly, lz = matrix[2, 0], matrix[2, 1], matrix[2, 2]
    cells, down, right = nearness.ravel(), np.uint64(width), np.uint64(1)
    # Three loops over a block, because only those without look-ups are vectorised.
    work, corners = np.empty((8, _BLOCK), np.float32), np.empty(_BLOCK, np.uint32)
    for first in range(0, len(total), _BLOCK):
        count = min(_BLOCK, len(total) - first)
        for j in range(count):
            i = np.uint64(first + j)
            nx, ny, nz = places[3, i], places[4, i], places[5, i]
            x, y, z = places[0, i] + lift * nx, places[1, i] + lift * ny, places[2, i] + lift * nz
            u = min(max(ux * x + uy * y + uz * z + u0, zero), last_u)
            v = min(max(vx * x + vy * y + vz * z + v0, zero), last_v)
            left, top = np.floor(u), np.floor(v)
            corners[j] = np.int32(top) * np.int32(width) + np.int32(left)
            work[0, j], work[1, j] = u - left, v - top
            work[2, j], work[3, j] = lx * x + ly * y + lz * z, max((lx * nx + ly * ny + lz * nz) * unit, zero)
        for j in range(count):
            corner = corners[j]
            work[4, j], work[5, j] = cells[corner], cells[corner + right]
            work[6, j], work[7, j] = cells[corner + down], cells[corner + down + right]
        for j in range(count):
            u, near = work[0, j], work[2, j]
            upper = (one - u if work[4, j] < near else zero) + (u if work[5, j] < near else zero)
            lower = (one - u if work[6, j] < near else zero) + (u if work[7, j] < near else zero)
            total[np.uint64(first + j)] += work[3, j] * (upper + (lower - upper) * work[1, j])


def soften(fragments: Fragments, light: Floats, size: tuple[int, int], scale: float) -> Floats:
    """Blur the light along each flat surface, which hides the edges of the single lamps' shadows."""
    at = np.full(size[::-1], -1, np.int32)
    at.ravel()[fragments.pixels] = np.arange(len(light), dtype=np.int32)
    places = np.ascontiguousarray(fragments.places.T)
    for stride in sorted({max(1, round(scale / 300)), max(1, round(scale / 110))}):
        for across, down in ((stride, 0), (0, stride)):
            light = _blur(at, fragments.pixels, places, light, across, down, 1 / scale)
    return light


@loose_kernel
def _blur(
    at: Numbers, pixels: Numbers, places: Floats, light: Floats, across: int, down: int, tolerance: float
) -> Floats:
    height, width = at.shape
    blurred = np.empty(len(light), np.float32)
    y = 0
    for i in range(len(light)):
        while pixels[i] >= (y + 1) * width:
            y += 1
        x, total, count = pixels[i] - y * width, light[i], 1
        for tap in (-2, -1, 1, 2):
            other = at[min(max(y + tap * down, 0), height - 1), min(max(x + tap * across, 0), width - 1)]
            if other >= 0:
                agreement = gap = np.float32(0)
                for k in range(3):
                    agreement += places[i, 3 + k] * places[other, 3 + k]
                    gap += places[i, 3 + k] * (places[other, k] - places[i, k])
                if agreement > 0.96 and abs(gap) < tolerance:
                    total += light[other]
                    count += 1
        blurred[i] = total / count
    return blurred
