"""A massing, and the guide that tells the generative model what each voxel of it is near."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from parti.buildings.volume import Indices, Labels, Mask

PITCH = 0.2  # metres; the lengths of this package, `synthetic` and `flow` are in such voxels
SKIN = 2  # the thickness of outer walls and roofs
MARGIN = 4  # around a massing, for eaves and balconies
HEADROOM = 12
DOOR_WIDTH, DOOR_HEIGHT = 5, 11
SPLIT = 3  # how far a split level is raised

OUTSIDE, INSIDE, FACADE, ROOF, SLAB, WELL, FOOT = range(7)


class Box(NamedTuple):
    """A rectangle in plan, without its high edges."""

    x0: int
    x1: int
    y0: int
    y1: int

    @property
    def cells(self) -> tuple[slice, slice]:
        return slice(max(self.x0, 0), max(self.x1, 0)), slice(max(self.y0, 0), max(self.y1, 0))

    def grown(self, by: int) -> "Box":
        return Box(self.x0 - by, self.x1 + by, self.y0 - by, self.y1 + by)


class Well(NamedTuple):
    """The room that a stair takes from one floor up to the next, and where its first steps are."""

    box: Box
    foot: Box
    bottom: int
    top: int


@dataclass(frozen=True, eq=False)
class Massing:
    """`mass` is all that lies within the outer faces. A level is the first voxel above a floor."""

    mass: Mask
    levels: tuple[int, ...]
    wells: tuple[Well, ...] = ()
    raised: Box | None = None  # where the floors are split

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """As it is kept beside the labels in a generated building's .npz."""
        wells = [(*well.box, *well.foot, well.bottom, well.top) for well in self.wells]
        return {"mass": self.mass, "levels": np.array(self.levels), "wells": np.array(wells, np.int64)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Massing":
        wells = (Well(Box(*row[:4]), Box(*row[4:8]), *row[8:]) for row in arrays["wells"].tolist())
        return cls(arrays["mass"], tuple(arrays["levels"].tolist()), tuple(wells))

    def plan(self, level: int) -> Mask:
        """Where the storey at `level` has headroom."""
        return np.asarray(self.mass[:, :, level : level + HEADROOM].all(axis=2))

    def floor_heights(self, level: int) -> Indices:
        """The storey's level in each column."""
        heights = np.full(self.mass.shape[:2], level)
        if self.raised:
            heights[self.raised.cells] += SPLIT
        return heights

    def guide(self) -> Labels:
        """What each voxel is part of. The model is free to depart from it, as it does for every window."""
        mass = self.mass
        guide = mass.astype(np.uint8)
        for level in self.levels:
            x, y = np.nonzero(self.plan(level))
            guide[x, y, self.floor_heights(level)[x, y] - 1] = SLAB
        guide[mass & ~ndimage.minimum_filter(mass, (2 * SKIN + 1, 2 * SKIN + 1, 1), mode="constant")] = FACADE
        padded = np.pad(mass, ((0, 0), (0, 0), (1, SKIN)))
        guide[mass & ~(padded[:, :, 2:-1] & padded[:, :, 3:])] = ROOF
        guide[mass & ~padded[:, :, : -1 - SKIN]] = SLAB
        for well in self.wells:
            guide[*well.box.cells, well.bottom : well.top] = WELL
            guide[*well.foot.cells, well.bottom : well.bottom + 3] = FOOT
        return guide


def tops(mass: Mask) -> Indices:
    """The height over each place of the highest mass."""
    return np.where(mass.any(axis=2), mass.shape[2] - mass[:, :, ::-1].argmax(axis=2), 0)


def inner(plan: Mask) -> Mask:
    """A plan without its outer walls."""
    return np.asarray(ndimage.minimum_filter(plan, 2 * SKIN + 1, mode="constant"))
