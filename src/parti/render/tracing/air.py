"""The sky as a ray sees it, and the haze on its way."""

import math
from typing import Any

from parti.render.tracing.lanes import Floats, Lanes, dot, inlined, mix, ramp, triple
from parti.render.tracing.textures import PATCHES, sample

_DISC = 0.019  # radians: four times the moon's, as painters draw it


@inlined
def clear_sky(sky: Any, direction: Lanes) -> Lanes:
    low = 1 - max(direction[2], 0.0)
    low *= low
    return mix(triple(sky.zenith), triple(sky.horizon), low * low) + _glow(sky, direction) * (low * low)


@inlined
def skylight(sky: Any, direction: Lanes) -> Lanes:
    """The sky with its clouds spread evenly, which is all that a matt surface can tell."""
    clouds = mix(triple(sky.cloud), triple(sky.cloud_shade), 0.4)
    return mix(clear_sky(sky, direction), clouds, sky.cloud_cover * sky.cloud_cover) * triple(sky.skylight)


@inlined
def seen_sky(sky: Any, textures: Floats, direction: Lanes, shift: float) -> Lanes:
    """`shift` moves the clouds."""
    away = direction - triple(sky.disc_direction)
    apart = dot(away, away) / _DISC**2
    face = (
        1 + 0.09 * sample(textures, PATCHES, 7 * (away[0] + away[1]), 7 * away[2])[0][3] if apart < 1 else 0.0
    )
    colour = clear_sky(sky, direction) + triple(sky.disc) * (face + 0.12 / (2 + apart))
    if sky.cloud_cover == 0 or direction[2] <= 0:
        return colour
    place = direction * (0.11 / (direction[2] + 0.22)) + shift
    density = _cloud(textures, place) + 3.6 * (sky.cloud_cover - 0.5)
    above = _cloud(textures, (place - shift) * 0.975 + shift) + 3.6 * (sky.cloud_cover - 0.5)
    shade = ramp(0.45 * density + 0.8 * (above - density), -0.1, 1.7)
    cloud = mix(triple(sky.cloud), triple(sky.cloud_shade), shade) + _glow(sky, direction) * (
        0.4 - 0.3 * shade
    )
    return mix(colour, cloud, ramp(density, -0.25, 0.9) * ramp(direction[2], 0.0, 0.14) * ramp(apart, 0, 30))


@inlined
def transmittance(sky: Any, origin: Lanes, direction: Lanes, start: float, stop: float) -> float:
    """The share of light that crosses a stretch of haze which thins with height."""
    if sky.haze == 0 or stop <= start:
        return 1.0
    height = max(origin[2] + direction[2] * start - sky.water_level, 0.0) / sky.haze_height
    climb = max(direction[2] * (stop - start) / sky.haze_height, -height)
    mean = (1 - math.exp(-climb)) / climb if abs(climb) > 1e-4 else 1.0
    return math.exp(-sky.haze * (stop - start) * math.exp(-height) * mean)


@inlined
def haze_light(sky: Any, direction: Lanes) -> Lanes:
    return triple(sky.haze_colour) + _glow(sky, direction) * 0.5


@inlined
def _glow(sky: Any, direction: Lanes) -> Lanes:
    towards = 0.5 + 0.5 * dot(direction, triple(sky.disc_direction))
    towards *= towards
    return triple(sky.glow) * (towards * towards)


@inlined
def _cloud(textures: Floats, place: Lanes) -> float:
    coarse = sample(textures, PATCHES, place[0], place[1])[0]
    return coarse[0] + 0.2 * sample(textures, PATCHES, 5.3 * place[0], 5.3 * place[1])[0][1]
