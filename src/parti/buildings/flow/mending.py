"""The clean-up after sampling: litter goes, cracks close, and a room that has no door gets one."""

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from parti.buildings.evaluation.surfaces import opened
from parti.buildings.massing.massing import DOOR_HEIGHT, DOOR_WIDTH, FOOT, ROOF, WELL, Box, Massing
from parti.buildings.massing.partings import partings
from parti.buildings.volume import EMPTY, FLOOR, OTHER, WALL, Labels, Mask

_SHORTEST = 4  # voxels; material that is in no straight line this long is litter
_SMALLEST_PIECE = 400
_WIDEST_CRACK = 2
_SMALLEST_ROOM = 30
_THICKEST_WALL = 3


def mended(labels: Labels, massing: Massing, kept: Mask | None = None) -> Labels:
    """Stairs and roofs, whose steps would pass for litter, are left alone. So is what must be `kept`."""
    guide, result = massing.guide(), labels.copy()
    plain = ~np.isin(guide, (ROOF, WELL, FOOT))
    material = labels > 0
    result[plain & ~np.logical_or.reduce([opened(material, {axis: _SHORTEST}) for axis in range(3)])] = EMPTY
    _close_cracks(result, guide < WELL)
    for level in massing.levels:
        _join_rooms(result, massing, level, kept)
    if kept is not None:
        result[kept] = labels[kept]
    pieces = ndimage.label(result)[0]
    loose = (np.bincount(pieces.ravel()) < _SMALLEST_PIECE)[pieces]
    result[loose if kept is None else loose & ~kept] = EMPTY
    return result


def _close_cracks(labels: Labels, allowed: Mask) -> None:
    """Air too narrow to be a window or a door takes the label that is commonest around it."""
    padded = np.pad(labels, _WIDEST_CRACK)
    air, within = padded == EMPTY, (slice(_WIDEST_CRACK, -_WIDEST_CRACK),) * 3
    cracks = (air & ~opened(air, dict.fromkeys(range(3), _WIDEST_CRACK + 1)))[within] & allowed
    places = np.argwhere(cracks)
    around = padded[*(places[:, None] + _WIDEST_CRACK - 1 + np.argwhere(np.ones((3, 3, 3)))).T]
    kinds = np.array([WALL, FLOOR, OTHER], np.uint8)
    labels[cracks] = kinds[(around == kinds[:, None, None]).sum(axis=1).argmax(axis=0)]


def _join_rooms(labels: Labels, massing: Massing, level: int, kept: Mask | None) -> None:
    """As few doors as join a storey's rooms and the street, each where its wall is most open."""
    storey = labels[:, :, level : level + DOOR_HEIGHT]
    floor = labels[:, :, level - 1] == FLOOR
    outside = ~massing.mass[:, :, level] & (level == massing.levels[0])
    free = (floor | outside) & ~storey[:, :, : DOOR_HEIGHT - 1].any(axis=2)
    rooms = ndimage.label(opened(free, {0: 3, 1: 3}))[0]
    rooms[(np.bincount(rooms.ravel()) < _SMALLEST_ROOM)[rooms]] = 0
    walls = (floor | outside) & (rooms == 0) & np.isin(storey, (EMPTY, WALL, OTHER)).all(axis=2)
    if kept is not None:
        walls &= ~kept[:, :, level : level + DOOR_HEIGHT].any(axis=2)
    solid, doors = np.count_nonzero(storey, axis=2), []
    for thickness in range(1, _THICKEST_WALL + 1):
        for axis, run, pair in partings(rooms, walls, thickness):
            wall = (solid.T if axis else solid)[run.x + 1 : run.x + 1 + thickness, run.start : run.stop]
            costs = np.convolve(wall.sum(axis=0), np.ones(DOOR_WIDTH), "valid")
            costs += 0.01 * np.abs(np.arange(len(costs)) - 1)  # beside a corner, and not in it
            start, across = run.start + int(costs.argmin()), (run.x + 1, run.x + 1 + thickness)
            along = start, start + DOOR_WIDTH
            doors.append((costs.min(), pair, Box(*along, *across) if axis else Box(*across, *along)))
    joined = DisjointSet(range(rooms.max() + 1))
    for _, pair, door in sorted(doors):
        if joined.merge(*pair):
            storey[door.cells] = EMPTY
