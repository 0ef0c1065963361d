"""The ridges that seal a roof, and the horns in which those of the hips end."""

from functools import cache
from itertools import pairwise

import numpy as np

from parti.gardens.twins import ornaments, parts
from parti.gardens.twins.layout import TILE_BED
from parti.gardens.twins.slopes import Slope
from parti.gardens.twins.works import Array, Works, circle, unit, xyz
from parti.geometry.instances import placements


def _symmetric(*half: tuple[float, float]) -> Array:
    """A section from the right half of its outline, which goes from the top down."""
    return np.array([*half, *((-side, up) for side, up in half[::-1] if side)])


# A roll under two fillets; one unit wide and high.
MOULDING = _symmetric(
    (0, 1), (0.36, 1), (0.36, 0.88), (0.24, 0.88), (0.24, 0.76), (0.4, 0.76), (0.4, 0.65), (0.3, 0.65),
    (0.47, 0.5), (0.5, 0.3), (0.42, 0.1), (0.42, -0.4),
)  # fmt: skip
ROLL = _symmetric((0, 0.5), (0.33, 0.36), (0.5, 0), (0.42, -0.5))


def hip(works: Works, slope: Slope) -> None:
    """The ridge over the slope's left hip, which leaves the roof at its tip and curls up in tiers."""
    roof, mitre = slope.roof, slope.mitres[0]
    top = roof.hip + 0.1 if roof.kind == "hip_gable" else slope.run
    y = slope.tip + (top - slope.tip) * np.linspace(1, 0.015, 22) ** 1.5
    path = slope.points(mitre * y, y, TILE_BED)
    outward = unit(np.array([-mitre, -1.0, 0.0]))
    side = (outward[1], -outward[0], 0)
    near = np.clip(1 - (y - slope.tip) / 1.2, 0, 1)
    heights = 0.19 - 0.07 * near**2
    if roof.corner == "shuiqiang":  # packed up, and clear of the tiles before it reaches the tip
        heights, path, near = (0.19 + 0.1 * roof.upturn * near**3)[:-3], path[:-3], near[:-3]
    works.sweep(parts.RIDGE, path, MOULDING, np.stack([0.19 - 0.08 * near**2, heights], axis=1), side)
    normals = np.cross(side, unit(np.gradient(path, axis=0)))
    length = roof.flourish * (0.62 if roof.corner == "nenqiang" else 0.72)
    for share, level, girth in ((1.0, 1.12, 0.11), (0.62, 0.76, 0.1), (0.3, 0.38, 0.12)):
        back = path + level * heights[:, None] * normals
        horn = _curl(back[-1], back[-1] - back[-3], outward, share * length, 0.6 + 0.8 * share, share == 1)
        sizes = girth * np.concatenate([1 - 0.2 * near**2, np.linspace(0.8, 0.3, len(horn))])
        line = np.concatenate([back[0 if share == 1 else -4 :], horn])
        works.sweep(parts.RIDGE, line, ROLL, sizes[-len(line) :, None], side)


def _curl(start: Array, heading: Array, outward: Array, length: float, last: float, rolled: bool) -> Array:
    """An arc in the vertical plane of `outward`, which ends `last` radians above the level, or rolls over."""
    first = np.arctan2(heading[2], heading @ outward)
    angles = first + max(last - first, 0.1) * np.linspace(0.08, 1, 9) ** 1.2
    lengths = np.full(9, length / 9)
    if rolled:
        angles = np.append(angles, angles[-1] + np.array([0.4, 1.0, 1.8, 2.7, 3.6]))
        lengths = np.append(lengths, [0.05, 0.045, 0.04, 0.035, 0.03])
    steps = np.outer(lengths * np.cos(angles), outward) + xyz(0, 0, lengths * np.sin(angles))
    curl: Array = start + np.cumsum(steps, axis=0)
    return curl


def verges(works: Works, slope: Slope, foot: float, inset: float, height: float) -> None:
    """The ridges that run down from the main ridge's ends, `inset` from each end of the eave purlin."""
    y = slope.run - (slope.run - foot) * np.linspace(0, 1, 14) ** 1.4
    paths = slope.points([[inset], [slope.length - inset]], y, TILE_BED)
    works.sweep(parts.RIDGE, paths, MOULDING, (0.18, height))
    works.sweep(parts.RIDGE, paths + xyz(0, 0, 1.14 * height), ROLL, 0.1)
    works.turned(parts.FINIAL, ornaments.PEDESTAL * (0.24, 0.85), paths[:, -1], 4)


def band(works: Works, slope: Slope) -> None:
    """The low ridge that seals the top of a slope against a wall."""
    y = np.array(slope.run - 0.1)
    path = slope.points(np.array(slope.ends(y)) + np.array([-0.04, 0.04]), y, TILE_BED)
    works.sweep(parts.RIDGE, path, MOULDING, (0.22, 0.25))


def main_ridge(length: float, style: str) -> Works:
    """Along x, centred on the origin, which is the top of the slopes."""
    works, half = Works(), length / 2
    tall = {"ganzhe": 0.1, "bulong": 0.2}.get(style, 0.14)
    x = np.linspace(-half, half, 25)

    def rise(at: Array) -> Array:
        return np.asarray((0.0 if style == "ganzhe" else 0.12) * (at / half) ** 4)

    works.sweep(parts.RIDGE, xyz(x, 0, 0), MOULDING, np.stack([0.28 + 0 * x, 0.24 + rise(x)], axis=1))
    works.sweep(parts.RIDGE, xyz(x, 0, 0.26 + tall + rise(x)), ROLL, (0.17, 0.06))
    pitch = tall if style == "bulong" else 0.05
    at = np.linspace(-half + pitch, half - pitch, round(length / pitch))
    works.copy(_filling(style == "bulong", tall), placements(xyz(at, 0, 0.24 + tall / 2 + rise(at))))
    ends = np.array([-half, half])
    works.boxes(
        parts.RIDGE, ends[:, None] * (1, 1 - 0.3 / half), (-0.08, 0.08), (0.1, 0.26 + tall + rise(ends)[0])
    )
    works.merge(ornaments.ridge_end(style), placements(xyz(ends, 0, 0.28 + tall + rise(ends)), (180, 0)))
    if style != "ganzhe":
        works.boxes(parts.RIDGE, (-0.48, 0.48), (-0.1, 0.1), (0.2, 0.34 + tall))
        works.merge(ornaments.scrollwork(parts.ORNAMENT), placements((0, 0, 0.33 + tall), scales=0.7))
    return works


@cache
def _filling(pierced: bool, height: float) -> Works:
    """A tile stood on edge, or a ring of tiles that lets the light through."""
    works = Works()
    if pierced:
        ring = circle(12)[np.arange(13) % 12] * height
        works.bars(parts.FRET, list(pairwise(ring)), 0.028, 0.11)
        works.bars(parts.FRET, list(pairwise(ring[::3])), 0.018, 0.09)
    else:
        works.sweep(
            parts.FRET, xyz(0, 0, [-height / 2, height / 2]), circle(4) @ [[1, 1], [-1, 1]] * (0.08, 0.05)
        )
    return works
