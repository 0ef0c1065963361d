"""The cutaway axonometric: the building cut back in terraces, so that every storey shows its plan."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from parti.buildings.blocks import block_surface
from parti.buildings.meshing import FULL_CORE
from parti.buildings.volume import CIRCULATION, EMPTY, FLOOR, MODEL_COLOURS, WALL, Labels, Volume
from parti.geometry.scene import Mesh, Scene
from parti.render.camera import Camera
from parti.render.picture import render
from parti.render.style import Style

CUT_HEIGHT = 1.2  # metres above a floor, as for a plan
POCHE = (62, 58, 56)
_CUT = len(MODEL_COLOURS)
_COLOURS = np.vstack([MODEL_COLOURS, POCHE]).astype(np.uint8)
_MOST_TERRACES = 4


def cutaway(volume: Volume, levels: Sequence[int], size: tuple[int, int] = (1200, 900)) -> Image.Image:
    """The picture, from the side on which the stairs are best seen."""
    labels = _facing_stairs(volume.labels)
    cut = _terraced(labels, [level + volume.voxels(CUT_HEIGHT) for level in levels])
    vertices, faces, face_labels = block_surface(cut, FULL_CORE)
    # Only the top of a cut voxel is the cut; its sides are still the wall's.
    corners = vertices[faces]
    sides = (face_labels == _CUT) & (np.ptp(corners[:, :, 2], axis=1) > 0)
    face_labels[sides] = WALL
    mesh = Mesh(vertices * volume.pitch, faces, face_colours=_COLOURS[face_labels])
    return render(Scene([mesh]), size, Camera(38.0, 38.0, perspective=False), Style(lines=True))


def _facing_stairs(labels: Labels) -> Labels:
    """A turned copy whose long side lies along x."""
    turned = np.rot90(labels) if labels.shape[1] > labels.shape[0] else labels
    stairs = np.flatnonzero((turned == CIRCULATION).any(axis=(1, 2)))
    return np.array(
        np.rot90(turned, 2) if len(stairs) and stairs.mean() < len(turned) / 2 else turned, order="C"
    )


def _terraced(labels: Labels, cuts: list[int]) -> Labels:
    """Cut lower and lower towards the camera. The far end keeps its roof."""
    nx, _, nz = labels.shape
    cuts = [cut for cut in cuts if cut < nz] or [max(1, nz * 3 // 5)]
    if len(cuts) > _MOST_TERRACES:
        cuts = [cuts[round(index)] for index in np.linspace(0, len(cuts) - 1, _MOST_TERRACES)]
    # Terraces share out what is built, so that outlying parts do not take one for themselves.
    built = np.cumsum(labels[:, :, cuts[0] - 1 :].any(axis=2).sum(axis=1))
    shares = np.linspace(0.18, 1, len(cuts) + 1)[:-1]
    for start, cut in zip(np.searchsorted(built, shares * built[-1]), reversed(cuts), strict=True):
        part = labels[min(start, nx - 1) :]
        solid = np.isin(part[:, :, cut - 1], (WALL, FLOOR)) & (part[:, :, cut] != EMPTY)
        part[:, :, cut:] = EMPTY
        part[:, :, cut - 1][solid] = _CUT
    return labels
