"""Whitewashed walls, with moon gates and lattice windows."""

from itertools import pairwise

import numpy as np
import shapely
from shapely import affinity

from parti.gardens import twins
from parti.gardens.scenery.plan import OPENING_DISTANCE, Floats, Shape
from parti.gardens.scenery.site import Site
from parti.gardens.scenery.solids import grid_faces, mesh, upright

_THICKNESS = 0.32
_GATE_RADIUS = 1.25
_WINDOW_SPACING = 3.1


def enclose(site: Site) -> None:
    """The boundary wall: level behind a half kiosk, and elsewhere perhaps rolling like cloud."""
    plan = site.plan
    corners = np.r_[plan.boundary, plan.boundary[:1]]
    leaning = plan.focus.size.wall is not None
    height = 4.2 if site.programme.siting == "court" or site.programme.has("corridor") else 3.5
    roll = 0.22 if site.rng.random() < 0.45 and not site.programme.has("corridor") else 0.0
    for number, (start, end) in enumerate(pairwise(corners)):
        length, gates = float(np.linalg.norm(end - start)), []
        if "moon_gate" in plan.slots and number == _gate_side(corners, plan.slots["moon_gate"]):
            along = np.clip(
                (plan.slots["moon_gate"] - start[0]) / (end[0] - start[0]) * length, 1.7, length - 1.7
            )
            gates = [_circle(along, _GATE_RADIUS - 0.12, _GATE_RADIUS)]
            gate = start + (end - start) * along / length
            site.sight.keep_points([gate - (1.4, 0), gate + (1.4, 0)], 0.2, 2.6)
            site.build_on(shapely.box(*(gate - (1.2, 2.0)), *(gate + (1.2, 2.5))))
        windows = []
        if site.programme.has("lattice_window") and not (leaning and number == 0):
            count = int(length / _WINDOW_SPACING)
            places = (np.arange(count) + 0.5) * length / max(count, 1)
            windows = [
                _window(x, site.rng) for x in places if all(abs(x - gate.centroid.x) > 2.4 for gate in gates)
            ]
        _wall(site, start, end, height, roll, gates, windows)
        if number == 2 and site.programme.wishes.asks("lattice_window", "white_wall", "courtyard"):
            site.sight.keep_points([start, start + (end - start) * min(6 / length, 1)], 1.0, 2.6)
    site.build_on(shapely.linearrings(plan.boundary).buffer(0.3, quad_segs=1))


def frame_view(site: Site) -> None:
    """A wall just before the camera, which looks through its moon gate or its lattice window."""
    x, y = site.plan.view.eye[0], site.plan.view.eye[1] + OPENING_DISTANCE
    start, end = np.array([x - 7, y]), np.array([x + 7, y])
    if site.programme.opening == "framed_view":
        _wall(site, start, end, 3.4, 0.0, [_circle(7, 1.26, 1.3)], [])
    else:
        opening = shapely.box(7 - 1.62, 0.45, 7 + 1.62, 2.5)
        clear = affinity.scale(_circle(7, 1.47, 0.88, 2), 1.45, 1)
        _wall(
            site,
            start,
            end,
            3.4,
            0.0,
            [],
            [(opening, _lattice(opening, site.programme["lattice"], 0.6, clear))],
        )
    site.build_on(shapely.linestrings([start, end]).buffer(0.3, quad_segs=1))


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


def _window(x: float, rng: np.random.Generator) -> tuple[Shape, Shape]:
    """No two neighbours need be alike."""
    outlines = (shapely.box(x - 0.6, 1.4, x + 0.6, 2.45), _circle(x, 1.92, 0.62, 2))
    outline = outlines[int(rng.random() < 0.35)]
    return outline, _lattice(outline, str(rng.choice(twins.LATTICES)), 0.55)


def _lattice(outline: Shape, pattern: str, fineness: float, clear: Shape | None = None) -> Shape:
    """The bars' centre lines, left out where the view must be `clear`."""
    left, low, right, high = outline.bounds
    bars = twins.lattice_bars(pattern, (right - left) * fineness, (high - low) * fineness) / fineness
    lines = shapely.intersection(shapely.linestrings(bars + (left, low)), outline)
    if clear is not None:
        lines = np.append(shapely.difference(lines, clear), clear.boundary)
    lines = shapely.get_parts(lines)
    return shapely.multilinestrings(lines[shapely.length(lines) > 0.01])


def _bars(lattice: Shape, start: Floats, end: Floats) -> Floats:
    """A flat strip on each face of every bar, and one across it."""
    points, owners = shapely.get_coordinates(shapely.get_parts(lattice), return_index=True)
    ends = np.stack([points[:-1], points[1:]], axis=1)[owners[:-1] == owners[1:]]
    run = ends[:, 1] - ends[:, 0]
    normal = run[:, ::-1] * (1, -1) / np.linalg.norm(run, axis=1, keepdims=True).clip(1e-9)
    section = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) * (0.016, 0.035)
    face = ends[:, :, None] + normal[:, None, None] * section[:, :1]
    x, y = (end - start) / np.linalg.norm(end - start)
    points = face @ np.array([[x, y, 0], [0, 0, 1]]) + section[:, 1:] * (y, -x, 0) + np.append(start, 0)
    solid: Floats = points.reshape(-1, 10, 3)[:, grid_faces(2, 5)].reshape(-1, 3, 3)
    return solid


def _wall(
    site: Site,
    start: Floats,
    end: Floats,
    height: float,
    roll: float,
    gates: list[Shape],
    windows: list[tuple[Shape, Shape]],
) -> None:
    length = float(np.linalg.norm(end - start))
    waves = round(length / 6.5) if roll else 0
    along = np.linspace(0, length, 10 * waves + 2)
    top = height + roll * (1 - np.cos(2 * np.pi * waves * along / length))
    face = shapely.Polygon([(-0.1, -0.6), (length + 0.1, -0.6), *zip(along[::-1], top[::-1], strict=True)])
    face -= shapely.union_all([*gates, *(outline for outline, _ in windows)])
    site.add(mesh([upright(face, start, end, _THICKNESS)], "plaster", "white_wall"))
    rims = [upright(gate.buffer(0.13) - gate.buffer(-0.015), start, end, _THICKNESS + 0.05) for gate in gates]
    site.add(mesh(rims, "brick", "moon_gate"))
    rims = [
        upright(one.exterior.buffer(0.045, join_style="mitre"), start, end, _THICKNESS + 0.05)
        for one, _ in windows
    ]
    site.add(mesh(rims + [_bars(lattice, start, end) for _, lattice in windows], "brick", "lattice_window"))
    ridge = np.c_[start + np.outer(along / length, end - start), top]
    near = abs(site.sight.places(ridge)[:, 0] - 0.5).min() < 0.6
    site.insert(twins.coping(ridge.tolist(), _THICKNESS, fine=bool(near and length < 16)), "white_wall")
