"""Points spread evenly over a scene's surfaces, from which its axes and unit are judged."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parti.geometry.scene import Cloud, Mesh, Scene

MOST_FACES = 100_000
MOST_POINTS = 100_000


@dataclass(frozen=True, eq=False)
class Samples:
    """Each stands for about the same area."""

    points: NDArray[np.float64]  # (n, 3)
    normals: NDArray[np.float64]  # (n, 3), of either sign
    scanned: bool = False


def sample(scene: Scene, count: int = 8000) -> Samples:
    """Samples of a scene's meshes or scans, whichever has more to it. They do not vary from run to run."""
    if sum(len(cloud.points) for cloud in scene.clouds) > sum(len(mesh.faces) for mesh in scene.meshes):
        return _of_clouds(scene.clouds, count)
    return _of_meshes(scene.meshes, count)


def _of_meshes(meshes: list[Mesh], count: int) -> Samples:
    random = np.random.default_rng(0)
    most = max(MOST_FACES // max(len(meshes), 1), 200)
    corners, weights = [np.empty((0, 3, 3))], [0.0]
    for mesh in meshes:
        faces = (
            mesh.faces if len(mesh.faces) <= most else mesh.faces[random.integers(len(mesh.faces), size=most)]
        )
        corners.append(mesh.vertices[faces])
        weights.append(len(mesh.faces) / max(len(faces), 1))
    triangles = np.concatenate(corners)
    sides = triangles[:, 1:] - triangles[:, :1]
    normals = np.cross(sides[:, 0], sides[:, 1])
    areas = np.sqrt(np.einsum("ij,ij->i", normals, normals))
    running = np.cumsum(areas * np.repeat(weights, [len(part) for part in corners]))
    if not areas.any():
        return Samples(np.empty((0, 3)), np.empty((0, 3)))
    chosen = np.searchsorted(running, (np.arange(count) + 0.5) / count * running[-1])
    shares = random.random((count, 2))
    shares = np.where(shares.sum(axis=1, keepdims=True) > 1, 1 - shares, shares)
    points = triangles[chosen, 0] + np.einsum("ij,ijk->ik", shares, sides[chosen])
    return Samples(points, normals[chosen] / areas[chosen, None])


def _of_clouds(clouds: list[Cloud], count: int) -> Samples:
    """A plane fitted to the points of each cell of a grid, where they do lie in a plane."""
    random = np.random.default_rng(0)
    share = min(MOST_POINTS / sum(len(cloud.points) for cloud in clouds), 1.0)
    points = np.concatenate(
        [
            cloud.points[random.choice(len(cloud.points), int(share * len(cloud.points)), replace=False)]
            + np.array(cloud.offset)
            for cloud in clouds
        ]
    )
    size = float(np.linalg.norm(np.ptp(np.percentile(points, [2, 98], axis=0), axis=0)))
    pitch = max(size, 1e-9) / 200
    while True:  # coarsen until a usual cell holds enough points for a plane
        cells = np.floor((points - np.median(points[:999], axis=0)) / pitch).clip(-1e5, 1e5).astype(np.int64)
        _, cell, members = np.unique(cells @ [1 << 40, 1 << 20, 1], return_inverse=True, return_counts=True)
        if len(members) <= 8 or (len(members) <= count and np.median(members) >= 8):
            break
        pitch *= 1.4
    centres = np.stack([np.bincount(cell, column) for column in points.T], axis=1) / members[:, None]
    offsets = (points - centres[cell]).T
    spread = np.array([[np.bincount(cell, first * second) for first in offsets] for second in offsets]).T
    variances, directions = np.linalg.eigh(spread)
    flat = (
        (members >= 6)
        & (variances[:, 0] < 0.1 * variances[:, 1])
        & (variances[:, 1] > 0.05 * variances[:, 2])
    )
    return Samples(centres[flat], directions[flat, :, 0], scanned=True)
