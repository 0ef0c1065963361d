"""Each sample's nearest training tile, and its nearest other sample, by the IoU of their material."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from parti.buildings.evaluation.overlap import Turned, climb, pack, pack_tile, search, turned
from parti.buildings.evaluation.surfaces import cut
from parti.buildings.volume import Mask, Volume
from parti.compute.kernels import share_out

COPY_OF_TRAINING = 0.8  # IoU
COPY_OF_SAMPLE = 0.7


@dataclass(frozen=True)
class Match:
    """The window at `corner` of volume number `index`, which the sample overlaps by `iou` after `turn`.

    `near` is the lesser share of either's material that lies within a voxel of the other's. Walls are so thin
    that a copy whose walls wander by a voxel has a low IoU, but it is still near.
    """

    iou: float = 0.0
    near: float = 0.0
    index: int | None = None
    turn: int = 0
    corner: tuple[int, ...] = (0, 0, 0)


def nearest(
    tiles: Sequence[Volume],
    volumes: Iterable[Volume],
    exact_from: float = COPY_OF_TRAINING,
    owners: Sequence[int] | None = None,
) -> list[Match]:
    """For each 64³ tile, the nearest window of any volume under all shifts and the eight symmetries.

    A match of `exact_from` or more is the nearest there is. A lower one is the best that a local search
    found, and proves that none reaches `exact_from`. The volumes are read once, one at a time. A tile is not
    looked for in its owner, the number of the volume that it was cut from.
    """
    packed = {number: pack_tile(tile.labels) for number, tile in enumerate(tiles) if tile.labels.any()}
    matches = [Match()] * len(tiles)
    for index, volume in enumerate(volumes):
        rivals = [item for item in packed.items() if owners is None or owners[item[0]] != index]
        for number in _improve(matches, rivals, index, volume, exact_from):
            match = matches[number]
            sample, window = turned(tiles[number].labels, match.turn), volume.window(match.corner).labels
            matches[number] = replace(match, near=_near(sample > 0, window > 0))
    return matches


def _near(one: Mask, other: Mask) -> float:
    shares = []
    for material, around in ((one, other.copy()), (other, one.copy())):
        for axis in range(3):
            cut(around, axis, 1, None)[...] |= cut(around, axis, None, -1)
            cut(around, axis, None, -1)[...] |= cut(around, axis, 1, None)
        shares.append(np.count_nonzero(material & around) / np.count_nonzero(material))
    return float(min(shares))


def _improve(
    matches: list[Match], tiles: list[tuple[int, Turned]], index: int, volume: Volume, exact_from: float
) -> list[int]:
    """The numbers of the tiles whose match is now in this volume."""
    if not volume.labels.any():
        return []
    trimmed = volume.trimmed()
    offset = np.round((trimmed.origin - volume.origin) / volume.pitch).astype(np.int64)
    inside = pack(trimmed.labels)

    def work(worker: int, workers: int) -> None:
        placement = np.zeros(4, np.int64)
        for number, tile in tiles[worker::workers]:
            best = matches[number].iou
            iou = search(tile, inside, climb(tile, inside, best, placement), exact_from, placement)
            if iou > best:
                corner = tuple((placement[1:] + offset).tolist())
                matches[number] = Match(iou, index=index, turn=int(placement[0]), corner=corner)

    share_out(work, len(tiles), 8)
    return [number for number, _ in tiles if matches[number].index == index]
