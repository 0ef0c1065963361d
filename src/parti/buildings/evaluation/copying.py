"""Each sample's nearest training tile, and its nearest other sample, by the IoU of their material."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from parti.buildings.evaluation.overlap import Turned, climb, pack, pack_tile, search
from parti.buildings.volume import Volume
from parti.compute.kernels import share_out

COPY_OF_TRAINING = 0.8  # IoU
COPY_OF_SAMPLE = 0.7


@dataclass(frozen=True)
class Match:
    """The window at `corner` of volume number `index`, which the sample overlaps by `iou` after `turn`."""

    iou: float = 0.0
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
        _improve(matches, rivals, index, volume, exact_from)
    return matches


def _improve(
    matches: list[Match], tiles: list[tuple[int, Turned]], index: int, volume: Volume, exact_from: float
) -> None:
    if not volume.labels.any():
        return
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
                matches[number] = Match(iou, index, int(placement[0]), corner)

    share_out(work, len(tiles), 8)
