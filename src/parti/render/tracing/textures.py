"""Square pictures that repeat without a seam: made with NumPy, read in kernels."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parti.render.tracing.lanes import Floats, Lanes, four, inlined, mix

SIDE = 256
PLAIN, PATCHES, RIPPLES = range(3)
"""The textures that come first in every stack. Each channel of the last two is a noise of its own."""


def noise(seed: int, longest: float, shortest: float, stretch: float = 1.0, falloff: float = 1.0) -> Floats:
    """Mean 0 and deviation 1, with wavelengths between two shares of the side.

    It is `stretch` times longer down than across. At a `falloff` of 1 every octave is equally strong.
    """
    waves = np.hypot(np.fft.fftfreq(SIDE, 1 / SIDE)[:, None] * stretch, np.fft.rfftfreq(SIDE, 1 / SIDE))
    waves[0, 0] = SIDE**2
    strength = waves**-falloff * np.exp(-((waves * shortest) ** 2)) * -np.expm1(-((waves * longest) ** 4))
    white = np.random.default_rng(seed).standard_normal((*waves.shape, 2), np.float32).view(np.complex64)
    field = np.fft.irfft2(white[..., 0] * strength.astype(np.float32))
    return np.asarray(field / field.std(), np.float32)


def texture(shade: NDArray[np.floating], height: ArrayLike = 0.0) -> Floats:
    """From factors on a colour, (SIDE, SIDE) or (SIDE, SIDE, 3), and heights. The mean factor becomes 1."""
    joined = np.empty((SIDE, SIDE, 4), np.float32)
    factors = np.maximum(shade, 0.02).reshape(SIDE, SIDE, -1)
    joined[..., :3], joined[..., 3] = factors / factors.mean(), height
    return joined


@cache
def standard_textures() -> list[Floats]:
    patches = np.stack([noise(seed, 0.3, 0.01, falloff=1.35) for seed in range(4)], axis=-1)
    ripples = np.stack([noise(seed, 0.1, 0.05) for seed in range(4, 8)], axis=-1)
    return [texture(np.ones((SIDE, SIDE))), patches, ripples]


@inlined
def sample(textures: Floats, number: int, u: float, v: float) -> tuple[Lanes, float, float]:
    """The texel at a place counted in sides, and the slopes of its height along u and v."""
    x, y = u * SIDE, v * SIDE
    column, row = math.floor(x), math.floor(y)
    left, right = 4 * (column & SIDE - 1), 4 * (column + 1 & SIDE - 1)
    upper = 4 * SIDE * (number * SIDE + (row & SIDE - 1))
    lower = 4 * SIDE * (number * SIDE + (row + 1 & SIDE - 1))
    a, b = four(textures, upper + left), four(textures, upper + right)
    c, d = four(textures, lower + left), four(textures, lower + right)
    above, below = mix(a, b, x - column), mix(c, d, x - column)
    return mix(above, below, y - row), mix(b - a, d - c, y - row)[3] * SIDE, (below - above)[3] * SIDE
