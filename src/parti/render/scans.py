"""Scanned points as small tiles that lie along the scanned surface, so that they take light like one."""

import numpy as np
from numpy.typing import NDArray

from parti.geometry.scene import Cloud, Mesh
from parti.geometry.tubes import square_to

_TILES = 120_000
_SAMPLE = 1_500_000
_NEIGHBOURS = 14


def scan_mesh(cloud: Cloud, share: float) -> Mesh | None:
    """Tiles for an even thinning of the cloud, without its strays. `share` is its part of all the tiles."""
    from scipy.spatial import KDTree

    chosen = np.arange(len(cloud.points))[:: max(1, int(len(cloud.points) / (share * _SAMPLE)))]
    chosen = chosen[np.isfinite(cloud.points[chosen]).all(axis=1)]
    if not len(chosen):
        return None
    points = cloud.points[chosen].astype(np.float64)
    low, high = np.quantile(points[:: len(points) // 50_000 + 1], [0.005, 0.995], axis=0)
    size = (high - low).max()
    if size == 0:
        return None
    near = (np.abs(points - (low + high) / 2) <= (high - low) / 2 + 0.15 * size).all(axis=1)
    kept, pitch = _thin(points[near] - low + size, size / 450, max(1000, int(share * _TILES)))
    chosen, points = chosen[near][kept], points[near][kept]

    distances, neighbours = KDTree(points, balanced_tree=False).query(
        points, range(1, min(_NEIGHBOURS, len(points)) + 1)
    )
    patches = points[neighbours]
    middles = patches.mean(axis=1)
    patches -= middles[:, None]
    normals = np.linalg.eigh(patches.transpose(0, 2, 1) @ patches)[1][:, :, 0]
    points -= normals * ((points - middles) * normals).sum(axis=1, keepdims=True)  # smooths the noise
    spacing = distances[:, -1:]
    half = np.clip(0.48 * spacing, 0.6 * pitch, max(min(np.median(spacing), size / 50), 0.6 * pitch))
    across, along = (half * side for side in square_to(normals))
    corners = np.stack([across + along, along - across, -across - along, across - along], axis=1)
    faces = np.arange(0, 4 * len(points), 4)[:, None, None] + np.array([[0, 1, 2], [0, 2, 3]])
    return Mesh(
        (points[:, None] + corners).reshape(-1, 3) + cloud.offset,
        faces.reshape(-1, 3).astype(np.int32),
        colour=(0.88, 0.87, 0.85, 1.0),
        face_colours=None if cloud.point_colours is None else cloud.point_colours[chosen].repeat(2, axis=0),
    )


def _thin(points: NDArray[np.float64], pitch: float, most: int) -> tuple[NDArray[np.intp], float]:
    """One point in each cell of a grid, and the grid's pitch, widened until at most `most` are left."""
    kept = np.arange(len(points))
    while True:
        cells = (points[kept] / pitch).astype(np.int64)
        kept = kept[np.unique(cells[:, 0] << 40 | cells[:, 1] << 20 | cells[:, 2], return_index=True)[1]]
        if len(kept) <= most:
            return kept, pitch
        pitch *= max(1.1, (len(kept) / most) ** 0.5)
