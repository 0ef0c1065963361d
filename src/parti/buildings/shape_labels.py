"""Labels from geometry: what a part is, judged by its size, its slope and its neighbours. Metres."""

import numpy as np

from parti.buildings.names import OPEN, UNSURE
from parti.buildings.parts import Parts
from parti.buildings.volume import CIRCULATION, FLOOR, OTHER, WALL, Floats, Indices, Mask


def label_shapes(parts: Parts, labels: Indices, see_through: Mask) -> Indices:
    """Decide the parts that `labels` leaves unsure, and return any faces that are treads of a larger part.

    A part that is wall and floor in one stays unsure, and is labelled voxel by voxel.
    """
    unsure = labels == UNSURE
    labels[unsure] = _by_own_shape(parts, see_through)[unsure]
    _mark_by_height(parts, labels, unsure)
    _mark_wall_pieces(parts, labels, unsure & ~see_through)
    _mark_doors(parts, labels, unsure, see_through)
    _mark_ramps(parts, labels, unsure)
    if parts.shapes.level_area[unsure].sum() < 0.3:
        return np.zeros(0, np.int64)
    return _mark_stairs(parts, labels, unsure)


def _by_own_shape(parts: Parts, see_through: Mask) -> Indices:
    s = parts.shapes
    lying_area = s.area - s.upright_area
    thickness = np.minimum(s.width, s.plan_area * s.height / np.maximum(s.upright_area, 1e-9))
    solidity = s.upright_area / np.maximum(2 * (s.length + s.width) * s.height, 1e-9)
    sheet = thickness < 0.002
    upright = s.upright_area > 0.6 * s.area
    full_height = s.height > 2.2

    wall = upright & (solidity > 0.3) & ((thickness > 0.045) | sheet) & full_height
    wall &= (s.length > 0.14) & ((s.length > 0.35) | (s.width > 0.09))
    low_wall = upright & (solidity > 0.5) & (thickness > 0.085) & (thickness < 0.55) & (s.height > 0.75)
    low_wall &= (s.length > 0.9) & (solidity < 1.3)
    low_wall |= (
        upright
        & (solidity > 0.4)
        & (thickness > 0.045)
        & (thickness < 0.4)
        & (s.height > 1.9)
        & (s.length > 1.3)
    )
    low_wall |= upright & sheet & (solidity > 0.3) & (s.height > 0.75) & (s.length > 2)
    floor = (lying_area > 0.5 * s.area) & (s.plan_area > 3) & (s.width > 0.75)
    floor &= s.plan_area > 0.25 * s.length * s.width
    floor &= ~((s.width < 1.25) & (s.length > 3 * s.width) & (s.depth > 0.28 * s.width))  # a beam or footing
    compound = (s.height > 1.8) & (s.width > 1.5) & (s.upright_area > 0.2 * s.area) & (thickness > 0.7)
    compound &= (s.area > 30) | ((s.area > 15) & (s.plan_area > 0.8 * s.length * s.width) & (s.height > 2.3))

    labels = np.select([compound, floor, wall | low_wall], [UNSURE, FLOOR, WALL], OTHER)
    labels[see_through] = OTHER
    if (labels == WALL).any():  # among real walls, a clear block as high as a room marks that room
        labels[see_through & (s.height > 1.9) & (thickness > 0.4) & (s.level_area > 0.8 * s.plan_area)] = OPEN
    return labels


def _mark_by_height(parts: Parts, labels: Indices, unsure: Mask) -> None:
    """Tables and beds are not floors. Long low parts that carry no floor are parapets, not beams."""
    s, bottom, top = parts.shapes, parts.low[:, 2], parts.high[:, 2]
    small = s.plan_area < 20
    floors = (labels == FLOOR) & ~small
    raised = _near(parts, unsure & small & (s.height < 1.4) & (labels == FLOOR), floors, top, top, (0.3, 1.3))
    labels[raised & ~_near(parts, raised, floors, top, top, (-0.25, 0.2))] = OTHER
    low = unsure & (labels == OTHER) & (s.length > 2.5) & (s.width > 0.085) & (s.width < 0.55)
    low &= (
        (s.height > 0.4)
        & (s.height > 1.2 * s.width)
        & (s.depth < 0.55)
        & (s.plan_area < 2.3 * s.length * s.width)
    )
    standing = _near(parts, low, floors | (labels == WALL), bottom, top, (-0.12, 0.12))
    labels[standing & ~_near(parts, standing, floors, top, bottom, (-0.1, 0.35))] = WALL


def _mark_wall_pieces(parts: Parts, labels: Indices, unsure: Mask) -> None:
    """Lintels, sills and piers drawn on their own: blocks that continue a wall at its own thickness."""
    s, walls = parts.shapes, np.flatnonzero(labels == WALL)
    blocks = unsure & (labels == OTHER) & (s.width > 0.07) & (s.height > 0.15) & (s.length > 0.2)
    blocks &= np.abs(s.upright_area / np.maximum(2 * (s.length + s.width) * s.height, 1e-9) - 1) < 0.05
    for block in np.flatnonzero(blocks):
        alike = walls[np.abs(s.width[walls] - s.width[block]) < 0.005]
        overlap = np.minimum(parts.high[alike], parts.high[block]) - np.maximum(
            parts.low[alike], parts.low[block]
        )
        if ((overlap > -0.01).all(axis=1) & (overlap[:, 2] > 0.9 * s.height[block])).any():
            labels[block] = WALL


def _near(
    parts: Parts, asked: Mask, others: Mask, own: Floats, theirs: Floats, limits: tuple[float, float]
) -> Mask:
    """The `asked` parts that meet one of `others` in plan, with `own` level above `theirs` by `limits`."""
    found = np.zeros(len(asked), np.bool_)
    low, high, levels = parts.low[others, :2] - 0.3, parts.high[others, :2] + 0.3, theirs[others]
    for part in np.flatnonzero(asked):
        level = np.flatnonzero((own[part] - levels > limits[0]) & (own[part] - levels < limits[1]))
        found[part] = ((low[level] < parts.high[part, :2]) & (high[level] > parts.low[part, :2])).all(1).any()
    return found


def _mark_doors(parts: Parts, labels: Indices, unsure: Mask, see_through: Mask) -> None:
    """A door is a leaf on a floor or a block that plugs the foot of a wall, with whatever is fixed to it."""
    s, bottom = parts.shapes, parts.low[:, 2]
    sized = (
        unsure & ~see_through & (s.width > 0.018) & (s.height > 1.8) & (s.height < 2.6) & (s.length > 0.55)
    )
    leaves = sized & np.where(
        s.width < 0.07, s.length < 2.1, (s.width < 0.125) & (s.length < 1.25) & (s.height < 2.25)
    )
    if (labels == FLOOR).any():
        on_floor = _near(parts, leaves, labels == FLOOR, bottom, parts.high[:, 2], (-0.1, 0.22))
        on_wall_foot = _near(parts, leaves, (labels == WALL) & ~leaves, bottom, bottom, (-0.02, 0.05))
        leaves = on_floor | on_wall_foot
    plugs = unsure & (labels == WALL) & (s.length < 3)
    for host in np.flatnonzero((labels == WALL) & (s.width < 0.8) & (s.length > 1) & (s.height > 2)):
        within = parts.inside(parts.low[host] - 0.12, parts.high[host] + (0.12, 0.12, -0.1))
        within = within[plugs[within]]
        labels[within] = OTHER
        leaves[within] |= sized[within] & (bottom[within] < bottom[host] + 0.25)
    margin = np.array([0.16, 0.16, 0.12])
    for leaf in np.flatnonzero(leaves):
        fixed = parts.inside(parts.low[leaf] - margin, parts.high[leaf] + margin)
        labels[fixed[unsure[fixed] & (labels[fixed] != FLOOR)]] = OPEN


def _mark_ramps(parts: Parts, labels: Indices, unsure: Mask) -> None:
    """A ramp is a narrow slab that slopes gently, too low in the model to be a roof."""
    s = parts.shapes
    gentle = (s.tilt > 2) & (s.tilt < 10) & (s.width < 4) & (s.length > 1.5 * s.width) & (s.height > 0.2)
    roof_level = parts.high[:, 2].max() - 2.5
    labels[unsure & (labels == FLOOR) & gentle & (parts.low[:, 2] < roof_level)] = CIRCULATION


def _mark_stairs(parts: Parts, labels: Indices, unsure: Mask) -> Indices:
    """Flights with their risers, strings, rails and landings."""
    from parti.buildings.treads import find_treads

    s = parts.shapes
    treads = find_treads(parts, unsure & (s.level_area > 0.09))
    owners = np.searchsorted(parts.starts, treads.faces, "right") - 1
    tread_area = np.bincount(owners, treads.areas, len(labels))
    flights = (tread_area > 0.2 * s.level_area) & (tread_area > 0.04 * s.area)
    storey_tops = parts.high[(labels == FLOOR) & (s.plan_area > 50), 2]
    landings = unsure & (s.plan_area < 40) & (s.plan_area > 1) & (s.width > 0.7) & (s.height < 0.6)
    landings &= s.level_area > 0.5 * s.area
    landings[landings] = (np.abs(parts.high[landings, 2, None] - storey_tops) > 0.2).all(axis=1)
    slender = s.upright_area < 0.9 * s.length * s.height
    fittings = unsure & ((labels == OTHER) | ((labels == WALL) & slender & (s.width < 0.12)))
    for flight in np.unique(treads.flights):
        corners = parts.vertices[parts.faces[treads.faces[treads.flights == flight]]].reshape(-1, 3)
        low, high = corners.min(axis=0), corners.max(axis=0)
        touching = ((parts.low[:, :2] < high[:2] + 0.1) & (parts.high[:, :2] > low[:2] - 0.1)).all(axis=1)
        top = parts.high[:, 2]
        resting = landings & touching & (top > low[2] - 0.25) & (top < high[2] + 0.25)
        for box in [(low, high), *zip(parts.low[resting], parts.high[resting], strict=True)]:
            near = parts.inside(box[0] - (0.4, 0.4, 0.6), box[1] + (0.4, 0.4, 1.4))
            labels[near[fittings[near]]] = CIRCULATION
        labels[resting] = CIRCULATION
    labels[flights] = CIRCULATION
    return treads.faces[~flights[owners]]


def mark_false_beams(parts: Parts, labels: Indices, beams: Mask) -> None:
    """Some programs export precast walls and floors as beams."""
    s = parts.shapes
    labels[beams & (s.height > 2.2) & (s.length > 1) & (s.upright_area > s.length * s.height)] = WALL
    labels[beams & (s.width > 1.1) & (s.height < 0.45) & (s.plan_area > s.length * s.width)] = FLOOR


def mark_false_windows(parts: Parts, labels: Indices, windows: Mask) -> None:
    """Some programs export doors as windows. In a file with no door, a window on the floor is one."""
    s, bottom = parts.shapes, parts.low[:, 2]
    sized = windows & (s.height > 1.8) & (s.height < 2.6) & (s.length > 0.55) & (s.length < 2.1)
    labels[_near(parts, sized, labels == FLOOR, bottom, parts.high[:, 2], (-0.1, 0.1))] = OPEN
