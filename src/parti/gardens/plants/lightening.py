"""A garden with a tenth of its triangles, for 3D files."""

from dataclasses import replace

import numpy as np

from parti.gardens.plants.planting import SPECIES
from parti.gardens.plants.shapes import BLADES, FINE, loose_blades
from parti.geometry.instances import smooth_normals
from parti.geometry.scene import Instances, Mesh, Scene
from parti.geometry.write_parts import face_colours

_FACES_A_METRE = 80  # for each part of a plant, by the plant's height and width together
_ROCK_GRAIN = 0.17  # metres
_MOST_ROCK_FACES = 1000


def lightened(scene: Scene) -> Scene:
    """Crowns keep their shape and most of their cover, with fewer and larger leaves. Rocks are coarser."""
    light: dict[tuple[Mesh, ...], tuple[Mesh, ...]] = {}
    for group in scene.instances:
        if len(group.transforms) and group.parts not in light:
            light[group.parts] = tuple(_lighter(part, group) for part in group.parts)
    return replace(
        scene, instances=[replace(group, parts=light.get(group.parts, ())) for group in scene.instances]
    )


def _lighter(part: Mesh, group: Instances) -> Mesh:
    if part.material == "limestone" and part.normals is not None and len(part.faces) > _MOST_ROCK_FACES:
        return _coarsened(part, _ROCK_GRAIN / np.linalg.norm(group.transforms[:, :3, :3], axis=1).mean())
    if group.name in SPECIES:
        species = SPECIES[group.name]
        most = 8 * round(_FACES_A_METRE * (species.height + 2 * species.radius) / 8)
        if len(part.faces) > most and part.layer in (BLADES, FINE):
            return _fewer_blades(part, most // 2) if part.layer == BLADES else _first_faces(part, most)
    return replace(part, normals=None)


def _fewer_blades(part: Mesh, count: int) -> Mesh:
    corners = part.vertices.reshape(-1, 4, 3)
    kept = np.random.default_rng(0).choice(len(corners), count, replace=False)
    middles = corners[kept].mean(axis=1, keepdims=True)
    enlarged = middles + (corners[kept] - middles) * (len(corners) / count) ** 0.46
    return loose_blades(enlarged, face_colours(part)[2 * kept], part.material)


def _first_faces(part: Mesh, count: int) -> Mesh:
    faces = part.faces[:count]
    colours = None if part.face_colours is None else part.face_colours[:count]
    return replace(
        part, vertices=part.vertices[: faces.max() + 1], faces=faces, face_colours=colours, normals=None
    )


def _coarsened(part: Mesh, cell: float) -> Mesh:
    """The vertices in each cell of a grid become one."""
    cells = ((part.vertices - part.vertices.min(axis=0)) / cell).astype(np.int64)
    _, merged, counts = np.unique(cells @ [1 << 40, 1 << 20, 1], return_inverse=True, return_counts=True)
    vertices = np.stack([np.bincount(merged, axis) / counts for axis in part.vertices.T], axis=1)
    faces = merged[part.faces].astype(np.int32)
    kept = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
    colours = None if part.face_colours is None else part.face_colours[kept]
    normals = smooth_normals(vertices, faces[kept])
    return replace(part, vertices=vertices, faces=faces[kept], face_colours=colours, normals=normals)
