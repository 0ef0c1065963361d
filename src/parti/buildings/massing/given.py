"""The user's own footprint or massing model, as voxels."""

from contextlib import suppress
from itertools import pairwise

import numpy as np
import shapely
from scipy import ndimage

from parti.buildings.massing.derived import with_massing
from parti.buildings.massing.massing import HEADROOM, MARGIN, PITCH, Massing, inner, tops
from parti.buildings.volume import Floats, Mask, Volume
from parti.errors import PartiError

_USUAL_STOREY, _LOWEST_STOREY = 15.5, 14
_SMALLEST_FLOOR = 150  # voxels
_NARROWEST = 14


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
    grounded = np.pad(surface, ((0, 0), (0, 0), (1, 0)), constant_values=True)
    solid = ndimage.binary_fill_holes(grounded)[:, :, 1:]
    if solid.sum() < 0.6 * tops(surface).sum():  # perhaps a whole building, which leaks through its doors
        with suppress(PartiError):
            indoors = ndimage.grey_closing(np.pad(with_massing(shell)[1].mass, 4), (9, 9, 9))
            edge = MARGIN + 4
            solid = max(solid, indoors[edge:-edge, edge:-edge, 5 : 5 + solid.shape[2]], key=np.count_nonzero)
    if shell.conservative:  # both faces of each side have claimed a voxel, where one is due
        solid = solid[1:, 1:, 1:] & solid[:-1, :-1, :-1] & solid[1:, :-1, 1:] & solid[:-1, 1:, :-1]
    pieces = ndimage.label(solid)[0]
    roomy = ndimage.minimum_filter(solid, (_NARROWEST, _NARROWEST, HEADROOM), mode="constant")
    if not roomy.any():
        raise PartiError(
            "It encloses no space large enough for a room. Give closed solids, and --unit if needed."
        )
    kept = np.isin(pieces, np.unique(pieces[roomy])).view(np.uint8)
    trimmed = Volume(kept, PITCH, shell.origin + shell.conservative * PITCH / 2).trimmed()
    return trimmed.labels > 0, trimmed.origin


def with_storeys(solid: Mask, storeys: int | None = None) -> Massing:
    """A solid's massing: with even storeys if their number is given, else with floors at its terraces."""
    mass = np.pad(solid, ((MARGIN, MARGIN), (MARGIN, MARGIN), (0, MARGIN)))
    top = _top(mass)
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


def _top(mass: Mask) -> int:
    """Where the highest storey ends: at the main roof or its eaves, or higher if there is room for attics."""
    areas = np.pad(mass.sum(axis=(0, 1)), (0, _LOWEST_STOREY + HEADROOM))
    top = int(np.flatnonzero(areas >= min(_SMALLEST_FLOOR, areas.max()))[-1]) + 1
    while top > _LOWEST_STOREY + 1 and areas[top - 1] < 0.97 * areas[top - _LOWEST_STOREY]:
        top -= 1
    while areas[top + HEADROOM] >= max(0.45 * areas[top], 2 * _SMALLEST_FLOOR):
        top += _LOWEST_STOREY + 1
    return top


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
