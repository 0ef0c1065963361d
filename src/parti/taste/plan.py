"""The map in plan: the first two principal components of standardised features, as in the PHR2 paper."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from parti.taste.arrays import Floats, Mask, principal_axes, sample_rows
from parti.taste.bases import FITTED_ROWS

NAMES_PER_AXIS = 3
NO_MEANING = "order added"


@dataclass(frozen=True)
class Plan:
    places: Floats  # (n, 2)
    axes: tuple[str, str]


def draw_plan(scaled: Floats, names: Sequence[str], known: Mask, others: Floats) -> Plan:
    """Place designs by `scaled` (n, d); those not `known` go where their `others` (n, e) suggest."""
    fitted = sample_rows(np.flatnonzero(known), FITTED_ROWS)
    level = scaled[fitted].sum(axis=0) / max(len(fitted), 1)
    axes, _ = principal_axes(scaled[fitted] - level, 2)
    places = ((scaled - level) @ axes).astype(float)
    blank = ~others.any(axis=1)
    if not known.all():
        # Only what the unplaced designs differ in can place them.
        useful = others[:, np.ptp(others[~known], axis=0) > 1e-6] if (~known).sum() > 1 else others
        inputs = useful[fitted] - useful[fitted].mean(axis=0)
        gram = inputs.T @ inputs
        ridge = (0.01 * np.trace(gram) / max(len(gram), 1) + 1e-9) * np.eye(len(gram))
        slopes = np.linalg.solve(gram + ridge, inputs.T @ places[fitted])
        places[~known] = (useful[~known] - useful[fitted].mean(axis=0)) @ slopes
        blank = ~known & (useful.shape[1] == 0)
    grid = _grid(len(scaled))
    words = [_describe(axis, names) for axis in axes.T]
    if not words:
        return Plan(grid, (NO_MEANING, NO_MEANING))
    if len(words) == 1:
        places = np.column_stack([places, np.linspace(-1, 1, len(places)) * places.std()])
    if blank.sum() > 1:  # a small grid in the middle, so that none hides another
        places[blank] = _grid(int(blank.sum())) * 0.2 * places.std(axis=0)
    return Plan(places, (words[0], [*words, NO_MEANING][1]))


def _grid(count: int) -> Floats:
    side = max(int(np.ceil(np.sqrt(count))), 1)
    row, column = np.divmod(np.arange(count), side)
    places: Floats = (np.column_stack([column, side - 1 - row]) - (side - 1) / 2) * (2 / side)
    return places


def _describe(axis: Floats, names: Sequence[str]) -> str:
    order = np.argsort(-np.abs(axis).round(4), kind="stable")[:NAMES_PER_AXIS]
    words = []
    for column in order[np.abs(axis[order]) >= 0.6 * np.abs(axis).max()]:
        name, rises = names[column], axis[column] > 0
        if names.count(name) > 1:  # one of many unnamed axes
            words.append(name)
        elif "=" in name:
            words.append(name if rises else name.replace("=", "≠", 1))
        else:
            words.append(f"{'more' if rises else 'less'} {name}")
    return ", ".join(dict.fromkeys(words))
