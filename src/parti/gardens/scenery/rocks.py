"""Prototype rocks. Taihu limestone is dissolved by water; yellow stone splits along its beds."""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import ConvexHull
from skimage.measure import marching_cubes

from parti.gardens.scenery.solids import mesh
from parti.geometry.instances import smooth_normals
from parti.geometry.scene import Mesh

Field = NDArray[np.float32]
"""Roughly the distance outside a solid, in cells."""

VARIANTS = 6


@cache
def boulder(stone: str, variant: int) -> Mesh:
    """A stone for stacking: a metre long, 0.7 m deep and 0.5 m high, resting on the origin."""
    rng = np.random.default_rng([1, variant])
    if stone == "yellow_stone":
        return _bedded(rng, 0.5)
    shape = (40, 30, 22)
    x, y, z = _cells(shape)
    field = np.full(shape, 99, np.float32)
    for level in (-4, 0, 4):  # ledges, each slipped a little from the last
        dx, dy, tilt = rng.normal(0, (2.5, 2, 0.1))
        a, b = rng.uniform(11, 16), rng.uniform(8, 11)
        reach = (
            abs((x - dx) / a) ** 3 + abs((y - dy) / b) ** 3 + abs((z - level - tilt * x) / 3.6) ** 3
        ) ** (1 / 3)
        field = np.minimum(field, 6 * (reach - 1))
    field += 1.1 * _noise(rng, shape, (3.5, 3.5, 1.6)) + _scallops(rng, shape, 10, 3.4)
    return _surface(field, (1.0, 0.72, 0.5))


@cache
def crag(stone: str, variant: int) -> Mesh:
    """A stone set on end: a metre high and wide, and 0.8 m deep."""
    rng = np.random.default_rng([3, variant])
    if stone == "yellow_stone":
        return _bedded(rng, 1.0)
    shape = (46, 38, 46)
    x, y, z = _cells(shape)
    field = np.full(shape, 99, np.float32)
    for level, spread in ((-12, 3), (-8, 5), (-2, 5), (4, 5), (10, 4)):
        (dx, dy), (a, b, c) = (
            rng.uniform(-1.5, 1.5, 2) * (spread, 0.7 * spread),
            rng.uniform((8, 7, 6), (13, 11, 10)),
        )
        reach = (
            abs((x - dx - rng.normal(0, 0.25) * z) / a) ** 3
            + abs((y - dy) / b) ** 3
            + abs((z - level) / c) ** 3
        )
        field = np.minimum(field, 8 * (reach ** (1 / 3) - 1))
    field += (
        1.2 * _noise(rng, shape, (2, 2, 4)) + _scallops(rng, shape, 9, 4.2) + _scallops(rng, shape, 4.5, 1.2)
    )
    for across, level in rng.uniform((-8, -8), (8, 9), (2, 2)):
        bore = np.hypot(x - across - rng.normal(0, 0.3) * y, 0.75 * (z - level))
        field = np.logaddexp(field, rng.uniform(1.2, 2.6) + 0.012 * y**2 - bore)
    return _surface(field, (1.0, 0.8, 1.0))


@cache
def peak(variant: int) -> Mesh:
    """A standing Taihu rock a metre high: lean, waisted, heavier at the head, wrinkled and pierced."""
    rng = np.random.default_rng([2, variant])
    shape = (60, 40, 100)
    x, y, z = _cells(shape)
    rise, phase = (z + 50) / 100, rng.uniform(0, 7, 4)
    spine = 6.5 * np.sin(6.5 * rise + phase[0]) * rise**0.5 + 2.5 * np.sin(15 * rise + phase[1])
    girth = np.interp(rise, [0, 0.1, 0.27, 0.5, 0.74, 0.88, 0.97], [14, 14, 13, 16, 17.5, 12, 1])
    girth = girth * (1 + 0.14 * np.sin(24 * rise + phase[2]))
    field = 0.75 * (np.hypot(x - spine, 1.5 * (y - 2.5 * np.sin(8 * rise + phase[3]))) - girth)
    field += (
        1.7 * _noise(rng, shape, (3, 3, 5)) + _scallops(rng, shape, 10, 4.6) + _scallops(rng, shape, 5, 1.2)
    )
    for level in np.linspace(32, 82, 7).astype(int):
        across = spine[0, 0, level] + rng.choice([-1, 1]) * rng.uniform(0.1, 0.55) * girth[0, 0, level]
        slant, lean = rng.normal(0, 0.25, 2)
        bore = np.hypot(x - across - slant * y, 0.7 * (z - level + 50 - lean * y))
        field = np.logaddexp(field, rng.uniform(1.8, 3.4) + 0.035 * y**2 - bore)
    return _surface(field, (0.5, 0.3, 1.0))


def _cells(shape: tuple[int, int, int]) -> list[Field]:
    return list(
        np.meshgrid(*(np.arange(n, dtype=np.float32) - n / 2 for n in shape), indexing="ij", sparse=True)
    )


def _noise(rng: np.random.Generator, shape: tuple[int, ...], grain: float | tuple[float, ...]) -> Field:
    noise: Field = ndimage.gaussian_filter(
        rng.standard_normal(shape, np.float32), grain, mode="wrap", truncate=2.5
    )
    return np.asarray(noise / noise.std())


def _scallops(rng: np.random.Generator, shape: tuple[int, ...], spacing: float, depth: float) -> Field:
    """Round hollows that meet in sharp crests."""
    distance = ndimage.distance_transform_edt(rng.random(shape, np.float32) > spacing**-3) / spacing
    hollows: Field = 1.6 * depth * (0.36 - np.minimum(distance, 0.8) ** 2)
    return hollows


def _surface(field: Field, size: tuple[float, float, float]) -> Mesh:
    """The largest piece, so that no crumb floats, scaled to `size`."""
    pieces, _ = ndimage.label(field < 0)
    body = pieces == 1 + np.bincount(pieces.ravel())[1:].argmax()
    field = np.pad(np.where(body, field, np.maximum(field, 0.2)), 1, constant_values=3)
    points, faces, *_ = marching_cubes(field, 0.0, gradient_direction="descent")
    vertices = ((points - points.min(axis=0)) / np.ptp(points, axis=0) - (0.5, 0.5, 0)) * size
    faces = faces.astype(np.int32)
    return Mesh(vertices, faces, "Taihu rock", material="limestone", normals=smooth_normals(vertices, faces))


def _bedded(rng: np.random.Generator, height: float) -> Mesh:
    """Two or three beds, each of a few chipped blocks."""
    corners = np.array([(i, j, k) for i in (-1, 1) for j in (-1, 1) for k in (-1, 1)]).repeat(3, axis=0)
    levels = np.r_[0, np.sort(rng.uniform(0.28, 0.76, rng.integers(1, 3))), 1] * height
    blocks = []
    for low, high in pairwise(levels):
        joints = np.r_[-0.5, rng.uniform(-0.25, 0.25), 0.5] + rng.normal(0, 0.05, 3)
        joints *= 1 - 0.45 * low
        for left, right in pairwise(joints):
            half = np.array([(right - left) / 2 + 0.03, rng.uniform(0.27, 0.39), (high - low) / 2 + 0.025])
            points = corners * half * (1 - rng.random(corners.shape) ** 2 * (0.7, 0.75, 0.4))
            points[:, :2] += points[:, 1::-1] * rng.normal(0, 0.22, 2)
            points += ((left + right) / 2, rng.normal(0, 0.04), (low + high) / 2)
            blocks.append(points[ConvexHull(points).simplices])
    return mesh(blocks, "yellow_stone", "yellow_stone")
