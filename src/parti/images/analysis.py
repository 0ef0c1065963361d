"""From a picture to the diagram of one of its analyses."""

from functools import lru_cache

import numpy as np
from PIL import Image

from parti.formats.pictures import on_white
from parti.images import diagrams, mser, part_diagrams
from parti.images.parts import Parts
from parti.images.preparation import WORKING_SIZE, Options, at_size, prepare

SHOWN_SIZE = 1440
_OF_PARTS = {
    "parts": part_diagrams.overlay,
    "scaled-parts": part_diagrams.scaled,
    "connectivity": part_diagrams.graph,
}


def draw(kind: str, measured: Image.Image, shown: Image.Image, options: Options) -> bytes:
    """A PNG. `measured` is the picture at the working size, and `shown` a sharper copy to draw on."""
    if kind == "subject":
        return diagrams.subject(on_white(shown), prepare(measured, Options(subject_only=True))[1])
    given, subject = prepare(measured, options)
    shown = prepare(shown, options)[0]
    if kind == "depth":
        from parti.images import depth

        bands = depth.depth_bands(given, subject)
        shares = depth.shares(bands, subject)
        return diagrams.depth_bands(shown, bands if subject is None else np.where(subject, bands, 3), shares)
    if kind.startswith("sam-"):
        parts = _sam_parts(given.size, given.tobytes())
        return _OF_PARTS[kind.removeprefix("sam-")](
            shown, parts if subject is None else parts.within(subject), "sam"
        )
    grey = np.asarray(at_size(given, WORKING_SIZE).convert("L"))
    return (
        diagrams.box_counts(grey)
        if kind == "box-count"
        else _OF_PARTS[kind](shown, mser.segment(grey), "mser")
    )


@lru_cache(4)
def _sam_parts(size: tuple[int, int], pixels: bytes) -> Parts:
    """Remembered, since three diagrams are drawn from one segmentation."""
    from parti.images import sam

    return sam.segment(Image.frombytes("RGB", size, pixels))
