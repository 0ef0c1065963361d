"""The buildings paper's label analysis, as numbers: how far walls, ceilings and stairs blend."""

from dataclasses import replace

import numpy as np

from parti.buildings.names import UNSURE
from parti.buildings.volume import CIRCULATION, FLOOR, OTHER, WALL, Volume
from parti.buildings.voxel_labels import label_voxels

_ELEMENTS = {"wall": WALL, "floor": FLOOR, "stair": CIRCULATION}


def blending(volume: Volume) -> dict[str, float]:
    """Each element's share and blend, and the shares that are dithered and hybrid. Nothing without labels.

    An element's blend is the share of its voxels' neighbours, among the three elements, that are of another.
    A voxel is dithered if more of them are of another than of its own. A wall is hybrid if it has the shape
    of a floor, and a floor if it has the shape of a wall.
    """
    labels = np.where(volume.labels == OTHER, 0, volume.labels)
    padded = np.pad(labels, 1).ravel()
    places = np.flatnonzero(padded > 0)
    if not len(places):
        return {}
    own, (_, ny, nz) = padded[places], np.add(labels.shape, 2)
    around = np.array([padded[places + way * stride] for stride in (1, nz, ny * nz) for way in (1, -1)])
    alike, unlike = (around == own).sum(axis=0), ((around != own) & (around > 0)).sum(axis=0)
    figures = {"dithered": np.mean(unlike > alike)}
    for name, label in _ELEMENTS.items():
        figures[f"{name}_share"] = np.mean(here := own == label)
        if neighbours := (alike + unlike)[here].sum():
            figures[f"{name}_blend"] = unlike[here].sum() / neighbours
    shapes = replace(volume, labels=(volume.labels > 0) * np.uint8(UNSURE))
    label_voxels(shapes)
    swapped = ((labels == WALL) & (shapes.labels == FLOOR)) | ((labels == FLOOR) & (shapes.labels == WALL))
    figures["hybrid"] = swapped.sum() / len(places)
    return {name: float(value) for name, value in figures.items()}
