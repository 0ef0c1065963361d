"""A scene as the few flat arrays that are drawn, moved and scaled into the unit ball."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.scene import Mesh, Scene
from parti.geometry.tubes import Tubes, eight_bits, to_linear, tubes_of
from parti.geometry.write_parts import PLASTER
from parti.render.scans import scan_mesh

_OPAQUE = 0.95
_CLEAREST = 0.08  # files often give glass no opacity at all
_THINNEST = 1 / 420  # in model radii: about two pixels across, so that bars survive in a thumbnail
_OUTLINE_POINTS = 20_000


@dataclass(frozen=True, eq=False)
class Model:
    """Solids are numbered: `faces` first, then `tubes`."""

    vertices: NDArray[np.float32]  # (n, 3)
    faces: NDArray[np.int32]  # (m, 3), opaque; the last `scanned` stand for scanned points
    scanned: int
    tubes: NDArray[np.float32]  # (k, 7): start, stop, radius
    colours: NDArray[np.float32]  # (m + k, 3), linear
    glass: NDArray[np.int32]  # (g, 3)
    tints: NDArray[np.float32]  # (g, 4): linear colour, optical depth
    outline: NDArray[np.float64]  # points that span the model from any side
    corners: NDArray[np.float64]  # (8, 3), of its box
    ground: float


def build_model(scene: Scene) -> Model:
    """Raises `PartiError` if the scene holds nothing that can be seen."""
    meshes = [mesh for mesh in scene.meshes if len(mesh.faces)]
    scans = [scan for cloud in scene.clouds if (scan := scan_mesh(cloud, 1 / len(scene.clouds)))]
    glass = [mesh for mesh in meshes if _opacity(mesh) < _OPAQUE]
    opaque = [mesh for mesh in meshes if _opacity(mesh) >= _OPAQUE] + scans
    vertices, faces, face_colours = _join(opaque + glass)
    solid = sum(len(mesh.faces) for mesh in opaque)
    none = Tubes(np.empty((0, 3)), np.empty((0, 3)), np.empty(0), np.empty((0, 3), np.uint8))
    tubes = Tubes(*map(np.concatenate, zip(none, *map(tubes_of, scene.bars), strict=True)))

    used = np.zeros(len(vertices), bool)
    used[faces] = True
    used &= np.isfinite(vertices.sum(axis=1))
    reach = tubes.radii[:, None] * _tube_reach(tubes)
    rims = [end + side * reach for end in (tubes.starts, tubes.stops) for side in (-1, 1)]
    points = np.ascontiguousarray(np.concatenate([vertices[used], *rims]).T)
    if not points.size or not np.ptp(points, axis=1).any():
        raise PartiError("The model has no surfaces, lines or points to draw.")
    low, high = points.min(axis=1), points.max(axis=1)
    centre, radius = (low + high) / 2, np.linalg.norm(high - low) / 2

    vertices = (vertices - centre) / radius
    vertices[~used] = np.nan  # the rasteriser skips a triangle with such a corner
    radii = _legible(tubes, radius) / radius
    opacity = np.repeat([_opacity(mesh) for mesh in glass], [len(mesh.faces) for mesh in glass])
    half = (high - low) / 2 / radius
    return Model(
        vertices=vertices.astype(np.float32),
        faces=faces[:solid],
        scanned=sum(len(scan.faces) for scan in scans),
        tubes=_single((tubes.starts - centre) / radius, (tubes.stops - centre) / radius, radii),
        colours=to_linear(np.concatenate([face_colours[:solid], tubes.colours])),
        glass=faces[solid:],
        tints=_single(to_linear(face_colours[solid:]), -np.log1p(-opacity)),
        outline=(_outline(points) - centre) / radius,
        corners=np.array(list(product((-1, 1), repeat=3))) * (half + radii.max(initial=0)),
        ground=float(-half[2]),
    )


def _opacity(mesh: Mesh) -> float:
    return max((mesh.colour or PLASTER)[3], _CLEAREST)


def _single(*columns: NDArray[np.floating]) -> NDArray[np.float32]:
    return np.ascontiguousarray(np.column_stack(columns), dtype=np.float32)


def _join(meshes: list[Mesh]) -> tuple[NDArray[np.float64], NDArray[np.int32], NDArray[np.uint8]]:
    total = sum(len(mesh.faces) for mesh in meshes)
    faces, colours = np.empty((total, 3), np.int32), np.empty((total, 3), np.uint8)
    first_face = first_vertex = 0
    for mesh in meshes:
        if mesh.faces.min() < 0 or mesh.faces.max() >= len(mesh.vertices):
            raise PartiError(f"A face of the mesh {mesh.name!r} uses a vertex that the mesh does not have.")
        own = slice(first_face, first_face + len(mesh.faces))
        faces[own] = mesh.faces + first_vertex
        colours[own] = eight_bits(mesh.colour or PLASTER) if mesh.face_colours is None else mesh.face_colours
        first_face, first_vertex = own.stop, first_vertex + len(mesh.vertices)
    return np.concatenate([np.empty((0, 3)), *(mesh.vertices for mesh in meshes)]), faces, colours


def _tube_reach(tubes: Tubes) -> NDArray[np.float64]:
    """How far a unit tube reaches past its ends along x, y and z. A column's foot stands on the ground."""
    squares = (tubes.stops - tubes.starts) ** 2
    reach: NDArray[np.float64] = np.sqrt(1 - squares / np.maximum(squares.sum(axis=1, keepdims=True), 1e-300))
    return reach


def _legible(tubes: Tubes, model_radius: float) -> NDArray[np.float64]:
    """Radii with hairlines thickened, though never so far that a fine grid clogs."""
    lengths = np.linalg.norm(tubes.stops - tubes.starts, axis=1)
    if not len(lengths):
        return tubes.radii
    floor = min(_THINNEST * model_radius, max(np.median(lengths[lengths > 0]) / 35, model_radius / 2000))
    return np.maximum(tubes.radii, np.where(lengths > 0, floor, 1.7 * floor))


def _outline(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """All of a few points, (3, n); of many, those that reach farthest in 26 directions and a sample."""
    if points.shape[1] <= _OUTLINE_POINTS:
        return points.T
    local = (points - points[:, :1]).astype(np.float32)
    picked = list(range(0, points.shape[1], points.shape[1] // _OUTLINE_POINTS))
    for x, y, z in list(product((-1, 0, 1), repeat=3))[:13]:
        along = x * local[0] + y * local[1] + z * local[2]
        picked += [along.argmin(), along.argmax()]
    return points[:, picked].T
