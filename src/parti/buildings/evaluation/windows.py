"""Buildings of any size as 64³ windows, so that they can be compared with what a generator makes."""

import numpy as np

from parti.buildings.pieces import LEAST_FILL
from parti.buildings.volume import TILE, Volume

WINDOWS = 16  # of each building that is larger than a tile
_FULLNESS = 0.5  # of the fullest window's material; emptier ones hold a corner or a strip of façade
_TRIES = 4  # places tried for each window that is kept


def windows(volume: Volume, count: int = WINDOWS, seed: int = 0) -> list[Volume]:
    """Up to `count` different windows at random places. A 64³ volume is its own, even if it is empty.

    Along a side that fits, the building is centred in plan, and stands on the window's bottom.
    """
    if volume.labels.shape == (TILE,) * 3:
        return [volume]
    volume = volume.trimmed()
    spare = np.subtract(volume.labels.shape, TILE)
    places = np.random.default_rng(seed).integers(0, np.maximum(spare, 0) + 1, (count * _TRIES, 3))
    corners = list(dict.fromkeys(map(tuple, np.where(spare > 0, places, spare // 2 * (1, 1, 0)).tolist())))
    fills = [int(np.count_nonzero(volume.window(corner).labels)) for corner in corners]
    least = min(max(_FULLNESS * max(fills), LEAST_FILL * TILE**3), max(fills))
    kept = [corner for corner, fill in zip(corners, fills, strict=True) if fill >= least]
    return [volume.window(corner) for corner in kept[:count]]
