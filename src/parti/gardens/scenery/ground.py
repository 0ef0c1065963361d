"""The lie of the land: banks, mounds, water and paving."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from scipy import ndimage

from parti.gardens.scenery.plan import Floats, Placed, Plan, Shape
from parti.gardens.scenery.solids import flat, mesh, smooth_mesh
from parti.gardens.twins import WATER_LEVEL
from parti.geometry.scene import Mesh

Distances = Callable[[Floats], Floats]
"""For points, (n, 2 or 3), how far each lies outside a shape: negative within."""

PAVING_LEVEL = 0.03
_CELLS = 280  # along the longer side of the site


def ease(values: Floats, start: float, end: float) -> Floats:
    """0 at `start`, rising smoothly to 1 at `end`."""
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


class Ground:
    """Heights, and distances to water, paving and the boundary, anywhere on the site."""

    def __init__(self, plan: Plan, rng: np.random.Generator) -> None:
        self._plan, programme = plan, plan.programme
        self._corner, extent = plan.boundary.min(axis=0) - 12, np.ptp(plan.boundary, axis=0) + 24
        self._cell = float(extent.max()) / _CELLS
        self._shape = tuple(np.ceil(extent / self._cell).astype(int))
        rounded = plan.clearing.buffer(-0.5, quad_segs=3).buffer(0.9, quad_segs=3).buffer(-0.4, quad_segs=3)
        self.pond = rounded if programme.has("water") else shapely.Polygon()
        self.paving = self._paving(rounded) if programme.has("paving") else shapely.Polygon()
        level = shapely.geometrycollections([self.paving, plan.terrace])
        self.water, self.paved = self.distances(self.pond), self.distances(level)
        self.outside = self.distances(shapely.polygons(plan.boundary))
        self.pads = [(one, self.distances(one.footprint)) for one in plan.buildings]
        self._swell = ndimage.gaussian_filter(rng.standard_normal(self._shape), 2.5 / self._cell)
        self._swell /= self._swell.std()
        self.hill = None
        if programme.has("hill") and not plan.focus.at[2] > 1:
            self.hill = plan.station.spot(0.8 * plan.side, 1 + 7 / plan.station.reach) + np.array(
                [plan.side * 2, 0]
            )

    def distances(self, shape: Shape) -> Distances:
        """Sampled on the site's grid."""
        if shape.is_empty:
            return lambda points: np.full(len(points), 99.0)
        inside = np.zeros(self._shape, bool)
        for polygon in shapely.get_parts(shapely.get_parts(shape)):
            canvas = Image.new(
                "1", (inside.shape[1], inside.shape[0])
            )  # its own, or its holes would erase the others
            for number, ring in enumerate(shapely.get_rings(polygon)):
                cells = (shapely.get_coordinates(ring) - self._corner) / self._cell + 0.5
                ImageDraw.Draw(canvas).polygon(cells[:, ::-1].ravel().tolist(), fill=number == 0)
            inside |= np.asarray(canvas)
        field = (
            ndimage.distance_transform_edt(~inside) - ndimage.distance_transform_edt(inside)
        ) * self._cell
        return lambda points: self._sample(field, points)

    def swell(self, points: Floats) -> Floats:
        """Smooth noise of unit spread, a few metres in grain."""
        return self._sample(self._swell, points)

    def heights(self, points: Floats) -> Floats:
        """Beds swell gently between the paths, and rise to meet a building on a mound."""
        shore, free = self.water(points), ease(self.paved(points), 0.3, 1.6)
        heights = (0.3 + 0.14 * self.swell(points)).clip(0) * free * ease(abs(self.outside(points)), 2.5, 5)
        if self.hill is not None:
            heights += 4.2 * free * ease(np.linalg.norm(points[:, :2] - self.hill, axis=1), 8.5, 0)
        heights *= ease(np.linalg.norm(points[:, :2] - self._plan.view.eye[:2], axis=1), 5, 9)
        for building, distance in self.pads:
            rise = building.at[2]
            heights += (rise - heights) * ease(distance(points), 2.2 + 1.3 * rise, 0.6)
        return np.asarray(heights * ease(shore, 0, 1.2) - 1.2 * ease(shore, 0.45, -0.6))

    def on(self, points: Floats) -> Floats:
        """The points, (n, 3), on the ground or afloat."""
        return np.column_stack([points[:, :2], np.maximum(self.heights(points), WATER_LEVEL)])

    def landform(self, points: Floats) -> list[tuple[str, NDArray[np.bool_]]]:
        """Which of the points are on a hill, and which on an island."""
        plan, near = self._plan, self.pads[self._plan.buildings.index(self._plan.focus)][1](points)
        island = (near < 2.8) & (plan.programme.siting == "island")
        if plan.islet is not None:
            island |= np.linalg.norm(points[:, :2] - plan.islet, axis=1) < 2.8
        hill = (self.heights(points) > 0.85) & ~island & (self.hill is not None or plan.focus.at[2] > 1)
        return [("hill", hill), ("island", island)]

    def meshes(self) -> list[Mesh]:
        """The land is finest where the camera looks, and runs on far beyond the wall."""
        station = self._plan.station
        steps = np.linspace(-1, 1, 150)
        spread = station.reach * (1.15 * steps + 0.5 * steps**3) + 500 * steps**41
        x, y = np.meshgrid(station.x + spread, spread - 0.25 * station.reach)
        points = np.c_[x.ravel(), y.ravel()]
        land = smooth_mesh(np.c_[points, self.heights(points)].reshape(*x.shape, 3), "grass", "ground")
        forms = self.landform(land.vertices[land.faces[:, 0]])
        forms.append(("ground", ~(forms[0][1] | forms[1][1])))
        meshes = [_part(land, kept, label) for label, kept in forms if kept.any()]
        return [*meshes, *self._waters(), mesh([flat(self.paving, PAVING_LEVEL)], "paving", "paving")]

    def _waters(self) -> list[Mesh]:
        plan, sheet = self._plan, self.pond.buffer(0.8, quad_segs=2)
        stream = shapely.Polygon()
        if plan.programme.has("stream"):
            stream = (
                sheet & shapely.linestrings(plan.inlet).buffer(3.2) if plan.programme.has("pond") else sheet
            )
        parts = {"pond": sheet - stream, "stream": stream}
        return [mesh([flat(part, WATER_LEVEL)], "water", label) for label, part in parts.items()]

    def _paving(self, clearing: Shape) -> Shape:
        """A dry garden's court or, round water, a walk with branches to the doors."""
        plan, station = self._plan, self._plan.station
        if not plan.programme.has("water"):
            return clearing
        shore = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(clearing))))
        walk = shore.buffer(5.5, quad_segs=3).buffer(-2.6, quad_segs=3).boundary
        parts = [walk.buffer(0.7, quad_segs=2)]
        doors = [_door(building) for building in plan.buildings if building.at[2] < 1]
        doors += [(x, 9.0) for name, x in plan.slots.items() if name == "moon_gate"]
        parts += [
            shapely.shortest_line(shapely.points(door), walk).buffer(0.8, quad_segs=2) for door in doors
        ]
        if plan.programme.wishes.asks("paving", "courtyard") or plan.programme.opening:
            parts.append(
                shapely.points(station.spot(0, 0.15)).buffer(max(0.3 * station.reach, 7.5), quad_segs=5)
            )
        return (shapely.union_all(parts) - clearing.buffer(0.55, quad_segs=2)) & shapely.polygons(
            plan.boundary
        )

    def _sample(self, field: Floats, points: Floats) -> Floats:
        cells = (points[:, :2] - self._corner).T / self._cell
        values: Floats = ndimage.map_coordinates(field, cells, order=1, mode="nearest")
        return values


def _door(building: Placed) -> tuple[float, float]:
    x, y = building.world(building.size.entrance)
    return x, y


def _part(whole: Mesh, kept: NDArray[np.bool_], label: str) -> Mesh:
    used, corners = np.unique(whole.faces[kept], return_inverse=True)
    normals = None if whole.normals is None else whole.normals[used]
    faces = corners.reshape(-1, 3).astype(np.int32)
    return replace(
        whole, vertices=whole.vertices[used], faces=faces, normals=normals, name=label, label=label
    )
