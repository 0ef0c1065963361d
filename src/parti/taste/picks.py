"""Picks as flat arrays, checked once."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from parti.errors import PartiError
from parti.taste.arrays import Mask, Rows
from parti.taste.evidence import Pick


class Picks:
    """Ballots laid end to end. Those that could not have been answered among `count` designs are refused."""

    def __init__(self, picks: Sequence[Pick], count: int) -> None:
        # For each pick.
        self.jurors = np.array([pick.juror for pick in picks], np.intp)
        self.sizes, self.designs = _flatten([pick.shown for pick in picks])
        self.starts = np.cumsum(self.sizes) - self.sizes
        # For each design shown.
        self.pick_of = np.repeat(np.arange(len(picks)), self.sizes)
        self.places = count_within(self.sizes)

        _refuse(np.flatnonzero(self.sizes < 2), "must show two designs or more")
        outside = (self.designs < 0) | (self.designs >= count)
        _refuse(self.pick_of[outside], f"shows a design that is not among the {count} of the study")
        keys = self.pick_of * count + self.designs
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        _refuse(keys[1:][np.diff(keys) == 0] // max(count, 1), "must show its designs each once")
        numbers, picked = _flatten([pick.picked for pick in picks])
        owners = np.repeat(np.arange(len(picks)), numbers)
        found = order[np.searchsorted(keys, owners * count + picked).clip(max=len(keys) - 1)]
        unshown = (self.designs[found] != picked) | (self.pick_of[found] != owners)
        _refuse(owners[unshown], "picks a design that it did not show")

        self.won: Mask = np.zeros(len(keys), bool)
        self.won[found] = True
        self.winners = np.bincount(self.pick_of[self.won], minlength=len(picks))
        self.decided: Mask = (self.winners > 0) & (self.winners < self.sizes)


def count_within(sizes: Rows) -> Rows:
    """0, 1, 2, ... afresh in each of the runs."""
    return np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def _flatten(lists: list[tuple[int, ...]]) -> tuple[Rows, Rows]:
    return np.fromiter(map(len, lists), np.intp), np.fromiter(chain.from_iterable(lists), np.intp)


def _refuse(faulty: Rows, reason: str) -> None:
    if len(faulty):
        raise PartiError(f"Pick {faulty[0] + 1} {reason}.")
