"""Moving whole scenes, and their bounds."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parti.geometry.scene import Cloud, Scene


def transformed(scene: Scene, linear: NDArray[np.float64], shift: NDArray[np.float64] | None = None) -> Scene:
    """The scene under a (3, 3) turn and uniform scale, and then a shift."""
    shift = np.zeros(3) if shift is None else shift
    if not shift.any() and (linear == np.eye(3)).all():
        return replace(scene, notes=list(scene.notes))
    scale = float(np.linalg.norm(linear[0]))

    def moved(points: NDArray[np.float64]) -> NDArray[np.float64]:
        result: NDArray[np.float64] = points @ linear.T
        result += shift
        return result

    def moved_cloud(cloud: Cloud) -> Cloud:
        x, y, z = moved(np.array(cloud.offset)).tolist()
        still = (linear == np.eye(3)).all()
        points = cloud.points if still else cloud.points @ linear.T.astype(np.float32)
        return replace(cloud, points=points, offset=(x, y, z))

    return replace(
        scene,
        meshes=[replace(mesh, vertices=moved(mesh.vertices)) for mesh in scene.meshes],
        bars=[
            replace(bars, joints=moved(bars.joints), radii=None if bars.radii is None else bars.radii * scale)
            for bars in scene.bars
        ],
        clouds=[moved_cloud(cloud) for cloud in scene.clouds],
        notes=list(scene.notes),
    )


def box(points: NDArray[np.floating]) -> NDArray[np.float64]:
    """The (2, 3) lowest and highest coordinates of (n, 3) points."""
    columns = points.T  # reducing each column alone is many times faster than along axis 0
    return np.array([[column.min() for column in columns], [column.max() for column in columns]], np.float64)


def mesh_boxes(scene: Scene) -> NDArray[np.float64]:
    """The (n, 2, 3) boxes of a scene's meshes."""
    counts = [len(mesh.vertices) for mesh in scene.meshes]
    if not counts or sum(counts) > 2000 * len(counts):
        return np.array([box(mesh.vertices) for mesh in scene.meshes]).reshape(-1, 2, 3)
    vertices, starts = np.concatenate([mesh.vertices for mesh in scene.meshes]), np.cumsum([0, *counts[:-1]])
    return np.stack([np.minimum.reduceat(vertices, starts), np.maximum.reduceat(vertices, starts)], axis=1)


def bounds(scene: Scene) -> NDArray[np.float64]:
    """The (2, 3) box of a scene's meshes and scans or, if it has neither, of its bars."""
    boxes = [*mesh_boxes(scene), *(box(cloud.points) + cloud.offset for cloud in scene.clouds)]
    return box(np.concatenate(boxes or [bars.joints for bars in scene.bars]))
