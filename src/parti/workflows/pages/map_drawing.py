"""The map laid out for SVG: in plan, and in axonometric with the score as height."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from parti.taste.arrays import Floats
from parti.workflows.ranking import Standing

RAMP = ("#3f6b8c", "#9db4bf", "#ddd3bd", "#dd9a5b", "#b8452b")
_WIDTH, _HEIGHT = 1120, 720
_MAX_DOTS, _MAX_TILES = 2500, 48
_TILE_SPACING = (84, 65)
# Each view maps (across, along, score), all from 0 to 1, to the page: an origin, then three axes.
_PLAN = np.array([[90, 640], [970, 0], [0, -590], [0, 0]])
_AXONOMETRIC = np.array([[90, 600], [620, 70], [350, -230], [0, -320]])


@dataclass(frozen=True)
class Dot:
    """A design on the page."""

    x: float
    y: float
    colour: str
    judged: bool
    label: str
    picture: str


@dataclass(frozen=True)
class Label:
    """The words along an axis."""

    x: float
    y: float
    angle: float
    text: str


@dataclass(frozen=True)
class Drawing:
    """One view of the map. `grid` and `stems` are SVG paths; `tiles` are the dots that get a picture."""

    title: str
    dots: list[Dot]
    tiles: list[Dot]
    grid: str
    stems: str
    labels: list[Label]
    radius: float
    width: int = _WIDTH
    height: int = _HEIGHT


def draw_maps(ranking: Standing, criterion: str) -> list[Drawing]:
    """The plan, and the axonometric if the scores differ."""
    space = ranking.features.space(criterion)
    order = ranking.order
    if len(order) > _MAX_DOTS:
        order = order[np.unique(np.r_[:100, np.linspace(0, len(order) - 1, _MAX_DOTS - 100).astype(int)])]
    places = np.column_stack([_unit(values) for values in (*space.plan()[order].T, ranking.score[order])])
    views = [("In plan", _PLAN)]
    if np.ptp(ranking.score) > 0:
        views.append((f"The same map, with {criterion} as height", _AXONOMETRIC))
    return [
        _draw(title, view, ranking, order, places, (*space.plan_axes(), criterion)) for title, view in views
    ]


def _draw(
    title: str,
    view: NDArray[np.int_],
    ranking: Standing,
    rows: NDArray[np.intp],
    places: Floats,
    axes: tuple[str, ...],
) -> Drawing:
    def path(starts: Floats, ends: Floats) -> str:
        pairs = np.hstack([view[0] + starts @ view[1:], view[0] + ends @ view[1:]])
        return "".join("M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*pair) for pair in pairs)

    dots = []
    for row, (x, y), height in zip(rows, (view[0] + places @ view[1:]).round(1), places[:, 2], strict=True):
        design = ranking.features.designs[row]
        label = f"{design.name} ({ranking.score[row]:+.2f})"
        dots.append(
            Dot(x, y, _colour(height), bool(ranking.shown[row]), label, next(iter(design.pictures), ""))
        )
    ticks = np.outer(np.linspace(0, 1, 9), [1, 0, 0])
    grid = path(ticks, ticks + np.eye(3)[1]) + path(ticks[:, [1, 0, 2]], ticks[:, [1, 0, 2]] + np.eye(3)[0])
    raised = bool(view[3].any())
    stems = path(places[:300] * [1, 1, 0], places[:300]) if raised else ""
    middles = [[0.5, -0.1, 0], [1.07, 0.5, 0] if raised else [-0.06, 0.5, 0], [-0.09, 0, 0.5]]
    labels = []
    for text, middle, axis in zip(axes, middles, view[1:], strict=True):
        if text and axis.any():
            x, y = (view[0] + middle @ view[1:]).round()
            labels.append(
                Label(
                    x,
                    y,
                    round(math.degrees(math.atan2(axis[1], axis[0]))),
                    ", ".join(text.replace("_", " ").split(", ")[:2]),
                )
            )
    return Drawing(title, dots[::-1], _tiles(dots), grid, stems, labels, 4.5 if len(dots) < 500 else 2.5)


def _tiles(dots: list[Dot]) -> list[Dot]:
    """The best designs that fit without covering each other."""
    tiles: list[Dot] = []
    for dot in dots:
        clear = (
            abs(dot.x - tile.x) > _TILE_SPACING[0] or abs(dot.y - tile.y) > _TILE_SPACING[1] for tile in tiles
        )
        if dot.picture and len(tiles) < _MAX_TILES and all(clear):
            tiles.append(dot)
    return tiles


def _unit(values: Floats) -> Floats:
    return (values - values.min()) / spread if (spread := np.ptp(values)) > 0 else np.full(len(values), 0.5)


def _colour(height: float) -> str:
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in RAMP])
    return "#" + bytes(round(np.interp(height, np.linspace(0, 1, len(RAMP)), part)) for part in stops.T).hex()
