"""Axonometrics: the cutaway, cut back in terraces so that every storey shows its plan, and the X-ray."""

from dataclasses import replace

import numpy as np
from PIL import Image

from parti.buildings.blocks import block_surface
from parti.buildings.floors import Floors, find_floors
from parti.buildings.meshing import FULL_CORE
from parti.buildings.volume import CIRCULATION, EMPTY, FLOOR, MODEL_COLOURS, OTHER, WALL, Labels, Mask, Volume
from parti.geometry.scene import Mesh, Scene
from parti.render.camera import Camera
from parti.render.picture import render
from parti.render.style import Style

CUT_HEIGHT = 1.2  # metres above a floor, as for a plan
POCHE = (62, 58, 56)
_CUT = len(MODEL_COLOURS)
_COLOURS = np.vstack([MODEL_COLOURS, POCHE]).astype(np.uint8)
_MOST_TERRACES = 4
_VEILS = {
    WALL: (0.02, 0.32, 0.44, 0.62),
    FLOOR: (0.2, 0.48, 0.58, 0.42),
    CIRCULATION: (0.92, 0.36, 0.2, 1.0),
    OTHER: (0.45, 0.68, 0.78, 0.2),
}


def cutaway(volume: Volume, size: tuple[int, int] = (1200, 900), floors: Floors | None = None) -> Image.Image:
    """The picture, from the corner that has the stairs against a far wall."""
    floors = find_floors(volume) if floors is None else floors
    return _picture(_terraced(volume, floors, _turns(volume.labels)), volume.pitch, size)


def exterior(volume: Volume, size: tuple[int, int] = (1200, 900)) -> Image.Image:
    """The whole building, from the cutaway's corner."""
    return _picture(np.ascontiguousarray(np.rot90(volume.labels, _turns(volume.labels))), volume.pitch, size)


def cut_open(volume: Volume) -> Scene:
    """The cutaway as a model that stands where the building does, to be seen from the south-east."""
    (mesh,) = _scene(_terraced(volume, find_floors(volume), 0), volume.pitch).meshes
    return Scene([replace(mesh, vertices=mesh.vertices + volume.origin)])


def _terraced(volume: Volume, floors: Floors, turns: int) -> Labels:
    plans = np.zeros((*volume.labels.shape[:2], max(1, len(floors.levels))), np.bool_)
    for storey, level in enumerate(floors.levels):
        here = np.abs(floors.z - level) * volume.pitch < 1
        plans[floors.x[here], floors.y[here], storey] = True
    if not floors.levels:
        plans[:, :, 0] = volume.labels.any(axis=2)
    cuts = [level + volume.voxels(CUT_HEIGHT) for level in floors.levels] or [volume.labels.shape[2] * 3 // 4]
    cut = np.array(np.rot90(volume.labels, turns), order="C")
    _terrace(cut, np.rot90(plans, turns), cuts)
    return cut


def xray(volume: Volume, size: tuple[int, int] = (1200, 900)) -> Image.Image:
    """Walls and floors as veils, with the circulation solid inside them."""
    labels = np.rot90(volume.labels, _turns(volume.labels))
    layers = max(_layers(labels == label) for label in (WALL, FLOOR))
    meshes = []
    for label, colour in _VEILS.items():
        if (labels == label).any():
            vertices, faces, _ = block_surface((labels == label).view(np.uint8), FULL_CORE)
            opacity = 1.0 if label == CIRCULATION else min(0.2, colour[3] / layers)
            meshes.append(Mesh(vertices * volume.pitch, faces, colour=(*colour[:3], opacity)))
    return render(Scene(meshes), size, Camera(38.0, 24.0, perspective=False), Style(lines=True, shadow=0))


def _layers(material: Mask) -> float:
    """How many surfaces a line through the building usually crosses, so that large ones are no murkier."""
    crossings = [np.count_nonzero(np.diff(material, axis=axis), axis=axis) for axis in range(3)]
    return max(4.0, *(float(count.sum() / max(np.count_nonzero(count), 1)) for count in crossings))


def lidless(volume: Volume, size: tuple[int, int]) -> Image.Image:
    """One storey, cut below its lintels."""
    labels = volume.labels.copy()
    _cut_above(labels, min(volume.voxels(2.0), labels.shape[2] - 1))
    return _picture(labels, volume.pitch, size)


def bare_stairs(volume: Volume, size: tuple[int, int]) -> Image.Image:
    """Circulation, with only what lies behind or below it."""
    labels = volume.labels.copy()
    stairs = labels == CIRCULATION
    x, y, _ = np.nonzero(stairs)
    if len(x):
        front = np.zeros(labels.shape, np.bool_)
        front[x.min() :, : y.max() + 1, volume.voxels(0.9) :] = True
        labels[front & ~stairs] = EMPTY
    return _picture(labels, volume.pitch, size)


def _picture(labels: Labels, pitch: float, size: tuple[int, int]) -> Image.Image:
    return render(_scene(labels, pitch), size, Camera(38.0, 38.0, perspective=False), Style(lines=True))


def _scene(labels: Labels, pitch: float) -> Scene:
    vertices, faces, face_labels = block_surface(labels, FULL_CORE)
    # Only the top of a cut voxel is the cut; its sides are still the wall's.
    corners = vertices[faces]
    sides = (face_labels == _CUT) & (np.ptp(corners[:, :, 2], axis=1) > 0)
    face_labels[sides] = WALL
    return Scene([Mesh(vertices * pitch, faces, face_colours=_COLOURS[face_labels])])


def _turns(labels: Labels) -> int:
    """The quarter turns that lay the long side along x and put most stairs at the back."""
    turns = int(labels.shape[1] > labels.shape[0])
    stairs = np.rot90((labels == CIRCULATION).any(axis=2), turns)
    depths = np.nonzero(stairs)[1]
    return turns + 2 * bool(len(depths) and depths.mean() < stairs.shape[1] / 2)


def _terrace(labels: Labels, plans: Mask, cuts: list[int]) -> None:
    """Cut lower towards the camera, each storey over a share of its floor. The far end stays whole."""
    storeys = np.unique(np.linspace(0, len(cuts) - 1, _MOST_TERRACES).round().astype(int)).tolist()
    stop = len(labels)
    for done, storey in enumerate(storeys):
        floor = np.cumsum(plans[:stop, :, storey].sum(axis=1))
        if not floor.any():
            continue
        start = int(np.searchsorted(floor, floor[-1] * (1 - 1 / (len(storeys) - done + 0.35))))
        _cut_above(labels[start:stop], cuts[storey])
        stop = start


def _cut_above(labels: Labels, cut: int) -> None:
    if 0 < cut < labels.shape[2] and labels[:, :, :cut].any():
        solid = np.isin(labels[:, :, cut - 1], (WALL, FLOOR)) & (labels[:, :, cut] != EMPTY)
        labels[:, :, cut:] = EMPTY
        labels[:, :, cut - 1][solid] = _CUT
