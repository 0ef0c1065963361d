"""The paper's last two families: nodes removed and nodes displaced."""

from functools import lru_cache

import numpy as np

from parti.errors import PartiError
from parti.frames.arrays import Flags, Floats, norm, spans, sum_at
from parti.frames.fitting import without_slivers
from parti.frames.lattice import Lattice
from parti.frames.parameters import Form

_MOST_CUT_OFF = 0.05  # the share of the cells that an opening may strand


def remove_nodes(form: Form, lattice: Lattice, seed: int, fitted: bool = False) -> tuple[Lattice, Flags]:
    """The cells that stay roofed, and which of those keep their bottom node.

    An opening must leave a roof that is `fitted` to the user's outline in one piece.
    """
    size = form.removed_size
    if form.removed in ("none", "alternate", "scattered"):
        return lattice, ~_thinned(form, lattice, seed)
    u, v = lattice.centres.round(9).T  # rounded, so that mirror images fare alike
    match form.removed:
        case "oculus":
            gone = np.hypot(u, v) < 0.2 + 0.36 * size
        case "corners":
            gone = np.abs(u) + np.abs(v) > 1.72 - 0.6 * size
        case "notch":
            gone = (u > 0.7 - 0.7 * size) & (v < -0.7 + 0.7 * size)
        case _:
            gone = (np.abs(np.abs(u) - 0.4) < 0.15) & (np.abs(v) < 0.2 + 0.45 * size)
    if fitted and (~gone).sum() - len(lattice.keep(~gone).cells) > _MOST_CUT_OFF * len(gone):
        raise PartiError(f"removed = {form.removed} cuts this outline apart. Lower removed_size.")
    lattice = _opened(lattice, gone.tobytes(), form.removed == "oculus")
    return lattice, np.ones(len(lattice.cells), bool)


@lru_cache(maxsize=128)
def _opened(whole: Lattice, gone: bytes, round_off: bool) -> Lattice:
    """The lattice without some cells. With `round_off`, the new rim is drawn onto a circle."""
    lattice = whole.keep(~np.frombuffer(gone, bool))
    outer = np.unique(whole.rim)
    inner = np.setdiff1d(lattice.rim, outer)
    if not round_off or len(inner) < 6 or len(inner) + len(outer) != len(lattice.rim):  # or it cuts the edge
        return lattice
    start, links = lattice.points, np.vstack([lattice.edges, lattice.edges[:, ::-1]])
    radii = norm(start[inner])[:, None]
    degree = np.maximum(np.bincount(links[:, 0], minlength=len(start)), 1)[:, None]
    moves = np.zeros_like(start)
    for _ in range(8):
        moves = sum_at(links[:, 0], moves[links[:, 1]], len(start)) / degree
        moves[outer], moves[inner] = 0, start[inner] * (radii.mean() / radii - 1)
    module = float(np.median(norm(spans(start, lattice.edges))))
    return without_slivers(Lattice(start + moves, lattice.cells, lattice.slots), module)


def _thinned(form: Form, lattice: Lattice, seed: int) -> Flags:
    """Inner cells that lose their bottom node, no two of which touch."""
    gone = np.zeros(len(lattice.cells), bool)
    if form.removed == "none":
        return gone
    if form.removed == "alternate":
        order, share = np.argsort(-norm(lattice.centres).round(9), kind="stable"), 1.0
    else:
        order, share = np.random.default_rng([seed, 0]).permutation(len(gone)), 0.3 + 0.7 * form.removed_size
    taken, chosen, cells = set(lattice.rim.ravel().tolist()), [], lattice.cells.tolist()
    for cell in order.tolist():
        if taken.isdisjoint(cells[cell]):
            taken.update(cells[cell])
            chosen.append(cell)
    gone[chosen[: round(share * len(chosen))]] = True
    return gone


def displacements(form: Form, points: Floats, seed: int) -> Floats:
    """How far each top node is lifted, in cells."""
    across = np.cos(np.pi * form.cells_x * (points[:, 0] + 1) / 2)
    match form.displaced:
        case "folds":
            pattern = (1 - across) / 2
        case "peaks":
            pattern = (1 - across) * (1 - np.cos(np.pi * form.cells_y * (points[:, 1] + 1) / 2)) / 4
        case "rings":
            pattern = (1 + np.cos(np.pi * min(form.cells_x, form.cells_y) / 4 * norm(points))) / 2
        case "random":
            pattern = np.random.default_rng([seed, 1]).uniform(-0.15, 0.85, len(points))
        case _:
            pattern = np.zeros(len(points))
    lifts: Floats = form.displacement * pattern
    return lifts
