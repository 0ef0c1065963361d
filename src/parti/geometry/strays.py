"""Leaving out what lies far from everything else: stray scan points and lost objects."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parti.geometry.samples import Samples, percentiles, some_points
from parti.geometry.scene import Cloud, Scene
from parti.geometry.transform import mesh_boxes

FAR_DIAGONALS = 3.0
"""An object this many times the model's diagonal away from it is stray."""
CELL_METRES = 0.3
"""Scanned points about this close belong together."""
MOST_CELLS = 8_000_000
LEAST_SHARE = 0.01
"""A separate patch of a scan is kept if it has this share of the points, or three times that of the cells."""
_BATCH = 2_000_000


def without_stray_objects(scene: Scene, samples: Samples) -> Scene:
    """One bolt left at the origin of a map grid would stretch a building over a continent."""
    if len(scene.meshes) < 2 or samples.scanned:
        return scene
    low, high = samples.core()
    boxes = mesh_boxes(scene)
    away = np.maximum(boxes[:, 0] - high, low - boxes[:, 1]).max(axis=1)
    far = away > FAR_DIAGONALS * np.linalg.norm(high - low)
    if not far.any():
        return scene
    meshes = [mesh for mesh, stray in zip(scene.meshes, far, strict=True) if not stray]
    return replace(
        scene, meshes=meshes, notes=[*scene.notes, f"Left out stray objects far away ({far.sum()})."]
    )


def without_stray_points(scene: Scene) -> Scene:
    """Drop specks, and small patches outside the rest, such as what was seen through a window. In metres."""
    from scipy import ndimage

    total = sum(len(cloud.points) for cloud in scene.clouds)
    if total < 1000:
        return scene
    few = some_points(scene.clouds)
    low, high = percentiles(few, 0.5)
    margin = np.linalg.norm(high - low)
    low, high = (
        np.maximum(low - margin, few.min(axis=0) - margin / 8),
        np.minimum(high + margin, few.max(axis=0) + margin / 8),
    )
    pitch = max(CELL_METRES, float(np.prod(high - low) / MOST_CELLS) ** (1 / 3), (high - low).max() / 2000)
    while True:  # a sparse scan needs larger cells
        shape = ((high - low) // pitch).astype(int) + 3  # the outermost cells gather all that lies beyond
        cells = [_cells(cloud, low, pitch, shape) for cloud in scene.clouds]
        counts = np.zeros(shape.prod(), np.int64)
        for own in cells:
            for start in range(0, len(own), _BATCH):
                counts += np.bincount(own[start : start + _BATCH], minlength=len(counts))
        if counts[counts >= 3].sum() >= 0.9 * total:
            break
        pitch *= 1.5
    occupied = np.pad(counts.reshape(shape)[1:-1, 1:-1, 1:-1] > 0, 1)
    patches, _ = ndimage.label(occupied, np.ones((3, 3, 3)))
    points, sizes = np.bincount(patches.ravel(), counts), np.bincount(patches.ravel())
    large = (points >= LEAST_SHARE * total) | (sizes >= 3 * LEAST_SHARE * occupied.sum())
    large[0] = False
    if not large.any():
        return scene
    kept = large[patches]
    (within,) = ndimage.find_objects(kept.view(np.uint8))
    kept[within] |= (points >= 5)[patches[within]]  # furniture stands free, inside the rest
    kept = (kept & occupied).ravel()
    if not (strays := int(counts[~kept].sum())):
        return scene
    clouds = [cloud.only(kept[own]) for cloud, own in zip(scene.clouds, cells, strict=True)]
    note = f"Left out stray points ({strays:,} of {total:,})."
    return replace(scene, clouds=[cloud for cloud in clouds if len(cloud.points)], notes=[*scene.notes, note])


def _cells(
    cloud: Cloud, low: NDArray[np.float64], pitch: float, shape: NDArray[np.intp]
) -> NDArray[np.int32]:
    """Each point's cell in a flattened grid."""
    cells = np.zeros(len(cloud.points), np.int32)
    for start in range(0, len(cells), _BATCH):
        own = cells[start : start + _BATCH]
        for axis, column in enumerate(cloud.points[start : start + _BATCH].T):
            steps = (column - float(low[axis] - cloud.offset[axis] - pitch)) / float(pitch)
            own *= int(shape[axis])
            own += steps.clip(0, int(shape[axis]) - 1, out=steps).astype(np.int32)
    return cells
