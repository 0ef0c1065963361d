"""A workbench on which solids are made many at a time, and gathered into meshes."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np
import shapely
from mapbox_earcut import triangulate_float64
from numpy.typing import ArrayLike, NDArray

from parti.gardens.twins.layout import Point
from parti.gardens.twins.parts import LACQUERS, Part
from parti.geometry.instances import placements, smooth_normals
from parti.geometry.scene import Instances, Mesh, Scene

Array = NDArray[np.float64]
Faces = NDArray[np.int32]

SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
ACROSS = (0.0, -1.0, 0.0)  # the side of a path that lies in the xz plane
_CHORD = 0.22  # the longest straight piece of a part that will be bent


def xyz(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Array:
    """Points from coordinates that broadcast together."""
    points = np.empty((*np.broadcast(x, y, z).shape, 3))
    points[..., 0], points[..., 1], points[..., 2] = x, y, z
    return points


def raised(places: Array, z: ArrayLike) -> Array:
    """Points from places in plan, (..., 2), and heights that broadcast with them."""
    return xyz(places[..., 0], places[..., 1], z)


def unit(vectors: Array) -> Array:
    """Zero vectors stay zero."""
    units: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return units


def circle(sides: int) -> Array:
    """A regular polygon of diameter 1, with a side to −y."""
    angles = np.pi * (2 * np.arange(sides) - 1) / sides
    return np.stack([0.5 * np.sin(angles), -0.5 * np.cos(angles)], axis=1)


def along(start: Point, end: Point, z: float = 0.0) -> Array:
    """The transform that lays x from `start` towards `end`, with y to its left."""
    return placements((*start, z), math.degrees(math.atan2(end[1] - start[1], end[0] - start[0])))


class Works:
    """Solids by kind of part, and copies of other works. `curved` ones are made in short pieces, to bend."""

    def __init__(self, curved: bool = False) -> None:
        self.curved = curved
        self._solids: dict[Part, list[tuple[Array, Faces]]] = defaultdict(list)
        self._copies: dict[Works, list[Array]] = defaultdict(list)

    def sheets(self, part: Part, points: Array) -> None:
        """Surfaces through grids of points, (..., rows, columns, 3)."""
        rows, columns = points.shape[-3:-1]
        self._add(part, points.reshape(-1, rows * columns, 3), _grid(rows, columns, False))

    def tubes(self, part: Part, rings: Array, capped: bool = True) -> None:
        """Solids through closed rings of points, (..., rings, corners, 3)."""
        count, corners = rings.shape[-3:-1]
        rings = rings.reshape(-1, count, corners, 3)
        self._add(part, rings.reshape(-1, count * corners, 3), _grid(count, corners, True))
        if capped:
            self._add(part, rings[:, [0, -1]].reshape(-1, corners, 3), _fan(corners))

    def sweep(
        self,
        part: Part,
        paths: ArrayLike,
        section: Array,
        sizes: ArrayLike = 1.0,
        side: ArrayLike | None = None,
        capped: bool = True,
    ) -> None:
        """Draws `section`, as (side, up) times `sizes`, along `paths`, (..., points, 3).

        The side is level and to the right, unless given.
        """
        points = np.asarray(paths, float)
        if not points.size:
            return
        if self.curved and points.shape[-2] == 2:
            reach = points[..., 1:, :] - points[..., :1, :]
            shares = np.linspace(0, 1, int(np.abs(reach[..., 0]).max() / _CHORD) + 2)
            points = points[..., :1, :] + shares[:, None] * reach
        ahead = unit(np.gradient(points, axis=-2))
        if side is None:
            right = unit(xyz(ahead[..., 1] + 1e-9, -ahead[..., 0], 0))
        else:
            right = np.broadcast_to(np.asarray(side, float), ahead.shape)
        up = np.cross(right, ahead)
        shape = section * np.atleast_1d(sizes)[..., None, :]
        offsets = shape[..., :1] * right[..., None, :] + shape[..., 1:] * up[..., None, :]
        self.tubes(part, points[..., None, :] + offsets, capped)

    def boxes(self, part: Part, x: ArrayLike, y: ArrayLike, z: ArrayLike) -> None:
        """Each of x, y and z is (..., 2): from and to."""
        xs, ys, zs = (np.asarray(span, float) for span in (x, y, z))
        if self.curved and xs.size:
            reach = xs[..., 1:] - xs[..., :1]
            xs = xs[..., :1] + reach * np.linspace(0, 1, int(np.abs(reach).max() / _CHORD) + 2)
        self.tubes(part, xyz(xs[..., None], ys[..., None, [0, 1, 1, 0]], zs[..., None, [0, 0, 1, 1]]))

    def bars(self, part: Part, segments: ArrayLike, width: float, depth: float, y: float = 0.0) -> None:
        """Bars along segments, (n, 2, 2), in the xz plane. They overrun, so that corners are full."""
        ends = np.asarray(segments, float).reshape(-1, 2, 2)
        ends = ends + 0.5 * width * unit(ends - ends[:, ::-1])
        self.sweep(part, xyz(ends[..., 0], y, ends[..., 1]), SQUARE, (depth, width), ACROSS, capped=False)

    def turned(self, part: Part, profile: ArrayLike, centres: ArrayLike, sides: int = 12) -> None:
        """A profile of (diameter, height) turned about the vertical through each centre."""
        diameter, height = np.asarray(profile, float).T[..., None]
        x, y = circle(sides).T
        self.tubes(part, xyz(diameter * x, diameter * y, height) + np.reshape(centres, (-1, 1, 1, 3)))

    def slab(self, part: Part, shape: shapely.Geometry, low: float, high: float) -> None:
        """A shape in plan, from z `low` to `high`."""
        self._extrude(part, shape, low, high, [0, 1, 2])

    def plate(self, part: Part, shape: shapely.Geometry, low: float, high: float) -> None:
        """A shape in the xz plane, from y `low` to `high`."""
        self._extrude(part, shape, low, high, [0, 2, 1])

    def strokes(self, part: Part, strokes: list[Array], depth: float = 1.0, y: float = 0.0) -> None:
        """Brush strokes in the round: each is (x, z, thickness) at a few points, which are smoothed."""
        for stroke in strokes:
            for _ in range(2):
                cuts = stroke[:-1, None] + np.array([[0.25], [0.75]]) * np.diff(stroke, axis=0)[:, None]
                stroke = np.concatenate([stroke[:1], cuts.reshape(-1, 3), stroke[-1:]])
            self.sweep(
                part, xyz(stroke[:, 0], y, stroke[:, 1]), circle(6), stroke[:, 2:] * (depth, 1), ACROSS
            )

    def merge(self, other: "Works", transforms: Array) -> None:
        """Adds the whole of `other` at each of `transforms`, (n, 4, 4)."""
        linear, shift = transforms[:, :3, :3].transpose(0, 2, 1), transforms[:, None, :3, 3]
        for part in other._solids:
            vertices, faces = other._joined(part)
            self._add(part, vertices @ linear + shift, faces)
        for prototype, placed in other._copies.items():
            self.copy(prototype, (transforms[:, None] @ np.concatenate(placed)).reshape(-1, 4, 4))

    def copy(self, prototype: "Works", transforms: Array) -> None:
        """Like `merge`, but the prototype's triangles are stored once."""
        if len(transforms):
            self._copies[prototype].append(transforms)

    def warp(self, move: Callable[[Array], Array]) -> None:
        """Moves every point made so far. Copies stay straight, and follow as closely as they can."""
        for part in self._solids:
            vertices, faces = self._joined(part)
            self._solids[part][:] = [(move(vertices), faces)]
        for placed in self._copies.values():
            transforms = np.concatenate(placed)
            origins, axes = transforms[:, None, :3, 3], 0.1 * transforms[:, :3, :3].transpose(0, 2, 1)
            transforms[:, :3, :3] = 5 * (move(origins + axes) - move(origins - axes)).transpose(0, 2, 1)
            transforms[:, :3, 3] = move(origins[:, 0])
            placed[:] = [transforms]

    def scene(self, lacquer: str = "chestnut") -> Scene:
        """One mesh for each kind of part, and a set of instances for each prototype."""

        def meshes(works: Works) -> list[Mesh]:
            return [_mesh(part, *works._joined(part), lacquer) for part in works._solids]

        groups, weather = [], np.random.default_rng(0)
        for prototype, placed in self._copies.items():
            transforms, parts = np.concatenate(placed), meshes(prototype)
            tints = None
            if parts[0].material == "tile":  # no two firings are alike
                tints = weather.lognormal(0, 0.13, (len(transforms), 1)) * np.ones(3)
            groups.append(Instances(tuple(parts), transforms, tints, parts[0].name))
        return Scene(meshes(self), instances=groups)

    def _add(self, part: Part, vertices: Array, faces: Faces) -> None:
        """Solids, (n, vertices, 3), that all have the same faces."""
        count, each = vertices.shape[:2]
        if count:
            offsets = np.arange(0, count * each, each, dtype=np.int32)[:, None, None]
            self._solids[part].append((vertices.reshape(-1, 3), (faces + offsets).reshape(-1, 3)))

    def _joined(self, part: Part) -> tuple[Array, Faces]:
        solids = self._solids[part]
        if len(solids) > 1:
            faces, first = [], 0
            for vertices, own in solids:
                faces.append(own + first)
                first += len(vertices)
            solids[:] = [(np.concatenate([vertices for vertices, _ in solids]), np.concatenate(faces))]
        return solids[0]

    def _extrude(self, part: Part, shape: shapely.Geometry, low: float, high: float, axes: list[int]) -> None:
        pieces, levels = shapely.get_parts(shape), np.array([[low], [high]])
        if self.curved:
            left, near, right, far = shape.bounds
            cuts = np.linspace(left, right, int((right - left) / _CHORD) + 2)
            pieces = shapely.get_parts(
                shapely.intersection(shape, shapely.box(cuts[:-1], near, cuts[1:], far))
            )
            shape = shapely.union_all(
                pieces[shapely.area(pieces) > 0], grid_size=1e-6
            )  # with the cuts' corners
        triangles = np.concatenate([_triangles(piece) for piece in pieces if piece.area])
        corners, faces = np.unique(triangles.round(6) @ (1, 1j), return_inverse=True)
        self._add(
            part, xyz(corners.real, corners.imag, levels)[..., axes], faces.reshape(-1, 3).astype(np.int32)
        )
        for ring in shapely.get_rings(shapely.get_parts(shape)):
            self.tubes(part, raised(shapely.get_coordinates(ring)[:-1], levels)[..., axes], capped=False)


def _triangles(polygon: shapely.Polygon) -> Array:
    """Their corners, three by three."""
    rings = [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(polygon)]
    corners: Array = np.concatenate(rings)
    return corners[triangulate_float64(corners, np.cumsum([len(ring) for ring in rings], dtype=np.uint32))]


@cache
def _grid(rows: int, columns: int, closed: bool) -> Faces:
    index = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    if closed:
        index = np.concatenate([index, index[:, :1]], axis=1)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


@cache
def _fan(corners: int) -> Faces:
    return np.array([(0, corner, corner + 1) for corner in range(1, corners - 1)], np.int32)


def _mesh(part: Part, vertices: Array, faces: Faces, lacquer: str) -> Mesh:
    material = LACQUERS[lacquer] if part.material == "timber" else part.material
    normals = smooth_normals(vertices, faces) if part.smooth else None
    return Mesh(
        vertices,
        faces,
        part.name,
        "building",
        material,
        colour=part.colour,
        normals=normals,
        label=part.label,
    )
