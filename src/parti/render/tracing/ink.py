"""A pen drawing: weighted outlines, leaves drawn where they are in shade, hatching and reflections."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parti.render.tracing.film import blur, denoise
from parti.render.tracing.lanes import Floats
from parti.render.tracing.lines import FOLIAGE, find_lines, nearness_of, steps
from parti.render.tracing.look import BLACK, Look, Material, Sky
from parti.render.tracing.pictures import trace
from parti.render.tracing.stage import Stage
from parti.render.tracing.survey import Maps, Pixels, maps
from parti.render.tracing.view import MOST_PIXELS, View

Mask = NDArray[np.bool_]
_PAPER, _INK = np.array([252, 250, 245], np.float32), np.array([24, 24, 30], np.float32)
_DRAWN_WIDTH = 2048  # pixels: smaller drawings are reduced from about this, and pens are measured at it
_SHADED_WIDTH = 512
_WATER = "water"


def ink_drawing(
    stage: Stage, view: View, size: tuple[int, int] = (1024, 682), look: Look | None = None
) -> Pixels:
    """sRGB, (height, width, 3). Foliage and the material `water` are drawn in their own ways.

    With a `look`, dark materials are hatched more closely than pale ones.
    """
    import cv2

    view.frame(size)  # refuses a bad size before any work
    finer = max(min(_DRAWN_WIDTH / size[0], 3, math.sqrt(MOST_PIXELS / math.prod(size))), 1)
    drawn = int(size[0] * finer), int(size[1] * finer)
    ink = _draw(
        maps(stage, view, drawn), _shade(stage, view, drawn, look or Look()), math.dist(view.eye, view.target)
    )
    cover = cv2.resize(ink, size, interpolation=cv2.INTER_AREA).reshape(size[1], size[0], 1)
    return np.asarray(_PAPER + (_INK - _PAPER) * cover + 0.5, np.uint8)


def _shade(stage: Stage, view: View, size: tuple[int, int], look: Look) -> Floats:
    """The light on a grey model, about 1 in full sun, which shines over the viewer's left shoulder."""
    import cv2

    turn = math.atan2(view.target[1] - view.eye[1], view.target[0] - view.eye[0]) + math.radians(125)
    sun = 0.75 * math.cos(turn), 0.75 * math.sin(turn), 0.66
    greys = {
        name: (0.1 + 0.85 * max(material.colour) ** 0.6,) * 3 for name, material in look.materials.items()
    }
    model = {name: Material(grey) for name, grey in greys.items()}
    model |= dict.fromkeys(FOLIAGE, Material((0.6, 0.6, 0.6), translucency=(0.5, 0.5, 0.5)))
    model[_WATER] = Material(BLACK, texture_size=11, relief=0.004, gloss=25, clarity=0.01)
    sky = Sky(sun, sun=(1.3, 1.3, 1.3), zenith=(0.9, 0.9, 0.9), horizon=(0.9, 0.9, 0.9))
    share = min(_SHADED_WIDTH / max(size), 1)
    small = math.ceil(size[0] * share), math.ceil(size[1] * share)
    light = denoise(trace(stage.uncoloured(), view, Look(model, sky), small, 0, 3), quickly=True)
    return np.asarray(cv2.resize(light[..., 1], size))


def _draw(seen: Maps, light: Floats, subject: float) -> Floats:
    """The share of each pixel that ink covers. What lies well behind `subject` metres is paler."""
    height, width = light.shape
    pen = max(width / _DRAWN_WIDTH, 0.6)
    down, across = np.mgrid[:height, :width].astype(np.float32) / np.float32(pen)
    leafy, wet, nearness = seen.made_of(*FOLIAGE), seen.made_of(_WATER), nearness_of(seen)
    solid = ~leafy & ~wet & (seen.materials >= 0)
    tremor = _wander(0, light.shape, 60 * pen, 60 * pen)

    weights = find_lines(seen)
    bulky = _ramp(blur(solid.astype(np.float32), 5 * pen), 0.25, 0.4)  # a heavy pen would blot out a twig
    heavy = _ramp(blur(_ramp(weights, 0.55, 0.9) * bulky, 0.9 * pen), 0.08, 0.33)
    outlines = np.maximum(_ramp(weights, 0, 0.4) * (0.7 + 0.3 * bulky), heavy)

    leaves = _leaves(leafy, solid, nearness, light, pen)

    level = np.abs(seen.normals[..., 2]) > 0.9
    slant = np.where(level, down + 0.08 * across, 0.8 * across + 0.6 * down) + 0.7 * tremor
    hatching = solid * 0.8 * _strokes(slant, 6 - level, 2.2 * _ramp(light, 0.36, 0.04))

    dashes = _wander(2, light.shape, 45 * pen, 4 * pen)
    ripples = (
        wet * 0.85 * _strokes(down + 0.5 * tremor, 6, 2.8 * _ramp(light * (1 + 0.35 * dashes), 0.3, 0.02))
    )

    ink = np.maximum(np.maximum(outlines, leaves), np.maximum(hatching, ripples))
    margin = np.minimum(np.minimum(across, across.max() - across), 1.3 * np.minimum(down, down.max() - down))
    fading = _ramp(margin * (pen / width) + 0.003 * tremor, 0.008, 0.05)
    return np.asarray(ink * fading * (0.55 + 0.45 * _ramp(nearness * subject, 0.5, 0.85)), np.float32)


def _leaves(leafy: Mask, solid: Mask, nearness: Floats, light: Floats, pen: float) -> Floats:
    """The edges of as many real leaves as the shade calls for, and of few just behind a building or rock."""
    edges = (leafy & (steps(nearness, 0.002) > 0)).astype(np.float32)
    usual = blur(light * leafy, 60 * pen) / (blur(leafy.astype(np.float32), 60 * pen) + 1e-3)
    by_shade = 0.04 + 0.36 * _ramp(light / (usual + 0.02), 1.2, 0.5)
    before = blur(solid * nearness, 14 * pen) - blur(solid.astype(np.float32), 14 * pen) * nearness
    wanted = by_shade * _ramp(before / nearness, 0.05, 0.0)
    luck = _ramp(_wander(1, light.shape, 3.5 * pen, 3.5 * pen), -1.5, 1.5)
    kept = wanted / (blur(edges, 5 * pen) + 0.02)
    return np.asarray(edges * np.maximum(0.9 * _ramp(kept - luck, 0.08, 0.2), np.minimum(kept, 0.8)))


def _strokes(places: Floats, spacing: ArrayLike, widths: Floats) -> Floats:
    """Parallel lines, one wherever `places` passes a multiple of `spacing`."""
    gap = np.asarray(spacing, np.float32)
    return np.minimum(widths / 2 + 0.5 - np.abs(places % gap - gap / 2), widths).clip(0, 1)


def _wander(seed: int, shape: tuple[int, ...], wide: float, tall: float) -> Floats:
    """Smooth noise with a deviation of about 1, in patches of this many pixels."""
    import cv2

    knots = int(shape[0] / tall) + 2, int(shape[1] / wide) + 2
    noise = np.random.default_rng(seed).standard_normal(knots, np.float32)
    return np.asarray(cv2.resize(noise, shape[::-1], interpolation=cv2.INTER_CUBIC))


def _ramp(values: NDArray[np.floating], start: float, end: float) -> Floats:
    return np.asarray((values - np.float32(start)) / np.float32(end - start), np.float32).clip(0, 1)
