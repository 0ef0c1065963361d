"""A pin-jointed model in any consistent units, and the checks that it must pass to be solved."""

from dataclasses import dataclass

import numpy as np

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.frames.arrays import Flags, Floats, Indices, pair_keys, point_text

MAX_JOINTS = 250_000
MAX_BARS = 1_000_000
MAX_MAGNITUDE = 1e30  # of any number, so that no product overflows
SHORTEST_BAR = 1e-9  # as a share of the longest
_NAMED = 5  # items named in one message


@dataclass(frozen=True, eq=False)
class Truss:
    """Joints, bars, supports and loads. Joints and bars are numbered from 0."""

    joints: Floats  # (n, 3)
    ends: Indices  # (m, 2)
    held: Flags  # (n, 3): the directions in which a support holds each joint
    loads: Floats  # (n, 3)
    areas: Floats  # (m,)
    moduli: Floats  # (m,) Young's modulus


def check_size(joints: int, bars: int) -> None:
    """Refuse a model that is empty or too large."""
    if joints == 0 or bars == 0:
        raise PartiError(f"The frame has no {'bars' if joints else 'joints'}.")
    if joints > MAX_JOINTS or bars > MAX_BARS:
        raise PartiError(
            f"The frame has {joints:,} joints and {bars:,} bars. "
            f"The limits are {MAX_JOINTS:,} and {MAX_BARS:,}."
        )


def check_truss(truss: Truss) -> None:
    """Refuse numbers that nothing can be computed from, and warn of duplicate bars."""
    joints, ends = truss.joints, truss.ends
    check_size(len(joints), len(ends))
    _check_magnitudes(joints, "Joint {} has the position {}")
    _check_magnitudes(truss.loads, "Joint {} has the load {}")
    _check_positive(truss.areas, "an area")
    _check_positive(truss.moduli, "a Young's modulus")
    if ends.min() < 0 or ends.max() >= len(joints):
        bar = int(((ends < 0) | (ends >= len(joints))).any(axis=1).argmax())
        raise PartiError(
            f"Bar {bar} joins joints {ends[bar, 0]} and {ends[bar, 1]}, "
            f"but the joints are numbered 0 to {len(joints) - 1}."
        )
    _warn_of_duplicates(ends, len(joints))


def _check_magnitudes(vectors: Floats, subject: str) -> None:
    """Refuse (n, 3) vectors that are not finite or are absurdly large."""
    if not np.abs(vectors).max() <= MAX_MAGNITUDE:
        item = int((~(np.abs(vectors) <= MAX_MAGNITUDE)).any(axis=1).argmax())
        fault = subject.format(item, point_text(vectors[item]))
        raise PartiError(f"{fault}. Each part must be a number below {MAX_MAGNITUDE:g}.")


def _check_positive(values: Floats, what: str) -> None:
    """Refuse a property of bars that is zero, negative or absurd."""
    if not (values.min() >= 1 / MAX_MAGNITUDE and values.max() <= MAX_MAGNITUDE):
        bar = int((~((values >= 1 / MAX_MAGNITUDE) & (values <= MAX_MAGNITUDE))).argmax())
        raise PartiError(
            f"Bar {bar} has {what} of {values[bar]:g}. "
            f"It must be positive, from {1 / MAX_MAGNITUDE:g} to {MAX_MAGNITUDE:g}."
        )


def check_connections(joints: Floats, ends: Indices, held: Flags, lengths: Floats) -> None:
    """Name the zero-length bars, loose joints and missing supports, all in one message."""
    problems: list[list[str]] = []
    longest = int(lengths.argmax())
    if 0 < lengths[longest] < 1 / MAX_MAGNITUDE:  # squares of such lengths lose their digits
        raise PartiError(
            f"Bar {longest}, the longest, is {lengths[longest]:g} long. "
            f"Lengths must be above {1 / MAX_MAGNITUDE:g}."
        )
    if lengths.min() <= SHORTEST_BAR * lengths[longest]:
        beside = (
            f"next to zero length beside bar {longest}, from joint {ends[longest, 0]} to joint "
            f"{ends[longest, 1]}, which is {lengths[longest]:g} long."
        )
        problems.append(
            [
                f"Bar {bar}, from joint {ends[bar, 0]} to joint {ends[bar, 1]}, "
                + (f"is {lengths[bar]:g} long: {beside}" if lengths[bar] else "has zero length.")
                for bar in np.flatnonzero(lengths <= SHORTEST_BAR * lengths[longest])
            ]
        )
    bars_at = np.bincount(ends.ravel(), minlength=len(joints))
    if not bars_at.all():
        problems.append(
            [
                f"Joint {joint} at {point_text(joints[joint])} is loose: no bar reaches it."
                for joint in np.flatnonzero(bars_at == 0)
            ]
        )
    if not held.any():
        problems.append(["The frame has no supports: no joint is held."])
    if problems:
        raise PartiError(" ".join(first_few(sentences) for sentences in problems))


def _warn_of_duplicates(ends: Indices, count: int) -> None:
    """Name the bars that join the same two joints. They are sound, and published benchmarks have them."""
    keys = pair_keys(ends, count)
    ranked = np.sort(keys)
    if (repeats := ranked[1:] == ranked[:-1]).any():
        order = np.argsort(keys, kind="stable")
        sentences = [
            f"Bar {again} is a duplicate of bar {bar}: both join joints {ends[bar, 0]} and {ends[bar, 1]}."
            for bar, again in zip(order[:-1][repeats], order[1:][repeats], strict=True)
        ]
        notes.warning("%s Duplicates are solved as bars side by side.", first_few(sentences))


def first_few(sentences: list[str]) -> str:
    """The first sentences of a long list, and how many more there are."""
    more = len(sentences) - _NAMED
    return " ".join(sentences[:_NAMED]) + (f" There are {more:,} more like this." if more > 0 else "")
