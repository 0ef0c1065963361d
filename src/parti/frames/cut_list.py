"""The cut list. Bars of one tube and one length share a mark."""

import numpy as np

from parti.frames import tubes
from parti.frames.arrays import Indices
from parti.frames.frame import LAYERS
from parti.frames.measures import millimetres
from parti.frames.sizing import Structure

HEADINGS = ["mark", "tube", "length_mm", "count", "mass_kg", "layers", "bars"]
_LISTED = 4000  # bars named in one row; a spreadsheet's cell holds 32,767 characters


def marks(structure: Structure) -> Indices:
    """Each bar's mark, from 0: the heaviest tubes first, and of those the longest."""
    keys = np.column_stack([-structure.sizes, -millimetres(structure.lengths)])
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()


def cut_list(structure: Structure) -> list[list[str | float]]:
    """A row for each mark, under `HEADINGS`. Lengths are between the centres of joints."""
    labels, masses, lengths = marks(structure), structure.masses, millimetres(structure.lengths)
    rows: list[list[str | float]] = []
    for mark, bars in enumerate(
        np.split(labels.argsort(kind="stable"), np.bincount(labels).cumsum()[:-1]), 1
    ):
        tube, mass = tubes.NAMES[structure.sizes[bars[0]]], round(float(masses[bars].sum()), 2)
        layers = " ".join(LAYERS[layer] for layer in sorted(set(structure.frame.layers[bars].tolist())))
        numbers = " ".join(map(str, bars[:_LISTED].tolist())) + (" …" if len(bars) > _LISTED else "")
        rows.append([f"M{mark}", tube, int(lengths[bars[0]]), len(bars), mass, layers, numbers])
    return rows
