"""Voxels as the network sees them: cut into layers that start at each floor, so that storeys look alike."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from parti.buildings.massing.massing import FOOT, Massing, tops
from parti.buildings.volume import Labels

ROWS = 20  # voxels in a layer's column
PATCH = 4  # columns along the side of a token
GRAIN = 2 * PATCH  # the sides of what the network sees are multiples of this
_PARAPET = 3  # rows over a massing that may hold material
KNOWN, BEYOND = FOOT + 1, FOOT + 2  # in a guide: a voxel that must stay, and a row that a low layer lacks


@dataclass(frozen=True)
class Layers:
    """`cuts` are the heights at which one layer ends and the next starts, from the lowest slab up."""

    cuts: tuple[int, ...]

    def __len__(self) -> int:
        return len(self.cuts) - 1

    def cut(self, voxels: Labels, fill: int = 0) -> Labels:
        """[x, y, z] as [row, layer, x, y]."""
        stack = np.full((ROWS, len(self), *voxels.shape[:2]), fill, voxels.dtype)
        for layer, (low, high) in enumerate(pairwise(self.cuts)):
            stack[: high - low, layer] = voxels[:, :, low:high].transpose(2, 0, 1)
        return stack

    def joined(self, stack: Labels, height: int) -> Labels:
        """The reverse of `cut`. What no layer reaches is empty."""
        rows = [stack[: high - low, layer] for layer, (low, high) in enumerate(pairwise(self.cuts))]
        padding = (0, 0), (0, 0), (self.cuts[0], height - self.cuts[-1])
        return np.ascontiguousarray(np.pad(np.concatenate(rows).transpose(1, 2, 0), padding))


def layers_of(massing: Massing) -> Layers:
    """One layer from each storey's slab up, and more where a storey or its roof is tall."""
    top = min(int(tops(massing.mass).max()) + _PARAPET, massing.mass.shape[2])
    slabs = [*(level - 1 for level in massing.levels if level <= top), top]
    return Layers((*(z for low, high in pairwise(slabs) for z in range(low, high, ROWS)), top))


def by_patch(stack: Labels) -> Labels:
    """[row, layer, x, y] as [row, layer, token x, token y, column]: gathering a token is then free."""
    rows, layers, x, y = stack.shape
    split = stack.reshape(rows, layers, x // PATCH, PATCH, y // PATCH, PATCH)
    return split.swapaxes(3, 4).reshape(rows, layers, x // PATCH, y // PATCH, PATCH**2)


def by_column(patches: Labels) -> Labels:
    """The reverse of `by_patch`."""
    rows, layers, x, y, _ = patches.shape
    split = patches.reshape(rows, layers, x, y, PATCH, PATCH)
    return split.swapaxes(3, 4).reshape(rows, layers, x * PATCH, y * PATCH)
