"""The massing between two others, and each one's building stretched to fit it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import ndimage

from parti.buildings.massing.massing import HEADROOM, MARGIN, Massing, tops
from parti.buildings.massing.stairs import place_stairs, with_stairs
from parti.buildings.volume import Floats, Indices, Labels, Mask


@dataclass(frozen=True, eq=False)
class Parent:
    """One end of a blend."""

    labels: Labels
    massing: Massing

    @property
    def heights(self) -> Indices:
        """Of its storeys; the last one's is up to the eaves."""
        *_, last = levels = self.massing.levels
        over = tops(self.massing.mass)[self.massing.plan(last)]
        return np.diff([*levels, int(over.min()) if len(over) else last + HEADROOM + 2])

    @property
    def roof(self) -> Indices:
        """Its height over the eaves, carried on beyond them, where the other parent's plan may reach."""
        outside = ~self.massing.plan(self.massing.levels[-1])
        nearest = ndimage.distance_transform_edt(outside, return_distances=False, return_indices=True)
        eaves = self.massing.levels[0] + self.heights.sum()
        return np.asarray(np.maximum(tops(self.massing.mass)[*nearest] - eaves, 0))

    @property
    def stair(self) -> Floats:
        """Where its first stair is, as shares of its plan."""
        box = self.massing.wells[0].box if self.massing.wells else None
        return np.mean(np.reshape(box, (2, 2)), 1) / self.labels.shape[:2] if box else np.full(2, 0.5)


def between(
    first: Parent, second: Parent, share: float, rng: np.random.Generator
) -> tuple[Massing, list[Labels]]:
    """`share` is the second's. Plans grow and shrink from what both have, so that square corners stay."""
    parents, shares = (first, second), np.array([1 - share, share])
    shape = (shares @ [parent.labels.shape[:2] for parent in parents]).round().astype(int)
    count = round(shares @ [len(parent.heights) for parent in parents])
    # The ground storey comes from each parent's ground storey, and the top from its top.
    storeys = [np.linspace(0, len(parent.heights) - 1, count).round().astype(int) for parent in parents]
    heights = shares @ [parent.heights[chosen] for parent, chosen in zip(parents, storeys, strict=True)]
    levels = 1 + np.cumsum([0, *np.maximum(heights.round().astype(int), HEADROOM + 2)])
    places = [np.ix_(*map(_places, parent.labels.shape, shape)) for parent in parents]
    # The mean of two roofs is a heap, so the nearer parent gives the shape, and both give the height.
    roof = parents[share > 0.5].roof[places[share > 0.5]]
    rise = (roof * min(shares @ [parent.roof.max() for parent in parents] / max(roof.max(), 1), 1)).round()

    z = np.arange(levels[-1] + rise.max() + MARGIN)
    mass = np.zeros((*shape, len(z)), np.bool_)
    for storey, (level, top) in enumerate(pairwise(levels)):
        one, other = (
            parent.massing.plan(parent.massing.levels[chosen[storey]])[at]
            for parent, chosen, at in zip(parents, storeys, places, strict=True)
        )
        plan = _plan_between(one, other, share)
        mass |= plan[:, :, None] & (z >= level - 1) & (z < (top + rise * (storey == count - 1))[:, :, None])
    mass[:, :, 0] = mass.any(axis=2)
    massing = Massing(mass, tuple(levels[:-1].tolist()))
    near = parents[share > 0.5].stair * shape
    stretched = [
        parent.labels[at][:, :, _rows(parent, chosen, levels, len(z))]
        for parent, chosen, at in zip(parents, storeys, places, strict=True)
    ]
    return with_stairs(massing, place_stairs(massing, rng, (near[0], near[1]))), stretched


def _places(old: int, new: int) -> Indices:
    """Which old place each new one shows. The margins are not stretched."""
    here, there = ([0, MARGIN + 2, side - MARGIN - 3, side - 1] for side in (new, old))
    return np.asarray(np.interp(np.arange(new), here, there).round(), np.int64)


def _rows(parent: Parent, storeys: Indices, levels: Indices, count: int) -> Indices:
    rows = []
    for storey, height in zip(storeys, np.diff(levels), strict=True):
        low = parent.massing.levels[storey] - 1
        rows += np.linspace(low, low + parent.heights[storey], height, endpoint=False).astype(int).tolist()
    over = range(rows[-1] + 1, rows[-1] + 1 + count - len(rows))
    return np.array([*rows, *over], np.int64).clip(max=parent.labels.shape[2] - 1)


def _plan_between(one: Mask, other: Mask, share: float) -> Mask:
    both = one & other
    if not both.any():
        return other if share > 0.5 else one
    distance = ndimage.distance_transform_cdt(~both)
    plan = (one & (distance <= (1 - share) * distance[one].max())) | (
        other & (distance <= share * distance[other].max())
    )
    return np.asarray(ndimage.grey_opening(ndimage.grey_closing(np.pad(plan, 4), 5)[4:-4, 4:-4], 7))
