"""What siting needs to know about a building, found without making its meshes."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from parti.gardens.twins.categories import SET_OUT
from parti.gardens.twins.layout import RISER, TREAD, Layout, Outline, Point, rectangle
from parti.gardens.twins.parameters import choose
from parti.study.generator import Value

EYE = 1.55
_SHUT = {"doors", "windows", "casements", "wall", "wall_window", "wall_hexagon", "wall_fan"}


@dataclass(frozen=True)
class Dimensions:
    """Metres, z up, the front facing −y and the ground at z = 0."""

    footprint: Outline  # of the plinth, deck or hull
    width: float  # of the footprint, along x
    depth: float
    overhang: float  # how far the eaves and their corners may reach beyond the footprint
    floor: float
    eave: float  # the lowest eave purlin
    height: float
    floor_area: float  # of all platforms and upper floors
    storeys: int
    eaves: int
    sides: int  # 0 for a circle
    entrance: Point  # on the ground, at the foot of the steps
    approach: Point  # the direction in which a path leaves the entrance
    standpoint: tuple[float, float, float]  # an eye inside, with a view out towards −y
    hooks: tuple[tuple[float, float, float], ...]  # from which lanterns can hang along the front
    shore: float | None  # the building needs water in front of this y, and land behind it
    wall: float | None  # the y of the face of the wall that it brings along, which a garden wall may continue


def dimensions(category: str, parameters: Mapping[str, Value]) -> Dimensions:
    """Missing parameters take the category's usual values."""
    choices = choose(category, parameters)
    return measure(SET_OUT[category](choices))


def measure(layout: Layout) -> Dimensions:
    """The dimensions of a layout."""
    outlines = [platform.outline for platform in layout.platforms]
    low = [outline for outline, one in zip(outlines, layout.platforms, strict=True) if one.kind != "boards"]
    xs, ys = zip(*(corner for outline in low for corner in outline), strict=True)
    width, depth = max(xs) - min(xs), max(ys) - min(ys)
    steps, front = layout.steps[0], layout.rows[0]
    reach = steps.span + TREAD * round(steps.top / RISER)
    stretch = 1 + layout.roofs[0].run / layout.radius if layout.radius and layout.sides else 1  # of a fan
    return Dimensions(
        footprint=low[0] if len(low) == 1 else rectangle(width, depth, 0, (max(ys) + min(ys)) / 2),
        width=width,
        depth=depth,
        overhang=stretch * max(roof.overhang + roof.push for roof in layout.roofs),
        floor=front.floor,
        eave=min(roof.level for roof in layout.roofs),
        height=max(roof.top for roof in layout.roofs),
        floor_area=sum(map(_area, outlines)),
        storeys=layout.storeys,
        eaves=layout.eaves,
        sides=layout.sides,
        entrance=(steps.at[0] + reach * steps.outward[0], steps.at[1] + reach * steps.outward[1]),
        approach=steps.outward,
        standpoint=(*_place(layout, _standpoint(layout)), front.floor + EYE),
        hooks=_hooks(layout),
        shore=layout.shore,
        wall=layout.wall,
    )


def _place(layout: Layout, point: Point) -> Point:
    """Where a point of the layout is in the finished building."""
    x, y = layout.bend(np.array(point, float)).tolist()
    return x, y


def _standpoint(layout: Layout) -> Point:
    """Behind the front's most central bay that can be seen through, as far back as there is room."""
    front = layout.rows[0]
    bays = zip(pairwise(front.posts()), front.fills, strict=True)
    middles = [((start[0] + end[0]) / 2, fill) for (start, end), fill in bays if fill not in _SHUT]
    x, fill = min(middles, key=lambda middle: abs(middle[0]))
    behind = [
        row.start[1] - front.start[1]
        for row in layout.rows
        if row.start[1] == row.end[1] > front.start[1] + 0.1
        and row.floor == front.floor
        and row.fills[len(row.fills) // 2] in _SHUT | {"entry"}
    ]
    most = 1.3 if fill in ("entry", "wall_door") else 3.0
    return x, front.start[1] + min(min(behind, default=9) - 0.3, 1.4 * layout.roofs[-1].run, most)


def _hooks(layout: Layout) -> tuple[tuple[float, float, float], ...]:
    """Under the rafters before the front's columns, or under its upper floor."""
    front = layout.rows[0]
    roofed = any(roof.level == front.top for roof in layout.roofs)
    out, drop = (0.38, 0.16) if roofed else (0.17, 0.14)
    posts = front.posts() if layout.sides else front.posts()[1:]
    return tuple((*_place(layout, (x, y - out)), front.top - drop) for x, y in posts)


def _area(outline: Outline) -> float:
    return sum(a[0] * b[1] - b[0] * a[1] for a, b in zip(outline, outline[1:] + outline[:1], strict=True)) / 2
