"""From parameters to a frame that stands."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from parti.errors import PartiError
from parti.frames.arrays import Flags, Floats, Indices, norm, point_text
from parti.frames.columns import crowns, laid_out
from parti.frames.fitting import fitted_lattice, local_outline, placement_of
from parti.frames.frame import TOP, Frame
from parti.frames.lattice import Lattice, make_lattice
from parti.frames.nodes import displacements, remove_nodes
from parti.frames.parameters import Form
from parti.frames.site import Site
from parti.frames.sizing import Structure, roof_loads, size_frame
from parti.frames.solver import MechanismError
from parti.frames.surface import surface

SHORTEST_CELL, LONGEST_CELL = 0.25, 12.0  # m


@dataclass(frozen=True, eq=False)
class Layers:
    """The two layers of a frame, about the centre of its plan."""

    lattice: Lattice
    top: Floats  # (n, 3), one for each point of the lattice
    bottom: Floats  # (c, 3), one for each cell
    has_bottom: Flags  # (c,)


def stand(form: Form, seed: int, site: Site) -> Structure:
    """The frame, analysed and sized. If square panels would let it move, each gets a diagonal."""
    seeded = form.removed == "scattered" or form.displaced == "random"
    return _stand(form, seed if seeded else 0, site)


@lru_cache(maxsize=8)
def _stand(form: Form, seed: int, site: Site) -> Structure:
    frame = build(form, seed, site)
    loads = roof_loads(frame, form.roof_load)
    try:
        return size_frame(frame, loads)
    except MechanismError:
        braces = frame.panels[frame.panels[:, 2] != frame.panels[:, 3]][:, ::2]
        layers = np.r_[frame.layers, np.full(len(braces), TOP)]
    try:
        return size_frame(replace(frame, ends=np.vstack([frame.ends, braces]), layers=layers), loads)
    except MechanismError as error:
        raise PartiError(
            "These parameters leave too little of the frame, or too few columns, for it to stand. "
            "Use more cells or remove fewer nodes."
        ) from error


def plan_size(form: Form, site: Site) -> tuple[float, float]:
    """The width and length in metres. An outline decides them."""
    return placement_of(site).size if site.rings else (form.width, form.length)


def shape_layers(form: Form, seed: int, site: Site) -> Layers:
    """Every node of the roof."""
    size = plan_size(form, site)
    cell = np.array(size) / (form.cells_x, form.cells_y)
    if not SHORTEST_CELL <= cell.min() <= cell.max() <= LONGEST_CELL:
        raise PartiError(
            f"{form.cells_x} × {form.cells_y} cells over {size[0]:.4g} × {size[1]:.4g} m would each be "
            f"{cell[0]:.3g} × {cell[1]:.3g} m. Cells must be {SHORTEST_CELL:g} to {LONGEST_CELL:g} m: "
            "change cells_x and cells_y."
        )
    pattern = (form.grid, form.cells_x, form.cells_y)
    lattice, has_bottom = remove_nodes(
        form, fitted_lattice(site, *pattern) if site.rings else make_lattice(*pattern), seed, bool(site.rings)
    )
    if has_bottom.sum() < 4:
        raise PartiError(f"removed = {form.removed} leaves too little of the frame. Lower removed_size.")
    module = float(np.sqrt(cell.prod()))
    top = surface(form, lattice.points, size, bool(site.rings))
    bottom = lattice.mean(top)
    if form.layers == "top":
        bottom[:, 2] = top[lattice.cells, 2].min() - form.depth * module
    else:
        a, b, c, d = top[lattice.cells.T]
        normals = np.cross(c - a, d - b)
        bottom -= normals * (form.depth * module / np.maximum(norm(normals), 1e-12))[:, None]
    top[:, 2] += module * displacements(form, lattice.points, seed)
    lift = form.height - min(bottom[has_bottom, 2].min(), top[lattice.cells, 2].min())
    top[:, 2] += lift
    bottom[:, 2] += lift
    return Layers(lattice, top, bottom, has_bottom)


def build(form: Form, seed: int, site: Site) -> Frame:
    """The joints (top, bottom, then feet) and bars (top, bottom, web, then columns)."""
    shaped = shape_layers(form, seed, site)
    lattice, has_bottom, bottom = shaped.lattice, shaped.has_bottom, shaped.bottom[shaped.has_bottom]
    used = np.bincount(lattice.cells.ravel(), minlength=len(shaped.top)) > 0
    top_number = used.cumsum() - 1
    bottom_number = used.sum() + has_bottom.cumsum() - 1
    panels = top_number[lattice.cells]
    cells, corners = np.nonzero(lattice.corners & has_bottom[:, None])
    feet, heads = _columns(form, site, shaped)
    joints = np.vstack([shaped.top[used], bottom, np.column_stack([feet, np.zeros(len(feet))])])
    first_foot = len(joints) - len(feet)
    groups = [
        top_number[lattice.edges],
        bottom_number[lattice.neighbours[has_bottom[lattice.neighbours].all(axis=1)]],
        np.column_stack([bottom_number[cells], panels[cells, corners]]),
        np.column_stack([np.arange(first_foot, len(joints)).repeat(4), used.sum() + heads.ravel()]),
    ]
    held = np.zeros(joints.shape, bool)
    held[first_foot:] = True
    placement = placement_of(site)
    joints[:, :2] = joints[:, :2] @ placement.axes + placement.centre
    return Frame(joints, np.vstack(groups), np.arange(4).repeat([len(g) for g in groups]), held, panels)


def _columns(form: Form, site: Site, shaped: Layers) -> tuple[Floats, Indices]:
    """The (k, 2) feet, and the (k, 4) bottom nodes that their struts reach."""
    plan = shaped.bottom[shaped.has_bottom, :2]
    if site.columns is None:
        nodes = shaped.lattice.centres[shaped.has_bottom]
        heads = laid_out(form, nodes, local_outline(site) if site.rings else None)
        return plan[heads].mean(axis=1), heads
    feet = placement_of(site).to_local(site.columns)
    cell = np.array(plan_size(form, site)) / (form.cells_x, form.cells_y)
    heads = crowns(feet / cell, plan / cell, form.column_spread)
    gaps = norm(plan[heads] - feet[:, None]).min(axis=1)
    if gaps.max() > 2 * cell.max():
        raise PartiError(
            f"The column at {point_text(site.columns[gaps.argmax()])} is not under the roof: "
            f"the nearest bottom joint is {gaps.max():.3g} m away."
        )
    return feet, heads
