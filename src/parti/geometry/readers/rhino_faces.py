"""Triangles for Rhino faces that were saved without render meshes. rhino3dm has no tessellator."""

import base64
import struct
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import rhino3dm
from numpy.typing import NDArray

from parti.geometry.readers.polygons import fill

Points = NDArray[np.float64]
Triangles = tuple[Points, NDArray[np.int32]]

rhino: Any = rhino3dm  # its type hints leave out much of it

DEEPEST_HALVING = 7

# A trim as openNURBS archives it (ON_BrepTrim::Write).
_TRIM = np.dtype(
    {
        "names": ["curve", "domain", "reversed"],
        "formats": ["<i4", ("<f8", 2), "u1"],
        "offsets": [4, 8, 84],
        "itemsize": 132,
    }
)
_BREP_START = 57  # after the object's chunk header, its class id, the data's header and a version byte
_OUTER, _INNER = 1, 2


def xyz(point: Any) -> tuple[float, float, float]:
    return (point.X, point.Y, point.Z)


def divide(at: Callable[[float], Points], breaks: Sequence[float], tolerance: float) -> list[float]:
    """Parameters between which the curves `at(t)` stay within `tolerance` of their chords."""

    def halve(start: float, end: float, first: Points, last: Points, depth: int) -> Iterator[float]:
        # Two probes, because the middle of an S-shaped span lies on its chord.
        probes = np.array([at(start + share * (end - start)) for share in (0.5, 0.25)])
        chord, offsets = last - first, probes - first
        along = (offsets * chord).sum(-1) / np.maximum((chord * chord).sum(-1), 1e-300)
        away = offsets - along.clip(0, 1)[..., None] * chord
        if depth < DEEPEST_HALVING and (away * away).sum(-1).max() > tolerance**2:
            yield from halve(start, (start + end) / 2, first, probes[0], depth + 1)
            yield from halve((start + end) / 2, end, probes[0], last, depth + 1)
        else:
            yield end

    spans = pairwise((value, at(value)) for value in breaks)
    return [breaks[0], *(t for (a, first), (b, last) in spans for t in halve(a, b, first, last, 0))]


def curve_breaks(curve: Any, start: float, end: float) -> list[float]:
    """`start`, the curve's knots between (where it may have kinks), and `end`."""
    if curve.SpanCount == 1:
        return [start, end]
    knots = curve.ToNurbsCurve().Knots
    inner = {knots[index] for index in range(len(knots))}
    return [start, *sorted(knot for knot in inner if start < knot < end), end]


class Trims:
    """The outlines of a brep's faces on their surfaces. rhino3dm keeps them to itself, but archives them."""

    def __init__(self, brep: Any) -> None:
        self._archive = brep.Encode()
        data, place, tables = base64.b64decode(self._archive["data"]), _BREP_START, []
        for _ in ("2D curves", "3D curves", "surfaces", "vertices", "edges", "trims", "loops"):
            length, count = struct.unpack_from("<qxi", data, place + 4)
            tables.append((count, data[place + 17 : place + 8 + length]))
            place += 12 + length
        (count, curves), *_others, (trim_count, trims), (loop_count, loops) = tables
        if len(trims) != trim_count * _TRIM.itemsize:
            raise ValueError("this version of rhino3dm archives trims in an unknown way")
        self._trims = np.frombuffer(trims, _TRIM)
        self._curves, place = [], 0
        for _ in range(count):
            size = 12 + struct.unpack_from("<q", curves, place + 8)[0] if curves[place] else 0
            self._curves.append(curves[place + 4 : place + 4 + size])
            place += 4 + size
        self._loops = defaultdict[int, list[list[int]]](list)
        words = iter(np.frombuffer(loops, "<i4").tolist())
        for _ in range(loop_count):
            next(words)
            members = [next(words) for _ in range(next(words))]
            kind, face = next(words), next(words)
            if kind in (_OUTER, _INNER):
                self._loops[face].insert(0 if kind == _OUTER else len(self._loops[face]), members)

    def rings(self, index: int, surface: Any, flat: bool, tolerance: float) -> list[Points]:
        """A face's outline and then its holes, each as (n, 2) surface parameters."""
        return [
            np.concatenate([self._trace(self._trims[trim], surface, flat, tolerance)[:-1] for trim in loop])
            for loop in self._loops[index]
        ]

    def _trace(self, trim: Any, surface: Any, flat: bool, tolerance: float) -> Points:
        data = base64.b64encode(self._curves[trim["curve"]]).decode()
        curve = rhino.CommonObject.Decode({**self._archive, "data": data})
        steps = curve_breaks(curve, *trim["domain"].tolist())
        if not (flat and curve.Degree == 1):

            def at(step: float) -> Points:
                return np.array(xyz(surface.PointAt(*xyz(curve.PointAt(step))[:2])))

            steps = divide(at, steps, tolerance)
        ring = np.array([xyz(curve.PointAt(step))[:2] for step in steps])
        return ring[::-1] if trim["reversed"] else ring


def face_triangles(face: Any, index: int, trims: Trims, tolerance: float) -> Triangles:
    """Triangles within about `tolerance` of a trimmed face."""
    surface = face.UnderlyingSurface()
    simple = all(surface.Degree(way) == 1 and surface.SpanCount(way) == 1 for way in (0, 1))
    flat = simple and surface.IsPlanar(tolerance / 10)
    rings = trims.rings(index, surface, flat, tolerance)
    if flat:
        outlines = [np.array([xyz(surface.PointAt(u, v)) for u, v in ring.tolist()]) for ring in rings]
        vertices, faces = np.concatenate(outlines), fill(outlines)
    else:
        parameters, corner = np.unique(_cells(surface, rings, tolerance), axis=0, return_inverse=True)
        vertices = np.array([xyz(surface.PointAt(u, v)) for u, v in parameters.tolist()]).reshape(-1, 3)
        faces = corner.reshape(-1, 3).astype(np.int32)
    return vertices, faces[:, ::-1] if face.OrientationIsReversed else faces


def _cells(surface: Any, rings: list[Points], tolerance: float) -> Points:
    """The (3n, 2) corners of anticlockwise triangles: a grid fitted to the curvature, cut to the outline."""
    import shapely

    low, high = rings[0].min(axis=0), rings[0].max(axis=0)
    us, vs = (_grid_lines(surface, way, low, high, tolerance) for way in (0, 1))
    region = shapely.make_valid(shapely.Polygon(rings[0], [ring for ring in rings[1:] if len(ring) > 2]))
    shapely.prepare(region)
    cells = shapely.box(us[:-1, None], vs[:-1], us[1:, None], vs[1:]).ravel()
    whole = shapely.covers(region, cells)
    cut = shapely.intersection(cells[~whole & shapely.intersects(region, cells)], region)
    pieces = shapely.get_parts(np.concatenate([cells[whole], cut]))
    triangles = shapely.constrained_delaunay_triangles(pieces[shapely.area(pieces) > 1e-12 * region.area])
    corners: Points = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    clockwise = first[:, 0] * second[:, 1] < first[:, 1] * second[:, 0]
    corners[clockwise] = corners[clockwise, ::-1]
    return corners.reshape(-1, 2)


def _grid_lines(surface: Any, way: int, low: Points, high: Points, tolerance: float) -> Points:
    across = np.linspace(low[1 - way], high[1 - way], min(4 + surface.SpanCount(1 - way), 16)).tolist()

    def at(step: float) -> Points:
        return np.array(
            [xyz(surface.PointAt(*((other, step) if way else (step, other)))) for other in across]
        )

    knots = [knot for knot in surface.GetSpanVector(way) if low[way] < knot < high[way]]
    steps = np.array(divide(at, [low[way], *knots, high[way]], tolerance))
    # A twisted surface can be straight both ways, and still its cells are not flat.
    rows = np.array([at(step) for step in steps])
    sides, rungs = np.diff(rows, axis=0), np.diff(rows, axis=1)
    normals = np.cross(sides[:, :-1], rungs[:-1])
    twist = np.abs((normals * np.diff(sides, axis=1)).sum(-1)) / (np.linalg.norm(normals, axis=-1) + 1e-300)
    parts = np.ceil(np.sqrt(twist.sum(axis=1) / (4 * tolerance)) + 1e-9).clip(1, 32).astype(int)
    finer = [np.linspace(a, b, n, endpoint=False) for (a, b), n in zip(pairwise(steps), parts, strict=True)]
    return np.concatenate([*finer, steps[-1:]])
