"""A garden while it is being made: its ground, what stands on it, and what must stay in view."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from parti.gardens.plants import plant
from parti.gardens.scenery.ground import Ground
from parti.gardens.scenery.lighting import light_for
from parti.gardens.scenery.plan import Floats, Plan, Shape
from parti.gardens.scenery.sightlines import Sightlines
from parti.geometry.instances import placements
from parti.geometry.scene import Instances, Mesh, Scene
from parti.render.tracing.view import Point

_RAIL = "bench_rail"


class Site:
    """`caution` grows with each attempt: the higher it is, the less may overlap what is kept in view."""

    def __init__(self, plan: Plan, ground: Ground, rng: np.random.Generator, caution: float) -> None:
        self.plan, self.programme, self.ground, self.rng = plan, plan.programme, ground, rng
        self.sight = Sightlines(plan.view, 0.5 if plan.programme.opening else 1.0, caution)
        self.scene = Scene()
        self._sun = np.array(light_for(plan).sky.sun_direction)
        self.lamps: list[Point] = []  # unseen, and lit after sunset
        self._built: list[Shape] = []
        self._clear = ground.distances(shapely.Polygon())
        self._discs = np.zeros((0, 3))
        low, high = plan.boundary.min(axis=0), plan.boundary.max(axis=0)
        points = rng.uniform(low, high, (9000, 2))
        self.points = points[ground.outside(points) < -0.6]
        """Random places within the garden."""

    def add(self, *meshes: Mesh) -> None:
        """Add meshes as they are."""
        self.scene.meshes.extend(mesh for mesh in meshes if len(mesh.faces))

    def copies(
        self, parts: Iterable[Mesh], transforms: Floats, label: str, tints: Floats | None = None
    ) -> None:
        """Add copies of a prototype."""
        if len(transforms):
            self.scene.instances.append(Instances(tuple(parts), transforms, tints, label, label))

    def insert(self, part: Scene, label: str, at: ArrayLike = (0, 0, 0), turn: float = 0.0) -> None:
        """Add a piece of architecture under one label. Its bench rails keep theirs."""
        where = placements(at, turn)
        rails = tuple(mesh for mesh in part.meshes if mesh.label == _RAIL)
        rest = tuple(mesh for mesh in part.meshes if mesh.label != _RAIL)
        once = np.eye(4)[None]
        for group in (Instances(rest, once), Instances(rails, once), *part.instances):
            own = _RAIL if group.parts and group.parts[0].label == _RAIL else label
            if group.parts and (own != _RAIL or self.programme.wishes.allows(own)):
                self.scene.instances.append(replace(group, transforms=where @ group.transforms, label=own))

    def plant(
        self, species: str, feet: Floats, heights: ArrayLike | None = None, turns: ArrayLike | None = None
    ) -> None:
        """Add plants, as they are in the garden's season, unless the brief rules them out."""
        if len(feet) and self.programme.wishes.allows(species):
            seed = int(self.rng.integers(2**31))
            self.scene.instances.extend(plant(species, feet, self.programme["season"], seed, heights, turns))

    def build_on(self, *shapes: Shape) -> None:
        """Keep rocks and plants off these."""
        self._built += shapes
        self._clear = self.ground.distances(shapely.GeometryCollection(self._built))

    def occupy(self, points: Floats, radii: ArrayLike) -> None:
        """Keep other things of some size away from these."""
        self._discs = np.r_[self._discs, np.c_[points[:, :2], np.broadcast_to(radii, len(points))]]

    def unbuilt(self, points: Floats) -> Floats:
        """How far each point is from anything built."""
        return self._clear(points)

    def room(self, points: Floats) -> Floats:
        """How far each point is from anything built or placed."""
        gaps = np.linalg.norm(points[:, None, :2] - self._discs[:, :2], axis=2) - self._discs[:, 2]
        return np.asarray(np.minimum(self.unbuilt(points), gaps.min(axis=1, initial=99)))

    def plantable(self, points: Floats, margin: float = 0.3) -> NDArray[np.bool_]:
        """Whether each point is on soil, and `margin` from water, paving and buildings."""
        gaps = [self.ground.water(points), self.ground.paved(points), self.unbuilt(points)]
        return np.asarray(np.min(gaps, axis=0) > margin)

    def crowding(self, feet: Floats, radii: Floats, heights: Floats) -> NDArray[np.bool_]:
        """Whether each plant would grow through a building's walls or roof."""
        gaps = [distance(feet) - one.size.overhang * (heights > 2.5) for one, distance in self.ground.pads]
        return np.asarray(np.min(gaps, axis=0) < 0.85 * radii)

    def shading(self, feet: Floats, radii: Floats, heights: Floats) -> NDArray[np.bool_]:
        """Whether each tree would stand between the sun and a building's front, or the bridges."""
        plan, level = self.plan, np.linalg.norm(self._sun[:2])
        axes = np.array([self._sun[:2], self._sun[1::-1] * (1, -1)]) / level
        sunlit = [(np.array([plan.slots["inlet"], 0]), 2.0, 1.0)]
        for one in [plan.focus] if plan.inside else plan.buildings:
            sunlit.append((one.world((0, -one.size.depth / 2)), one.at[2] + 2, 0.3 * one.size.width))
        shades = np.zeros(len(feet), bool)
        for place, z, half_width in sunlit:
            along, across = axes @ (feet[:, :2] - place).T
            beam = z + (along - 0.4 * radii) * self._sun[2] / level
            shades |= (along > 0) & (abs(across) < radii + half_width) & (feet[:, 2] + heights > beam)
        return shades

    def show(self, near: Floats, radius: float, height: float, among: Floats | None = None) -> Floats:
        """The best place near `near` for a thing that must be seen. It is then kept in view."""
        points = self.points[self.plantable(self.points, 0.4)] if among is None else among
        feet = self.ground.on(points if len(points) else self.points)
        boxes = self.sight.boxes(feet, radius, height)
        faults = 2 * self.sight.unseen(boxes) + np.clip(self.sight.intrusion(boxes) - 1, 0, 2)
        faults += 3 * self.crowding(feet, np.array(radius), np.array(height))
        faults += np.clip(0.6 - self.room(feet) / max(radius, 0.5), 0, 2) * 3
        best = np.argmin(np.linalg.norm(feet[:, :2] - near, axis=1) / self.plan.station.reach + faults)
        foot: Floats = feet[best]
        self.sight.keep(self.sight.boxes(foot[None], 0.7 * radius, height)[0])
        self.occupy(foot[None], 0.6 * radius)
        return foot

    def wished_place(self, id: str, usual: ArrayLike, radius: float) -> Floats:
        """Where the brief puts an element, if it says."""
        corners = self.plan.focus.outline
        (left, front), (right, back) = corners.min(axis=0) - radius, corners.max(axis=0) + radius
        flank = right if self.rng.random() < 0.5 else left
        places = {"left_of": (left, -1.0), "right_of": (right, -1.0), "behind": (0.8 * flank, back)}
        places |= {"in_front_of": (0.8 * flank, front - 1), "beside": (flank, 0.0), "among": (flank, 0.0)}
        return np.asarray(places.get(self.programme.relation_to_building(id) or "", usual), float)
