"""A scene to a labelled volume."""

import numpy as np

from parti.buildings.names import LINING, OPEN, UNSURE, label_of_class, label_of_names
from parti.buildings.parts import Parts, split_parts
from parti.buildings.shape_labels import label_shapes, mark_false_beams, mark_false_windows
from parti.buildings.solids import (
    cut_doorways,
    fill_between_shells,
    fill_cavities,
    fill_parts,
    thickness_limits,
)
from parti.buildings.surface import bounds, grid_around, mark_surface
from parti.buildings.volume import CIRCULATION, DEFAULT_PITCH, FLOOR, OTHER, TILE, WALL, Indices, Volume
from parti.buildings.voxel_labels import label_voxels
from parti.errors import PartiError
from parti.geometry.scene import Mesh, Scene

_ORDER = (OTHER, UNSURE, CIRCULATION, WALL, FLOOR)  # where two share a voxel, the later one keeps it
_FLAT = 1e-6  # of the largest side


def voxelize(scene: Scene, pitch: float | None = DEFAULT_PITCH, notes: list[str] | None = None) -> Volume:
    """The whole scene in one volume. With no `pitch`, it is scaled to fit 64³. Guesses go into `notes`."""
    notes = [] if notes is None else notes
    meshes = [mesh for mesh in scene.meshes if len(mesh.faces)]
    clouds = [cloud for cloud in scene.clouds if len(cloud.points)]
    if not meshes and not clouds:
        raise PartiError("It holds no solids, surfaces or scanned points; a drawing of lines has no volume.")
    boxes = [bounds(cloud.points) + cloud.offset for cloud in clouds]
    if meshes:
        classes = np.array([label_of_class(mesh.kind) for mesh in meshes])
        parts = split_parts(meshes, classes != UNSURE)
        boxes += [parts.low, parts.high]
    low, high = bounds(np.concatenate(boxes))
    size = float((high - low).max())
    if not 0 < size < np.inf:
        raise PartiError("It has no size that can be measured.")
    if (high - low).min() < _FLAT * size:
        raise PartiError("It is a flat drawing, with no solids.")
    if pitch is not None and pitch > size:
        raise PartiError(
            f"A pitch of {pitch:g} m is more than its whole size, {size:.3g} m. Give it in metres."
        )
    used_pitch = size / (TILE - 1) if pitch is None else pitch
    origin, shape = grid_around(low, high, used_pitch)
    volume = Volume(np.zeros(shape, np.uint8), used_pitch, origin, conservative=True)
    if meshes:
        guessed = _mark_parts(volume, meshes, parts, classes)
        if guessed:
            notes.append(f"Left out parts that have the shape of a door or mark a room ({guessed:,}).")
    if clouds:
        from parti.buildings.scans import mark_furniture, mark_scans

        notes += mark_scans(volume, clouds)
    label_voxels(volume)
    if clouds and not meshes:
        mark_furniture(volume)
    return volume.window(((shape[0] - TILE) // 2, (shape[1] - TILE) // 2, 0)) if pitch is None else volume


def _label_parts(
    meshes: list[Mesh], parts: Parts, classes: Indices, stated: Indices
) -> tuple[Indices, Indices]:
    """Each part's label, and the faces that are treads of a part with some other label."""
    labels, named = stated[parts.sources], (stated != classes)[parts.sources]
    kinds = np.array([mesh.kind for mesh in meshes])[parts.sources]
    mark_false_beams(parts, labels, np.strings.startswith(kinds, "IfcBeam"))
    if not (classes == OPEN).any():
        mark_false_windows(parts, labels, np.strings.startswith(kinds, "IfcWindow"))
    shapes = parts.shapes
    upright = shapes.upright_area > 0.6 * shapes.area
    labels[labels == LINING] = np.where(upright, WALL, FLOOR)[labels == LINING]
    # A name may be that of a storey or a group: "Floor 2" also holds walls.
    labels[named & (labels == FLOOR) & (shapes.upright_area > 0.4 * shapes.area) & (shapes.height > 1)] = (
        UNSURE
    )
    labels[named & (labels == OPEN) & (shapes.height > 4.5)] = UNSURE
    if not (labels == UNSURE).any():
        return labels, np.zeros(0, np.int64)
    see_through = np.array([mesh.colour is not None and mesh.colour[3] < 0.9 for mesh in meshes])
    return labels, label_shapes(parts, labels, see_through[parts.sources])


def _mark_parts(volume: Volume, meshes: list[Mesh], parts: Parts, classes: Indices) -> int:
    """Returns how many parts were left open for their shape alone."""
    stated = classes.copy()
    for index in np.flatnonzero(classes == UNSURE):
        stated[index] = label_of_names(meshes[index])
    labels, treads = _label_parts(meshes, parts, classes, stated)
    classed = (classes != UNSURE)[parts.sources]
    limits, hollow = thickness_limits(volume, parts, classed)
    fill_between_shells(volume, parts, hollow, UNSURE)
    face_labels = np.repeat(labels.astype(np.uint8), np.diff(parts.starts))
    face_labels[treads] = CIRCULATION
    for label in _ORDER:
        fill_parts(volume, parts, np.flatnonzero(labels == label), limits, label)
        faces = np.compress(face_labels == label, parts.faces, axis=0)
        mark_surface(volume.labels, volume.origin, volume.pitch, parts.vertices, faces, label)
    if not classed.all() and parts.shapes.area[~classed].sum() > parts.shapes.area.sum() / 2:
        fill_cavities(volume, UNSURE)
    doors = (stated == OPEN)[parts.sources]
    cut_doorways(volume, parts, (labels == OPEN) & doors)
    return int(np.count_nonzero((labels == OPEN) & ~doors))
