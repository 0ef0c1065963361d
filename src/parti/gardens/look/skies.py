"""The sky for each light, and what each weather does to it."""

import math
from dataclasses import replace

import numpy as np

from parti.render.tracing.look import BLACK, Film, Rgb, Sky
from parti.render.tracing.view import Point, View

_DAY = Sky(
    sun=(2.0, 1.78, 1.42),
    zenith=(0.13, 0.3, 0.72),
    horizon=(0.72, 0.84, 0.98),
    glow=(0.5, 0.42, 0.28),
    cloud_cover=0.36,
    cloud=(1.35, 1.32, 1.28),
    cloud_shade=(0.66, 0.72, 0.84),
    skylight=(1.9, 1.5, 1.05),
    fill=(0.1, 0.1, 0.09),
    haze=0.0022,
    haze_height=90,
    haze_start=14,
    haze_colour=(0.56, 0.68, 0.82),
)
_NIGHT = Sky(
    sun=(0.05, 0.07, 0.12),
    sun_spread=0.2,
    zenith=(0.008, 0.018, 0.062),
    horizon=(0.045, 0.075, 0.16),
    cloud_cover=0.3,
    cloud=(0.06, 0.08, 0.14),
    cloud_shade=(0.025, 0.035, 0.07),
    skylight=(3.6, 3.0, 2.2),
    fill=(0.006, 0.009, 0.016),
    haze=0.004,
    haze_height=60,
    haze_start=14,
    haze_colour=(0.03, 0.05, 0.11),
)
# The sky, the film, and the sun's bearing from the line of sight and its height, in degrees.
_LIGHTS: dict[str | None, tuple[Sky, Film, float, float]] = {
    None: (_DAY, Film(1.15, 1.05), 122, 36),
    "noon": (replace(_DAY, sun=(2.1, 2.0, 1.8), cloud_cover=0.3), Film(1.2, 1.05), 140, 58),
    "morning": (
        replace(
            _DAY,
            sun=(2.5, 1.9, 1.15),
            zenith=(0.17, 0.32, 0.64),
            horizon=(0.85, 0.84, 0.82),
            glow=(1.3, 0.85, 0.35),
            cloud=(1.3, 1.17, 1.02),
            cloud_cover=0.28,
            skylight=(1.35, 1.2, 1.05),
            haze=0.006,
            haze_height=25,
            haze_colour=(0.5, 0.56, 0.62),
            shafts=0.12,
        ),
        Film(1.2, 1.04, 0.07),
        -100,
        23,
    ),
    "dusk": (
        replace(
            _DAY,
            sun=(1.9, 0.88, 0.3),
            zenith=(0.085, 0.13, 0.32),
            horizon=(0.8, 0.47, 0.3),
            glow=(1.8, 0.7, 0.1),
            cloud=(0.95, 0.5, 0.32),
            cloud_shade=(0.27, 0.21, 0.29),
            cloud_cover=0.42,
            skylight=(1.2, 1.25, 1.3),
            fill=(0.045, 0.04, 0.04),
            haze=0.003,
            haze_colour=(0.36, 0.26, 0.26),
        ),
        Film(0.9, 1.04, 0.07),
        112,
        15,
    ),
    "night": (_NIGHT, Film(0.3, 1.0, 0.1), 110, 50),
    "moonlight": (
        replace(
            _NIGHT, sun=(0.17, 0.23, 0.36), sun_spread=0.02, disc=(1.7, 1.6, 1.35), glow=(0.02, 0.03, 0.05)
        ),
        Film(0.34, 0.95, 0.1),
        -75,
        40,
    ),
}
DARK = ("dusk", "night", "moonlight")
# The share of the sun that is left, the haze, and its height.
_WEATHERS = {
    "overcast": (0.2, 0.004, 90.0),
    "mist": (0.22, 0.03, 14.0),
    "rain": (0.08, 0.013, 50.0),
    "snow": (0.25, 0.008, 60.0),
}


def sky_and_film(view: View, light: str | None, weather: str | None) -> tuple[Sky, Film]:
    """The sun is placed from the line of sight, as a photographer would choose the hour."""
    sky, film, bearing, height = _LIGHTS.get(light, _LIGHTS[None])
    sun = _direction(view, bearing, height)
    sky = replace(sky, sun_direction=sun, disc_direction=_moon(view) if any(sky.disc) else sun)
    if weather not in _WEATHERS:
        return sky, film
    sunlight, haze, haze_height = _WEATHERS[weather]
    grey = _paled(sky.horizon, 0.3 if light in DARK else 0.75, 1.0)
    subject = math.dist(view.eye, view.target)
    sky = replace(
        sky,
        sun=_paled(sky.sun, 0.4, sunlight),
        sun_spread=0.3,
        zenith=_paled(grey, 0, 0.85),
        horizon=grey,
        glow=_paled(sky.glow, 0.3, 0.3),
        disc=BLACK if weather == "rain" else _paled(sky.disc, 0, 0.6),
        cloud_cover=0.75,
        cloud=_paled(grey, 0, 1.15),
        cloud_shade=_paled(grey, 0, 0.6 if weather == "rain" else 0.75),
        skylight=(1.15, 1.2, 1.25),
        haze=haze * min(1.0, 30 / subject),
        haze_height=haze_height,
        haze_start=0.6 * subject,
        haze_colour=_paled(grey, 0, 0.85),
        shafts=0.0,
        snow=float(weather == "snow"),
        rain=float(weather == "rain"),
    )
    brighter = {"snow": 2.0, "mist": 1.6, "rain": 1.0}.get(weather, 1.1)
    return sky, replace(film, exposure=film.exposure * brighter ** (0.5 if light in DARK else 1))


def _direction(view: View, bearing: float, height: float) -> Point:
    """`bearing` is anticlockwise from the line of sight."""
    turn = math.atan2(view.target[1] - view.eye[1], view.target[0] - view.eye[0]) + math.radians(bearing)
    level = math.cos(math.radians(height))
    return level * math.cos(turn), level * math.sin(turn), math.sin(math.radians(height))


def _moon(view: View) -> Point:
    """High in the picture, right of its middle."""
    _, corner, across, down = view.frame((3, 2))
    ray = corner + 2.05 * across + 0.2 * down
    ray[2] = max(ray[2], 0.2)
    x, y, z = ray / np.linalg.norm(ray)
    return float(x), float(y), float(z)


def _paled(colour: Rgb, greyness: float, strength: float) -> Rgb:
    red, green, blue = (strength * (level + (sum(colour) / 3 - level) * greyness) for level in colour)
    return red, green, blue
