"""Lattice patterns, as the centre lines of their bars: (n, 2, 2), in a rectangle from the origin."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from parti.errors import PartiError
from parti.gardens.twins.parameters import LATTICES
from parti.gardens.twins.works import Array

_GAP = 0.075  # between neighbouring bars


def chain(*points: ArrayLike) -> Array:
    """The segments of a polyline."""
    return np.array(list(pairwise(points)), float)


def frame(left: float, low: float, right: float, high: float) -> Array:
    """The four sides of a rectangle."""
    return chain((left, low), (right, low), (right, high), (left, high), (left, low))


def _quartered(segments: Array) -> Array:
    """With its copies turned by quarters about the middle of the unit square."""
    turned = [segments - 0.5]
    for _ in range(3):
        turned.append(turned[-1][..., ::-1] * (-1, 1))
    return np.concatenate(turned) + 0.5


# One repeat in the unit square, and its size in metres.
_REPEATS = {
    "fret": (_quartered(np.concatenate([chain((0.25, 0.25), (1, 0.25)), chain((1, 0), (1, 1))])), 0.26),
    "begonia": (_quartered(np.concatenate([
        chain((0.69, 0.31), (0.84, 0.33), (0.93, 0.5), (0.84, 0.67), (0.69, 0.69), (1, 1)),
        chain((0.93, 0.5), (1, 0.5)),
    ])), 0.24),
    "tortoise": (_quartered(chain((0.71, 0), (1, 0.29), (1, 0.71))), 0.16),
}  # fmt: skip


def lattice_bars(pattern: str, width: float, height: float, scale: float = 1.0) -> Array:
    """The bars that fill a frame, which is not among them. A greater `scale` makes the pattern coarser."""
    if pattern not in LATTICES:
        raise PartiError(f"There is no lattice {pattern!r}. Choose from: {', '.join(LATTICES)}.")
    size = np.array([width, height]) / scale
    if pattern not in _REPEATS:
        return scale * {"palace": _palace, "strips": _strips, "ice": _ice}[pattern](*size)
    repeat, pitch = _REPEATS[pattern]
    counts = np.maximum(np.rint(size / pitch), 1).astype(int)
    cells = np.indices(tuple(counts)).reshape(2, -1).T
    bars: Array = (repeat + cells[:, None, None]).reshape(-1, 2, 2) * size / counts * scale
    return bars


def _palace(width: float, height: float) -> Array:
    """Frames within frames, held apart by ties that never line up."""
    if width > height:
        return _palace(height, width)[..., ::-1]
    lights = max(round(height / width / 1.5), 1)
    tall, bars = height / lights, []
    rings = int(np.clip((width - 0.13) // (2 * _GAP), 1, 3))
    gap = min(_GAP, width / 3.2)
    for ring in range(1, rings + 1):
        inset = ring * gap
        bars.append(frame(inset, inset, width - inset, tall - inset))
        for share in (0.5,) if ring % 2 == 0 else (0.25, 0.75):
            x, z = inset + share * (width - 2 * inset), inset + share * (tall - 2 * inset)
            ties = np.array([[(x, inset - gap), (x, inset)], [(inset - gap, z), (inset, z)]])
            bars += [ties, (width, tall) - ties]
    one = np.concatenate([*bars, chain((0, 0), (width, 0))])
    return np.concatenate([one + np.array([0, light * tall]) for light in range(lights)])


def _strips(width: float, height: float) -> Array:
    """Upright bars like the spines of books, tied in a stagger."""
    x = np.linspace(0, width, 2 * max(round(width / _GAP / 2 - 0.5), 1) + 2)
    z = np.linspace(0, height, 2 * max(round(height / 0.36), 1) + 2)
    uprights = [((at, 0), (at, height)) for at in x[1:-1]]
    ties = [
        ((x[strip], z[level]), (x[strip + 1], z[level]))
        for strip in range(len(x) - 1)
        for level in range(1 + strip % 2, len(z) - 1, 2)
    ]
    return np.array(uprights + ties)


def _ice(width: float, height: float) -> Array:
    """Cracked ice: each shard is split across its longest side until all are small."""
    rng, cracks = np.random.default_rng(7), []
    shards = [[0j, complex(width, 0), complex(width, height), complex(0, height)]]
    while shards:
        shard = shards.pop()
        sides = list(pairwise([*shard, shard[0]]))
        if sum((a.conjugate() * b).imag for a, b in sides) / 2 < 0.02:
            continue
        lengths = [abs(b - a) * rng.uniform(0.8, 1.2) for a, b in sides]
        first, second = sorted(sorted(range(len(sides)), key=lengths.__getitem__)[-2:])
        start, end = (a + (b - a) * rng.uniform(0.25, 0.75) for a, b in (sides[first], sides[second]))
        cracks.append(((start.real, start.imag), (end.real, end.imag)))
        shards.append([start, *shard[first + 1 : second + 1], end])
        shards.append([end, *shard[second + 1 :], *shard[: first + 1], start])
    return np.array(cracks).reshape(-1, 2, 2)


def hanging(width: float) -> Array:
    """The fretwork that hangs under a beam, from z = 0 down: shallow in the middle, deep at the columns."""
    repeats = max(round(width / 0.8), 1)
    repeat = np.concatenate([
        chain((0, -1), (3, -1), (3, 0)), chain((1, 0), (1, -2), (4, -2)), chain((2, -1), (2, -2.6)),
        chain((4, -1), (4, -2.6)),
    ])  # fmt: skip
    bracket = np.concatenate([
        chain((0, 0), (0, -4.6)), chain((0, -3), (3, -3), (3, -2)), chain((1, -2), (1, -3.9), (0, -3.9)),
        chain((0, 0), (4 * repeats, 0)),
    ])  # fmt: skip
    half = np.concatenate([bracket, *(repeat + np.array([4 * step, 0]) for step in range(repeats))])
    half *= (width / 8 / repeats, 0.095)
    return np.concatenate([half, half * (-1, 1) + (width, 0)])
