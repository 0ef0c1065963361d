"""Training batches: crops of buildings, turned and mirrored, some with a part already known."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from parti.buildings.flow.layers import BEYOND, KNOWN, ROWS, by_patch, layers_of
from parti.buildings.massing.massing import OUTSIDE, SLAB, WELL, Massing
from parti.buildings.volume import Floats, Indices, Labels, Mask, Volume

_SHAPES = ((48, 28), (56, 20), (64, 16))  # a batch's side and layers, of about equal cost
_MOST_LAYERS = 5
_NEAR = 3


@dataclass(frozen=True, eq=False)
class Example:
    """A building and its guide, both as [row, layer, x, y]."""

    labels: Labels
    guide: Labels
    real: bool

    @classmethod
    def of(cls, volume: Volume, massing: Massing, *, real: bool) -> "Example":
        """A real building loses what lies far from its massing, which would be learned as litter."""
        layers = layers_of(massing)
        labels = (
            volume.labels * ndimage.maximum_filter(massing.mass, 2 * _NEAR + 1) if real else volume.labels
        )
        return cls(layers.cut(labels), layers.cut(massing.guide(), BEYOND), real)

    @property
    def floor(self) -> int:
        """Its area, in voxels."""
        return int(np.count_nonzero(self.guide[0] == SLAB))

    @cached_property
    def places(self) -> Indices:
        """Where crops are centred: on the building, and more often on its stairs."""
        built, stairs = (self.labels.any(axis=(0, 1)), (self.guide == WELL).any(axis=(0, 1)))
        return np.argwhere(np.stack([built, *[stairs] * 6])[:, ::2, ::2])[:, 1:] * 2


@dataclass(frozen=True)
class Batch:
    """The layers of several buildings, one after another. Voxels are laid out by `by_patch`."""

    labels: Labels
    guide: Labels
    building: Indices  # of each layer
    real: Floats


def random_batch(draw: Callable[[np.random.Generator], Example], rng: np.random.Generator) -> Batch:
    side, count = _SHAPES[rng.integers(len(_SHAPES))]
    crops, building, real = [], list[int](), list[bool]()
    while len(building) < count:
        example = draw(rng)
        labels, guide = _crop(example, side, rng)
        if rng.random() < 0.3:
            guide[_known(guide.shape, rng) & (guide != BEYOND)] = KNOWN
        crops.append((labels, guide))
        building += [len(crops)] * labels.shape[1]
        real += [example.real] * labels.shape[1]
    labels, guide = (by_patch(np.concatenate(parts, axis=1)[:, :count]) for parts in zip(*crops, strict=True))
    return Batch(labels, guide, np.array(building[:count]), np.array(real[:count], np.float64))


def _crop(example: Example, side: int, rng: np.random.Generator) -> tuple[Labels, Labels]:
    count, *plan = example.labels.shape[1:]
    first = int(rng.integers(max(count - _MOST_LAYERS, 0) + 1))
    centre = example.places[rng.integers(len(example.places))] + rng.integers(-16, 17, 2)
    source, target = [slice(None), slice(first, first + _MOST_LAYERS)], [slice(None), slice(None)]
    for middle, length in zip(centre, plan, strict=True):
        low, high = sorted((0, length - side))
        start = int(np.clip(middle - side // 2, low, high) if length > 80 else rng.integers(low, high + 1))
        source.append(slice(max(start, 0), start + side))
        target.append(slice(max(-start, 0), min(length - start, side)))
    labels = np.zeros((ROWS, min(count, _MOST_LAYERS), side, side), np.uint8)
    guide = labels + np.where(example.guide[*source[:2], :1, :1] == BEYOND, BEYOND, OUTSIDE).astype(np.uint8)
    labels[*target], guide[*target] = example.labels[*source], example.guide[*source]
    turns, mirror = int(rng.integers(4)), rng.choice([1, -1])
    return np.rot90(labels[:, :, ::mirror], turns, (2, 3)), np.rot90(guide[:, :, ::mirror], turns, (2, 3))


def _known(shape: tuple[int, ...], rng: np.random.Generator) -> Mask:
    """All but a box: as where a tile joins those before it, or where a user regenerates a part."""
    known, side = np.ones(shape, np.bool_), shape[2]
    if rng.random() < 0.6:
        x, y = rng.integers(8, 25, 2) * [(1, 0), (0, 1), (1, 1)][rng.integers(3)]
        known[:, :, x:, y:] = False
    else:
        (x, y), (width, depth) = rng.integers(-8, side - 24, 2), rng.integers(20, 44, 2)
        low = rng.integers(shape[1]) * rng.integers(2)
        high = rng.integers(low + 1, shape[1] + 2)
        known[:, low:high, max(x, 0) : x + width, max(y, 0) : y + depth] = False
    return known
