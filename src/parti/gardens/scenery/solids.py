"""Plain solids for scenery, as loose triangles, (n, 3, 3)."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from parti.gardens.scenery.plan import Floats, Shape
from parti.geometry.instances import smooth_normals
from parti.geometry.scene import Colour, Mesh


def mesh(pieces: Sequence[Floats], material: str, label: str, colour: Colour | None = None) -> Mesh:
    """One flat-shaded mesh of all the pieces."""
    vertices = np.concatenate([np.zeros((0, 3, 3)), *pieces]).reshape(-1, 3)
    faces = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
    return Mesh(vertices, faces, label, label, material, colour=colour, label=label)


def smooth_mesh(points: Floats, material: str, label: str, colour: Colour | None = None) -> Mesh:
    """A smooth surface through a grid of points, (rows, columns, 3)."""
    vertices, faces = points.reshape(-1, 3), grid_faces(*points.shape[:2])
    normals = smooth_normals(vertices, faces)
    return Mesh(vertices, faces, label, label, material, colour=colour, normals=normals, label=label)


def grid_faces(rows: int, columns: int) -> NDArray[np.int32]:
    """Two triangles for each cell of a grid of vertices."""
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1, 1)
    cell = np.array([[0, 1, columns + 1], [0, columns + 1, columns]])
    return np.asarray((first + cell).reshape(-1, 3).astype(np.int32))


def skin(points: Floats) -> Floats:
    """The surface through a grid of points, (rows, columns, 3)."""
    return points.reshape(-1, 3)[grid_faces(*points.shape[:2])]


def flat(shape: Shape, z: float) -> Floats:
    """A level sheet."""
    triangles = shapely.get_coordinates(shapely.constrained_delaunay_triangles(shape)).reshape(-1, 4, 2)[
        :, :3
    ]
    return np.concatenate([triangles, np.full((len(triangles), 3, 1), z)], axis=2)


def prism(shape: Shape, low: float, high: float) -> Floats:
    """A plan shape, which may have holes, between two levels."""
    rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape))]
    sides = [skin(np.array([np.c_[ring, np.full(len(ring), z)] for z in (low, high)])) for ring in rings]
    return np.concatenate([flat(shape, low), flat(shape, high), *sides])


def upright(shape: Shape, start: ArrayLike, end: ArrayLike, thickness: float) -> Floats:
    """An elevation, drawn with x along the plan line from `start` towards `end`, given a thickness."""
    along = np.subtract(end, start, dtype=float)
    x, y = along / np.linalg.norm(along)
    axes = np.array([[x, y, 0], [0, 0, 1], [y, -x, 0]])
    solid: Floats = prism(shape, -thickness / 2, thickness / 2) @ axes + np.append(start, 0)
    return solid


def post(at: ArrayLike, width: float, low: float, high: float) -> Floats:
    """A square post."""
    return np.asarray(
        skin(turned([(0, low), (0.7 * width, low), (0.7 * width, high), (0, high)], 4)) + np.append(at, 0)
    )


def turned(profile: ArrayLike, sides: int) -> Floats:
    """The grid of points that a profile of (radius, z) sweeps round the z axis."""
    radii, heights = np.asarray(profile, float).T[:, :, None]
    angles = (np.arange(sides + 1) + 0.5) * 2 * np.pi / sides
    return np.stack([radii * np.cos(angles), radii * np.sin(angles), heights + 0 * angles], axis=2)


def stations(line: Shape, spacing: float) -> tuple[Floats, Floats]:
    """Evenly spaced points along a line, and the direction at each in degrees."""
    count = max(round(line.length / spacing), 1)
    ends = shapely.get_coordinates(
        shapely.line_interpolate_point(line, np.linspace(0, line.length, count + 1))
    )
    steps = np.diff(ends, axis=0)
    return ends[:-1] + steps / 2, np.degrees(np.arctan2(steps[:, 1], steps[:, 0]))
