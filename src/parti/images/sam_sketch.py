"""Rough masks from many prompts, and the finished drawing of the few that are worth it.

A prompt attends mostly to the tokens around it, so it is shown all of those and only a sample of the rest.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from parti.images.sam_decoder import DETAIL, Answer, Decoder, Tokens
from parti.images.sam_encoder import GRID, PATCH, Axis

POINTS_PER_SIDE = 32

_TOKENS_AT_ONCE = 32_000  # summed over the views of a batch of prompts
_TILE, _MARGIN = 8, 4  # in tokens: the prompts in a tile share a view, which is sharp to a margin around it
_DISTANCE_WEIGHT = 0.05  # what one token of distance counts for, beside a difference in features
_CLEAR = 2.5  # a sketched logit further than this from zero needs no closer look


@dataclass(frozen=True)
class Sketch:
    """One of a prompt's three masks, with one logit for each token of the prompt's view."""

    point: int  # which of the canvas's points was the prompt
    answer: Answer
    mask: int
    quality: float
    logits: NDArray[np.float32]  # [row bands, column bands]
    bands: tuple[NDArray[np.int64], NDArray[np.int64]]  # of each of the picture's rows and columns of tokens

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """From a value for each band to one for each of the picture's tokens."""
        return values[self.bands[0]][:, self.bands[1]]


class Canvas:
    """An encoded picture, whose width and height inside SAM's square are `size`, and SAM's grid of points."""

    def __init__(self, decoder: Decoder, embedding: Tensor, size: tuple[int, int]) -> None:
        self._decoder, self._size, self._device = decoder, size, embedding.device
        self._tokens = decoder.tokens(embedding)
        steps = (torch.arange(POINTS_PER_SIDE) + 0.5) / POINTS_PER_SIDE
        self.points = torch.cartesian_prod(steps * size[1], steps * size[0]).flip(1)
        self._clicked = (self.points // PATCH).long().numpy()

    def distinct_points(self, count: int) -> list[int]:
        """Each next point is the least like those before: plain areas get few, and small things get one."""
        x, y = self._clicked.T
        traits = torch.cat(
            [self._tokens.features.cpu()[y * GRID + x], self.points * _DISTANCE_WEIGHT / PATCH], 1
        )
        distances = torch.cdist(traits, traits).numpy()
        chosen, nearest = [], np.full(len(traits), np.inf)
        for _ in range(count):
            chosen.append(int(nearest.argmax()))
            nearest = np.minimum(nearest, distances[chosen[-1]])
            nearest[chosen[-1]] = -1
        return chosen

    def sketch(self, points: list[int], stride: int, least_quality: float) -> Iterator[Sketch]:
        """The good masks of prompts that see every `stride`-th row and column away from themselves."""
        tiles = {point: tuple(self._clicked[point] // _TILE) if stride > 1 else (0, 0) for point in points}
        points = sorted(tiles, key=tiles.__getitem__)
        at_once = _TOKENS_AT_ONCE * stride // GRID**2
        for start in range(0, len(points), at_once):
            batch = points[start : start + at_once]
            by_tile = {tile: self._view(tile, stride) for tile in {tiles[point] for point in batch}}
            views, bands = zip(*(by_tile[tiles[point]] for point in batch), strict=True)
            answers, features = self._decoder.answer(self.points[batch].to(self._device), views)
            for point, answer, own, own_bands in zip(batch, answers, features, bands, strict=True):
                if answer.quality.max() > least_quality:
                    sketches = self._sketches(point, answer, own, own_bands)
                    yield from (sketch for sketch in sketches if sketch.quality > least_quality)

    def draw(self, sketch: Sketch, output_size: tuple[int, int]) -> NDArray[np.float32]:
        """A mask's logits at a given width and height. Only the tokens near its outline are decoded."""
        around = np.ones((3, 3), np.uint8)
        highest, lowest = cv2.dilate(sketch.logits, around), cv2.erode(sketch.logits, around)
        unclear = sketch.spread((highest > -_CLEAR) & (lowest < _CLEAR))
        x, y = self._clicked[sketch.point]
        unclear[max(0, y - 2) : y + 3, max(0, x - 2) : x + 3] = True  # a small part can slip between samples
        rows, columns = np.nonzero(unclear)
        outline = self._tokens.sample(torch.from_numpy(rows * GRID + columns).to(self._device))
        drawn = self._decoder.draw(sketch.answer, sketch.mask, outline).cpu().numpy()
        cells = sketch.spread(sketch.logits).repeat(DETAIL, 0).repeat(DETAIL, 1)
        cells.reshape(len(unclear), DETAIL, -1, DETAIL)[rows, :, columns] = drawn
        width, height = (max(1, round(side * DETAIL / PATCH)) for side in self._size)
        return np.asarray(cv2.resize(cells[:height, :width], output_size), np.float32)

    def _view(self, tile: tuple[int, ...], stride: int) -> tuple[Tokens, list[NDArray[np.int64]]]:
        """Every token near a tile and a sample of the rest, with the band of each row and each column."""
        axes = []
        for place, pixels in zip(map(int, tile), self._size, strict=True):
            sharp = range(place * _TILE - _MARGIN, (place + 1) * _TILE + _MARGIN + 1)
            axes.append(Axis.cut(pixels, self._device, [*sharp, *range(0, GRID, stride)]))
        columns, rows = axes
        chosen, counts = rows.kept[:, None] * GRID + columns.kept, rows.counts.outer(columns.counts)
        bands = [axis.source.cpu().numpy() for axis in (rows, columns)]
        return self._tokens.sample(chosen.ravel(), counts.ravel()), bands

    def _sketches(
        self, point: int, answer: Answer, features: Tensor, bands: list[NDArray[np.int64]]
    ) -> Iterator[Sketch]:
        rows, columns = bands
        logits = self._decoder.sketch(answer, features).view(-1, rows[-1] + 1, columns[-1] + 1).cpu().numpy()
        width, height = (math.ceil(side / PATCH) for side in self._size)
        rows, columns = rows[:height], columns[:width]  # without the padding
        for mask, quality in enumerate(answer.quality.tolist()):
            yield Sketch(
                point, answer, mask, quality, logits[mask, : rows[-1] + 1, : columns[-1] + 1], (rows, columns)
            )
