"""Random numbers that depend on the pixel and the seed alone, so that threads cannot change a picture."""

import math

from parti.render.tracing.lanes import Lanes, inlined, unit, vector


@inlined
def scramble(key: int) -> int:
    for _ in range(2):
        key = (key ^ key >> 31 & 0x1FFFFFFFF) * 0x2545F4914F6CDD1D
    return key ^ key >> 32 & 0xFFFFFFFF


@inlined
def draw(key: int, sample: int) -> Lanes:
    """Four numbers from 0 to 1, which one key's samples spread evenly: Roberts's R2 sequence, shifted."""
    bits = scramble(key)
    first, second = bits + sample * 49471 & 0xFFFF, (bits >> 16) + sample * 37345 & 0xFFFF
    third, fourth = (bits >> 32) + sample * 40503 & 0xFFFF, (bits >> 48) + sample * 27145 & 0xFFFF
    return (vector(float(first), float(second), float(third), float(fourth)) + 0.5) * (1 / 65536)


@inlined
def on_sphere(luck: Lanes) -> Lanes:
    height = 2 * luck[0] - 1
    radius, angle = math.sqrt(1 - height * height), 2 * math.pi * luck[1]
    return vector(radius * math.cos(angle), radius * math.sin(angle), height)


@inlined
def scattered(normal: Lanes, luck: Lanes) -> Lanes:
    """A direction in which a matt surface sends light: likelier by its cosine."""
    return unit(normal + on_sphere(luck))


@inlined
def jittered(direction: Lanes, spread: float, luck: Lanes) -> Lanes:
    return unit(direction + (vector(luck[0], luck[1], luck[2]) - vector(0.5, 0.5, 0.5)) * (2 * spread))
