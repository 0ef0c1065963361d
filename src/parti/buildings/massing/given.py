"""The user's own footprint or massing model, as voxels."""

from itertools import pairwise

import numpy as np
import shapely
from scipy import ndimage

from parti.buildings.massing.massing import HEADROOM, MARGIN, PITCH, Massing, inner, tops
from parti.buildings.volume import Floats, Mask, Volume
from parti.errors import PartiError

_USUAL_STOREY, _LOWEST_STOREY = 15.5, 14
_SMALLEST_FLOOR = 150  # voxels


def footprint_of(rings: tuple[Floats, ...], *, turn: bool) -> tuple[Mask, Floats, float]:
    """An outline and its holes as a plan, the plan's low corner, and the degrees that it was turned."""
    outline, angle = shapely.Polygon(rings[0], rings[1:]), 0.0
    if turn:  # the walls that run along the grid come out straight
        edges = np.roll(rings[0], -1, 0) - rings[0]
        angles = (np.degrees(np.arctan2(edges[:, 1], edges[:, 0])) + 45).round(1) % 90 - 45
        kinds, kind = np.unique(angles, return_inverse=True)
        angle = -float(kinds[np.bincount(kind, np.hypot(*edges.T)).argmax()])
        outline = shapely.affinity.rotate(outline, angle)
    low, high = np.reshape(outline.bounds, (2, 2))
    x, y = (
        start + PITCH * (np.arange(round((stop - start) / PITCH)) + 0.5)
        for start, stop in zip(low, high, strict=True)
    )
    plan = shapely.contains_xy(outline, x[:, None], y)
    if inner(plan).sum() < _SMALLEST_FLOOR:
        raise PartiError("The outline is too small or too narrow to hold a room.")
    return plan, np.append(low, 0), angle


def solid_of(shell: Volume) -> tuple[Mask, Floats]:
    """All that a voxelized massing model encloses, and its low corner. It may be open underneath."""
    shell = shell.trimmed()
    surface = shell.labels > 0
    solid = ndimage.binary_fill_holes(np.pad(surface, ((0, 0), (0, 0), (1, 0)), constant_values=True))[
        :, :, 1:
    ]
    if shell.conservative:  # both faces of each side have claimed a voxel, where one is due
        solid = solid[1:, 1:, 1:] & solid[:-1, :-1, :-1] & solid[1:, :-1, 1:] & solid[:-1, 1:, :-1]
    if (
        inner(ndimage.minimum_filter(solid, (1, 1, HEADROOM), mode="constant").any(axis=2)).sum()
        < _SMALLEST_FLOOR
    ):
        raise PartiError(
            "It encloses no space large enough for a room. Give closed solids, and --unit if needed."
        )
    return solid, shell.origin + shell.conservative * PITCH / 2


def with_storeys(solid: Mask, storeys: int | None = None) -> Massing:
    """A solid's massing: with even storeys if their number is given, else with floors at its terraces."""
    mass = np.pad(solid, ((MARGIN, MARGIN), (MARGIN, MARGIN), (0, MARGIN)))
    areas = mass.sum(axis=(0, 1))
    top = int(np.flatnonzero(areas >= min(_SMALLEST_FLOOR, areas.max()))[-1]) + 1
    flat = np.bincount(tops(mass).ravel(), minlength=top + 1)[top] > areas[top - 1] / 2
    if (
        not flat or areas[top - 1] < areas[top - 4] * 0.9
    ):  # what is under a sloping roof belongs to the top storey
        top = int(np.flatnonzero(areas >= 0.6 * areas[max(top - 2 * HEADROOM, 0)])[-1]) + 1
    if storeys:
        if (top - 1) / storeys < _LOWEST_STOREY - 0.5:
            most = max(int((top - 1) / (_LOWEST_STOREY - 0.5)), 1)
            if storeys > most:
                raise PartiError(
                    f"The massing is {top * PITCH:.1f} m high, so storeys can be at most {most}."
                )
        levels = np.linspace(1, top, storeys, endpoint=False).round().astype(int).tolist()
    else:
        levels = [
            round(level)
            for low, high in pairwise(_decks(mass, top))
            for count in [max(1, min(round((high - low) / _USUAL_STOREY), (high - low) // _LOWEST_STOREY))]
            for level in np.linspace(low, high, count, endpoint=False).tolist()
        ]
    return Massing(mass, tuple(levels))


def _decks(mass: Mask, top: int) -> list[int]:
    """The levels that the form itself asks for: the ground, on its terraces, and over its soffits."""
    wanted = np.zeros(mass.shape[2] + 1)
    wanted[1:-1] += (mass[:, :, :-1] & ~mass[:, :, 1:]).sum(axis=(0, 1))
    wanted[2:] += (mass[:, :, 1:] & ~mass[:, :, :-1]).sum(axis=(0, 1))
    decks = [1, top]
    for level in np.argsort(-wanted, kind="stable").tolist():
        clear = all(abs(level - deck) >= _LOWEST_STOREY for deck in decks)
        if wanted[level] >= 2 * _SMALLEST_FLOOR and clear and level < top:
            decks.append(level)
    return sorted(decks)
