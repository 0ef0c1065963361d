"""The sky for each light, and what each weather does to it."""

import math
from dataclasses import replace

import numpy as np

from parti.render.tracing.look import BLACK, Film, Rgb, Sky
from parti.render.tracing.view import Point, View

_DAY = Sky(
    sun=(3.3, 2.85, 2.2),
    zenith=(0.13, 0.4, 1.15),
    horizon=(1.1, 1.38, 1.65),
    glow=(0.9, 0.75, 0.5),
    cloud_cover=0.36,
    cloud=(2.5, 2.42, 2.3),
    cloud_shade=(1.0, 1.1, 1.3),
    skylight=(1.7, 1.3, 0.93),
    fill=(0.08, 0.08, 0.08),
    haze=0.0011,
    haze_height=120,
    haze_colour=(0.75, 0.95, 1.18),
)
_NIGHT = Sky(
    sun=(0.05, 0.07, 0.12),
    sun_spread=0.2,
    zenith=(0.003, 0.012, 0.055),
    horizon=(0.055, 0.105, 0.24),
    cloud_cover=0.3,
    cloud=(0.09, 0.12, 0.22),
    cloud_shade=(0.03, 0.045, 0.1),
    skylight=(4.4, 3.4, 2.9),
    fill=(0.006, 0.009, 0.016),
    haze=0.003,
    haze_height=60,
    haze_colour=(0.035, 0.065, 0.15),
)
# The sky, the film, and the sun's bearing from the line of sight and its height, in degrees.
_LIGHTS: dict[str | None, tuple[Sky, Film, float, float]] = {
    None: (_DAY, Film(0.92), 114, 34),
    "noon": (replace(_DAY, sun=(3.5, 3.05, 2.4), cloud_cover=0.32), Film(0.85), 122, 50),
    "morning": (
        replace(
            _DAY,
            sun=(4.0, 3.15, 2.0),
            zenith=(0.16, 0.44, 1.1),
            horizon=(1.42, 1.52, 1.45),
            glow=(3.0, 1.9, 0.7),
            cloud=(2.3, 2.0, 1.65),
            cloud_cover=0.3,
            skylight=(1.1, 1.05, 1.02),
            haze=0.0022,
            haze_height=40,
            haze_colour=(0.55, 0.75, 1.0),
            mist=0.003,
            shafts=0.1,
        ),
        Film(0.95, 1.0, 0.06),
        -108,
        25,
    ),
    "dusk": (
        replace(
            _DAY,
            sun=(2.6, 1.25, 0.42),
            zenith=(0.07, 0.15, 0.42),
            horizon=(1.35, 0.72, 0.36),
            glow=(2.6, 0.95, 0.1),
            cloud=(1.6, 0.75, 0.4),
            cloud_shade=(0.34, 0.26, 0.36),
            cloud_cover=0.42,
            skylight=(0.9, 1.35, 1.6),
            fill=(0.025, 0.025, 0.03),
            haze=0.0016,
            haze_colour=(0.42, 0.32, 0.34),
        ),
        Film(0.75, 1.0, 0.06),
        112,
        15,
    ),
    "night": (_NIGHT, Film(0.22, 0.95, 0.1), 110, 50),
    "moonlight": (
        replace(
            _NIGHT, sun=(0.2, 0.28, 0.46), sun_spread=0.02, disc=(0.8, 0.7, 0.42), glow=(0.03, 0.05, 0.08)
        ),
        Film(0.22, 1.0, 0.1),
        -75,
        40,
    ),
}
DARK = ("dusk", "night", "moonlight")
# The share of the sun that is left, the haze, its height, the mist, and a factor on the exposure.
_WEATHERS = {
    "overcast": (0.2, 0.003, 90.0, 0.0, 0.9),
    "mist": (0.25, 0.022, 22.0, 0.022, 0.95),
    "rain": (0.08, 0.009, 50.0, 0.002, 1.0),
    "snow": (0.28, 0.006, 60.0, 0.0, 1.08),
}


def sky_and_film(view: View, light: str | None, weather: str | None) -> tuple[Sky, Film]:
    """The sun is placed from the line of sight, as a photographer would choose the hour."""
    sky, film, bearing, height = _LIGHTS.get(light, _LIGHTS[None])
    sun = _direction(view, bearing, height)
    subject = math.dist(view.eye, view.target)
    disc = _moon(view) if any(sky.disc) else sun
    haze = sky.haze * min(max(view.eye[2] / 3, 1), 3.5)  # from above, it must hide where the garden ends
    sky = replace(
        sky, sun_direction=sun, disc_direction=disc, cloud_shift=subject % 1, haze=haze, haze_start=subject
    )
    if weather not in _WEATHERS:
        return sky, film
    sunlight, haze, haze_height, mist, exposure = _WEATHERS[weather]
    grey = _paled(sky.horizon, 0.2 if light in DARK else 0.4, 1.0)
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
        skylight=(1.0, 1.0, 1.0),
        haze=haze,
        mist=mist * min(1.0, 25 / subject),
        haze_height=haze_height,
        haze_colour=_paled(grey, 0, 0.8),
        shafts=0.0,
        snow=float(weather == "snow"),
        rain=float(weather == "rain"),
    )
    return sky, replace(film, exposure=film.exposure * exposure)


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
