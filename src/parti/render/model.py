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
_THINNEST = 1 / 380  # in model radii: about two pixels across, so that bars survive in a thumbnail
_STRAY = 10  # in radii of the bulk of the model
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


def build_model(scene: Scene, wash: float = 0.0) -> Model:
    """Raises `PartiError` if the scene holds nothing that can be seen."""
    meshes = [mesh for mesh in scene.meshes if len(mesh.faces) and len(mesh.vertices)]
    if len(meshes) > 1 and not (scene.bars or scene.clouds):
        meshes = _without_strays(meshes)
    scans = [scan for cloud in scene.clouds if (scan := scan_mesh(cloud, 1 / len(scene.clouds)))]
    glass = [mesh for mesh in meshes if _opacity(mesh) < _OPAQUE]
    opaque = [mesh for mesh in meshes if _opacity(mesh) >= _OPAQUE] + scans
    vertices, faces, face_colours = _join(opaque + glass)
    if wash:
        washed = face_colours * np.float32(1 - wash) + eight_bits(PLASTER) * np.float32(wash)
        face_colours = np.rint(washed).clip(0, 255).astype(np.uint8)
    solid = sum(len(mesh.faces) for mesh in opaque)
    none = Tubes(np.empty((0, 3)), np.empty((0, 3)), np.empty(0), np.empty((0, 3), np.uint8))
    tubes = Tubes(*map(np.concatenate, zip(none, *map(tubes_of, scene.bars), strict=True)))

    used = np.zeros(len(vertices), bool)
    used[faces] = True
    used &= np.isfinite(vertices.sum(axis=1))
    points = np.ascontiguousarray(np.concatenate([vertices[used], _rims(tubes)]).T)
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


def _without_strays(meshes: list[Mesh]) -> list[Mesh]:
    """Leave out specks so far off, such as a marker at a survey's origin, that the rest would be a dot."""
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    lows, highs = np.fmin.reduceat(vertices, firsts), np.fmax.reduceat(vertices, firsts)
    centres, radii = (lows + highs) / 2, np.linalg.norm(highs - lows, axis=1) / 2
    if not 0 < radii.sum() < np.inf:
        return meshes
    distances = np.linalg.norm(centres - centres[radii.argmax()], axis=1)
    core = np.quantile(distances + radii, 0.98, weights=radii**2, method="inverted_cdf")
    return [mesh for mesh, gap in zip(meshes, distances - radii, strict=True) if gap < _STRAY * core]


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


def _rims(tubes: Tubes) -> NDArray[np.float64]:
    """The farthest points of each round end along x, y and z. A column's foot is cut off by the ground."""
    squares = (tubes.stops - tubes.starts) ** 2
    reach = tubes.radii[:, None, None] * np.concatenate([np.eye(3), -np.eye(3)])
    reach[:, 5, 2] *= np.sqrt(1 - squares[:, 2] / np.maximum(squares.sum(axis=1), 1e-300))
    return np.concatenate([tubes.starts[:, None] + reach, tubes.stops[:, None] + reach]).reshape(-1, 3)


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
