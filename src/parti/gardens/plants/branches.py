"""Grows wood towards the places where leaves will be.

Each branch heads for the middle of its twig tips, stops part of the way, and shares them between two
branches. Its thickness follows from the tips that it feeds, by Leonardo's rule.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from parti.gardens.plants.shapes import FINE, Points, curves, tubes, unit
from parti.geometry.scene import Mesh

_TAPER = 0.46  # a branch's radius is this power of its number of tips


@dataclass(frozen=True, eq=False)
class Branches:
    controls: Points  # (4, n, 3), of Bézier curves
    radii: Points  # (n, 2), at the start and the end
    tips: NDArray[np.int64]  # how many each feeds

    def meshes(self, thinnest: float = 0.0) -> list[Mesh]:
        """Limbs, branches and twigs, each with no more faces than its thickness calls for."""
        made = []
        for low, high, sides, points in ((0.045, np.inf, 8, 6), (0.014, 0.045, 4, 3), (0.0, 0.014, 3, 2)):
            chosen = (self.radii[:, 1] >= max(low, thinnest)) & (self.radii[:, 1] < high)
            if chosen.any():
                places = np.linspace(0, 1, points)
                start, end = self.radii[chosen].T[..., None]
                paths = curves(list(self.controls[:, chosen]), places * 1.03)
                made.append(replace(tubes(paths, end + (start - end) * (1 - places) ** 2, sides), layer=FINE))
        return made

    def along_twigs(self, random: np.random.Generator, count: int, most_tips: int) -> tuple[Points, Points]:
        """Places spread evenly over the branches that feed few tips, and the way that each runs."""
        starts, stops = self.controls[::3, self.tips <= most_tips]
        lengths = np.linalg.norm(stops - starts, axis=1)
        chosen = random.choice(len(starts), count, p=lengths / lengths.sum())
        runs = (stops - starts)[chosen]
        return starts[chosen] + runs * random.random((count, 1)), unit(runs)


def grow(
    random: np.random.Generator,
    tips: Points,
    owners: NDArray[np.int64],
    starts: Points,
    headings: Points,
    radius: float,
    first_reach: float = 0.36,
    crookedness: float = 0.1,
) -> Branches:
    """Wood from each of `starts` to the tips that it owns. `radius` is that of a trunk feeding them all."""
    twig, reach, before = radius / len(tips) ** _TAPER, first_reach, None
    controls, radii, fed = [], [], []
    while len(tips):
        counts = np.bincount(owners)
        middles = np.stack([np.bincount(owners, axis) for axis in tips.T], axis=1) / counts[:, None]
        runs = (middles - starts) * np.where(counts > 1, reach * random.uniform(0.75, 1.25, len(counts)), 1)[
            :, None
        ]
        lengths = np.linalg.norm(runs, axis=1, keepdims=True)
        runs += random.normal(0, crookedness, runs.shape) * lengths * (counts > 1)[:, None]
        stops, onward = starts + runs, unit(unit(runs) + random.normal(0, 2 * crookedness, runs.shape))
        thickness = twig * counts**_TAPER
        controls.append([starts, starts + headings * lengths / 3, stops - onward * lengths / 3, stops])
        radii.append(
            np.stack([1.5 * thickness if before is None else (thickness + before) / 2, thickness], 1)
        )
        fed.append(counts)

        # Two steps of power iteration find roughly the widest way across each group.
        apart, across = tips - middles[owners], random.standard_normal(runs.shape)
        for _ in range(2):
            spread = apart * np.einsum("ij,ij->i", apart, across[owners])[:, None]
            across = unit(np.stack([np.bincount(owners, axis) for axis in spread.T], axis=1))
        going = counts[owners] > 1
        sides = np.einsum("ij,ij->i", apart, across[owners]) > 0
        children, owners = np.unique((2 * owners + sides)[going], return_inverse=True)
        parents, tips, reach = children // 2, tips[going], 0.33
        starts, headings, before = stops[parents], onward[parents], thickness[parents]
    return Branches(np.concatenate(controls, axis=1), np.concatenate(radii), np.concatenate(fed))


def grow_tree(
    random: np.random.Generator, tips: Points, radius: float, first_reach: float, crookedness: float
) -> Branches:
    """From one trunk, which starts below the ground so that it may stand on a slope."""
    foot, up = np.array([[0.0, 0.0, -2 * radius]]), np.array([[0.0, 0.0, 1.0]])
    return grow(random, tips, np.zeros(len(tips), np.int64), foot, up, radius, first_reach, crookedness)
