"""Whitewashed walls, with moon gates and lattice windows."""

from functools import cache
from itertools import pairwise

import numpy as np
import shapely
from shapely import affinity

from parti.gardens import twins
from parti.gardens.scenery.plan import OPENING_DISTANCE, Floats, Shape
from parti.gardens.scenery.site import Site
from parti.gardens.scenery.solids import grid_faces, mesh, upright
from parti.geometry.instances import placements
from parti.geometry.scene import Mesh

_THICKNESS = 0.32
_GATE_RADIUS = 1.25
_WINDOW_SPACING = 3.1
_COARSER = 1.7  # a lattice of tile and mortar, against one of timber


def enclose(site: Site) -> None:
    """The boundary wall: level behind a half kiosk, and elsewhere perhaps rolling like cloud."""
    plan = site.plan
    corners = np.r_[plan.boundary, plan.boundary[:1]]
    leaning = plan.focus.size.wall is not None
    height = (
        3.3 if leaning or site.programme.has("corridor") else 4.2 if site.programme.siting == "court" else 3.6
    )
    roll = 0.22 if site.rng.random() < 0.45 and height > 3.3 else 0.0
    for number, (start, end) in enumerate(pairwise(corners)):
        length, gates = float(np.linalg.norm(end - start)), []
        if "moon_gate" in plan.slots and number == _gate_side(corners, plan.slots["moon_gate"]):
            along = np.clip(
                (plan.slots["moon_gate"] - start[0]) / (end[0] - start[0]) * length, 1.7, length - 1.7
            )
            gates = [_circle(along, _GATE_RADIUS - 0.12, _GATE_RADIUS)]
            gate = start + (end - start) * along / length
            _open_view(site, gate)
        windows = []
        if site.programme.has("lattice_window") and not (leaning and number == 0):
            count = int(length / _WINDOW_SPACING)
            places = (np.arange(count) + 0.5) * length / max(count, 1)
            windows = [
                (x, site.rng.choice(["square", "square", "octagon"]), site.rng.choice(twins.LATTICES))
                for x in places
                if all(abs(x - gate.centroid.x) > 2.4 for gate in gates)
            ]
        _wall(site, start, end, height, roll, gates, windows)
        shown = site.programme.wishes.asks("lattice_window", "white_wall", "courtyard")
        if number == 2 and (shown or not site.programme.has("corridor")):
            site.sight.keep_points([start, start + (end - start) * min(6 / length, 1)], 1.3, 2.6)
    site.build_on(shapely.linearrings(plan.boundary).buffer(0.3, quad_segs=1))


def frame_view(site: Site) -> None:
    """A wall just before the camera, which looks through its moon gate or its lattice window."""
    x, y = site.plan.view.eye[0], site.plan.view.eye[1] + OPENING_DISTANCE
    start, end = np.array([x - 7, y]), np.array([x + 7, y])
    if site.programme.opening == "framed_view":
        _wall(site, start, end, 3.4, 0.0, [_circle(7, 1.26, 1.3)], [])
    else:
        _wall(site, start, end, 3.4, 0.0, [], [(7, "viewing", site.programme["lattice"])])
    site.build_on(shapely.linestrings([start, end]).buffer(0.3, quad_segs=1))


def _open_view(site: Site, gate: Floats) -> None:
    """A gate is kept in view, and shows a sunny glade beyond it."""
    site.sight.keep_points(gate + np.array([(-1.4, 0), (1.4, 0)]), 0.2, 2.6)
    site.build_on(shapely.box(*(gate - (1.2, 2.0)), *(gate + np.array([1.2, 2.5]))))
    onwards = gate - site.plan.view.eye[:2]
    glade = gate + np.outer((3.5, 7, 8, 9.5), onwards / np.linalg.norm(onwards))
    site.occupy(glade[:2], 3.0)
    feet = site.ground.on(glade[1:] + np.array([(-0.6, 0), (0.9, 0), (-0.2, 0)]))
    site.plant("azalea", feet[:2], (1.0, 1.4))
    site.plant("shrub", feet[2:], 2.4)


def _gate_side(corners: Floats, x: float) -> int:
    """The stretch of wall, of those that face the camera, which lies behind x."""
    return min(
        (0, 1, 2),
        key=lambda n: (
            abs(x - np.clip(x, *sorted(corners[n : n + 2, 0]))) + 9 * (np.ptp(corners[n : n + 2, 0]) < 3.4)
        ),
    )


def _circle(x: float, z: float, radius: float, quarter: int = 16) -> Shape:
    return affinity.rotate(shapely.Point(x, z).buffer(radius, quad_segs=quarter), 45 / quarter)


@cache
def _outline(shape: str) -> Shape:
    """A window's opening, in elevation."""
    if shape == "viewing":
        return shapely.box(-1.62, 0.45, 1.62, 2.5)
    return shapely.box(-0.6, 1.4, 0.6, 2.45) if shape == "square" else _circle(0, 1.92, 0.62, 2)


@cache
def _window(shape: str, pattern: str) -> Mesh:
    """In a wall along x. A viewing window is clear in the middle."""
    outline = _outline(shape)
    clear = affinity.scale(_circle(0, 1.47, 0.88, 2), 1.45, 1) if shape == "viewing" else None
    rim = upright(outline.exterior.buffer(0.045, join_style="mitre"), (0, 0), (1, 0), _THICKNESS + 0.05)
    return mesh([rim, _bars(_lattice(outline, pattern, clear))], "brick", "lattice_window")


def _lattice(outline: Shape, pattern: str, clear: Shape | None) -> Shape:
    """The bars' centre lines, left out where the view must be `clear`."""
    left, low, right, high = outline.bounds
    bars = twins.lattice_bars(pattern, (right - left) / _COARSER, (high - low) / _COARSER) * _COARSER
    lines = shapely.intersection(shapely.linestrings(bars + np.array([left, low])), outline)
    if clear is not None:
        lines = np.append(shapely.difference(lines, clear), clear.boundary)
    lines = shapely.get_parts(lines)
    return shapely.multilinestrings(lines[shapely.length(lines) > 0.01])


def _bars(lattice: Shape) -> Floats:
    """Each line as a square bar."""
    points, owners = shapely.get_coordinates(shapely.get_parts(lattice), return_index=True)
    ends = np.stack([points[:-1], points[1:]], axis=1)[owners[:-1] == owners[1:]]
    run = ends[:, 1] - ends[:, 0]
    normal = run[:, ::-1] * (1, -1) / np.linalg.norm(run, axis=1, keepdims=True).clip(1e-9)
    section = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * (0.016, 0.035)
    face = ends[:, :, None] + normal[:, None, None] * section[:, :1]
    corners = face @ np.array([[1, 0, 0], [0, 0, 1]]) + section[:, 1:] * (0, 1, 0)
    solid: Floats = corners.reshape(-1, 10, 3)[:, grid_faces(2, 5)].reshape(-1, 3, 3)
    return solid


def _wall(
    site: Site,
    start: Floats,
    end: Floats,
    height: float,
    roll: float,
    gates: list[Shape],
    windows: list[tuple[float, str, str]],
) -> None:
    """Each window is its distance along the wall, its shape and its pattern."""
    length = float(np.linalg.norm(end - start))
    way, waves = (end - start) / length, round(length / 6.5) if roll else 0
    along = np.linspace(0, length, 10 * waves + 2)
    crest = np.c_[along, height + roll * (1 - np.cos(2 * np.pi * waves * along / length))]
    face = shapely.Polygon([(-0.1, -0.6), (length + 0.1, -0.6), *crest[::-1]])
    face -= shapely.union_all([*gates, *(affinity.translate(_outline(shape), x) for x, shape, _ in windows)])
    site.add(mesh([upright(face, start, end, _THICKNESS)], "plaster", "white_wall"))
    rims = [upright(gate.buffer(0.13) - gate.buffer(-0.015), start, end, _THICKNESS + 0.05) for gate in gates]
    site.add(mesh(rims, "brick", "moon_gate"))
    for x, shape, pattern in windows:
        where = placements(np.append(start + x * way, 0), np.degrees(np.arctan2(way[1], way[0])))
        site.copies([_window(shape, pattern)], where, "lattice_window")
    feet = np.c_[np.linspace(start, end, 9), np.zeros(9)]
    if site.sight.unseen(site.sight.boxes(feet, 1.0, height)).min() < 1:
        ridge = np.c_[start + np.outer(along, way), crest[:, 1]]
        site.insert(twins.coping(ridge, _THICKNESS, fine=length < 16), "white_wall")
    else:  # thousands of tiles would be wasted out of the picture
        cap = shapely.linestrings(crest).buffer(0.14, cap_style="square", quad_segs=1)
        site.add(mesh([upright(cap, start, end, _THICKNESS + 0.3)], "tile", "white_wall"))
