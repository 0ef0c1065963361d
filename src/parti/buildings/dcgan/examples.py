"""The tiles that a DCGAN learns from, with their crops and symmetries."""

from dataclasses import dataclass

import numpy as np

from parti.buildings.evaluation.overlap import TURNS, turned
from parti.buildings.pieces import LEAST_FILL
from parti.buildings.volume import TILE, Labels, Volume


@dataclass(frozen=True)
class Example:
    """A tile, and the volume that it was cut from: its building, or else its own material."""

    tile: Volume
    whole: Volume

    def varied(self, rng: np.random.Generator) -> Labels:
        """A crop up to half a tile away in plan, under one of the eight symmetries of a square.

        A crop stays inside a larger whole, and holds all of a smaller one. Its height is kept, since an atlas
        has a place of its own for each level.
        """
        corner = np.rint((self.tile.origin - self.whole.origin) / self.tile.pitch).astype(np.int64)
        spare = np.array(self.whole.labels.shape[:2]) - TILE
        reach = corner[:2] + np.array([[-TILE // 2], [TILE // 2]])
        low, high = np.clip(reach, np.minimum(spare, 0), np.maximum(spare, 0))
        labels = self.whole.window((*rng.integers(low, high, endpoint=True), corner[2])).labels
        if np.count_nonzero(labels) < LEAST_FILL * TILE**3:
            labels = self.tile.labels
        return turned(labels, int(rng.integers(TURNS)))
