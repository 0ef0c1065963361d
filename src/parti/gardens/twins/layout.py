"""A building as the carpenter sets it out: rows of columns, roofs and platforms, with no meshes yet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float]
Outline = tuple[Point, ...]
"""Corners, anticlockwise. The first side is the front."""

WATER_LEVEL = -0.45
BED = -1.4  # piers and hulls reach down to here
FOOTING = -0.6  # and plinths to here
TREAD, RISER = 0.32, 0.15
LINTEL = 0.42  # from the top of an eave purlin to the underside of its tie beam
CAMBER = 0.34  # half the width of a round ridge's curve
TILE_BED = 0.17  # rafters, boards and mortar, between a purlin's top and the pan tiles
_CRESTS = {"ganzhe": 0.45, "cimao": 1.0, "wentou": 0.93, "buji": 1.06, "bulong": 1.36}


@dataclass(frozen=True)
class Row:
    """Columns under one beam, and what fills each bay. Outside is on the right, going from start to end."""

    start: Point
    end: Point
    bays: tuple[float, ...]  # in proportion
    fills: tuple[str, ...]
    floor: float
    top: float  # of the beam
    sill: float = 0.0  # above the floor, where the fills begin; boards close the rest

    def posts(self) -> list[Point]:
        """Where its columns stand."""
        (x, y), (to_x, to_y), whole = self.start, self.end, sum(self.bays)
        shares = [sum(self.bays[:count]) / whole for count in range(len(self.bays) + 1)]
        return [(x + (to_x - x) * share, y + (to_y - y) * share) for share in shares]


@dataclass(frozen=True)
class Roof:
    """A roof on the eave purlins of `outline`. A main ridge runs along the first side."""

    kind: Literal["hip_gable", "gable", "hard_gable", "pointed", "skirt", "cone", "half", "pent"]
    outline: Outline
    level: float  # the top of the eave purlin
    run: float  # from the eave purlin to the ridge, the apex or the wall
    slopes: tuple[float, float]  # rise over run in the lowest and the highest jie
    overhang: float = 0.9
    ridge: str = "round"
    hip: float = 0.0  # how far the end slopes of a hip-and-gable roof run in
    peak: float = 0.0  # masonry packed on a pointed roof's apex
    trusses: tuple[float, ...] = ()  # the x of each cross frame
    corner: str = ""  # none where the eaves run straight
    upturn: float = 1.0

    @property
    def spans(self) -> int:
        """How many jie there are from the eave purlin to the top."""
        return max(round(self.run / 1.2), 3)

    @property
    def flourish(self) -> float:
        """The length that a corner's rise and horn go by. Horns stay below a main ridge."""
        return min(self.upturn * self.overhang, 0.78 * self.rise if self.kind == "hip_gable" else math.inf)

    @property
    def lift(self) -> float:
        """How far the eave rises at a corner. Blunter corners rise less."""
        sharpness: float = (4 / max(len(self.outline), 4)) ** 0.55
        return {"nenqiang": 1.12, "shuiqiang": 0.36}.get(self.corner, 0.0) * self.flourish * sharpness

    @property
    def push(self) -> float:
        """How far the eave is pushed out at a corner."""
        return {"nenqiang": 0.38, "shuiqiang": 0.2}.get(self.corner, 0.0)

    @property
    def rounded(self) -> bool:
        """Whether the tiles roll over the top, with no ridge."""
        return self.ridge == "round" and self.kind in ("hip_gable", "gable", "hard_gable", "pent")

    @property
    def sag(self) -> float:
        """What rounding takes off the top, for the slopes to meet level."""
        first, last = self.slopes
        return self.rounded * CAMBER / 2 * (last + (last - first) / (self.spans - 1) / 2)

    @property
    def rise(self) -> float:
        """From the eave purlin to the top of the slope."""
        return self.run * sum(self.slopes) / 2 + self.peak - self.sag

    @property
    def crest(self) -> float:
        """The height of the ridge or finial."""
        if self.kind == "skirt":
            return 0.2
        if self.kind in ("pointed", "cone", "half"):
            return 0.45 + 0.3 * self.run if self.peak else 0.0
        return min(0.17 + 0.04 * self.run, 0.3) if self.rounded else _CRESTS[self.ridge]

    @property
    def top(self) -> float:
        """The highest point."""
        return self.level + TILE_BED + self.rise + self.crest


@dataclass(frozen=True)
class Stair:
    """A straight timber flight that climbs towards +x."""

    foot: Point  # the middle of its first riser
    run: float
    floor: float
    width: float = 0.8


@dataclass(frozen=True)
class Platform:
    """A floor and what carries it."""

    kind: Literal["plinth", "piers", "hull", "boards"]
    outline: Outline
    top: float
    railed: tuple[int, ...] = ()  # the sides with a rail: of timber on boards, otherwise of stone
    stair: Stair | None = None  # the way up to boards


@dataclass(frozen=True)
class Steps:
    """The way up to a platform's edge."""

    at: Point
    outward: Point
    width: float
    top: float
    span: float = 0.0  # a slab this long crosses water first


@dataclass(frozen=True)
class Layout:
    """Everything that differs between categories."""

    rows: tuple[Row, ...]
    roofs: tuple[Roof, ...]
    platforms: tuple[Platform, ...]
    steps: tuple[Steps, ...]
    column: float  # diameter
    storeys: int = 1
    eaves: int = 1
    sides: int = 4  # 0 for a circle
    plaque: tuple[float, float, float] | None = None
    radius: float = 0.0  # rows and roofs are drawn straight, then x is bent round the point (0, radius)
    wall: float | None = None  # the y of a wall's face, where the building is cut off
    shore: float | None = None  # water lies in front of this y

    def bend(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        """Where points, (..., 2 or 3), land in the finished building. A circle is centred on the origin."""
        if not self.radius:
            return points
        angle, reach, bent = points[..., 0] / self.radius, self.radius - points[..., 1], points.copy()
        bent[..., 0] = reach * np.sin(angle)
        bent[..., 1] = (self.radius if self.sides else 0.0) - reach * np.cos(angle)
        return bent


def rectangle(width: float, depth: float, x: float = 0.0, y: float = 0.0) -> Outline:
    """Centred on (x, y)."""
    return tuple((x + i * width / 2, y + j * depth / 2) for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1)))


def polygon(sides: int, apothem: float) -> Outline:
    """Regular, with a side to the front."""
    radius = apothem / math.cos(math.pi / sides)
    angles = [math.pi * (2 * corner - 1) / sides for corner in range(sides)]
    return tuple((radius * math.sin(angle), -radius * math.cos(angle)) for angle in angles)


def row(
    start: Point, end: Point, bays: Sequence[float], fill: str, floor: float, top: float, sill: float = 0.0
) -> Row:
    """`fill` names each bay, or all alike; "a|b" is b in the middle bay and a in the others."""
    others, _, middle = fill.partition("|")
    fills = fill.split() if " " in fill else [others] * len(bays)
    if middle:
        fills[len(bays) // 2] = middle
    return Row(start, end, tuple(bays), tuple(fills), floor, top, sill)


def ring(
    outline: Outline,
    bays: Sequence[Sequence[float]],
    fills: Sequence[str],
    floor: float,
    top: float,
    sill: float = 0.0,
) -> tuple[Row, ...]:
    """A row on each side. `bays` and `fills` repeat if there are fewer than sides."""
    ends = zip(outline, outline[1:] + outline[:1], strict=True)
    return tuple(
        row(start, end, bays[side % len(bays)], fills[side % len(fills)], floor, top, sill)
        for side, (start, end) in enumerate(ends)
    )
