"""What crowns a roof: ridges with their ornaments, the horns of the hips, and finials."""

from functools import cache
from itertools import pairwise

import numpy as np

from parti.gardens.twins import parts
from parti.gardens.twins.layout import TILE_BED, Roof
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

# Strokes of (outward, up, thickness), from the top of the ridge's end.
_FIGURES = {
    "cimao": [
        [(-1.1, -0.08, 0.16), (-0.5, -0.05, 0.18), (-0.1, 0.06, 0.15), (0.2, 0.25, 0.08), (0.3, 0.45, 0.02)],
        [(-0.6, -0.16, 0.1), (-0.1, -0.12, 0.1), (0.16, 0.02, 0.06), (0.26, 0.14, 0.02)],
    ],
    "buji": [
        [(-0.6, -0.02, 0.2), (-0.35, 0.02, 0.34), (-0.08, 0.04, 0.3), (0.04, 0.2, 0.17), (0.12, 0.24, 0.15)],
        [(0.08, 0.24, 0.12), (0.2, 0.24, 0.07), (0.28, 0.19, 0.01)],
        [(0.12, 0.29, 0.03), (0.06, 0.37, 0.08), (-0.04, 0.35, 0.02)],
        [(-0.4, 0.05, 0.2), (-0.56, 0.25, 0.14), (-0.52, 0.47, 0.09), (-0.34, 0.5, 0.05), (-0.3, 0.4, 0.02)],
        [(-0.5, 0.0, 0.16), (-0.72, 0.18, 0.1), (-0.74, 0.38, 0.06), (-0.66, 0.46, 0.02)],
        [(-0.55, -0.02, 0.12), (-0.84, 0.08, 0.08), (-0.92, 0.26, 0.02)],
    ],
    "bulong": [
        [(-0.3, 0, 0.34), (-0.02, 0.02, 0.36), (0.1, 0.25, 0.26), (0.03, 0.46, 0.15), (-0.12, 0.55, 0.08)],
        [(-0.08, 0.53, 0.08), (-0.24, 0.58, 0.1), (-0.38, 0.5, 0.02)],
        [(-0.06, 0.52, 0.08), (-0.15, 0.66, 0.09), (-0.1, 0.76, 0.02)],
        [(-0.15, 0.1, 0.25), (-0.45, 0.12, 0.17), (-0.62, 0.1, 0.1), (-0.66, 0.26, 0.03)],
        [(-0.2, -0.12, 0.2), (-0.45, -0.15, 0.16), (-0.62, -0.1, 0.08)],
        [(-0.34, 0.15, 0.08), (-0.3, 0.3, 0.05), (-0.16, 0.36, 0.02)],
        [(0.1, 0.05, 0.14), (0.27, 0.1, 0.08), (0.33, 0.22, 0.01)],
        [(0.14, 0.24, 0.12), (0.27, 0.33, 0.06), (0.28, 0.44, 0.01)],
        [(0.08, 0.4, 0.1), (0.16, 0.51, 0.05), (0.13, 0.6, 0.01)],
    ],
}
_KEY = np.array([(-7, 0), (0, 0), (0, 4), (-5, 4), (-5, 1.35), (-1.5, 1.35), (-1.5, 2.65), (-3.5, 2.65)])
_VASE = np.array([
    (1, -0.25), (1, 0.1), (1.08, 0.11), (1.08, 0.15), (0.8, 0.17), (0.6, 0.24), (0.6, 0.3), (0.86, 0.35),
    (0.86, 0.39), (0.45, 0.42), (0.36, 0.46),
])  # fmt: skip
_GOURD = np.array([
    (0.3, 0.42), (0.6, 0.48), (0.76, 0.55), (0.76, 0.62), (0.58, 0.69), (0.3, 0.73), (0.42, 0.77),
    (0.48, 0.82), (0.4, 0.87), (0.16, 0.91), (0.02, 1),
])  # fmt: skip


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
    length = roof.upturn * roof.overhang * (0.62 if roof.corner == "nenqiang" else 0.85)
    for share, level, girth in ((1.0, 1.12, 0.11), (0.62, 0.76, 0.1), (0.3, 0.38, 0.12)):
        back = path + level * heights[:, None] * normals
        horn = _curl(back[-1], back[-1] - back[-3], outward, share * length, 0.6 + 0.85 * share)
        sizes = girth * np.concatenate([1 - 0.2 * near**2, np.linspace(0.78, 0.3, len(horn))])
        line = np.concatenate([back[0 if share == 1 else -4 :], horn])
        works.sweep(parts.RIDGE, line, ROLL, sizes[-len(line) :, None], side)


def _curl(start: Array, heading: Array, outward: Array, length: float, last: float) -> Array:
    """An arc in the vertical plane of `outward`, which ends `last` radians above the level."""
    first = np.arctan2(heading[2], heading @ outward)
    angles = first + max(last - first, 0.1) * np.linspace(0.08, 1, 9)[:, None] ** 1.2
    steps = np.cos(angles) * outward + np.sin(angles) * (0, 0, 1)
    curl: Array = start + np.cumsum(steps, axis=0) * length / len(angles)
    return curl


def verges(works: Works, slope: Slope, foot: float, inset: float, height: float) -> None:
    """The ridges that run down from the main ridge's ends, `inset` from each end of the eave purlin."""
    y = slope.run - (slope.run - foot) * np.linspace(0, 1, 14) ** 1.4
    paths = slope.points([[inset], [slope.length - inset]], y, TILE_BED)
    works.sweep(parts.RIDGE, paths, MOULDING, (0.18, height))
    works.sweep(parts.RIDGE, paths + xyz(0, 0, 1.14 * height), ROLL, 0.1)
    works.turned(parts.FINIAL, _VASE * (0.24, 0.85), paths[:, -1], 4)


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
        return (0.0 if style == "ganzhe" else 0.12) * np.abs(at / half) ** 4

    works.sweep(parts.RIDGE, xyz(x, 0, 0), MOULDING, np.stack([0.28 + 0 * x, 0.24 + rise(x)], axis=1))
    works.sweep(parts.RIDGE, xyz(x, 0, 0.26 + tall + rise(x)), ROLL, (0.17, 0.06))
    pitch = tall if style == "bulong" else 0.05
    at = np.linspace(-half + pitch, half - pitch, round(length / pitch))
    works.copy(_filling(style == "bulong", tall), placements(xyz(at, 0, 0.24 + tall / 2 + rise(at))))
    ends = np.array([-half, half])
    works.boxes(
        parts.RIDGE, ends[:, None] * (1, 1 - 0.3 / half), (-0.08, 0.08), (0.1, 0.26 + tall + rise(ends)[0])
    )
    works.merge(_ornament(style), placements(xyz(ends, 0, 0.28 + tall + rise(ends)), (180, 0)))
    if style != "ganzhe":
        works.boxes(parts.RIDGE, (-0.32, 0.32), (-0.1, 0.1), (0.2, 0.34 + tall))
        works.merge(scroll(), placements(xyz(0, 0, [0.34 + tall] * 2), (180, 0)))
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


@cache
def _ornament(style: str) -> Works:
    works = Works()
    if style in _FIGURES:
        works.strokes(parts.ORNAMENT, [np.array(stroke) for stroke in _FIGURES[style]], 0.8)
    elif style == "wentou":
        lean = np.array([[1, 0.14], [0.12, 1]])
        works.bars(parts.FRET, list(pairwise(_KEY * 0.085 @ lean + (0.16, 0.02))), 0.06, 0.13)
    else:
        works.bars(parts.FRET, list(pairwise(_KEY[1:] * 0.055 + (0.02, -0.17))), 0.035, 0.2)
    return works


@cache
def scroll() -> Works:
    """Half of the cloud scroll at the middle of a ridge."""
    works = Works()
    cloud = [(0, 0.2, 0.05), (0.05, 0.08, 0.1), (0.2, 0, 0.09), (0.36, 0.04, 0.06), (0.32, 0.15, 0.05)]
    works.strokes(parts.ORNAMENT, [np.array([*cloud, (0.23, 0.1, 0.04)])], 1.3)
    return works


def finial(works: Works, roof: Roof, sides: int, y: float = 0.0) -> None:
    """A gourd on a waisted pedestal, over the apex."""
    centre, size = (0, y, roof.top - roof.crest), (0.2 + 0.25 * roof.crest, roof.crest)
    works.turned(parts.FINIAL, _VASE * size, centre, sides)
    works.turned(parts.ORNAMENT, _GOURD * size, centre, 14)
