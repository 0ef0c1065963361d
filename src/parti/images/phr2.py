"""The slow measures of PHR2: depth shares from ZoeDepth and parts from SAM."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from parti.formats.pictures import on_white
from parti.images.part_names import describe_part_measures
from parti.images.preparation import at_size, require_measurable
from parti.study.generator import Measure

VERSION = 2
"""Raised whenever a definition changes, so that stored values are computed again."""

WORKING_SIZE = 448

MEASURES: tuple[Measure, ...] = (
    Measure("depth_near", "%", "Share of the picture in the nearest third of its own range of depth."),
    Measure("depth_mid", "%", "Share of the picture in the middle third of its own range of depth."),
    Measure("depth_far", "%", "Share of the picture in the farthest third of its own range of depth."),
    *describe_part_measures("sam"),
)


def measure(picture: Image.Image, subject: NDArray[np.bool_] | None = None) -> dict[str, float]:
    """The values of `MEASURES` for an RGB or RGBA picture. `subject` marks the pixels that count."""
    from parti.images import depth, sam
    from parti.images.parts import part_measures

    require_measurable(picture)
    if max(picture.size) > WORKING_SIZE:
        picture = at_size(picture, WORKING_SIZE)
    picture = on_white(picture)
    parts = sam.segment(picture)
    if subject is not None:
        subject = np.asarray(Image.fromarray(subject).resize(picture.size, Image.Resampling.NEAREST))
        parts = parts.within(subject)
    return depth.shares(depth.depth_bands(picture, subject), subject) | part_measures(parts, "sam")


def estimate_seconds(count: int) -> float:
    """Roughly how long `count` pictures take on this computer, once the models are downloaded."""
    import torch

    from parti.compute.device import best_device, fast_precision

    if best_device().type != "cpu":
        each = 2.0
    else:
        one_thread = 10.0 if fast_precision() == torch.bfloat16 else 15.0
        each = one_thread / min(torch.get_num_threads(), 8) ** 0.6
    return 8.0 + count * each if count else 0.0
