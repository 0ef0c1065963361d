"""What is done to a picture before it is measured: one size, and optionally its subject and exposure."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from parti.errors import PartiError
from parti.formats.pictures import on_white

WORKING_SIZE = 448
"""The long side that pictures are measured at."""

SMALLEST_SIDE = 32
LONGEST_STRIP = 100
"""The most that a picture's long side may be, in short sides."""

_LEVELS = np.arange(256) / 255
LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4).astype(np.float32)
"""The light that each 8-bit sRGB level stands for, 0 to 1."""

_MIDDLE_GREY = 0.18


@dataclass(frozen=True)
class Options:
    """The paper's future work: measuring the building alone, and under an even exposure."""

    subject_only: bool = False
    normalise_exposure: bool = False


AS_IT_IS = Options()


def require_measurable(picture: Image.Image) -> None:
    """Refuse a picture that has too few pixels to say anything about."""
    short, long = sorted(picture.size)
    if long > LONGEST_STRIP * (short + 0.5):  # reducing it may have rounded the short side down
        raise PartiError(f"too thin to measure: one side is over {LONGEST_STRIP} times the other.")
    if short < SMALLEST_SIDE and long < WORKING_SIZE:  # a panorama is this low once it is reduced
        raise PartiError(
            f"{picture.width} × {picture.height} pixels is too small to measure. "
            f"Each side needs {SMALLEST_SIDE}."
        )


def at_size(picture: Image.Image, longest: int) -> Image.Image:
    """The picture enlarged or reduced to `longest` pixels; a very low panorama is made higher."""
    scale = longest / max(picture.size)
    width, height = (max(SMALLEST_SIDE, round(side * scale)) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.LANCZOS, reducing_gap=3)


def prepare(picture: Image.Image, options: Options) -> tuple[Image.Image, NDArray[np.bool_] | None]:
    """The picture in RGB, and which of its pixels count (None for all). The rest are painted white."""
    require_measurable(picture)
    subject = None
    if options.subject_only:
        from parti.images.subject import find_subject

        subject = find_subject(picture)
    if subject is None and not options.normalise_exposure:
        return on_white(picture), None
    pixels = np.array(on_white(picture))
    if options.normalise_exposure:
        pixels = _expose(pixels, subject)
    if subject is not None:
        pixels[~subject] = 255
    return Image.fromarray(pixels), subject


def _expose(pixels: NDArray[np.uint8], subject: NDArray[np.bool_] | None) -> NDArray[np.uint8]:
    """Scale the light, as a camera would, until the median luminance is middle grey."""
    grey = np.asarray(Image.fromarray(pixels).convert("L"))
    counted = grey if subject is None else grey[subject]
    counted = counted[(counted > 2) & (counted < 253)]  # clipped pixels say nothing of the exposure
    if counted.size == 0:
        return pixels
    gain = np.clip(_MIDDLE_GREY / LINEAR[int(np.median(counted))], 1 / 16, 16)
    levels = np.rint(np.interp(LINEAR * gain, LINEAR, np.arange(256))).astype(np.uint8)
    return np.asarray(levels[pixels])
