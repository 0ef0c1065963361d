"""A picture as a vector of DINOv2 features: what taste and the predictors learn from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from parti.formats.pictures import on_white

VERSION = 1
WORKING_SIZE = 448
WIDTH = 5 * 384


def embed(pictures: Sequence[Image.Image]) -> NDArray[np.float32]:
    """One row (n, WIDTH) for each picture. A row does not depend on the other pictures."""
    import torch

    from parti.images.backbone import backbone

    rows = np.empty((len(pictures), WIDTH), np.float32)
    for row, picture in zip(rows, pictures, strict=True):
        model = backbone()
        pixels = np.array(on_white(picture).resize((224, 168), Image.Resampling.BICUBIC))
        with torch.inference_mode():
            kept = list(model.layers(torch.from_numpy(pixels)))[2::3]
            row[:] = torch.cat([kept[-1][0], *(tokens[1:].mean(0) for tokens in kept)]).cpu().numpy()
    return rows


@contextmanager
def one_thread_each() -> Iterator[None]:
    """For calling `embed` from a thread on every core, which is faster than spreading each product over them."""
    import torch

    from parti.images.backbone import backbone

    backbone()
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
