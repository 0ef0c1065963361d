"""Placing copies of a prototype, and turning them back into plain meshes."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parti.geometry.scene import Instances, Mesh, Scene


def placements(positions: ArrayLike, turns: ArrayLike = 0.0, scales: ArrayLike = 1.0) -> NDArray[np.float64]:
    """Transforms, (n, 4, 4), that scale, turn anticlockwise about z by degrees, then move to `positions`.

    `scales` is one number, one for each copy, or (n, 3) for each copy and axis.
    """
    places = np.asarray(positions, float).reshape(-1, 3)
    angles, sizes = np.radians(np.asarray(turns, float)), np.asarray(scales, float)
    transforms = np.tile(np.eye(4), (len(places), 1, 1))
    transforms[:, 0, 0] = transforms[:, 1, 1] = np.cos(angles)
    transforms[:, 1, 0], transforms[:, 0, 1] = np.sin(angles), -np.sin(angles)
    transforms[:, :3, :3] *= sizes[:, None] if sizes.ndim == 2 else sizes.reshape(-1, 1, 1)
    transforms[:, :3, 3] = places
    return transforms


def flattened(scene: Scene) -> Scene:
    """The scene with one plain mesh for each part of each set of instances. Tints are dropped."""
    copies = [copies_of(part, group) for group in scene.instances for part in group.parts]
    return replace(scene, meshes=scene.meshes + copies, instances=[])


def smooth_normals(vertices: NDArray[np.float64], faces: NDArray[np.int32]) -> NDArray[np.float64]:
    """For each vertex, the mean normal of its faces, weighted by area. The faces must be wound alike."""
    first = vertices[faces[:, 0]]
    areas = np.cross(vertices[faces[:, 1]] - first, vertices[faces[:, 2]] - first)
    sums = np.stack([np.bincount(faces.ravel(), axis.repeat(3), len(vertices)) for axis in areas.T], axis=1)
    lengths = np.linalg.norm(sums, axis=1, keepdims=True)
    return np.where(lengths > 0, sums / np.maximum(lengths, 1e-300), [0.0, 0.0, 1.0])


def turns_and_stretches(linear: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
    """Matrices, (n, 3, 3), as a turn × a stretch along the axes × a turn. Without shear the last is none."""
    turns, stretches, first_turns = np.linalg.svd(linear)
    lengths = np.linalg.norm(linear, axis=1)
    axes = linear / lengths.clip(1e-300)[:, None]
    square = abs(axes.transpose(0, 2, 1) @ axes - np.eye(3)).max(axis=(1, 2)) < 1e-6
    turns[square], stretches[square], first_turns[square] = axes[square], lengths[square], np.eye(3)
    for columns in (turns, first_turns.transpose(0, 2, 1)):  # a mirror belongs in the stretch
        signs = np.sign(np.linalg.det(columns))
        columns[..., 0] *= signs[:, None]
        stretches[:, 0] *= signs
    return turns, stretches, first_turns


def copies_of(part: Mesh, group: Instances) -> Mesh:
    """One mesh that holds every copy of a part."""
    linear, count = group.transforms[:, :3, :3], len(group.transforms)
    vertices = part.vertices @ linear.transpose(0, 2, 1) + group.transforms[:, None, :3, 3]
    faces = part.faces + (np.arange(count, dtype=np.int32) * len(part.vertices))[:, None, None]
    mirrored = np.linalg.det(linear) < 0
    faces[mirrored] = faces[mirrored, :, ::-1]
    normals = None
    if part.normals is not None:
        normals = (part.normals @ np.linalg.pinv(linear)).reshape(-1, 3)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-300)
    return replace(
        part,
        vertices=vertices.reshape(-1, 3),
        faces=faces.reshape(-1, 3),
        face_colours=None if part.face_colours is None else np.tile(part.face_colours, (count, 1)),
        normals=normals,
        name=part.name or group.name,
        label=group.label or part.label,
    )
