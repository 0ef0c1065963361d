"""Rain and snow in the air, drawn over the traced light: they are too fine and too many for rays."""

import numpy as np

from parti.render.tracing.film import blur
from parti.render.tracing.lanes import Floats
from parti.render.tracing.look import Sky
from parti.render.tracing.stage import Stage
from parti.render.tracing.survey import maps
from parti.render.tracing.view import View

# From far to near: how many, their length and width as shares of the picture's width, and their opacity.
_RAIN = ((7000, 0.012, 0.0006, 0.018), (1100, 0.028, 0.0008, 0.026), (90, 0.06, 0.0014, 0.02))
_SNOW = ((2500, 0.0006, 0.001, 0.25), (400, 0.0016, 0.0019, 0.3), (30, 0.003, 0.004, 0.2))
_SUBPIXELS = 4  # bits
_EAVES = (7, 10)  # metres ahead of an eye under a roof, between which the open air begins


def open_air(stage: Stage, view: View, sky: Sky, size: tuple[int, int]) -> Floats | float:
    """How much of the fall lies before each pixel: none before the room that the eye is in."""
    if not (sky.rain or sky.snow):
        return 1.0
    x, y, z = view.eye
    overhead = maps(stage, View(view.eye, (x, y, z + 1)), (8, 8)).depth
    if np.isinf(overhead).any():
        return 1.0
    return np.asarray(np.interp(maps(stage, view, size).depth, _EAVES, (0, 1)), np.float32)


def veiled(light: Floats, sky: Sky, seed: int, air: Floats | float = 1.0) -> Floats:
    """The light, behind whatever falls from this sky. `air` is from `open_air`."""
    import cv2

    amount, random = max(sky.rain, sky.snow), np.random.default_rng(seed % 2**63)
    height, width = light.shape[:2]
    for count, length, breadth, opacity in (_SNOW if sky.snow else _RAIN) if amount else ():
        tops = random.uniform(-0.05, 1, (round(count * amount), 2)) * (width, height)
        falls = random.normal((0.16, 1), (0.03, 0.25), tops.shape) * length * width
        streaks = (np.stack([tops, tops + falls], axis=1) * 2**_SUBPIXELS).astype(np.int32)
        drawn, pen = np.zeros((height, width), np.uint8), max(round(breadth * width), 1)
        cv2.polylines(drawn, list(streaks), False, 255, pen, cv2.LINE_AA, _SUBPIXELS)
        cover = drawn * np.float32(opacity / 255 * min(breadth * width, 1)) * air
        light = light + (np.array(sky.cloud, np.float32) - light) * blur(cover, 0.4 * pen)[..., None]
    return light
