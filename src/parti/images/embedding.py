"""A picture as a vector of DINOv2 features: what taste and the predictors learn from."""

import atexit
import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from parti.formats.pictures import on_white

VERSION = 2
"""Raised whenever the vector changes, so that stored ones are computed again."""

WORKING_SIZE = 448

_CHANNELS = 384
_PATCHES = 192
_STAGES = (slice(0, 5), slice(5, 10), slice(10, 11), slice(11, 12))
_WAVES = ((1, 0), (2, 0), (0, 2))  # top against bottom, middle against both, centre against sides

GROUPS = {
    "texture": slice(
        0, 6 * _CHANNELS
    ),  # the class token, and the patches' mean and spread, in layers 1 to 10
    "content": slice(6 * _CHANNELS, 12 * _CHANNELS),  # the same in layers 11 and 12
    "layout": slice(12 * _CHANNELS, 15 * _CHANNELS),  # where in the picture the last layer's features lie
}
WIDTH = 15 * _CHANNELS


def embed(pictures: Sequence[Image.Image]) -> NDArray[np.float32]:
    """One row (n, WIDTH) for each picture. A row does not depend on the other pictures."""
    rows = np.empty((len(pictures), WIDTH), np.float32)
    for row, picture in zip(rows, pictures, strict=True):
        row[:] = _embed_one(on_white(picture))
    return rows


@contextmanager
def one_thread_each() -> Iterator[None]:
    """For calling `embed` from a thread on every core, which beats spreading each product over them."""
    _load()
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@cache
def _load() -> None:
    """Collecting garbage among the objects that importing PyTorch makes would add a fifth to its time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        from parti.images.backbone import backbone

        backbone()
    finally:
        if collecting:
            gc.enable()
    atexit.register(gc.freeze)  # and as much again on the way out


def _embed_one(picture: Image.Image) -> NDArray[np.float32]:
    _load()
    import torch

    from parti.images.backbone import PATCH, backbone

    # The whole picture, in about its own proportions, and always at about the same cost.
    rows = min(max(round(math.sqrt(_PATCHES * picture.height / picture.width)), 4), _PATCHES // 4)
    columns = round(_PATCHES / rows)
    pixels = np.array(picture.resize((PATCH * columns, PATCH * rows), Image.Resampling.BICUBIC))
    with torch.inference_mode():
        summaries = []
        for tokens in backbone().layers(torch.from_numpy(pixels)):
            mean = tokens[1:].mean(0)
            summaries.append(torch.stack([tokens[0], mean, (tokens[1:] - mean).square().mean(0).sqrt()]))
        layers, patches = torch.stack(summaries).cpu().numpy(), tokens[1:].cpu().numpy()
    waves = [np.outer(_wave(rows, down), _wave(columns, across)).ravel() for down, across in _WAVES]
    layout = np.einsum("wp,pc->wc", np.array(waves, np.float32), patches)
    return np.concatenate([*(layers[stage].mean(axis=0) for stage in _STAGES), layout]).ravel()


def _wave(length: int, half_cycles: int) -> NDArray[np.float64]:
    return np.cos(np.pi * half_cycles * (np.arange(length) + 0.5) / length) / length
