"""Bars as solids: their radii, the balls at their joints, and both as triangles."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parti.geometry.scene import Bars, Colour

STEEL: Colour = (0.27, 0.29, 0.33, 1.0)
"""The colour of bars that have none: dark enough to read on a pale ground."""
_SLENDERNESS = 55  # length over radius of a drawn line
_BALL = 1.7  # a joint's radius over the mean radius of its bars
_SIDES = 8
_LEVELS = np.arange(256, dtype=np.float32) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)


class Tubes(NamedTuple):
    """Round members. One whose ends coincide is a ball."""

    starts: NDArray[np.float64]  # (n, 3)
    stops: NDArray[np.float64]  # (n, 3)
    radii: NDArray[np.float64]  # (n,)
    colours: NDArray[np.uint8]  # (n, 3) sRGB


class TubeMesh(NamedTuple):
    """Closed, outward-facing triangles."""

    vertices: NDArray[np.float64]  # (n, 3)
    normals: NDArray[np.float64]  # (n, 3)
    colours: NDArray[np.uint8]  # (n, 3) sRGB, per vertex
    faces: NDArray[np.int32]  # (m, 3)


def eight_bits(colour: Colour) -> NDArray[np.uint8]:
    """Red, green and blue, 0 to 255."""
    return np.array([round(255 * min(max(level, 0), 1)) for level in colour[:3]], np.uint8)


def to_linear(colours: NDArray[np.uint8]) -> NDArray[np.float32]:
    """sRGB bytes as amounts of light, 0 to 1."""
    return _LINEAR[colours]


def bar_colours(bars: Bars) -> NDArray[np.uint8]:
    """Each bar's sRGB, (m, 3)."""
    if bars.bar_colours is not None:
        return bars.bar_colours
    return np.tile(eight_bits(bars.colour or STEEL), (len(bars.ends), 1))


def tubes_of(bars: Bars) -> Tubes:
    """A tube for each bar that has a length, then a ball for each joint where three or more meet."""
    lengths = np.linalg.norm(bars.joints[bars.ends[:, 1]] - bars.joints[bars.ends[:, 0]], axis=1)
    real = np.isfinite(lengths) & (lengths > 0)
    ends, colours = bars.ends[real], bar_colours(bars)[real]
    radii = np.zeros(len(ends)) if bars.radii is None else bars.radii[real]
    if not (radii > 0).all():
        # A finely divided curve has tiny segments, so the size of the whole sets a floor.
        size = np.ptp(bars.joints[ends.ravel()], axis=0).max()
        radii = np.where(radii > 0, radii, max(np.median(lengths[real]) / _SLENDERNESS, size / 2000))
    meeting = np.bincount(ends.ravel(), minlength=len(bars.joints))
    busy = meeting >= 3
    sums = [np.bincount(ends.ravel(), np.repeat(row, 2), len(busy)) for row in (radii, *colours.T)]
    means = np.stack(sums, axis=1)[busy] / meeting[busy, None]
    return Tubes(
        np.concatenate([bars.joints[ends[:, 0]], bars.joints[busy]], dtype=np.float64),
        np.concatenate([bars.joints[ends[:, 1]], bars.joints[busy]], dtype=np.float64),
        np.concatenate([radii, _BALL * means[:, 0]]),
        np.concatenate([colours, np.rint(means[:, 1:]).astype(np.uint8)]),
    )


def square_to(axes: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Two unit vectors that make a right-handed frame with each unit axis, (n, 3)."""
    across = np.cross(axes, np.where(np.abs(axes[:, 2:]) < 0.9, [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    return across, np.cross(axes, across)


def tube_mesh(bars: Bars) -> TubeMesh:
    """Each bar as a capped prism and each joint as a ball, with the normals of the round shapes."""
    tubes = tubes_of(bars)
    spans = tubes.stops - tubes.starts
    lengths = np.linalg.norm(spans, axis=1, keepdims=True)
    count = int(np.count_nonzero(lengths))
    ring, prism_faces = _prism()
    ball, ball_faces = _icosahedron()
    around = ring @ np.stack(square_to(spans[:count] / lengths[:count]), axis=1)
    normals = np.concatenate(
        [np.tile(around, (1, 2, 1)).reshape(-1, 3), np.tile(ball, (len(lengths) - count, 1))]
    )
    # Every ring and every ball is a run of vertices about one centre.
    owner = np.concatenate([np.repeat(np.arange(count), 2), np.arange(count, len(lengths))])
    centres = tubes.starts[owner]
    centres[1 : 2 * count : 2] = tubes.stops[:count]
    runs = np.where(owner < count, _SIDES, len(ball))
    first = np.cumsum(runs) - runs
    faces = [first[: 2 * count : 2, None, None] + prism_faces, first[2 * count :, None, None] + ball_faces]
    return TubeMesh(
        np.repeat(centres, runs, axis=0) + normals * np.repeat(tubes.radii[owner], runs)[:, None],
        normals,
        np.repeat(tubes.colours[owner], runs, axis=0),
        np.concatenate([part.reshape(-1, 3) for part in faces], dtype=np.int32),
    )


def _prism() -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    here = np.arange(_SIDES)
    after, fan, turn = (here + 1) % _SIDES, here[1:-1], here * 2 * np.pi / _SIDES
    faces = [
        (here, after, after + _SIDES),
        (here, after + _SIDES, here + _SIDES),
        (0 * fan, fan + 1, fan),
        (0 * fan + _SIDES, fan + _SIDES, fan + 1 + _SIDES),
    ]
    return np.stack([np.cos(turn), np.sin(turn)], 1), np.concatenate([np.stack(part, 1) for part in faces])


def _icosahedron() -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    step = np.arange(10)
    turn, side = step * np.pi / 5, step % 2
    belt = np.stack([2 * np.cos(turn), 2 * np.sin(turn), 1 - 2 * side], axis=1) / np.sqrt(5)
    skip = (step + 2) % 10
    faces = np.stack([step, (step + 1) % 10, skip, step, skip, 10 + side], axis=1).reshape(10, 2, 3)
    faces[1::2] = faces[1::2, :, ::-1].copy()
    return np.concatenate([belt, [[0, 0, 1], [0, 0, -1]]]), faces.reshape(-1, 3)
