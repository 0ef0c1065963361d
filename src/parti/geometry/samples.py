"""Points spread evenly over a scene's surfaces, from which its axes and unit are judged."""

from dataclasses import dataclass, field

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
    area: float = 0.0  # of all the meshes; 0 for a scan
    owners: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))  # each one's mesh
    # In a scan: a point from every small cell, since a slab seen from both sides fits no plane.
    scatter: NDArray[np.float64] = field(default_factory=lambda: np.empty((0, 3)))

    @property
    def scanned(self) -> bool:
        return not self.area

    def core(self) -> NDArray[np.float64]:
        """The (2, 3) box that holds all but the outermost samples."""
        return percentiles(self.points, 1.0)

    def turned(self, turn: NDArray[np.float64]) -> "Samples":
        return Samples(
            self.points @ turn.T, self.normals @ turn.T, self.area, self.owners, self.scatter @ turn.T
        )


def percentiles(points: NDArray[np.floating], percent: float) -> NDArray[np.float64]:
    """The (2, 3) box that leaves out `percent` of (n, 3) points on each side."""
    skipped = int(len(points) * percent / 100)
    return np.sort(points.T, axis=1)[:, [skipped, -1 - skipped]].T.astype(np.float64)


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
    owners = np.searchsorted(np.cumsum([len(part) for part in corners[1:]]), chosen, side="right")
    return Samples(points, normals[chosen] / areas[chosen, None], float(running[-1]) / 2, owners)


def some_points(clouds: list[Cloud]) -> NDArray[np.float64]:
    """A random choice of at most `MOST_POINTS` of a scan's points, in place."""
    random = np.random.default_rng(0)
    share = min(MOST_POINTS / sum(len(cloud.points) for cloud in clouds), 1.0)
    picked = []
    for cloud in clouds:
        rows = random.choice(len(cloud.points), int(np.ceil(share * len(cloud.points))), replace=False)
        picked.append(cloud.points[rows] + np.array(cloud.offset))
    return np.concatenate(picked)


def _of_clouds(clouds: list[Cloud], count: int) -> Samples:
    """A plane fitted to the points of each cell of a grid, where they do lie in a plane."""
    points = some_points(clouds)
    size = float(np.linalg.norm(np.ptp(percentiles(points, 2), axis=0)))
    pitch = max(size, 1e-9) / 200
    scatter = points[np.unique(_cell_numbers(points, pitch), return_index=True)[1]]
    while True:  # coarsen until a usual cell holds enough points for a plane
        _, cell, members = np.unique(_cell_numbers(points, pitch), return_inverse=True, return_counts=True)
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
    return Samples(centres[flat], directions[flat, :, 0], scatter=scatter)


def _cell_numbers(points: NDArray[np.float64], pitch: float) -> NDArray[np.int64]:
    cells = np.floor((points - np.median(points[:999], axis=0)) / pitch).clip(-1e5, 1e5).astype(np.int64)
    return np.asarray(cells @ [1 << 40, 1 << 20, 1])
