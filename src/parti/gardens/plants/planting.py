"""The species, and copies of them set out in a scene."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from parti.errors import PartiError
from parti.gardens.plants import evergreens, herbs, weeping
from parti.gardens.plants.broadleaves import HABITS
from parti.geometry.instances import placements
from parti.geometry.scene import Instances, Mesh

SEASONS = ("spring", "summer", "autumn", "winter")
_VARIETIES = 2


@dataclass(frozen=True)
class Species:
    """Its usual size in metres, and how to grow it from a season and the number of a variety."""

    height: float
    radius: float
    grow: Callable[[np.random.Generator, str, int], list[Mesh]]


SPECIES = {name: Species(habit.height, habit.radius, habit) for name, habit in HABITS.items()} | {
    "willow": Species(9, 4.2, weeping.willow),
    "jasmine": Species(1, 1.2, weeping.jasmine),
    "wisteria": Species(3.2, 2.2, weeping.wisteria),
    "pine": Species(7, 3.3, evergreens.pine),
    "bamboo": Species(6, 1.5, evergreens.bamboo),
    "banana": Species(4, 1.9, herbs.banana),
    "lotus": Species(1.1, 1.6, herbs.lotus),
    "water_lily": Species(0.1, 1, herbs.water_lily),
    "iris": Species(0.8, 0.4, herbs.iris),
    "grass": Species(0.35, 0.45, herbs.grass),
}


def plant(
    species: str,
    positions: ArrayLike,
    season: str | None = "summer",
    seed: int = 0,
    heights: ArrayLike | None = None,
    turns: ArrayLike | None = None,
) -> list[Instances]:
    """Plants with their feet at `positions`, each a little different in shape and colour.

    `heights` are in metres and `turns` in degrees; by default both vary. Pine, willow and plum lean towards
    +x before they are turned. Any season but the four is taken as summer.
    """
    if species not in SPECIES:
        raise PartiError(f"There is no plant called {species!r}. Use one of {', '.join(sorted(SPECIES))}.")
    feet = np.asarray(positions, float).reshape(-1, 3)
    random, count = np.random.default_rng([seed, zlib.crc32(species.encode())]), len(feet)
    sizes, angles = random.uniform(0.82, 1.15, count), random.uniform(0, 360, count)
    if heights is not None:
        sizes = np.broadcast_to(heights, count) / SPECIES[species].height
    transforms = placements(feet, angles if turns is None else turns, sizes)
    brightness, warmth = random.uniform(0.75, 1.12, (count, 1)), random.uniform(-1, 1, (count, 1))
    tints = brightness * (1 + warmth * [0.15, 0.0, -0.1])
    varieties = (np.arange(count) + seed) % _VARIETIES
    season = season if season in SEASONS else "summer"
    return [
        Instances(_grown(species, season, int(variety)), transforms[chosen], tints[chosen], species, species)
        for variety in np.unique(varieties)
        for chosen in [varieties == variety]
    ]


@lru_cache(maxsize=_VARIETIES * len(SPECIES))
def _grown(species: str, season: str, variety: int) -> tuple[Mesh, ...]:
    """The season does not seed it, so a tree has the same limbs all year."""
    random = np.random.default_rng([variety, zlib.crc32(species.encode())])
    return tuple(SPECIES[species].grow(random, season, variety))
