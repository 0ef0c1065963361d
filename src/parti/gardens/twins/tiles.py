"""Rows of small grey tiles: covers over pans, with a patterned lip and a pointed drip at the eave."""

from functools import cache

import numpy as np

from parti.gardens.twins import parts
from parti.gardens.twins.layout import TILE_BED
from parti.gardens.twins.slopes import Slope
from parti.gardens.twins.works import Array, Works, unit, xyz

PITCH = 0.24
_COVER, _ARCH = 0.31, 0.085  # a cover's half width, in pitches, and its height
_LAPS = 4  # tiles in one copy


def lay(works: Works, slope: Slope, fine: bool) -> None:
    """Tiles one slope."""
    left, right = slope.span
    # Rows on a cone spread towards the eave, so they are set out closer.
    rows = max(round((right - left) / PITCH * (1.3 if slope.roof.kind == "cone" else 1)), 1)
    lines = np.linspace(left, right, 2 * rows + 1)
    pitch = (right - left) / rows
    for x, pans in ((lines[1::2], False), (lines[2:-1:2], True)):
        foot, head = slope.limits(x)
        x, foot, head = (values[head - foot > 0.04] for values in (x, foot, head))
        counts = np.ceil((head - foot) / (0.3 if fine else 0.42)).astype(int)
        row = np.repeat(np.arange(len(x)), counts)
        piece = np.arange(len(row)) - (np.cumsum(counts) - counts)[row]
        step = ((head - foot) / counts)[row]
        at, y = x[row], foot[row] + piece * step
        starts, ends = slope.points(at, y, TILE_BED), slope.points(at, y + step, TILE_BED)
        across = slope.points(at + pitch / 2, y + step / 2) - slope.points(at - pitch / 2, y + step / 2)
        if fine or not pans:
            works.copy(course(pans, fine), frames(starts, across, ends - starts))
        first = (piece == 0) & (y <= slope.eave(at) + 1e-6)
        sides = at[first] + np.array([[-pitch / 2], [pitch / 2]])
        before, after = slope.points(sides, slope.eave(sides))
        works.copy(eave_tile(pans), frames(starts[first], after - before, unit(ends - starts)[first]))


def frames(origins: Array, across: Array, up_slope: Array) -> Array:
    """Transforms whose x and y are as given, and whose z is the unit normal."""
    transforms = np.tile(np.eye(4), (len(origins), 1, 1))
    transforms[:, :3] = np.stack([across, up_slope, unit(np.cross(across, up_slope)), origins], axis=2)
    return transforms


@cache
def course(pans: bool, fine: bool) -> Works:
    """A length of one row: x in pitches, y from 0 to 1 up the slope, z in metres."""
    angles = np.linspace(0, np.pi, 4 if pans else 6)
    x = -np.cos(angles) * (0.3 if pans else _COVER)
    z = 0.03 - 0.028 * np.sin(angles) if pans else _ARCH * np.sin(angles) ** 0.7 - 0.005
    works = Works()
    if not fine:
        works.sheets(parts.TILE, xyz(x, [[0.0], [1.0]], z))
        return works
    y = np.arange(_LAPS)[:, None, None] / _LAPS
    upper, lower = xyz(x, y + 1.04 / _LAPS, z), xyz(x * 1.06, y, z + 0.014)
    works.sheets(parts.TILE, np.concatenate([lower, upper], axis=1))
    works.sheets(parts.TILE, np.concatenate([xyz(x * 0.97, y + 0.01, z - 0.004), lower], axis=1))
    return works


@cache
def eave_tile(pans: bool) -> Works:
    """The face at the foot of a row: x in pitches, y and z in metres."""
    x = np.linspace(-1, 1, 9)
    if pans:  # the drip, an ogee that hangs below the eave
        upper = 0.01 + 0.03 * x**2
        lower = -0.135 + np.interp(np.abs(x), [0, 0.25, 0.5, 0.75, 1], [0, 0.032, 0.048, 0.09, 0.15])
        width, out = 0.42, -0.035
    else:
        upper, lower = (_ARCH + 0.03) * np.sqrt(1 - 0.92 * x**2), 0.03 * (1 - x**2) - 0.012
        width, out = _COVER + 0.04, -0.05
    rim = [(upper, 0.04, 1), (upper, out, 1), (0.8 * upper + 0.2 * lower, out + 0.008, 0.86)]
    rim += [((upper + lower) / 2, out - 0.006, 0.8), (0.2 * upper + 0.8 * lower, out + 0.008, 0.86)]
    rim += [(lower, out, 1), (lower, 0.01, 1)]
    works = Works()
    works.sheets(parts.DRIP, np.stack([xyz(x * width * share, y, z) for z, y, share in rim]))
    return works
