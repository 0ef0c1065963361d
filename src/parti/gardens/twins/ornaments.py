"""Figures modelled in lime: the beasts and frets at a ridge's ends, scrollwork, and finials."""

from functools import cache
from itertools import pairwise

import numpy as np

from parti.gardens.twins import parts
from parti.gardens.twins.layout import Roof
from parti.gardens.twins.works import Array, Works

Stroke = list[tuple[float, float, float]]
"""Points of (outward, up, thickness)."""


def _spiral(x: float, z: float, radius: float, start: float, turn: float, thickness: float) -> Stroke:
    """Winds in about (x, z), from `start` degrees through `turn` degrees."""
    shares = np.linspace(0, 1, int(abs(turn) / 45) + 1)
    points = complex(x, z) + radius * (1 - 0.8 * shares) * np.exp(1j * np.radians(start + turn * shares))
    return list(zip(points.real, points.imag, thickness * (1 - 0.35 * shares), strict=True))


def _bead(x: float, z: float, size: float) -> Stroke:
    return [
        (x + size * out, z, size * girth) for out, girth in ((-0.5, 0.1), (-0.4, 1), (0.4, 1), (0.5, 0.1))
    ]


def _flame(x: float, z: float, to_x: float, to_z: float, thickness: float) -> Stroke:
    """A tapering wisp with a double bend."""
    shares = np.array([0, 0.35 + 0.12j, 0.7 - 0.1j, 1])
    points = complex(x, z) + complex(to_x - x, to_z - z) * shares
    return list(zip(points.real, points.imag, thickness * np.array([1, 1, 0.6, 0.12]), strict=True))


# From the top of the ridge's end: strokes on its centre line, then those at a distance to either side.
_FIGURES: dict[str, dict[float, list[Stroke]]] = {
    "cimao": {0: [
        [(-1.1, -0.08, 0.16), (-0.5, -0.05, 0.18), (-0.1, 0.06, 0.15), (0.2, 0.25, 0.08), (0.3, 0.45, 0.02)],
        [(-0.6, -0.16, 0.1), (-0.1, -0.12, 0.1), (0.16, 0.02, 0.06), (0.26, 0.14, 0.02)],
    ]},
    "buji": {
        0: [
            [(-0.62, 0.02, 0.16), (-0.38, 0.03, 0.32), (-0.1, 0.03, 0.32), (0.03, 0.16, 0.19),
             (0.05, 0.27, 0.15)],
            _bead(0.07, 0.29, 0.17),
            [(0.12, 0.3, 0.08), (0.21, 0.3, 0.05), (0.26, 0.25, 0.01)],
            _flame(0.14, 0.26, 0.15, 0.14, 0.05),
            *(_flame(x, 0.33, x - 0.05, z, 0.055) for x, z in ((0.12, 0.43), (0.07, 0.46), (0.02, 0.43))),
            [(-0.45, 0.05, 0.18), (-0.56, 0.22, 0.12), *_spiral(-0.42, 0.37, 0.15, 180, -400, 0.075)],
            [(-0.52, 0, 0.15), *_spiral(-0.73, 0.26, 0.13, -10, 400, 0.07)],
            [(-0.55, -0.04, 0.12), (-0.82, -0.02, 0.08), *_spiral(-0.96, 0.09, 0.09, -80, -380, 0.05)],
        ],
        0.055: [_bead(0.09, 0.315, 0.04)],
        0.11: [
            _spiral(-0.14, 0.05, 0.09, 90, -450, 0.04),
            *(_flame(-0.2, z, -0.52, 1.3 * z + 0.03, 0.055) for z in (0.1, 0.05, 0, -0.05)),
        ],
    },
    "bulong": {
        0: [
            [(-0.95, -0.05, 0.12), (-0.6, 0, 0.24), (-0.2, 0.02, 0.3), (-0.16, 0.24, 0.28),
             (-0.06, 0.38, 0.25)],
            [(-0.16, 0.38, 0.18), (0, 0.42, 0.27), (0.16, 0.4, 0.13), (0.3, 0.41, 0.13), (0.36, 0.43, 0.1)],
            [(0.3, 0.41, 0.09), *_spiral(0.33, 0.5, 0.07, -40, 300, 0.06)],
            [(-0.1, 0.28, 0.18), (0.08, 0.23, 0.11), (0.24, 0.21, 0.08), (0.33, 0.24, 0.04)],
            _flame(0.05, 0.3, 0.38, 0.31, 0.035),
            *(_flame(x, 0.21, x - 0.07, 0.07, 0.055) for x in (0.24, 0.16, 0.08)),
            *(_flame(x, 0.06, x - 0.1, z, 0.09) for x, z in ((-0.4, 0.26), (-0.52, 0.22), (-0.64, 0.18))),
            [(-0.75, -0.02, 0.14), (-0.98, 0.03, 0.11), *_spiral(-0.92, 0.22, 0.14, 205, -400, 0.08)],
        ],
        0.03: [
            *(_flame(x, 0.37, x, 0.305, 0.03) for x in (0.17, 0.23, 0.29)),
            _flame(0.27, 0.23, 0.28, 0.3, 0.03),
        ],
        0.055: [
            [(0, 0.48, 0.06), (-0.08, 0.6, 0.05), (-0.24, 0.64, 0.04), (-0.36, 0.76, 0.012)],
            [(-0.09, 0.59, 0.04), (-0.08, 0.68, 0.03), (-0.12, 0.74, 0.01)],
            [(0.28, 0.42, 0.025), (0.42, 0.38, 0.02), *_spiral(0.5, 0.46, 0.07, -80, 330, 0.018)],
        ],
        0.085: [
            _bead(0.07, 0.46, 0.07),
            _flame(0.13, 0.48, -0.04, 0.55, 0.04),
            *(_flame(-0.08, z, -0.43, 1.7 * z - 0.22, 0.07) for z in (0.45, 0.38, 0.31)),
        ],
        0.11: [_spiral(-0.04, 0.33, 0.07, 60, 420, 0.035), _spiral(-0.24, 0.05, 0.09, 0, 450, 0.04)],
    },
}  # fmt: skip
_KEY = np.array([(-7, 0), (0, 0), (0, 4), (-5, 4), (-5, 1.35), (-1.5, 1.35), (-1.5, 2.65), (-3.5, 2.65)])
PEDESTAL = np.array([
    (1, -0.25), (1, 0.1), (1.08, 0.11), (1.08, 0.15), (0.8, 0.17), (0.6, 0.24), (0.6, 0.3), (0.86, 0.35),
    (0.86, 0.39), (0.45, 0.42), (0.36, 0.46),
])  # fmt: skip
_GOURD = np.array([
    (0.3, 0.42), (0.6, 0.48), (0.76, 0.55), (0.76, 0.62), (0.58, 0.69), (0.3, 0.73), (0.42, 0.77),
    (0.48, 0.82), (0.4, 0.87), (0.16, 0.91), (0.02, 1),
])  # fmt: skip


@cache
def ridge_end(style: str) -> Works:
    """Facing +x, with the origin on top of the ridge's end."""
    works = Works()
    if style in _FIGURES:
        for aside, strokes in _FIGURES[style].items():
            for y in sorted({aside, -aside}):
                works.strokes(parts.ORNAMENT, [np.array(stroke) for stroke in strokes], 0.85, y)
    elif style == "wentou":
        lean = np.array([[1, 0.14], [0.12, 1]])
        works.bars(parts.FRET, list(pairwise(_KEY * 0.085 @ lean + (0.16, 0.02))), 0.06, 0.13)
    else:
        works.bars(parts.FRET, list(pairwise(_KEY[1:] * 0.055 + (0.02, -0.17))), 0.035, 0.2)
    return works


@cache
def scrollwork(part: parts.Part) -> Works:
    """A flower in a ring between running tendrils, 1.3 wide and 0.4 high, standing on the origin."""

    def about_the_flower(places: Array, thickness: Array | float) -> Array:
        return np.stack(np.broadcast_arrays(places.real, places.imag + 0.19, thickness), axis=-1)

    ring = about_the_flower(0.18 * np.exp(1j * np.radians(np.arange(-90, 271, 30))), 0.04)
    spokes = np.exp(1j * np.radians(np.arange(0, 360, 45)))[:, None] * (0, 0.06, 0.12, 0.165)
    petals = about_the_flower(spokes, np.array([0.03, 0.035, 0.09, 0.02]))
    tendrils: list[Stroke] = [
        [(0.1, 0.03, 0.04), (0.22, 0.01, 0.045), *_spiral(0.29, 0.14, 0.125, -80, 520, 0.042)],
        [(0.3, 0.02, 0.035), (0.42, 0.03, 0.035), *_spiral(0.51, 0.075, 0.075, 150, -480, 0.032)],
        _flame(0.55, 0.02, 0.68, 0.04, 0.04),
        _flame(0.15, 0.28, 0.28, 0.31, 0.045),
    ]
    works, sides = Works(), [np.array(stroke) * (way, 1, 1) for stroke in tendrils for way in (1, -1)]
    works.strokes(part, [ring, *petals, np.array(_bead(0, 0.19, 0.07)), *sides], 1.4)
    return works


def finial(works: Works, roof: Roof, sides: int) -> None:
    """A gourd on a waisted pedestal, over the apex."""
    centre, size = (0, 0, roof.top - roof.crest), (0.2 + 0.25 * roof.crest, roof.crest)
    works.turned(parts.FINIAL, PEDESTAL * size, centre, sides)
    works.turned(parts.ORNAMENT, _GOURD * size, centre, 14)
