"""Columns. Each is a tree of four struts from one pin in the ground, so the whole frame is pin-jointed."""

import numpy as np
import shapely

from parti.frames.arrays import Floats, Indices, norm
from parti.frames.parameters import Form

_TIE = 1e-6
_QUARTERS = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]])
_LEAST_STANCE = 0.1  # how far feet must spread in their narrowest direction, for how far the roof does


def laid_out(form: Form, nodes: Floats, outline: shapely.Polygon | None) -> Indices:
    """The (k, 4) bottom nodes that each column of the chosen layout carries.

    Nodes are (n, 2) in the square from -1 to 1, and the outline is in metres. Where the grid is too coarse or
    too narrow for the layout to give a steady stance, the columns go to its far ends.
    """
    cells = np.array([form.cells_x, form.cells_y])
    nodes = nodes * cells / 2
    follows = outline is not None and form.supports in ("corners", "perimeter")
    places = (_round_outline(form, outline) if follows else _in_rows(form)) * cells / 2
    gaps = np.abs(places - places[:, None]).max(axis=2)
    spread = float(np.clip(gaps[gaps > _TIE].min(initial=np.inf) - 1, 1, form.column_spread))
    chosen: list[Indices] = []
    taken: set[int] = set()
    for heads in crowns(_under_roof(places, nodes, spread), nodes, spread):
        if len(taken.intersection(heads.tolist())) <= 1:
            taken.update(heads.tolist())
            chosen.append(heads)
    if len(chosen) >= 3 and _stance(nodes[chosen].mean(axis=1)) > _LEAST_STANCE * _stance(nodes):
        return np.array(chosen)
    ends = np.unique((nodes / cells @ np.vstack([_QUARTERS, np.eye(2), -np.eye(2)]).T).argmax(axis=0))
    return np.unique(np.sort(crowns(nodes[ends], nodes, 1.0)), axis=0)


def crowns(places: Floats, nodes: Floats, spread: float) -> Indices:
    """For each place, the node nearest to each corner of a square round it. All are in cells."""
    outwards = _TIE * norm(nodes)  # ties go the same way in each quarter, which keeps symmetry
    heads = np.empty((len(places), 4), np.int64)
    for column, place in enumerate(places):
        for quarter, distances in enumerate(
            norm(nodes - (place + spread / 2 * _QUARTERS)[:, None]) + outwards
        ):
            distances[heads[column, :quarter]] = np.inf
            heads[column, quarter] = distances.argmin()
    return heads


def _in_rows(form: Form) -> Floats:
    row = np.linspace(-1, 1, 2 if form.supports in ("corners", "centre") else form.columns_per_side)
    places = np.column_stack([np.tile(row, len(row)), row.repeat(len(row))])
    axes = {"sides": [0], "ends": [1], "perimeter": [0, 1]}.get(form.supports)
    if axes:
        places = places[np.abs(places[:, axes]).max(axis=1) == 1]
    reach = 0.4 - 0.4 * form.column_inset if form.supports == "centre" else 1 - 2 * form.column_inset
    return np.asarray(reach * places)


def _round_outline(form: Form, outline: shapely.Polygon) -> Floats:
    """The corners of the outline drawn inwards and simplified, and for `perimeter` places between them."""
    half = np.array(outline.bounds[2:])
    breadth = 4 * outline.area / outline.length  # a square's side, or twice a wing's width
    inner = outline.buffer(-0.6 * form.column_inset * breadth, join_style="mitre")
    inner = (outline if inner.is_empty else inner).simplify(0.16 * breadth)
    if form.supports == "perimeter":
        inner = inner.segmentize(2 * half.max() / (form.columns_per_side - 1))
    places: Floats = shapely.get_coordinates(shapely.extract_unique_points(inner)) / half
    return places


def _under_roof(places: Floats, nodes: Floats, spread: float) -> Floats:
    """Move each place to where a whole crown fits."""
    nearest = nodes[[(norm(nodes - place) + _TIE * norm(nodes)).argmin() for place in places]]
    places = np.where(norm(nearest - places)[:, None] > 0.75, nearest, places)
    low, high = nodes.min(axis=0) + spread / 2, nodes.max(axis=0) - spread / 2
    return np.clip(places, np.minimum(low, 0), np.maximum(high, 0))


def _stance(points: Floats) -> float:
    """The standard deviation of (n, 2) points in their narrowest direction."""
    return float(np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[-1] / np.sqrt(len(points)))
