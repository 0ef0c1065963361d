"""The parts that Segment Anything finds in a picture, by its standard rules but with far less work.

Stock SAM decodes 32 × 32 prompts against every token and draws all 3,072 masks. Here the masks are sketched
first, and a sketch is drawn in full only if it may add a part.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import SamModel

from parti.compute.device import fast_precision
from parti.formats.pictures import on_white
from parti.images.parts import Parts
from parti.images.sam_decoder import Decoder
from parti.images.sam_encoder import Encoder, input_size
from parti.images.sam_runtime import load
from parti.images.sam_sketch import Canvas, Sketch

REPOSITORY = "facebook/sam-vit-base"

# SAM's standard settings for automatic masks
LEAST_QUALITY = 0.88
LEAST_STABILITY = 0.95
MOST_BOX_OVERLAP = 0.7

_PROMPTS = 768
_STRIDE = 4
_SKETCH_DOUBT = 0.05  # how far a sketch's stability may fall short of its drawing's, beside sampling error
_SAME = 0.85  # the overlap of two sketches that show the same part
_TRIES = 6  # at a part whose masks keep proving unstable
_LARGE = 0.005  # share of the picture above which a mask depends on tokens that its prompt's view leaves out
_SECOND_LOOKS, _SECOND_LOOKS_EACH, _NEAR_MISS = 35, 3, 0.92


@dataclass(frozen=True)
class _Mask:
    quality: float
    pixels: NDArray[np.bool_]


@torch.inference_mode()
def segment(picture: Image.Image) -> Parts:
    """The picture's parts, at its own size."""
    encoder, decoder = _models()
    canvas = Canvas(decoder, encoder.embed(on_white(picture)), input_size(picture))
    sketches = canvas.sketch(canvas.distinct_points(_PROMPTS), _STRIDE, LEAST_QUALITY)
    masks, near_misses = _stable_masks(canvas, sketches, picture.size)
    wanted = {(sketch.point, sketch.mask) for sketch in near_misses}
    exact = canvas.sketch([sketch.point for sketch in near_misses], 1, LEAST_QUALITY)
    masks += _stable_masks(canvas, (s for s in exact if (s.point, s.mask) in wanted), picture.size)[0]
    kept = without_duplicates([mask.pixels for mask in masks], [mask.quality for mask in masks])
    return Parts.from_masks(np.array(kept, np.bool_).reshape(-1, picture.height, picture.width))


def without_duplicates(
    masks: Sequence[NDArray[np.bool_]], qualities: Sequence[float]
) -> list[NDArray[np.bool_]]:
    """SAM's rule: the best masks first, leaving out any whose box overlaps too much with one already kept."""
    kept, boxes = [], np.empty((0, 4))
    for index in np.argsort(np.negative(qualities), kind="stable"):
        columns, rows = np.flatnonzero(masks[index].any(0)), np.flatnonzero(masks[index].any(1))
        box = np.array([columns[0], rows[0], columns[-1], rows[-1]])
        shared = (np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2])).clip(0).prod(1)
        either = (box[2:] - box[:2]).prod() + (boxes[:, 2:] - boxes[:, :2]).prod(1) - shared
        if not (shared > MOST_BOX_OVERLAP * either).any():
            kept.append(masks[index])
            boxes = np.vstack([boxes, box])
    return kept


def _stable_masks(
    canvas: Canvas, sketches: Iterable[Sketch], size: tuple[int, int]
) -> tuple[list[_Mask], list[Sketch]]:
    """The best stable mask of each part, and the sketches of large parts that only just failed."""
    hopeful = sorted(filter(_may_be_stable, sketches), key=lambda sketch: -sketch.quality)
    if not hopeful:
        return [], []
    same = _alike(hopeful)
    found, failures = np.zeros(len(hopeful), np.bool_), np.zeros(len(hopeful), np.int64)
    masks, misses = [], []
    for index, sketch in enumerate(hopeful):
        if found[index] or failures[index] >= _TRIES:
            continue
        logits = canvas.draw(sketch, size)
        stability, pixels = _stability(logits), logits > 0
        if stability > LEAST_STABILITY:
            masks.append(_Mask(sketch.quality, pixels))
            found |= same[index]
        else:
            failures += same[index]
            if stability > _NEAR_MISS and np.count_nonzero(pixels) > _LARGE * pixels.size:
                misses.append((stability, index))
    again: list[int] = []
    for _, index in sorted(misses, reverse=True):
        if not found[index] and same[index, again].sum() < _SECOND_LOOKS_EACH:
            again.append(index)
    return masks, [hopeful[index] for index in again[:_SECOND_LOOKS]]


def _may_be_stable(sketch: Sketch) -> bool:
    sampling_error = 1 / math.sqrt(np.count_nonzero(sketch.logits > -1) + 1)
    return _stability(sketch.spread(sketch.logits)) > LEAST_STABILITY - _SKETCH_DOUBT - sampling_error


def _alike(sketches: Sequence[Sketch]) -> NDArray[np.bool_]:
    """[sketches, sketches]: whether two show the same part."""
    rough = torch.from_numpy(
        np.array([sketch.spread(sketch.logits > 0).ravel() for sketch in sketches])
    ).float()
    shared = (rough @ rough.T).numpy()
    areas = shared.diagonal()
    return np.asarray(shared > _SAME * (areas[:, None] + areas - shared))


def _stability(logits: NDArray[Any]) -> float:
    """SAM's score: the share of a mask that is left when its threshold moves from -1 to 1."""
    return int(np.count_nonzero(logits > 1)) / max(1, int(np.count_nonzero(logits > -1)))


@cache
def _models() -> tuple[Encoder, Decoder]:
    model = load(SamModel, REPOSITORY)
    return Encoder(model, fast_precision()), Decoder(model)
