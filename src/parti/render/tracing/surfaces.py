"""What a surface is like at the point that a ray meets: its texture, stains, snow, wetness or ripples."""

import math
from typing import Any, NamedTuple

import numpy as np

from parti.render.tracing.chance import draw
from parti.render.tracing.lanes import (
    Floats,
    Lanes,
    dot,
    four,
    inlined,
    lesser,
    mix,
    ramp,
    triple,
    unit,
    vector,
)
from parti.render.tracing.rays import Facet, Hit
from parti.render.tracing.setting import Setting
from parti.render.tracing.stage import Geometry
from parti.render.tracing.textures import PATCHES, RIPPLES, sample

_RING_CELL = 0.55  # metres: each square of water has one raindrop's ring


class Surface(NamedTuple):
    colour: Lanes
    normal: Lanes
    gloss: float
    roughness: float


@inlined
def plain_colour(geometry: Geometry, setting: Setting, hit: Hit, facet: Facet) -> Lanes:
    code, levels = facet.colour, setting.levels
    colour = triple(setting.materials[facet.material].colour)
    if code >= 0:
        colour = vector(levels[code >> 16], levels[code >> 8 & 255], levels[code & 255])
    return colour * four(geometry.copies[hit.copy].tint, 0)


@inlined
def textured(
    setting: Setting, facet: Facet, colour: Lanes, point: Lanes, runoff: float, luck: float
) -> Surface:
    """`runoff` is 1 just under a ledge.

    On a curved surface `luck` picks among the axes of projection, which blends them over many samples.
    """
    material, normal = setting.materials[facet.material], facet.smooth
    if material.texture or material.stain_cover:
        weights = normal * normal
        weights *= weights
        weights *= weights
        pick = (0.1 + 0.8 * luck) * (weights[0] + weights[1] + weights[2])
        level = pick < weights[2]
        along = vector(1.0) if pick < weights[2] + weights[1] else vector(0.0, 1.0)
        up = vector(0.0, 1.0) if level else vector(0.0, 0.0, 1.0)
        u, v, size = dot(point, along), dot(point, up), material.texture_size
        texel, slope_u, slope_v = sample(setting.textures, int(material.texture), u / size, v / size)
        tilt = (along * slope_u + up * slope_v) * (material.relief / size)
        normal = unit(normal - tilt + normal * dot(normal, tilt))
        stretch = 1.0 if level else material.streaks
        patches = sample(
            setting.textures, PATCHES, u / material.stain_size, v / material.stain_size / stretch
        )[0]
        depth = patches[0] + 4 * (material.stain_cover - 0.5) + 1.5 * (1 - texel[1]) - 0.3 * texel[3]
        if material.damp:
            depth += 4 * max(1 - abs(point[2] - setting.sky[0].water_level) / material.damp, 0.0)
        if runoff:
            depth += runoff * (2.4 + 1.1 * sample(setting.textures, PATCHES, 0.23 * u, 0.012 * v)[0][2])
        colour *= mix(vector(1.0, 1.0, 1.0), triple(material.stain), ramp(depth, -1.2, 2.2))
        overgrown = ramp(patches[3] + 2 * (normal[2] - texel[1]) + 4 * material.moss, 1.8, 2.8)
        colour = mix(colour, vector(0.055, 0.075, 0.018), overgrown if material.moss else 0.0)
        colour *= texel * (1 + 0.04 * patches[1])
    return Surface(lesser(colour, 1.0), normal, np.float64(material.gloss), np.float64(material.roughness))


@inlined
def weathered(setting: Setting, surface: Surface, facet: Facet, point: Lanes, thin: bool) -> Surface:
    """A surface that is open to the sky, under its snow or rain. A `thin` one shows snow from below too."""
    sky = setting.sky[0]
    patches = sample(setting.textures, PATCHES, 0.17 * (point[0] + point[2]), 0.17 * (point[1] - point[2]))[0]
    if sky.snow:
        rise = abs(facet.smooth[2]) - 0.52 + 0.05 * patches[2] if thin else facet.smooth[2]
        cover = ramp(rise + 0.1 * patches[2], 1.1 - 0.82 * sky.snow, 1.2 - 0.8 * sky.snow)
        drift = unit(facet.smooth + vector(patches[0], patches[1]) * 0.05)
        colour = mix(surface.colour, vector(0.86, 0.88, 0.92), cover)
        return Surface(colour, unit(mix(surface.normal, drift, cover)), surface.gloss * (1 - cover), 0.4)
    wet = sky.rain * ramp(facet.smooth[2], -0.1, 0.5)
    puddle = wet * ramp(patches[2], 0.0, 0.8) * ramp(facet.normal[2], 0.995, 0.999)
    normal = unit(mix(surface.normal, facet.normal, puddle))
    roughness = surface.roughness + (0.14 - surface.roughness) * wet
    return Surface(
        surface.colour * (1 - 0.35 * wet), normal, max(surface.gloss, wet), roughness * (1 - puddle)
    )


@inlined
def rippled(textures: Floats, material: Any, rain: float, normal: Lanes, point: Lanes) -> Lanes:
    """The normal of water: a slow swell, finer ripples where a breeze touches it, and rings of rain."""
    x, y = point[0] / material.texture_size, point[1] / material.texture_size
    breeze = ramp(sample(textures, PATCHES, 0.13 * x, 0.13 * y)[0][3], -0.3, 1.6)
    slopes = sample(textures, RIPPLES, x, y)[0] + sample(textures, RIPPLES, 3.7 * y, 3.7 * x)[0] * (
        0.3 + breeze
    )
    tilt = vector(slopes[0], slopes[1]) * material.relief
    for layer in range(2 if rain else 0):
        cell = point * (1 / _RING_CELL) + 0.41 * layer
        column, row = math.floor(cell[0]), math.floor(cell[1])
        drop = draw(column * 7919 + row * 104729 + layer, 0)
        out = vector(cell[0] - column - 0.35 - 0.3 * drop[0], cell[1] - row - 0.35 - 0.3 * drop[1])
        past = (math.sqrt(dot(out, out)) - 0.05 - 0.22 * drop[2]) / 0.08
        if abs(past) < 1 and drop[3] < 0.6 * rain:
            tilt += unit(out) * (0.16 * (1.2 - drop[2]) * math.sin(2 * math.pi * past) * (1 - abs(past)))
    return unit(normal + tilt)


@inlined
def fresnel(cosine: float, head_on: float) -> float:
    """The share of light that is mirrored, by Schlick's formula."""
    grazing = 1 - min(abs(cosine), 1.0)
    return head_on + (1 - head_on) * grazing * (grazing * grazing) ** 2


@inlined
def mirrored(direction: Lanes, normal: Lanes, true_normal: Lanes) -> Lanes:
    """Kept above the surface, where a ripple or a bump would send it under."""
    reflection = direction - normal * (2 * dot(direction, normal))
    return reflection - true_normal * (2 * min(dot(reflection, true_normal), 0.0))
