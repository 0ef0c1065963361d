"""Plants with no wood: banana, lotus, water lily, iris and mondo grass."""

from dataclasses import replace

import numpy as np

from parti.gardens.plants.shapes import (
    FINE,
    UP,
    Points,
    cups,
    curves,
    in_ball,
    level,
    shades,
    sheets,
    tubes,
    unit,
)
from parti.geometry.scene import Mesh

_PADS = {
    "spring": "48643a 6a8448 7c7c44",
    "summer": "36583a 4c7046 6a8650",
    "autumn": "425e3c 6a7840 86703a",
    "winter": "3c3024 665238",
}


def banana(random: np.random.Generator, season: str, variety: int) -> list[Mesh]:
    """Stems of three ages, with paddles that arch lower, and tear more, as they grow old."""
    each, strips = 8, 14
    heights = np.array([2.2, 1.6, 1.0])
    feet = level(np.array([0, 2.2, 4.3])) * 0.45
    tops = feet * 1.35 + UP * heights[:, None]
    stems = tubes(
        curves([feet - 0.2 * UP, tops], [0, 0.5, 1]),
        np.outer(heights + 1, [0.042, 0.03, 0.018]),
        8,
        shades("707c44", 0),
        "stem",
    )
    count = each * len(heights)
    age = np.tile(np.linspace(0.05, 1, each), len(heights))[:, None]
    outward = level(2.4 * np.arange(count) + random.normal(0, 0.25, count))
    length = (1.3 + 0.35 * heights).repeat(each)[:, None] * random.uniform(0.85, 1.1, (count, 1))
    starts = tops.repeat(each, axis=0) - 0.25 * UP * age
    ribs = [
        starts,
        starts + length * (0.25 * age * outward + (0.65 - 0.1 * age) * UP),
        starts + length * ((0.2 + 0.72 * age) * outward + (1 - 0.95 * age**1.3) * UP),
    ]
    shares = np.linspace(0, 1, strips + 1)
    spine = curves(ribs, 0.22 + 0.78 * shares)
    widths = (0.15 * length * (1.02 - np.abs(2 * shares - 1) ** 3) ** 0.6)[..., None]
    sideways = np.cross(outward, UP)[:, None]
    below = unit(np.cross(np.gradient(spine, axis=1), sideways))
    halves = []
    for side in (-1, 1):
        tears = np.cumsum(random.random((count, strips)) < 0.35 * age, axis=1, dtype=np.int64)
        sag = (np.take_along_axis(random.uniform(-0.1, 0.7, (count, strips + 1)), tears, 1) * (0.3 + age))[
            ..., None
        ]
        for end in (slice(None, -1), slice(1, None)):
            rib, out, down = spine[:, end], side * sideways * widths[:, end], below[:, end] * widths[:, end]
            halves.append(
                np.stack(
                    [
                        rib,
                        rib + 0.55 * out + down * (0.3 * sag - 0.15),
                        rib + out * (1 - 0.25 * sag) + down * sag,
                    ],
                    2,
                )
            )
    grids = np.array(halves).reshape(2, 2, -1, 3, 3).transpose(0, 2, 1, 3, 4).reshape(-1, 2, 3, 3)
    withering = {"autumn": 0.2, "winter": 0.42}.get(season, 0.0)
    tones = (0.6 + withering) * age + random.normal(0, 0.025, (2, count, strips))
    return [
        stems,
        tubes(
            curves(ribs, np.linspace(0, 1, 10)), np.linspace(0.03, 0.005, 10), 4, shades("889755", 0), "stem"
        ),
        sheets(grids, shades("708e40 567a3a 426634 767a3a 705a35", tones), "leaf"),
    ]


def lotus(random: np.random.Generator, season: str, variety: int) -> list[Mesh]:
    """Wavy bowls on stalks among floating pads: flowers in summer, and folded brown leaves in winter."""
    count, tallest = {"spring": (34, 0.5), "summer": (62, 0.95), "autumn": (48, 0.9), "winter": (24, 0.8)}[
        season
    ]
    feet = _patch(random, count, 1.35)
    tops = feet + in_ball(random, count) * [0.2, 0.2, 0]
    tops[:, 2] = tallest * random.uniform(0.25, 1, count) * (1 - 0.2 * (feet**2).sum(axis=1))
    dead = season == "winter"
    radii = random.uniform(0.17, 0.33, count) * (0.5 if dead else 1)
    floating = _patch(random, 26, 1.7) + UP * random.uniform(0.006, 0.02, (26, 1))
    parts = [
        _bowls(random, tops, radii, -1.3 if dead else 0.3, 0.5, _PADS[season]),
        _bowls(random, floating, random.uniform(0.1, 0.22, 26), 0.0, 0.0, _PADS[season]),
    ]
    if flowers := {"summer": 8, "autumn": 2}.get(season, 0):
        heads = _patch(random, flowers, 1.2) + UP * random.uniform(0.8, 1.15, (flowers, 1))
        parts.append(cups(random, heads, 0.17, 16, "e07c9e f2b0c4 fce6e8", 1.5))
        feet, tops = np.concatenate([feet, heads * [0.9, 0.9, 0]]), np.concatenate([tops, heads])
    stalks = curves([feet - 0.1 * UP, feet + tops * UP * (1.7 if dead else 0.6), tops], np.linspace(0, 1, 4))
    return [*parts, tubes(stalks, 0.009, 3, shades("54402a" if dead else "58703a", 0), "stem")]


def water_lily(random: np.random.Generator, season: str, variety: int) -> list[Mesh]:
    count = 14 if season == "winter" else 60
    centres = _patch(random, count, 1.0) * [1.15, 0.8, 0] + UP * random.uniform(0.005, 0.02, (count, 1))
    parts = [_bowls(random, centres, random.uniform(0.06, 0.14, count), 0.0, 0.0, _PADS[season])]
    if season == "summer":
        parts.append(cups(random, _patch(random, 5, 0.75) + 0.03 * UP, 0.08, 14, "f0a4bc fcf4ec", 2.2))
    return parts


def iris(random: np.random.Generator, season: str, variety: int) -> list[Mesh]:
    colours = {"autumn": "576c33 8d8743", "winter": "7c6c40 ac9860"}.get(season, "446332 718b45")
    parts = [_tuft(random, 80, 0.85, 0.4, 0.014, colours)]
    if season == "spring":
        heads = _patch(random, 9, 0.25) + UP * random.uniform(0.55, 0.75, (9, 1))
        parts.append(cups(random, heads, 0.07, 6, "5844b4 9480dc", 3))
    return parts


def grass(random: np.random.Generator, season: str, variety: int) -> list[Mesh]:
    """Mondo grass, which edges every path and rock."""
    return [_tuft(random, 110, 0.45, 1.0, 0.007, "384f29 65803b" if season != "winter" else "364828 69733d")]


def _patch(random: np.random.Generator, count: int, radius: float) -> Points:
    """Places on a disc, in a loosened sunflower spiral."""
    order = np.arange(count)
    spiral = level(2.4 * order) * np.sqrt((order + 0.5) / count)[:, None]
    return np.asarray(radius * (spiral + in_ball(random, count) * [1, 1, 0] / count**0.5))


def _bowls(
    random: np.random.Generator, centres: Points, radii: Points, depth: float, tilt: float, colours: str
) -> Mesh:
    """Round leaves with veins between their gores. Flat ones have a notch."""
    count, turns = len(centres), np.linspace(0, 2 * np.pi if depth else 5.95, 15)
    axes = unit(UP + tilt * in_ball(random, count))[:, None, None]
    rim = level(turns + random.uniform(0, 7, (count, 1)))[:, None]
    rim = unit(rim - axes * (rim * axes).sum(axis=3, keepdims=True))
    rings = np.array([0.0, 0.55, 1.0])[:, None, None]
    waves = np.sin(random.integers(2, 5, (count, 1)) * turns + random.uniform(0, 7, (count, 1)))[
        :, None, :, None
    ]
    shapes = rim * rings + axes * (depth * rings**0.6 + 0.25 * tilt * waves * rings**2)
    grids = centres[:, None, None] + shapes * radii[:, None, None, None]
    tones = random.random((count, 1, 1)) * 0.8 + [[0.14], [0.0]] + 0.1 * (np.arange(14) % 2)
    return sheets(grids, shades(colours, tones), "leaf")


def _tuft(
    random: np.random.Generator, count: int, length: float, arch: float, half_width: float, colours: str
) -> Mesh:
    outward, lean = level(random.uniform(0, 7, count)), arch * random.uniform(0.15, 1, (count, 1))
    lengths = length * random.uniform(0.6, 1.1, (count, 1))
    feet = outward * 0.12 * random.random((count, 1)) - 0.04 * UP
    knees = feet + lengths * (0.3 * lean * outward + 0.8 * UP)
    spines = curves(
        [feet, knees, feet + lengths * (lean * outward + (1 - 0.9 * lean) * UP)], np.linspace(0, 1, 5)
    )
    across = np.cross(outward, UP)[:, None] * half_width * np.array([0.7, 1, 1, 0.8, 0.1])[:, None]
    leaves = sheets(
        np.stack([spines - across, spines + across], axis=2), shades(colours, random.random(count)), "leaf"
    )
    return replace(leaves, layer=FINE)
