"""The shape of a roof: each slope is a height over its plan, curved by the tizhan rule."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from parti.gardens.twins.layout import CAMBER, Outline, Point, Roof
from parti.gardens.twins.works import Array, along, xyz

RECESS = 0.2  # of a gable, behind the verge of a hip-and-gable roof
VERGE = 0.3  # how far a hard gable's roof passes the last columns


@dataclass(frozen=True)
class Slope:
    """In its own frame: x along the eave purlin from 0 to `length`, and y inward from it."""

    roof: Roof
    length: float
    mitres: tuple[float, float]  # how far each end draws in for a metre of y; negative in a valley
    run: float
    reach: float = 1.0  # how far along the purlin from a corner the eave begins to rise
    hip: float = math.inf  # where the hips end and a verge goes straight up
    verge: float = 0.0  # how far a square end passes the purlin's

    @property
    def tip(self) -> float:
        """The y of a corner's tip."""
        return -self.roof.overhang - self.roof.push

    @property
    def span(self) -> tuple[float, float]:
        """The least and the greatest x."""
        left, right = (min(mitre * self.tip, mitre * self.run) - self.verge for mitre in self.mitres)
        return left, self.length - right

    def ends(self, y: Array) -> tuple[Array, Array]:
        """The x at which a level line leaves the slope, to the left and to the right."""
        left, right = (mitre * np.minimum(y, self.hip) - self.verge for mitre in self.mitres)
        return left, self.length - right

    def eave(self, x: Array) -> Array:
        """The y of the eave, which is pushed out towards the corners."""
        return -self.roof.overhang - self.roof.push * self._cornered(x) ** 2.4

    def limits(self, x: Array) -> tuple[Array, Array]:
        """The y at which a row of tiles begins and ends."""
        foot, head = self.eave(x), np.full_like(x, self.run)
        for mitre, inward in zip(self.mitres, (x, self.length - x), strict=True):
            if mitre > 1e-6:
                head = np.where(inward > self.hip, head, np.minimum(head, inward / mitre))
            elif mitre < -1e-6:
                foot = np.maximum(foot, inward / mitre)
        return foot, np.maximum(head, foot)

    def points(self, x: ArrayLike, y: ArrayLike, above: ArrayLike = 0.0) -> Array:
        """On the surface through the purlins' tops, or `above` it."""
        xs, ys = np.asarray(x, float), np.asarray(y, float)
        cornered, outward = self._cornered(xs), np.maximum((0.6 - ys) / (0.6 - self.tip), 0)
        lift = self.roof.lift * (0.72 * cornered**2.1 + 0.28 * cornered**7) * outward**1.15
        return xyz(xs, ys, profile(self.roof, ys) + lift + np.asarray(above))

    def _cornered(self, x: Array) -> Array:
        """From 0 where the eave is straight to 1 at a corner's tip."""
        share = np.zeros_like(x)
        for mitre, inward in zip(self.mitres, (x, self.length - x), strict=True):
            if mitre > 0:
                share = np.maximum(share, (self.reach - inward) / (self.reach - mitre * self.tip))
        return np.minimum(share, 1.0)


def profile(roof: Roof, y: Array) -> Array:
    """Heights at `y` in from the eave purlin: the parabola through purlins that steepen by equal steps."""
    (first, last), jie = roof.slopes, roof.run / roof.spans
    bend = (last - first) / (roof.spans - 1) / jie
    inside, outside = np.maximum(y, 0), np.minimum(y, 0)
    heights = roof.level + first * inside + bend * inside * (inside - jie) / 2
    heights += roof.peak * (inside / roof.run) ** 4
    heights += (first - bend * jie / 2) * (outside + 0.13 * outside**2)  # flying rafters lie flatter
    if roof.rounded:
        heights -= roof.sag * np.maximum(1 - (roof.run - y) / CAMBER, 0) ** 2
    return heights


def slopes_of(roof: Roof) -> dict[Slope, Array]:
    """The roof's distinct slopes, and the transforms that put each in its places."""
    corners = roof.outline
    closed = roof.kind not in ("cone", "pent", "half")
    sides = list(pairwise(corners + corners[:1] if closed else corners))
    turns = mitres(corners, closed)
    shortest = min(math.dist(*side) for side in sides) * (2 if roof.kind == "half" else 1)
    placed: dict[Slope, list[Array]] = {}
    for index, (start, end) in enumerate(sides):
        ends = (turns[index], turns[(index + 1) % len(turns)])
        slope = Slope(roof, round(math.dist(start, end), 9), ends, roof.run, min(shortest / 2, 1.7))
        if roof.kind == "hip_gable":
            slope = replace(slope, run=roof.hip + RECESS) if index % 2 else replace(slope, hip=roof.hip)
        elif roof.kind in ("gable", "hard_gable"):
            if index % 2:
                continue
            slope = replace(slope, mitres=(0, 0), verge=VERGE if roof.kind == "hard_gable" else 0.0)
        placed.setdefault(slope, []).append(along(start, end))
    return {slope: np.concatenate(transforms) for slope, transforms in placed.items()}


def eave_lines(roof: Roof) -> list[Array]:
    """The edge of each slope in plan, (n, 2), with the verges of a gabled roof."""
    lines = []
    for slope, places in slopes_of(roof).items():
        x = np.linspace(*slope.span, 60)
        edge = np.stack([x, slope.eave(x)], axis=1)
        if slope.verge:
            edge = np.concatenate([[(x[0], slope.run)], edge, [(x[-1], slope.run)]])
        lines += list(edge @ places[:, :2, :2].transpose(0, 2, 1) + places[:, None, :2, 3])
    return lines


def mitres(corners: Outline, closed: bool) -> list[float]:
    """The tangent of half the left turn at each corner; 0 at the ends of an open line."""

    def mitre(before: Point, at: Point, after: Point) -> float:
        turn = complex(after[0] - at[0], after[1] - at[1]) / complex(at[0] - before[0], at[1] - before[1])
        return round(math.tan(math.atan2(turn.imag, turn.real) / 2), 9)

    line = corners[-1:] + corners + corners[:1] if closed else corners
    turns = [mitre(*line[index : index + 3]) for index in range(len(line) - 2)]
    return turns if closed else [0.0, *turns, 0.0]
