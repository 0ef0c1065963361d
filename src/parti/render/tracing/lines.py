"""Where a draughtsman would draw a line: at steps in depth, creases and changes of material."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from parti.render.tracing.lanes import Floats

if TYPE_CHECKING:
    from parti.render.tracing.survey import Maps

FOLIAGE = ("leaf", "petal", "stem")
"""The materials that are drawn as masses, since a line round every leaf would be a scribble."""
_FARTHEST = 1e4  # metres: where the sky is taken to be


def find_lines(seen: "Maps") -> Floats:
    """Each pixel's weight of line, from 0 to 1: heaviest round silhouettes, lightest along creases."""
    leafy, nearness = seen.made_of(*FOLIAGE), nearness_of(seen)
    masses, faces = _foliage_masses(leafy, nearness)
    nearest_leaf = _greatest_around(np.where(leafy | masses, np.maximum(nearness, faces), np.float32(0)))
    nearest_solid = _greatest_around(np.where(leafy | masses, np.float32(0), nearness))
    outlines = np.float32(0.5) * (steps(np.where(masses, faces, nearness), 0.035) > 0)
    return np.where(
        nearest_solid > nearest_leaf, np.maximum(steps(nearness, 0.002), _creases(seen)), outlines
    )


def nearness_of(seen: "Maps") -> Floats:
    """Inverse depth, which changes evenly across any plane."""
    return np.asarray(1 / seen.depth.clip(1e-3, _FARTHEST), np.float32)


def steps(nearness: Floats, least: float) -> Floats:
    """0.4 to 1 where depth jumps by more than the share `least`, beyond what a slope accounts for."""
    jumps = np.zeros_like(nearness)
    for values, found in ((nearness, jumps), (nearness.T, jumps.T)):
        slopes = np.diff(values, axis=0)
        bends = np.abs(np.diff(slopes, axis=0))
        jump = np.minimum(np.minimum(bends[:-1], bends[1:]), np.abs(slopes[1:-1]))
        np.maximum(found[1:-2], jump / np.maximum(values[1:-2], values[2:-1]), out=found[1:-2])
    return np.where(jumps > least, np.minimum(0.4 + 0.15 * np.log(jumps / least + 1e-9), 1), 0)


def _creases(seen: "Maps") -> Floats:
    """0.35 where a surface folds by more than 40°, or changes its material."""
    found = np.zeros(seen.depth.shape, bool)
    for order in ((0, 1), (1, 0)):
        normals, materials = seen.normals.transpose(*order, 2), seen.materials.transpose(order)
        folded = (np.einsum("ijk,ijk->ij", normals[:-1], normals[1:]) < 0.77) & (materials[1:] >= 0)
        found.transpose(order)[:-1] |= folded | (materials[:-1] != materials[1:])
    return found * np.float32(0.35)


def _foliage_masses(leafy: NDArray[np.bool_], nearness: Floats) -> tuple[NDArray[np.bool_], Floats]:
    """Where leaves are thick enough to be seen as one mass, and how near its face is."""
    import cv2

    reach = 2 * round(leafy.shape[1] / 500) + 1
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach))
    closed = cv2.morphologyEx(np.where(leafy, nearness, np.float32(0)), cv2.MORPH_CLOSE, brush)
    face = np.asarray(cv2.medianBlur(cv2.morphologyEx(closed, cv2.MORPH_OPEN, brush), 5), np.float32)
    return (face > 0) & (leafy | (face > nearness)), face


def _greatest_around(values: Floats) -> Floats:
    import cv2

    return np.asarray(cv2.dilate(values, np.ones((3, 3), np.uint8)))
