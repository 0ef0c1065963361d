"""The quick measures: everything that needs no neural network."""

import io

import numpy as np
from PIL import Image

from parti.images import preparation
from parti.images.part_names import describe_part_measures
from parti.images.preparation import AS_IT_IS, Options, at_size, prepare, require_measurable
from parti.study.generator import Measure

VERSION = 4
"""Raised whenever a definition changes, so that stored values are computed again."""

WORKING_SIZE = preparation.WORKING_SIZE

MEASURES: tuple[Measure, ...] = (
    Measure("brightness", "0–255", "Mean grey level."),
    Measure("contrast", "L*", "Standard deviation of CIELAB lightness."),
    Measure("colourfulness", "", "Strength and spread of colour: 0 is grey, over 80 is vivid."),
    Measure("fractal_dimension", "", "How fully the figure fills the plane: 1 is a line, 2 is solid."),
    Measure("edge_fractal_dimension", "", "How fully the edges fill the plane: detail across scales."),
    Measure("compression_complexity", "", "Size as a PNG over raw size: low is plain, high is intricate."),
    Measure("edge_density", "", "Mean strength of the edges."),
    Measure(
        "edge_orientation_entropy", "bits", "Variety of edge directions: at most 4.58, all alike in use."
    ),
    Measure("fourier_slope", "", "Fall of detail from coarse to fine: about -2 in nature, lower if smooth."),
    Measure("mirror_symmetry", "0–1", "Likeness of left and right: 1 is mirrored, 0.5 is unrelated."),
    Measure("balance", "%", "Unevenness of visual weight about eight axes: 0 is balanced."),
    Measure("self_similarity", "0–1", "How much the picture's regions resemble the whole."),
    *describe_part_measures("mser"),
)


def measure(picture: Image.Image, options: Options = AS_IT_IS) -> dict[str, float]:
    """The values of `MEASURES` for an RGB or RGBA picture of any size."""
    import cv2

    from parti.images import composition, fractal, mser, texture
    from parti.images.parts import part_measures

    require_measurable(picture)
    if max(picture.size) > WORKING_SIZE:
        picture = at_size(picture, WORKING_SIZE)
    # Averages over pixels do not depend on size, so they are spared the blur of enlarging.
    given, subject = prepare(picture, options)
    given_pixels, given_grey = np.asarray(given), given.convert("L")
    counted = None if subject is None else subject.astype(np.uint8)
    lab = composition.cielab(given_pixels)
    contrast = cv2.meanStdDev(lab[0], mask=counted)[1].item()

    working = at_size(given, WORKING_SIZE)
    grey = np.asarray(working.convert("L"))
    if working.size != given.size:
        lab = composition.cielab(np.asarray(working))
    edge_density, edge_entropy = texture.gabor_edges(given_grey, subject)
    return {
        "brightness": cv2.mean(np.asarray(given_grey), counted)[0],
        "contrast": contrast,
        "colourfulness": composition.colourfulness(given_pixels, counted),
        "fractal_dimension": fractal.BoxCount(fractal.figure(grey)).dimension,
        "edge_fractal_dimension": fractal.BoxCount(fractal.edges(grey)).dimension,
        "compression_complexity": _compression(working),
        "edge_density": edge_density,
        "edge_orientation_entropy": edge_entropy,
        "fourier_slope": texture.fourier_slope(grey),
        "mirror_symmetry": composition.mirror_symmetry(grey),
        "balance": composition.balance(np.asarray(given_grey)),
        "self_similarity": texture.self_similarity(lab),
        **part_measures(mser.segment(grey), "mser"),
    }


def _compression(working: Image.Image) -> float:
    """At half size and 32 levels a channel: finer detail is mostly the noise of a camera or of JPEG."""
    coarse = Image.fromarray(np.asarray(working.reduce(2)) >> 3)
    file = io.BytesIO()
    coarse.save(file, "png", compress_level=1)
    return file.tell() / (3 * coarse.width * coarse.height)
