"""Follows light backwards from the eye, asking the sun and one lamp at every bounce."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parti.compute.kernels import loose_kernel
from parti.render.tracing.air import haze_light, seen_sky, skylight, transmittance
from parti.render.tracing.chance import draw, jittered, scattered, scramble
from parti.render.tracing.lanes import (
    Floats,
    Lanes,
    dot,
    four,
    inlined,
    lesser,
    mix,
    store,
    triple,
    unit,
    vector,
)
from parti.render.tracing.rays import FAR, Facet, blocked, describe, meet, through
from parti.render.tracing.setting import Setting
from parti.render.tracing.stage import Geometry
from parti.render.tracing.surfaces import (
    Surface,
    fresnel,
    mirrored,
    plain_colour,
    rippled,
    textured,
    weathered,
)

_MOST_BOUNCES = 12
# The shares of paths that go on from what the eye sees. Outlines and sunlight need many samples, while
# bounced light is costly and smooth enough to be denoised from a few.
_LEAF_BOUNCES, _SOLID_BOUNCES = 0.33, 0.7
_PIXEL_REACH = 1.25  # a little overlap keeps rows of tiles from making moiré
_LIFT = 1e-3  # metres off a surface, so that a ray does not meet the facet it leaves


@loose_kernel
def expose(
    geometry: Geometry,
    setting: Setting,
    stack: Floats,
    frame: NDArray[np.float64],
    rows: NDArray[np.int64],
    samples: int,
    seed: int,
    film: Floats,
) -> None:
    """Fills rows of `film`, (height, width, 3, 4), as `pictures.trace` describes it."""
    width = film.shape[1]
    for tile in range(0, width, 8):  # neighbouring rays find the same nodes in the cache
        for row in rows:
            for column in range(tile, min(tile + 8, width)):
                pixel = row * width + column
                key = scramble(scramble(seed) + pixel)
                light = colour = normal = vector(0.0)
                for sample in range(samples):
                    luck = draw(key, sample) * _PIXEL_REACH - (_PIXEL_REACH - 1) / 2
                    direction = unit(through(frame, column + luck[0], row + luck[1]))
                    found = _follow(geometry, setting, stack, triple(frame[0]), direction, key, sample)
                    light, colour, normal = light + found[0], colour + found[1], normal + found[2]
                store(film, 12 * pixel, light / float(samples))
                store(film, 12 * pixel + 4, lesser(colour / float(samples), 1.0))
                store(film, 12 * pixel + 8, normal / float(samples))


@inlined
def _follow(
    geometry: Geometry,
    setting: Setting,
    stack: Floats,
    origin: Lanes,
    direction: Lanes,
    key: int,
    sample: int,
) -> tuple[Lanes, Lanes, Lanes]:
    """The light along one ray, and the colour and normal that it shows, which guide the denoiser."""
    sky = setting.sky[0]
    light = shown = shown_normal = vector(0.0)
    weight = vector(1.0, 1.0, 1.0)
    guiding, matt_bounces, clear_air, worth = 1.0, 0, float(sky.haze_start), 1.0
    for bounce in range(_MOST_BOUNCES):
        luck, more_luck = draw(key + 2 * bounce + 1, sample), draw(key + 2 * bounce + 2, sample)
        hit = meet(geometry, stack, origin, direction, FAR)
        if not matt_bounces:
            clear = transmittance(sky, setting.textures, origin, direction, clear_air, hit.distance)
            haze = haze_light(sky, direction)
            if sky.shafts and not bounce and clear < 1:
                within = origin + direction * (clear_air + more_luck[3] * min(hit.distance - clear_air, 45.0))
                haze += _shaft(geometry, sky, stack, within, direction)
            light += weight * haze * (1 - clear)
            shown += vector(0.3, 0.3, 0.3) * (guiding * (1 - clear))
            weight, guiding, clear_air = weight * clear, guiding * clear, max(clear_air - hit.distance, 0.0)
        if hit.copy < 0:
            above = skylight(sky, direction) if matt_bounces else seen_sky(sky, setting.textures, direction)
            return light + weight * above, shown + above / (above + 0.5) * guiding, shown_normal

        facet = describe(geometry, hit, direction)
        material, point = setting.materials[facet.material], origin + direction * hit.distance
        colour = plain_colour(geometry, setting, hit, facet)
        passing = triple(material.translucency)
        surface = Surface(lesser(colour, 1.0), facet.smooth, 0.0, 1.0)
        if material.clarity:
            normal = rippled(setting.textures, material, sky.rain, facet.normal, point)
            normal = jittered(normal, 0.7 * material.relief, more_luck)  # ripples too fine to be seen singly
            if not matt_bounces:
                colour = _under_water(geometry, setting, stack, material, colour, point, direction)
            mirror = fresnel(dot(direction, normal), 0.04 * material.gloss)
            surface = Surface(colour * (1 - mirror), facet.normal, 0.0, 1.0)
            weight_after, onward = weight * mirror, mirrored(direction, normal, facet.normal)
        elif not matt_bounces:
            runoff = 0.0
            if material.drips and abs(facet.normal[2]) < 0.1:
                ledge = meet(
                    geometry, stack, point + facet.normal * 0.02, vector(0.0, 0.0, 1.0), material.drips
                )
                runoff = (1 - ledge.distance / material.drips) ** 2
            surface = textured(setting, facet, colour, point, runoff, more_luck[3])
        weather = sky.snow > 0 or (sky.rain > 0 and not matt_bounces)
        if weather and not material.clarity and (passing[1] or facet.smooth[2] > 0):
            up = jittered(vector(0.0, 0.0, 1.0), 0.12, more_luck)
            if passing[1] or not blocked(geometry, stack, point + facet.normal * _LIFT + up * 0.3, up, 4.0):
                surface = weathered(setting, surface, facet, point, passing[1] > 0)

        through_leaf = lesser(surface.colour * passing, vector(1.0, 1.0, 1.0) - surface.colour)
        glow = triple(material.glow) * lesser((surface.colour + 1e-3) / (colour + 1e-3), 1.0)
        if not (matt_bounces and material.lamp[0]):  # a lamp's light has been counted already
            light += weight * glow
        light += weight * _sunlight(
            geometry, sky, stack, facet, surface, through_leaf, point, direction, more_luck
        )
        if len(setting.lamps) and matt_bounces < 2:
            light += weight * _lamplight(
                geometry, sky, setting.lamps, stack, facet, surface, point, more_luck
            )
        if matt_bounces:
            light += weight * surface.colour * triple(sky.fill)
        shown += lesser(surface.colour + glow, 1.0) * guiding
        shown_normal += (vector(0.0, 0.0, 0.0, 1.0) if material.clarity else surface.normal) * guiding

        side = _LIFT
        if material.clarity:
            # Silt scatters skylight from all round, so a pond's own colour needs no ray.
            light += weight * surface.colour * skylight(sky, vector(0.0, 0.0, 1.0)) * 0.7
            weight, direction, guiding = weight_after, onward, guiding * (0.4 + 0.6 * mirror)
        else:
            mirror = (
                surface.gloss * fresnel(dot(direction, surface.normal), 0.04) * (1 - surface.roughness) ** 2
            )
            back, across = _brightness(surface.colour) * (1 - mirror), _brightness(through_leaf)
            total = mirror + back + across
            pick, guiding = luck[2] * total, 0.0
            if pick < mirror:
                normal = jittered(surface.normal, surface.roughness**2 * 1.5, more_luck)
                weight, direction = weight * total, mirrored(direction, normal, facet.normal)
            elif total > 0:
                forward = pick > mirror + back
                share = through_leaf / across if forward else surface.colour * ((1 - mirror) / back)
                direction = scattered(surface.normal, luck)
                direction -= facet.normal * (2 * min(dot(direction, facet.normal), 0.0))
                if forward:
                    direction, side = direction * -1.0, -_LIFT
                weight, matt_bounces = weight * share * total, matt_bounces + 1
                if matt_bounces == 1:
                    going_on = (_LEAF_BOUNCES if across else _SOLID_BOUNCES) * (0.6 if bounce else 1.0)
                    worth = _brightness(weight) / going_on
            else:
                break
        if bounce or matt_bounces:  # Russian roulette, against the weight with which paths leave what is seen
            survival = min(_brightness(weight) / (worth if matt_bounces else 0.03), 1.0)
            if luck[3] >= survival:
                break
            weight /= survival
        origin = point + facet.normal * side
    return light, shown, shown_normal


@inlined
def _brightness(colour: Lanes) -> float:
    return dot(colour, vector(0.3, 0.5, 0.2))


@inlined
def _sunlight(
    geometry: Geometry,
    sky: Any,
    stack: Floats,
    facet: Facet,
    surface: Surface,
    through_leaf: Lanes,
    point: Lanes,
    direction: Lanes,
    luck: Lanes,
) -> Lanes:
    sun, towards = triple(sky.sun), jittered(triple(sky.sun_direction), sky.sun_spread, luck)
    facing, lit_side = dot(surface.normal, towards), dot(facet.normal, towards) > 0
    share = surface.colour * facing if lit_side else through_leaf * -facing
    if _brightness(share * sun) <= 0:
        return vector(0.0)
    if blocked(geometry, stack, point + facet.normal * (_LIFT if lit_side else -_LIFT), towards, FAR):
        return vector(0.0)
    if surface.gloss and lit_side:  # a highlight by the GGX distribution
        halfway, spread = unit(towards - direction), (max(surface.roughness, 0.25) ** 2 + sky.sun_spread) ** 2
        peak = spread / (dot(halfway, surface.normal) ** 2 * (spread - 1) + 1) ** 2
        share += min(surface.gloss * fresnel(dot(halfway, towards), 0.04) * peak * facing / 4, 0.5)
    return sun * share


@inlined
def _lamplight(
    geometry: Geometry,
    sky: Any,
    lamps: Floats,
    stack: Floats,
    facet: Facet,
    surface: Surface,
    point: Lanes,
    luck: Lanes,
) -> Lanes:
    """From one lamp, chosen by how much it would give if nothing were in the way."""
    total, chosen, pick = 0.0, 0, float(luck[2])
    for lamp in range(len(lamps)):
        apart = triple(lamps[lamp]) - point
        squared = dot(apart, apart) + lamps[lamp, 3] ** 2
        gift = (
            dot(apart, surface.normal)
            / (squared * math.sqrt(squared))
            * _brightness(four(lamps, 8 * lamp + 4))
        )
        if gift > 0:
            total += gift
            odds = gift / total
            if pick < odds:
                chosen, pick = lamp, pick / odds
            else:
                pick = (pick - odds) / (1 - odds)
    faint = 0.7 * _brightness(triple(sky.horizon))
    if total <= pick * faint:  # lamps that the sky outshines are asked only now and then
        return vector(0.0)
    apart, radius = triple(lamps[chosen]) - point, lamps[chosen, 3]
    distance = math.sqrt(dot(apart, apart))
    towards = jittered(apart / distance, 0.5 * radius / distance, luck)
    if blocked(geometry, stack, point + facet.normal * _LIFT, towards, distance - radius):
        return vector(0.0)
    lamp_light = four(lamps, 8 * chosen + 4)
    return surface.colour * lamp_light * (float(max(total, faint)) / _brightness(lamp_light))


@inlined
def _under_water(
    geometry: Geometry,
    setting: Setting,
    stack: Floats,
    water: Any,
    colour: Lanes,
    point: Lanes,
    direction: Lanes,
) -> Lanes:
    """The water's colour, with that of a fish or a stone that lies just below."""
    level = vector(direction[0], direction[1]) / 1.33
    bent = level - vector(0.0, 0.0, math.sqrt(1 - dot(level, level)))
    hit = meet(geometry, stack, point + bent * (2 * _LIFT), bent, 3 * water.clarity)
    if hit.copy < 0:
        return colour
    below = plain_colour(geometry, setting, hit, describe(geometry, hit, bent))
    return mix(colour, below * vector(0.7, 0.7, 0.5), (1 - hit.distance / (3 * water.clarity)) ** 3)


@inlined
def _shaft(geometry: Geometry, sky: Any, stack: Floats, point: Lanes, direction: Lanes) -> Lanes:
    towards = triple(sky.sun_direction)
    if blocked(geometry, stack, point, towards, FAR):
        return vector(0.0)
    return triple(sky.sun) * float(sky.shafts * (0.5 + (0.5 + 0.5 * dot(direction, towards)) ** 2))
