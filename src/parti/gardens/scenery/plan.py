"""The garden in plan, and its camera, with no meshes yet.

The building that the picture is about stands at the origin. The camera stands to the south and looks north.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from parti.gardens import twins
from parti.gardens.scenery.programme import Programme
from parti.render.tracing.view import View
from parti.study.generator import Parameters

Floats = NDArray[np.float64]
Shape = Any
"""A Shapely geometry."""

ASPECT = 682 / 1024
OPENING_DISTANCE = 3.75  # from the eye to a wall that it looks through


@dataclass(frozen=True)
class Placed:
    """A building on the site."""

    category: str
    parameters: Parameters
    size: twins.Dimensions
    at: tuple[float, float, float] = (0.0, 0.0, 0.0)
    turn: float = 0.0  # degrees anticlockwise

    def world(self, points: ArrayLike) -> Floats:
        """Where points in the building's own plan, (n, 2), lie on the site."""
        cos, sin = math.cos(math.radians(self.turn)), math.sin(math.radians(self.turn))
        return np.asarray(np.asarray(points, float) @ np.array([[cos, sin], [-sin, cos]]) + self.at[:2])

    def box(self, half_width: float, near: float, far: float) -> Shape:
        """A rectangle on the building's axis."""
        return shapely.polygons(
            self.world([(-half_width, near), (half_width, near), (half_width, far), (-half_width, far)])
        )

    @property
    def outline(self) -> Floats:
        """The footprint's corners."""
        return self.world(self.size.footprint)

    @property
    def footprint(self) -> Shape:
        """The plinth, deck or hull."""
        return shapely.polygons(self.outline)


@dataclass(frozen=True)
class Station:
    """Where the garden is composed from, at eye level."""

    x: float
    reach: float  # to the building
    field: float

    def spot(self, across: float | Floats, along: float | Floats) -> Floats:
        """The place `across` the picture, from −1 to 1, and `along` the way to the building, from 0 to 1."""
        half = math.tan(math.radians(self.field) / 2)
        return np.array([self.x + across * half * along * self.reach, (along - 1) * self.reach]).T


@dataclass(frozen=True)
class Headlands:
    """The tips of the banks that reach into the picture from alternate sides, one behind another."""

    side: int  # of the near and the far one: 1 right, −1 left
    near: Floats
    middle: Floats
    far: Floats | None


@dataclass(frozen=True)
class Plan:
    """Metres, with x across the picture and y away from the camera."""

    programme: Programme
    side: int  # 1 if the view runs on to the right of the building, −1 to the left
    focus: Placed  # at the origin: the brief's building or, seen from inside that, the one opposite
    other: Placed | None
    station: Station
    view: View
    slots: dict[str, float]  # the x of each feature on the far shore
    boundary: Floats  # the line of the garden wall, which starts behind the building
    inlet: Floats  # the centre line of the arm of water, or the path, that leads out of sight
    headlands: Headlands
    rockery: Floats | None
    islet: Floats | None
    terrace: Shape | None
    clearing: Shape = None  # the pond or, in a dry garden, the paved court

    @property
    def inside(self) -> bool:
        """Whether the camera stands in the brief's building."""
        return self.programme["viewpoint"] == "from_inside"

    @property
    def buildings(self) -> list[Placed]:
        """The brief's building, then any second."""
        both = [self.focus, self.other] if self.other else [self.focus]
        return both[::-1] if self.inside else both
