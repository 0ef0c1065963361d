"""The sky as a ray sees it, and the haze on its way."""

import math
from typing import Any

from parti.render.tracing.lanes import Floats, Lanes, dot, inlined, mix, ramp, triple
from parti.render.tracing.textures import PATCHES, sample

_DISC = 0.019  # radians: four times the moon's, as painters draw it
_MIST_HEIGHT = 1.1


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
def seen_sky(sky: Any, textures: Floats, direction: Lanes) -> Lanes:
    away = direction - triple(sky.disc_direction)
    apart = dot(away, away) / _DISC**2
    face = (
        1 + 0.09 * sample(textures, PATCHES, 7 * (away[0] + away[1]), 7 * away[2])[0][3] if apart < 1 else 0.0
    )
    colour = clear_sky(sky, direction) + triple(sky.disc) * (face + 0.12 / (2 + apart))
    if sky.cloud_cover == 0 or direction[2] <= 0:
        return colour
    place = direction * (0.085 / (direction[2] + 0.22))
    density = _cloud(textures, place + sky.cloud_shift) + 3.6 * (sky.cloud_cover - 0.5)
    above = _cloud(textures, place * 0.97 + sky.cloud_shift) + 3.6 * (sky.cloud_cover - 0.5)
    shade = ramp(0.45 * density + 0.8 * (above - density), -0.1, 1.7)
    cloud = mix(triple(sky.cloud), triple(sky.cloud_shade), shade) + _glow(sky, direction) * (
        0.4 - 0.3 * shade
    )
    return mix(colour, cloud, ramp(density, -0.3, 1.1) * ramp(direction[2], 0.0, 0.14) * ramp(apart, 0, 30))


@inlined
def transmittance(
    sky: Any, textures: Floats, origin: Lanes, direction: Lanes, start: float, stop: float
) -> float:
    """The share of light that crosses the haze beyond `start`, and the mist from half as far."""
    height = origin[2] - sky.water_level
    depth = sky.haze * _thickness(height, direction[2], start, stop, sky.haze_height)
    if sky.mist:
        place = origin + direction * min(start + 4, stop)
        wisp = sample(
            textures, PATCHES, 0.012 * (place[0] + 0.6 * place[1]), 0.07 * place[2] + 0.01 * place[1]
        )[0]
        depth += (
            sky.mist
            * ramp(wisp[1], -1.6, 2.0)
            * _thickness(height, direction[2], start / 2, stop, _MIST_HEIGHT)
        )
    return math.exp(-depth)


@inlined
def _thickness(height: float, rise: float, start: float, stop: float, scale: float) -> float:
    """The length of a stretch of ray, weighted by a density that falls to 1/e in `scale` metres of height."""
    first, length = max(height + rise * start, 0.0) / scale, max(stop - start, 0.0)
    last = max(first + rise * length / scale, 0.0)
    if abs(last - first) < 1e-3:
        return length * math.exp(-first)
    return length * (math.exp(-first) - math.exp(-last)) / (last - first)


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
    fine = sample(textures, PATCHES, 5.3 * place[0], 5.3 * place[1])[0]
    blown = place + fine * 0.003
    return sample(textures, PATCHES, blown[0], blown[1])[0][0] + 0.17 * fine[2]
