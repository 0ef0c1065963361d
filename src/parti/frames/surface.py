"""The shape of the roof: where each point of the square from -1 to 1 goes."""

import numpy as np

from parti.frames.arrays import Floats
from parti.frames.parameters import Form

_COPIES = {
    "none": [(1, 1)],
    "mirrored": [(1, 1), (-1, 1)],
    "opposite": [(1, 1), (-1, -1)],
    "four": [(1, 1), (-1, 1), (1, -1), (-1, -1)],
}


def surface(form: Form, points: Floats, size: tuple[float, float], keep_plan: bool) -> Floats:
    """(n, 3) metres for (n, 2) points. With `keep_plan`, as for a user's outline, only heights are shaped."""
    u, v = points.T
    lift, outwards = _novation(form, points)
    heights = _base(form, u, v) + _sides(form, u, v) + lift + _pellevation(form, points)
    plan = points * size / 2 if keep_plan else _plan(form, u, v) * size / 2 + min(size) * outwards
    return np.column_stack([plan, min(size) * heights])


def _plan(form: Form, u: Floats, v: Floats) -> Floats:
    """Blend the square with its elliptical map to a disc, then bow and taper it."""
    x = u * (1 + form.roundness * (1.08 * np.sqrt(1 - np.minimum(v * v, 1) / 2) - 1))
    y = v * (1 + form.roundness * (1.08 * np.sqrt(1 - np.minimum(u * u, 1) / 2) - 1))
    outwards = 1 - form.roundness / 0.8  # a rounded corner that bowed out as well would turn inside out
    bow_x, bow_y = (bow * outwards if bow > 0 else bow for bow in (form.bow_x, form.bow_y))
    x *= (1 + bow_x * (1 - 2 * v * v)) * (1 + form.taper * v)
    y *= 1 + bow_y * (1 - 2 * u * u)
    return np.column_stack([x, y])


def _base(form: Form, u: Floats, v: Floats) -> Floats:
    match form.base:
        case "vault":
            shape = 1 - u * u
        case "dome":
            shape = 1 - (u * u + v * v) / 2
        case "saddle":
            shape = (v * v - u * u) / 2
        case "twist":
            shape = u * v / 2
        case _:
            shape = 0 * u
    return form.base_rise * shape - form.tilt * v / 2


def _sides(form: Form, u: Floats, v: Floats) -> Floats:
    """The Coons patch through four side curves, which all start and end at the corners."""
    heights = np.zeros_like(u)
    for along, across, near, far in (
        (u, v, (form.south_arch, form.south_wave), (form.north_arch, form.north_wave)),
        (v, u, (form.west_arch, form.west_wave), (form.east_arch, form.east_wave)),
    ):
        if any(near + far):
            third = form.ripple * (0.33 if form.ripple > 0 else 0.5)
            arch = (np.cos(np.pi / 2 * along) + third * np.cos(1.5 * np.pi * along)) / (1 + max(third, 0))
            share = (1 + across) / 2
            heights += (near[0] + (far[0] - near[0]) * share) * arch
            heights -= (near[1] + (far[1] - near[1]) * share) * np.sin(np.pi * along)
    return heights


def _novation(form: Form, points: Floats) -> tuple[Floats, Floats]:
    """Conformity novation: each control point moves by its pull, and the rest follow with Gaussian decay.

    Returns (n,) lifts and (n, 2) moves in plan. The second pull acts on the result of the first.
    """
    pulls = [
        (form.pull_x, form.pull_y, form.pull),
        (form.second_pull_x, form.second_pull_y, form.second_pull),
    ]
    moves = np.zeros((len(points), 3))
    for x, y, lift in pulls:
        if lift:
            controls = np.array([x, y]) * _COPIES[form.pull_copies]
            follows = _decay(np.vstack([controls, points]), controls, form.pull_reach)
            among, weights = follows[: len(controls)], follows[len(controls) :]
            weights = weights / among[0].sum()  # the copies are symmetrical, so this meets each exactly
            moves[:, 2] += lift * weights.sum(axis=1)
            moves[:, :2] += abs(lift) * form.pull_out / 2 * weights @ controls
    return moves[:, 2], moves[:, :2]


def _decay(points: Floats, controls: Floats, reach: float) -> Floats:
    weights: Floats = np.exp(-np.square(points[:, None] - controls).sum(axis=2) / reach**2)
    return weights


def _pellevation(form: Form, points: Floats) -> Floats:
    """Bell-shaped caps laid on the surface. Where they overlap, they merge and do not pile up."""
    if not form.bulge:
        return np.zeros(len(points))
    turns = np.radians(form.bulge_turn) + 2 * np.pi * np.arange(form.bulge_count) / form.bulge_count
    offsets = (points @ np.array([1, 1j]))[:, None] - form.bulge_ring * np.exp(1j * turns)
    caps = np.cos(np.pi / 2 * np.minimum(np.abs(offsets) / form.bulge_radius, 1)) ** 2
    heights: Floats = form.bulge * (1 - (1 - caps).prod(axis=1))
    return heights
