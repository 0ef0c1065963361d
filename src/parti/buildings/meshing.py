"""A volume back to a model: one closed mesh, crisp or smooth, coloured by label."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parti.buildings.blocks import block_surface
from parti.buildings.surface import Faces
from parti.buildings.volume import MODEL_COLOURS, Floats, Labels, Mask, Volume
from parti.errors import PartiError
from parti.geometry.scene import Mesh, Scene

FULL_CORE = 0.49  # voxels from a centre to the surface
CONSERVATIVE_CORE = 0.07  # then even opposite corners, (0.5 + 0.07)√3, are under a voxel apart
_BULGE = 0.05  # voxels that smoothing may add to the core
_SLIDE = 0.45  # voxels
_BAND = 3  # voxels; distances beyond it cannot move the surface


def to_scene(volume: Volume, *, smooth: bool = False, blend: float = 0.0, seed: int = 0) -> Scene:
    """The model. `blend` is the distance in metres over which labels are dithered into each other."""
    if not volume.labels.any():
        raise PartiError("The volume holds no material.")
    volume = dithered(volume, blend, seed)
    core = CONSERVATIVE_CORE if volume.conservative else FULL_CORE
    vertices, faces, labels = (_smooth_surface if smooth else block_surface)(volume.labels, core)
    vertices = volume.origin + volume.pitch * vertices
    return Scene([Mesh(vertices, faces, name="building", face_colours=MODEL_COLOURS[labels])])


def dithered(volume: Volume, distance: float, seed: int) -> Volume:
    """Each voxel takes the label of a random one nearby, so a label's share falls off across a junction."""
    if not 0 <= distance < np.inf:
        raise PartiError(f"The blend must be 0 or more metres, not {distance:g}.")
    if not distance:
        return volume
    labels, rng = volume.labels.copy(), np.random.default_rng(seed)
    waiting = np.argwhere(labels)
    for _ in range(8):  # a draw that lands in the air is repeated
        drawn = waiting + np.rint(rng.normal(0, distance / volume.pitch, waiting.shape)).astype(np.int64)
        found = volume.labels[tuple(drawn.clip(0, np.array(labels.shape) - 1).T)]
        labels[tuple(waiting[found > 0].T)] = found[found > 0]
        waiting = waiting[found == 0]
    return replace(volume, labels=labels)


def signed_distance(material: Mask) -> NDArray[np.float32]:
    """Voxels from each centre to the surface, negative inside, exact up to three voxels and then level."""
    squares = _squared_distance(material) + _squared_distance(~material)
    distances = np.sqrt(np.arange(_BAND**2 + 1, dtype=np.float32)) - np.float32(0.5)
    field: NDArray[np.float32] = distances[squares]
    np.negative(field, out=field, where=material)
    return field


def _squared_distance(target: Mask) -> Labels:
    squares = ~target * np.uint8(_BAND**2)
    for axis in range(3):
        before, after = squares.swapaxes(0, axis).copy(order="K"), squares.swapaxes(0, axis)
        for step in range(1, _BAND):
            np.minimum(after[step:], before[:-step] + np.uint8(step**2), out=after[step:])
            np.minimum(after[:-step], before[step:] + np.uint8(step**2), out=after[:-step])
    return squares


def _smooth_surface(labels: Labels, core: float) -> tuple[Floats, Faces, Labels]:
    """Marching cubes on a blurred distance field. No voxel changes side, so thin walls and gaps survive."""
    from scipy import ndimage
    from skimage.measure import marching_cubes

    padded = np.pad(labels, 2)
    material = padded > 0
    field = ndimage.gaussian_filter(signed_distance(material), 0.8, truncate=2.5)
    field += np.float32(0.5 - core)
    np.minimum(field, -0.1, out=field, where=material)
    np.maximum(field, 0.6 - core, out=field, where=~material)
    vertices, faces, _, _ = marching_cubes(field, 0.0, method="lorensen")
    # A vertex lies between the centre of a voxel of material and that of one of air.
    low, high = (whole(vertices).astype(np.int32) for whole in (np.floor, np.ceil))
    solid = np.where(material[tuple(low.T)][:, None], low, high)
    outward = low + high - 2 * solid
    away = np.minimum(np.abs(vertices - solid).max(axis=1, keepdims=True), core + _BULGE)
    vertices = solid + away * outward + _into_corners(material, solid, outward) - 1.5
    return vertices, np.ascontiguousarray(faces, np.int32), padded[tuple(solid[faces[:, 0]].T)]


def _into_corners(material: Mask, solid: Faces, outward: Faces) -> Floats:
    """Slide the vertices beside a room's square corners into them, since marching cubes cuts corners off."""
    slides, cells = np.zeros(solid.shape), material.ravel()
    strides = np.array([material.shape[1] * material.shape[2], material.shape[2], 1])
    out = outward @ strides
    air = solid @ strides + out
    for axis, way in np.ndindex(3, 2):
        side = strides[axis] * (2 * way - 1)
        near = np.flatnonzero(cells[air + side] & (outward[:, axis] == 0))
        here, up = air[near], out[near]
        square = cells[here - up - side] & ~cells[here - side] & cells[here + up + side] & ~cells[here + up]
        slides[near[square], axis] += (2 * way - 1) * _SLIDE
    return slides
