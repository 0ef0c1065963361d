"""Turning a building to its main axes."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parti.geometry.samples import Samples, sample
from parti.geometry.scene import Scene
from parti.geometry.transform import bounds, transformed

FAR_METRES = 1000.0
"""Beyond this distance from the origin, single precision no longer holds a tenth of a millimetre."""
LEAST_SHARE = 0.12
"""The share of the walls that must agree on a direction, or the building has no main axes."""


def to_main_axes(scene: Scene) -> Scene:
    """Turn a scene about z, by at most 45°, until most walls run along x and y, and bring it home."""
    angle = main_angle(sample(scene))
    turn = unturning(angle)
    low, high = bounds(scene)
    centre = np.array([*(low + high)[:2] / 2, 0]).round()
    away = np.array([*centre[:2], low[2].round()])
    far = np.abs(away) > FAR_METRES
    home = np.where([far[:2].any(), far[:2].any(), far[2]], away, 0)
    notes = list(scene.notes)
    if angle:
        way = "clockwise" if angle > 0 else "anticlockwise"
        notes.append(f"Turned {abs(np.degrees(angle)):.2f}° {way} to the building's main axes.")
    if home.any():
        notes.append("Moved the point ({:.0f}, {:.0f}, {:.0f}) m to the origin.".format(*home))
    return replace(transformed(scene, turn, centre - turn @ centre - home), notes=notes)


def unturning(angle: float) -> NDArray[np.float64]:
    """The (3, 3) turn about z that brings the direction `angle` onto x."""
    cosine, sine = np.cos(angle), np.sin(angle)
    return np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])


def main_angle(samples: Samples) -> float:
    """The direction of most walls, from -45° to 45° in radians; 0 if they run along the axes or every way."""
    upright = np.abs(samples.normals[:, 2]) < 0.2
    if not upright.any():
        return 0.0
    angles = np.degrees(np.arctan2(samples.normals[upright, 1], samples.normals[upright, 0]))
    reach = 3.0 if samples.scanned else 0.5

    def away_from(direction: float) -> NDArray[np.float64]:
        return np.asarray((angles - direction + 45) % 90 - 45)

    counts = np.bincount((angles * 4).round().astype(int) % 360, minlength=360)
    nearby = sum(np.roll(counts, step) for step in range(-int(reach * 4), int(reach * 4) + 1))
    best = float(np.argmax(nearby + counts / 2)) / 4
    for _ in range(4):
        offsets = away_from(best)
        best += float(np.median(offsets[np.abs(offsets) <= reach + 0.25]))
    agreeing, square = ((np.abs(away_from(direction)) <= reach).mean() for direction in (best, 0.0))
    best = (best + 45) % 90 - 45
    already = abs(best) < 0.005 or (abs(best) > reach and square > 0.9 * agreeing)
    return 0.0 if already or agreeing < LEAST_SHARE + 2 * reach / 90 else float(np.radians(best))
