"""Meshes as a draughtsman sees them: visible edges, areas of tone, and what a level cut passes through."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from parti.gardens.twins.works import Array, unit
from parti.geometry.scene import Mesh
from parti.render.model import Model
from parti.render.raster import draw

_PIXELS = 3000  # along the longer side of the depth map that hides lines
_CREASE = np.cos(np.radians(40))
_SLACK = 0.012  # metres that an edge may lie behind a surface and still show


@dataclass(frozen=True)
class View:
    """In metres, x right and y up."""

    lines: dict[str, list[Array]]  # polylines, by the name of their mesh
    tones: dict[
        str, list[Array]
    ]  # rings that fill by the even-odd rule, by material; the floor and the plaque by name
    outline: list[Array]  # of the whole


def elevation(meshes: list[Mesh], lowest: float) -> View:
    """From the front, above the height `lowest`."""
    return _view([replace(m, vertices=m.vertices[:, [0, 2, 1]] * (1, 1, -1)) for m in meshes], lowest)


def plan(meshes: list[Mesh], cut: float) -> View:
    """From above, of all that lies below the height `cut`."""
    low = [replace(m, faces=m.faces[m.vertices[m.faces, 2].max(axis=1) < cut]) for m in meshes]
    return _view([mesh for mesh in low if len(mesh.faces)], -np.inf)


def section(mesh: Mesh, cut: float) -> list[Array]:
    """The rings round the solids that the height `cut` passes through."""
    starts = mesh.vertices[mesh.faces]
    ends = np.roll(starts, 1, axis=1)
    crossing = (starts[..., 2] < cut) != (ends[..., 2] < cut)
    a, b = starts[crossing], ends[crossing]
    points = a[:, :2] + (b - a)[:, :2] * ((cut - a[:, 2]) / (b - a)[:, 2])[:, None]
    edges = shapely.union_all(shapely.linestrings(points.reshape(-1, 2, 2)), grid_size=1e-3)
    cells = shapely.get_parts(shapely.polygonize([edges]))
    solid = shapely.union_all(cells[shapely.is_empty(shapely.buffer(cells, -0.25))])  # wider ones are rooms
    return _coordinates(shapely.get_rings(shapely.get_parts(solid)))


def _view(meshes: list[Mesh], lowest: float) -> View:
    """Looks down the meshes' z."""
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    faces = np.concatenate([mesh.faces + first for mesh, first in zip(meshes, firsts, strict=True)])
    used = vertices[faces.ravel()]
    low, high = used.min(axis=0) - 0.1, used.max(axis=0) + 0.1
    low[1] = max(low[1], lowest)
    scale = _PIXELS / (high - low)[:2].max()
    shape = tuple(np.ceil((high - low)[1::-1] * scale).astype(int))
    nearness, seen = np.full(shape, -np.inf, np.float32), np.full(shape, -1, np.int32)
    draw(bare_model((vertices - low) * scale, faces), np.eye(4), nearness, seen)
    # An edge lies between pixels, so it shows if any pixel beside it is no nearer.
    farthest = np.asarray(cv2.erode(nearness, np.ones((2, 2), np.uint8), anchor=(0, 0)), np.float32)

    def outlined(mask: NDArray[np.bool_], which: int = cv2.RETR_LIST) -> list[Array]:
        contours = cv2.findContours(mask.view(np.uint8), which, cv2.CHAIN_APPROX_SIMPLE)[0]
        rings = (cv2.approxPolyDP(contour, 0.9, True)[:, 0] for contour in contours)
        return [ring / scale + low[:2] for ring in rings if len(ring) > 2]

    lines: dict[str, list[Array]] = {}
    for mesh in meshes:
        pieces = _visible((_edges(mesh) - low) * scale, farthest, _SLACK * scale) / scale + low[:2]
        lines.setdefault(mesh.name, []).extend(_joined(pieces))
    kinds = [mesh.name if mesh.name in ("floor", "plaque") else mesh.material for mesh in meshes]
    materials = sorted(set(kinds))
    codes = np.repeat([materials.index(kind) for kind in kinds], [len(mesh.faces) for mesh in meshes])
    made_of = np.append(codes, -1).astype(np.int8)[seen]
    tones = {material: outlined(made_of == code) for code, material in enumerate(materials)}
    return View(lines, tones, outlined(seen >= 0, cv2.RETR_EXTERNAL))


def bare_model(vertices: Array, faces: NDArray[np.int32]) -> Model:
    """Triangles for the rasteriser, as they are: not centred, scaled or coloured."""
    none = np.empty((0, 7), np.float32)
    triangles = faces.astype(np.int32)
    return Model(
        vertices.astype(np.float32), triangles, 0, none, none, triangles[:0], none, vertices, vertices, 0
    )


def _edges(mesh: Mesh) -> Array:
    """Borders, creases and silhouettes, (n, 2, 3). Rows of tiles keep only their shoulders."""
    corners = mesh.vertices[mesh.faces]
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    pairs = np.sort(np.stack([mesh.faces, np.roll(mesh.faces, 1, axis=1)], axis=2).reshape(-1, 2), axis=1)
    keys = pairs[:, 0].astype(np.int64) * len(mesh.vertices) + pairs[:, 1]
    order = np.argsort(keys)
    first = np.flatnonzero(np.diff(keys[order], prepend=-1))
    last = np.append(first[1:], len(keys)) - 1
    one, other = normals[order[first] // 3], normals[order[last] // 3]
    creased = (one * other).sum(axis=1) < _CREASE
    outlines = (first == last) | ((one[:, 2] > 1e-6) != (other[:, 2] > 1e-6))
    drawn = creased if mesh.name == "tile" else outlines | (creased & (mesh.normals is None))
    return np.asarray(mesh.vertices[pairs[order[first[drawn]]]])


def _visible(edges: Array, farthest: NDArray[np.float32], slack: float) -> Array:
    """The stretches, (n, 2, 2), of edges in pixels that nothing hides."""
    reach = edges[:, 1] - edges[:, 0]
    counts = np.rint(np.linalg.norm(reach[:, :2], axis=1) / 1.5).astype(int)
    edge = np.repeat(np.arange(len(edges)), counts)
    step = np.arange(len(edge)) - (np.cumsum(counts) - counts)[edge]
    x, y, z = (edges[edge, 0] + reach[edge] * ((step + 0.5) / counts[edge])[:, None]).T
    shown = (y >= 0) & (z + slack >= farthest[np.maximum(y, 0).astype(int), x.astype(int)])
    starts = np.flatnonzero(shown & ((step == 0) | ~np.roll(shown, 1)))
    stops = np.flatnonzero(shown & ((step == counts[edge] - 1) | ~np.roll(shown, -1)))
    own = edge[starts]
    shares = np.stack([step[starts], step[stops] + 1], axis=1) / counts[own, None]
    return np.asarray(edges[own, :1, :2] + reach[own, None, :2] * shares[..., None])


def _joined(segments: Array) -> list[Array]:
    """Polylines, without doubles and specks."""
    ends = np.unique(np.sort(segments.round(3) @ (1, 1j), axis=1), axis=0)
    merged = shapely.line_merge(shapely.multilinestrings(np.stack([ends.real, ends.imag], axis=2)))
    lines = shapely.get_parts(merged)
    return _coordinates(shapely.simplify(lines[shapely.length(lines) > 0.04], 0.003, preserve_topology=False))


def _coordinates(lines: NDArray[np.object_]) -> list[Array]:
    points, owners = shapely.get_coordinates(lines, return_index=True)
    return np.split(points, np.flatnonzero(np.diff(owners)) + 1) if len(points) else []
