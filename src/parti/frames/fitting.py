"""Fitting a lattice to the user's plan outline."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely

from parti.errors import PartiError
from parti.frames.arrays import Floats, Indices, cross_2d, dot, norm, sum_at
from parti.frames.lattice import Lattice, make_lattice
from parti.frames.site import Site

_CORNER = np.radians(25)  # a turn of the outline that gets a joint of its own
_STRAIGHT = np.radians(160)  # a cell's corner wider than this is no corner


@dataclass(frozen=True, eq=False)
class Placement:
    """The smallest rectangle round a site, turned no more than 45° from the axes."""

    centre: Floats  # (2,)
    axes: Floats  # (2, 2), one direction a row
    size: tuple[float, float]

    def to_local(self, points: Floats) -> Floats:
        """Metres from the centre, along the rectangle's sides."""
        return (points - self.centre) @ self.axes.T


@lru_cache(maxsize=16)
def placement_of(site: Site) -> Placement:
    """Round the outline or, with none, round the columns."""
    points = site.rings[0] if site.rings else site.columns
    if points is None:
        return Placement(np.zeros(2), np.eye(2), (0.0, 0.0))
    origin = points.mean(axis=0)
    hull = shapely.multipoints(points - origin).convex_hull
    tight, turn = shapely.oriented_envelope(hull), 0.0
    if tight.area < 0.95 * hull.envelope.area or np.isclose(tight.area, hull.area, rtol=0.01):
        first, second = shapely.get_coordinates(tight)[:2]
        turn = (np.arctan2(*(second - first)[::-1]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
    axes = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    local = (points - origin) @ axes.T
    width, length = np.ptp(local, axis=0).tolist()
    return Placement(origin + (local.min(axis=0) + local.max(axis=0)) / 2 @ axes, axes, (width, length))


@lru_cache(maxsize=16)
def local_outline(site: Site) -> shapely.Polygon:
    """The outline about the centre of its placement."""
    shell, *holes = map(placement_of(site).to_local, site.rings)
    return shapely.Polygon(shell, holes)


@lru_cache(maxsize=32)
def fitted_lattice(site: Site, grid: str, cells_x: int, cells_y: int) -> Lattice:
    """Keep the cells inside the outline, draw the rim onto it, and let the inside relax."""
    half, outline = np.array(placement_of(site).size) / 2, local_outline(site)
    module = float(np.sqrt(4 * half.prod() / (cells_x * cells_y)))
    whole = make_lattice(grid, cells_x, cells_y)
    lattice = whole.keep(shapely.contains_xy(outline, *(whole.centres * half).T))
    if len(lattice.cells) >= 6:
        points = _drawn_to(outline, lattice, lattice.points * half, module)
        lattice = without_slivers(Lattice(points, lattice.cells, lattice.slots), module)
    a, b, c, d = lattice.points[lattice.cells.T]
    if len(lattice.cells) < 6 or abs(cross_2d(c - a, d - b).sum() / 2 / outline.area - 1) > 0.06:
        raise PartiError(
            f"A {grid} grid of {cells_x} × {cells_y} cells is too coarse to follow the outline. "
            "Raise cells_x and cells_y."
        )
    return Lattice(lattice.points / half, lattice.cells, lattice.slots)


def _drawn_to(outline: shapely.Polygon, lattice: Lattice, start: Floats, module: float) -> Floats:
    rim, links = np.unique(lattice.rim), np.vstack([lattice.edges, lattice.edges[:, ::-1]])
    boundary = outline.simplify(module / 200).boundary
    corners = _corners(outline.simplify(module / 20))
    gaps = norm(start[rim] - corners[:, None])
    anchors = {int(rim[gaps[k].argmin()]): corners[k] for k in np.argsort(-gaps.min(axis=1))}
    degree = np.maximum(np.bincount(links[:, 0], minlength=len(start)), 1)[:, None]
    points = start.copy()
    for step in range(20):
        if step:  # smoothing the moves, not the points, leaves the pattern alone where it already fits
            smooth = start + sum_at(links[:, 0], (points - start)[links[:, 1]], len(start)) / degree
            between = sum_at(lattice.rim.ravel(), points[lattice.rim[:, ::-1].ravel()], len(start))[rim]
            ends = np.bincount(lattice.rim.ravel())[rim, None]
            rest = sum_at(lattice.rim.ravel(), start[lattice.rim[:, ::-1].ravel()], len(start))[rim] / ends
            straight = norm(rest - start[rim])[:, None] < 0.3 * module
            smooth[rim] = np.where(straight, smooth[rim], (smooth[rim] + between / ends) / 2)
            points = smooth
        points[rim] = shapely.get_coordinates(shapely.shortest_line(shapely.points(points[rim]), boundary))[
            1::2
        ]
        for joint, corner in anchors.items():
            points[joint] = corner
    return points


def _corners(outline: shapely.Polygon) -> Floats:
    found = []
    for ring in (outline.exterior, *outline.interiors):
        points = shapely.get_coordinates(ring)[:-1]
        before, after = points - np.roll(points, 1, axis=0), np.roll(points, -1, axis=0) - points
        found.append(points[np.abs(np.arctan2(cross_2d(before, after), dot(before, after))) > _CORNER])
    return np.vstack(found)


def without_slivers(lattice: Lattice, module: float) -> Lattice:
    """A cell with two edges along one stretch of the outline loses the corner between them."""
    uses = np.bincount(lattice.cells[lattice.corners], minlength=len(lattice.points))
    cells: Indices = lattice.cells.copy()
    kept = np.ones(len(cells), bool)
    for cell in np.flatnonzero((uses[cells] == 1).any(axis=1)):
        ring = cells[cell][lattice.corners[cell]]
        points = lattice.points[ring]
        before, after = np.roll(points, 1, axis=0) - points, np.roll(points, -1, axis=0) - points
        angles = np.arctan2(cross_2d(after, before), dot(after, before)) % (2 * np.pi)
        crowded = np.minimum(norm(before), norm(after)) < 0.2 * module
        ring = ring[(uses[ring] > 1) | ((angles < _STRAIGHT) & ~crowded)]
        kept[cell] = len(ring) >= 3
        if kept[cell]:
            cells[cell] = ring[[0, 1, 2, -1]]
    return Lattice(lattice.points, cells, lattice.slots).keep(kept)
