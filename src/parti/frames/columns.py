"""Columns. Each is a tree of struts from one pin in the ground, so the whole frame is pin-jointed."""

import numpy as np

from parti.frames.arrays import Floats, Indices, norm
from parti.frames.parameters import Form

_TIE = 1e-6


def column_places(form: Form) -> Floats:
    """(k, 2) places in the square from -1 to 1."""
    count = 2 if form.supports in ("corners", "centre") else form.columns_per_side
    row = np.linspace(-1, 1, count)
    x, y = (values.ravel() for values in np.meshgrid(row, row))
    sides, ends = np.abs(x) == 1, np.abs(y) == 1
    chosen = {"sides": sides, "ends": ends, "perimeter": sides | ends}.get(
        form.supports, np.ones(len(x), bool)
    )
    reach = 0.4 - 0.4 * form.column_inset if form.supports == "centre" else 1 - 2 * form.column_inset
    return np.column_stack([x, y])[chosen] * reach


def crowns(places: Floats, nodes: Floats, cell: Floats, spread: float, snap: bool) -> list[Indices]:
    """The bottom nodes that each column's struts reach. Places and nodes are (k, 2), `cell` is one's size.

    With `snap`, a column moves to where its crown is whole, and is dropped if it would meet another.
    """
    nodes = nodes / cell
    targets = spread / 2 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    outwards = _TIE * norm(nodes)  # ties go the same way in each quarter, which keeps symmetry
    chosen: list[Indices] = []
    taken: set[int] = set()
    for place in places / cell:
        near = np.argsort(norm(nodes - place) + outwards, kind="stable")[:64]
        if snap:
            place = place + (nodes[near[0]] - place) * (norm(nodes[near[0]] - place) > 0.75)
            low, high = nodes.min(axis=0) + spread / 2, nodes.max(axis=0) - spread / 2
            place = np.clip(place, np.minimum(low, 0), np.maximum(high, 0))
        distances = norm(nodes[near] - (place + targets)[:, None]) + outwards[near]
        crown: list[int] = []
        for row in distances:
            row[crown] = np.inf
            crown.append(int(row.argmin()))
        heads = near[crown]
        if not snap or len(taken.intersection(heads.tolist())) <= 1:
            taken.update(heads.tolist())
            chosen.append(heads)
    return chosen
