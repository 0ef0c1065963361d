"""The textures of the garden's materials. Each repeats without a seam."""

from functools import cache

import numpy as np

from parti.render.tracing.lanes import Floats
from parti.render.tracing.textures import SIDE, noise, texture

_DOWN, _ACROSS = (np.mgrid[:SIDE, :SIDE].astype(np.float32) + 0.5) / SIDE
_WARM = np.array([1.0, 0.0, -1.3], np.float32)


@cache
def mottle(strength: float) -> Floats:
    """Limewash, earth, and from afar a wood."""
    grain = noise(10, 0.4, 0.008)
    return texture(1 + strength * grain, grain)


@cache
def grain() -> Floats:
    """Timber under worn lacquer."""
    fibres = noise(11, 0.3, 0.01, stretch=10)
    return texture(1 + 0.14 * fibres, fibres)


@cache
def tiles() -> Floats:
    """Each small tile fired to its own grey."""
    count = 32
    greys = (
        np.random.default_rng(12)
        .standard_normal((count, count))
        .repeat(SIDE // count, 0)
        .repeat(SIDE // count, 1)
    )
    lichen = noise(13, 0.2, 0.008)
    return texture(np.exp(0.17 * greys + 0.14 * lichen), lichen)


@cache
def courses(rows: int, columns: int, joint: float) -> Floats:
    """Blocks in running bond. `joint` is a share of the texture's side."""
    row = (_DOWN * rows).astype(int)
    along = _ACROSS * columns + row % 2 / 2
    edge = np.minimum((0.5 - abs(_DOWN * rows % 1 - 0.5)) / rows, (0.5 - abs(along % 1 - 0.5)) / columns)
    face = np.minimum(edge / joint, 1)
    tone, warmth = np.random.default_rng(14).standard_normal((2, rows, columns))[
        :, row, along.astype(int) % columns
    ]
    speckle = noise(15, 0.3, 0.005, falloff=0.7)
    shade = (1 + 0.08 * tone + 0.08 * speckle) * (0.3 + 0.7 * face)
    return texture(shade[..., None] * (1 + 0.025 * warmth[..., None] * _WARM), face + 0.06 * speckle)


@cache
def pebbles() -> Floats:
    """Pale and dark pebbles in the overlapping circles of the coin pattern, edged with tiles."""
    count, generator = 40, np.random.default_rng(16)
    row = (_DOWN * count).astype(int)
    along = _ACROSS * count + row % 2 / 2
    shift_x, shift_y, tone, warmth = generator.standard_normal((4, count, count))[
        :, row, along.astype(int) % count
    ]
    dome = np.sqrt(
        np.maximum(
            1
            - 3.4
            * ((along % 1 - 0.5 + 0.07 * shift_x) ** 2 + (_DOWN * count % 1 - 0.5 + 0.07 * shift_y) ** 2),
            0,
        )
    )
    first, second = (
        np.hypot((_ACROSS * 3 + half) % 1 - 0.5, (_DOWN * 3 + half) % 1 - 0.5) for half in (0, 0.5)
    )
    petal = (first < 0.5) & (second < 0.5)
    edging = np.minimum(abs(first - 0.5), abs(second - 0.5)) < 0.018
    shade = np.where(edging, 0.4, np.where(petal, 0.62, 1.1) * (1 + 0.16 * tone) * (0.45 + 0.55 * dome))
    tint = 1 + (0.04 * warmth + np.where(petal | edging, -0.05, 0.04))[..., None] * _WARM
    return texture(shade[..., None] * tint, np.where(edging, 1, dome))


@cache
def eroded() -> Floats:
    """Limestone: creased and pitted by water, dark in its hollows."""
    creases = np.sqrt(np.abs(noise(17, 0.35, 0.03, falloff=1.5)) + 0.03)
    pits = np.maximum(noise(18, 0.08, 0.03) - 1.2, 0)
    rough = noise(19, 0.2, 0.006, falloff=0.8)
    veins = np.exp(-((noise(29, 0.5, 0.05, falloff=1.6) / 0.05) ** 2))
    height = creases - 0.6 * pits + 0.1 * rough
    shade = (0.55 + 0.5 * creases) * np.exp(0.2 * rough - 0.5 * pits + 0.35 * veins)
    return texture(shade[..., None] * (1 + 0.03 * noise(20, 0.5, 0.05)[..., None] * _WARM), height)


@cache
def strata() -> Floats:
    """Sandstone in level beds, cracked, and rusty in patches."""
    beds, rough = noise(21, 0.4, 0.03, stretch=3).T, noise(22, 0.3, 0.008, falloff=0.9)
    cracks = np.exp(-((noise(27, 0.6, 0.07, stretch=2.5, falloff=1.6).T / 0.05) ** 2))
    shade = np.exp(0.1 * beds + 0.2 * rough - 0.7 * cracks)
    rust = 1 + 0.07 * noise(28, 0.6, 0.04)[..., None] * _WARM
    return texture(shade[..., None] * rust, 0.5 * beds + 0.4 * rough - cracks)


@cache
def furrows() -> Floats:
    """Bark."""
    ridges = np.abs(noise(23, 0.15, 0.02, stretch=5))
    return texture(0.5 + 0.6 * ridges + 0.12 * noise(24, 0.5, 0.02), ridges)


@cache
def turf() -> Floats:
    """Grass and moss."""
    blades, drifts = noise(25, 0.04, 0.006, falloff=0.5), noise(26, 0.3, 0.03)
    return texture(
        np.exp(0.28 * blades + 0.14 * drifts)[..., None] * (1 + 0.07 * drifts[..., None] * _WARM), blades
    )
