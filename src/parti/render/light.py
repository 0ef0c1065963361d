"""Sun and sky as fixed rigs of parallel lamps, each with its own shadow map. Nothing is random."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from parti.render.camera import fit_map
from parti.render.model import Model
from parti.render.raster import FAR, Floats, draw, kernel

_GOLDEN_ANGLE = 137.50776
_SUN_RADIUS = 2.0  # degrees: a soft box rather than the true sun
_CLEARANCE = 1.45  # map pixels: just over the farthest that a look-up reaches, so no face shades itself


class Rig(NamedTuple):
    """Lamps of equal strength."""

    lamps: list[tuple[float, float]]  # azimuth and elevation
    scale: float  # map pixels a unit


def sun(azimuth: float, elevation: float, scale: float, count: int = 10) -> Rig:
    """Lamps spread evenly over a small disc."""
    widen = 1 / max(math.cos(math.radians(elevation)), 0.05)
    lamps = []
    for turn, area in _spiral(count):
        reach, angle = _SUN_RADIUS * math.sqrt(area), math.radians(turn)
        lamps.append((azimuth + widen * reach * math.cos(angle), elevation + reach * math.sin(angle)))
    return Rig(lamps, scale)


def sky(azimuth: float, scale: float, count: int = 40) -> Rig:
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


@kernel
def _receive(places: Floats, matrix: Floats, scale: float, nearness: Floats, total: Floats) -> None:
    """Add Lambert's cosine times the lamp's visibility, blended from the four nearest map pixels."""
    height, width = nearness.shape
    zero, one = np.float32(0), np.float32(1)
    lift, unit = np.float32(_CLEARANCE / scale), np.float32(1 / scale)
    last_u, last_v = np.float32(width - 2), np.float32(height - 2)
    for i in range(len(total)):
        nx, ny, nz = places[3, i], places[4, i], places[5, i]
        cosine = (matrix[2, 0] * nx + matrix[2, 1] * ny + matrix[2, 2] * nz) * unit
        if cosine <= zero:
            continue
        x, y, z = places[0, i] + lift * nx, places[1, i] + lift * ny, places[2, i] + lift * nz
        u = matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z + matrix[0, 3]
        v = matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z + matrix[1, 3]
        if not (zero < u < last_u and zero < v < last_v):
            total[i] += cosine
            continue
        near = matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z
        left, top = np.uint32(u), np.uint32(v)
        right, bottom = left + np.uint32(1), top + np.uint32(1)
        u, v = u - np.float32(left), v - np.float32(top)
        upper = (
            np.float32(nearness[top, left] < near) * (one - u) + np.float32(nearness[top, right] < near) * u
        )
        lower = np.float32(nearness[bottom, left] < near) * (one - u)
        lower += np.float32(nearness[bottom, right] < near) * u
        total[i] += cosine * (upper + (lower - upper) * v)
