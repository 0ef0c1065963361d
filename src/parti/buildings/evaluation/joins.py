"""Whether the joins of an assembly can be told from the middle of its tiles."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from parti.buildings.evaluation.soundness import enclosed_room, find_pieces
from parti.buildings.evaluation.surfaces import exposed, judged_faces, opened
from parti.buildings.measures import with_structure
from parti.buildings.volume import FLOOR, WALL, Floats, Indices, Mask, Volume

Join = tuple[int, int]
"""An axis, and the index along it of the first voxel past the join."""

STRIP = 4  # voxels across
_CLEAR = 6  # voxels between a join, or the building's end, and the centre of a middle strip
_DRAWS = 4000
_SIGNIFICANT = 0.05
_RUNNING = 0.8  # metres; a wall that is this long across a strip runs through it


@dataclass(frozen=True)
class JoinTest:
    """`at_joins` and `in_middles` are means over strips. `p` is the chance that strips picked at random
    differ from the rest as much as the joins do in their most telling figure, which is `worst`."""

    joins: int
    middles: int
    at_joins: dict[str, float]
    in_middles: dict[str, float]
    worst: str
    p: float
    told_apart: bool


def compare_joins(assemblies: Iterable[tuple[Volume, Sequence[Join]]]) -> JoinTest | None:
    """A permutation test on whole strips, swapped only with those of the same assembly and axis.

    None if no join runs through a building with a tile's middle beside it.
    """
    names, groups = list[str](), list[tuple[Floats, int]]()
    for volume, joins in assemblies:
        if not joins:
            continue
        for axis, counts in _slice_counts(with_structure(volume), {axis for axis, _ in joins}).items():
            planes, middles = _strips(counts["material"][0], [at for along, at in joins if along == axis])
            if len(planes) and len(middles):
                names = list(counts)
                groups.append(
                    (_figures(np.array(list(counts.values())), np.append(planes, middles)), len(planes))
                )
    if not groups:
        return None
    rng, scores = np.random.default_rng(0), np.zeros((_DRAWS + 1, len(names)))
    for figures, count in groups:
        picks = rng.permuted(np.tile(np.arange(len(figures)), (_DRAWS + 1, 1)), axis=1)[:, :count]
        picks[0] = np.arange(count)
        scores += _standardised(figures)[picks].sum(axis=1)
    scores = np.abs(scores) / np.maximum(scores.std(axis=0), 1e-9)
    p = float(np.mean(scores.max(axis=1) >= scores[0].max() - 1e-9))
    at_joins = np.concatenate([figures[:count] for figures, count in groups])
    in_middles = np.concatenate([figures[count:] for figures, count in groups])
    ours, theirs = (dict(zip(names, _means(part).tolist(), strict=True)) for part in (at_joins, in_middles))
    return JoinTest(
        len(at_joins), len(in_middles), ours, theirs, names[scores[0].argmax()], p, p < _SIGNIFICANT
    )


def _slice_counts(volume: Volume, axes: set[int]) -> dict[int, dict[str, Floats]]:
    """By axis and figure, each slice's count and what that is a share of."""
    found: dict[int, dict[str, Floats]] = {axis: {} for axis in sorted(axes)}

    def add(axis: int, name: str, whole: Mask, part: Mask) -> None:
        others = tuple(other for other in range(3) if other != axis)
        counts = np.array([part.sum(others, np.int32), whole.sum(others, np.int32)], np.float64)
        found[axis][name] = found[axis].get(name, 0) + counts

    for name, whole, part in _shares(volume):
        for axis in axes:
            add(axis, name, whole, part)
    material = volume.labels > 0
    for axis in axes:
        ends = exposed(material, axis, 1) | exposed(material, axis, -1)
        for name, label in (("wall_ends", WALL), ("floor_ends", FLOOR)):
            running = opened(volume.labels == label, {axis: volume.voxels(_RUNNING)})
            add(axis, name, running, running & ends)
    return found


def _shares(volume: Volume) -> Iterator[tuple[str, Mask, Mask]]:
    material, everywhere = volume.labels > 0, np.ones(volume.labels.shape, np.bool_)
    pieces, sizes = find_pieces(volume)
    yield "material", everywhere, material
    yield "connected", material, material & (pieces == sizes.argmax())
    yield "room", everywhere, enclosed_room(volume, pieces, sizes)[0]
    yield from judged_faces(volume)


def _strips(material: Floats, joins: list[int]) -> tuple[Indices, Indices]:
    """The centres of the strips at the joins, and of those between them. None lies at the building's ends."""
    used = np.flatnonzero(material)
    inside = np.arange(used[0] + _CLEAR, used[-1] + 2 - _CLEAR) if len(used) else used
    clear = inside[(np.abs(inside[:, None] - np.array(joins)) >= _CLEAR).all(axis=1)]
    return np.intersect1d(joins, inside), clear[(clear - joins[0]) % STRIP == 0]


def _figures(counts: Floats, centres: Indices) -> Floats:
    """[strip, figure], NaN where a strip has nothing for a figure to be a share of."""
    sums = counts[:, :, centres[:, None] + np.arange(STRIP) - STRIP // 2].sum(axis=3)
    return np.asarray(sums[:, 0] / np.where(sums[:, 1] > 0, sums[:, 1], np.nan)).T


def _means(figures: Floats) -> Floats:
    known = np.count_nonzero(~np.isnan(figures), axis=0)
    return np.asarray(np.nansum(figures, axis=0) / np.where(known, known, np.nan))


def _standardised(figures: Floats) -> Floats:
    centred = np.nan_to_num(figures - _means(figures))
    return np.asarray(centred / np.maximum(centred.std(axis=0), 1e-6))
