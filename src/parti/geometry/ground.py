"""Finding ground that is modelled as a slab or as nameless surfaces."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from parti.geometry.align import main_angle, unturning
from parti.geometry.readers.polygons import part_of
from parti.geometry.samples import Samples, percentiles, sample
from parti.geometry.scene import Mesh, Scene
from parti.geometry.transform import box, mesh_boxes

SITE_RATIO = 2.5
"""A sheet with this many times the plan of all that stands on it is the site, not a floor."""
STANDING_METRES = 2.0
"""What reaches this far above or below the ground is building; fences, kerbs and cars do not."""
THICKEST_METRES = 1.0


def is_unclassified(mesh: Mesh) -> bool:
    return mesh.kind in ("", "IfcBuildingElementProxy", "IfcProxy", "IfcCivilElement")


def without_ground(meshes: list[Mesh]) -> tuple[list[Mesh], list[str]]:
    """The meshes without the ground around the building, and what was done."""
    notes = []
    for _ in range(4):  # a site can be several sheets, one over another
        rest = _without_site(meshes)
        if rest is None:
            break
        meshes, notes = rest, ["Left out the ground around the building, and low things standing on it."]
    tiles = _open_tiles(meshes)
    if tiles.any():
        notes.append(f"Left out ground surfaces under the open sky ({tiles.sum()}).")
    return [mesh for mesh, tile in zip(meshes, tiles, strict=True) if not tile], notes


def _without_site(meshes: list[Mesh]) -> list[Mesh] | None:
    """The meshes without the widest sheet among them, if that is the site."""
    boxes = mesh_boxes(Scene(meshes))
    sizes = boxes[:, 1] - boxes[:, 0]
    plans = sizes[:, 0] * sizes[:, 1]
    wide = np.flatnonzero(plans >= 0.5 * plans.max())
    widest = int(wide[sizes[wide, 2].argmin()])
    others = meshes[:widest] + meshes[widest + 1 :]
    sheet, attached = _sheet_of(meshes[widest])
    if sheet is None or not (others := others + attached):
        return None
    ground = sample(Scene([sheet]), 500)
    if not len(ground.points):
        return None
    level = float(np.median(ground.points[:, 2]))
    bottom, top = box(sheet.vertices)[:, 2]
    other_boxes = mesh_boxes(Scene(others))
    tall = (other_boxes[:, 1, 2] > level + STANDING_METRES) | (
        other_boxes[:, 0, 2] < bottom - STANDING_METRES
    )
    if other_boxes[:, 1, 2].max() < top + STANDING_METRES / 2 or not tall.any():  # a roof, then
        return None
    extent = np.ptp(box(other_boxes[tall].reshape(-1, 3)), axis=0)
    if plans[widest] < 1.2 * extent[0] * extent[1]:
        return None
    standing = Scene([mesh for mesh, is_tall in zip(others, tall, strict=True) if is_tall])
    samples = sample(standing)
    turn = unturning(main_angle(samples))
    plan = box(np.concatenate([box(mesh.vertices @ turn.T) for mesh in standing.meshes]))[:, :2]
    area, site = np.ptp(plan, axis=0).prod(), np.ptp(box(sheet.vertices @ turn.T), axis=0)[:2].prod()
    if site < SITE_RATIO * area or not len(samples.points) or np.median(samples.points[:, 2]) < bottom - 2:
        return None

    def near(mesh: Mesh) -> bool:
        places = (mesh.vertices @ turn.T)[:, :2]
        return bool(((places >= plan[0] - 1) & (places <= plan[1] + 1)).all(axis=1).any())

    def spans(mesh: Mesh) -> bool:  # another sheet, for the next round
        return bool(np.ptp(box(mesh.vertices), axis=0)[:2].prod() > area) and _sheet_of(mesh)[0] is mesh

    kept = [mesh for mesh, is_tall in zip(others, tall, strict=True) if is_tall or near(mesh) or spans(mesh)]
    if top - bottom <= THICKEST_METRES and _lacks_floor(sample(Scene(kept)), level, area):
        kept += _cropped(sheet, turn, plan)
    return kept


def _lacks_floor(building: Samples, level: float, area: float) -> bool:
    """Whether walls, and not only piles or footings, stand at `level` with no floor of their own."""
    heights, rise = building.points[:, 2] - level, np.abs(building.normals[:, 2])
    floor = ((rise > 0.98) & (heights < THICKEST_METRES)).mean() * building.area
    walls = np.bincount(heights[(rise < 0.2) & (heights >= 0)].clip(0, 1000).astype(int), minlength=1)
    return bool(floor < 0.3 * area and walls[0] >= 0.3 * walls.max())


def _sheet_of(mesh: Mesh) -> tuple[Mesh | None, list[Mesh]]:
    """The mesh if it is a sheet; else the sheet that forms its outer rim, if any, and the rest of it."""
    low, high = box(mesh.vertices)
    size = high - low
    if size[2] <= THICKEST_METRES:
        return mesh, []
    if not is_unclassified(mesh):
        return None, []
    samples = sample(Scene([mesh]), 500)
    if (
        len(samples.points)
        and (np.abs(samples.normals[:, 2]) > 0.6).mean() > 0.98
        and size[2] < size.max() / 4
    ):
        return mesh, []  # hilly ground
    x, y, z = mesh.vertices.T
    on_rim = (x == low[0]) | (x == high[0]) | (y == low[1]) | (y == high[1])
    rim = z[on_rim]
    if np.ptp(rim) > THICKEST_METRES:
        return None, []
    within = ((z >= rim.min() - 0.01) & (z <= rim.max() + 0.01))[mesh.faces].all(axis=1)
    if not within.any() or within.all():
        return None, []
    within &= ~_undersides(mesh, within, on_rim)
    return (part_of(mesh, within), [part_of(mesh, ~within)]) if within.any() else (None, [])


def _undersides(mesh: Mesh, low: NDArray[np.bool_], on_rim: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The `low` faces that close solids standing on the ground: joined to higher faces, not to the rim."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    heights = mesh.vertices[:, 2]
    corner_heights = heights[mesh.faces[low]]
    level = (heights >= corner_heights.min()) & (heights <= corner_heights.max())
    places = np.zeros(len(heights), np.intp)  # 0 for all the others
    places[level] = 1 + np.unique(mesh.vertices[level], axis=0, return_inverse=True)[1].ravel()
    corners, count = places[mesh.faces[low]], places.max() + 1
    links = coo_array((np.ones(corners.size), (corners.ravel(), corners[:, 0].repeat(3))), (count, count))
    pieces = connected_components(links, directed=False)[1][places]
    standing = np.zeros(count, bool)
    standing[pieces[mesh.faces[~low]]] = True
    standing[pieces[on_rim]] = False
    return np.asarray(low & standing[pieces[mesh.faces[:, 0]]])


def _cropped(mesh: Mesh, turn: NDArray[np.float64], plan: NDArray[np.float64]) -> list[Mesh]:
    """The part of a sheet within a turned (2, 2) box. What lies outside is pressed onto the box's sides,
    which keeps a closed slab closed."""
    corners = (mesh.vertices @ turn.T)[mesh.faces]
    for axis in (0, 1):
        for limit, press in zip(plan[:, axis], (np.maximum, np.minimum), strict=True):
            corners = _split(corners, axis, limit)
            corners[..., axis] = press(corners[..., axis], limit)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    vertices = corners[np.abs(normals).max(axis=1) > 1e-9].reshape(-1, 3) @ turn
    faces = np.arange(len(vertices), dtype=np.int32).reshape(-1, 3)
    return [replace(mesh, vertices=vertices, faces=faces, face_colours=None)] if len(faces) else []


def _split(corners: NDArray[np.float64], axis: int, limit: float) -> NDArray[np.float64]:
    """(n, 3, 3) triangles, with each that crosses a plane cut into three."""
    beyond = corners[..., axis] > limit
    crossing = beyond.any(axis=1) & ~beyond.all(axis=1)
    lone = (beyond[crossing] == (beyond[crossing].sum(axis=1, keepdims=True) == 1)).argmax(axis=1)
    a, b, c = (corners[crossing][np.arange(len(lone)), (lone + step) % 3] for step in range(3))
    ab, ac = (a + (end - a) * ((limit - a[:, axis]) / (end[:, axis] - a[:, axis]))[:, None] for end in (b, c))
    pieces = [np.stack(piece, axis=1) for piece in ((a, ab, ac), (ab, b, c), (ab, c, ac))]
    return np.concatenate([corners[~crossing], *pieces])


def _open_tiles(meshes: list[Mesh]) -> NDArray[np.bool_]:
    """Nameless surfaces of no thickness, low down with nothing over them, around a building with a roof."""
    boxes = mesh_boxes(Scene(meshes))
    sizes = boxes[:, 1] - boxes[:, 0]
    tiles: NDArray[np.bool_] = boxes[:, 1, 2] < boxes[:, 0, 2].min() + STANDING_METRES
    tiles &= sizes[:, 2] < 0.2 * sizes[:, :2].max(axis=1)
    for index in np.flatnonzero(tiles):
        tiles[index] = is_unclassified(meshes[index]) and _has_no_sides(meshes[index])
    nothing = np.zeros(len(meshes), bool)
    if not tiles.any():
        return nothing
    samples = sample(Scene(meshes), 40_000)
    covered, roofed = _cover(samples, boxes[tiles, 1, 2].max() + STANDING_METRES)
    hits, hidden = (np.bincount(samples.owners, weights, len(meshes)) for weights in (None, covered))
    tiles &= (hidden < 0.5 * hits) & (hits > 0)
    walls = samples.points[np.abs(samples.normals[:, 2]) < 0.3]
    plan = np.ptp(percentiles(walls, 1), axis=0)[:2].prod() if len(walls) else np.inf
    return (
        tiles if roofed > 0.3 * plan and hits[tiles].sum() / 40_000 * samples.area > 0.2 * roofed else nothing
    )


def _has_no_sides(mesh: Mesh) -> bool:
    corners = mesh.vertices[mesh.faces[:1000]]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return bool(normals.any() and (np.abs(normals[:, 2]) >= 0.6 * np.linalg.norm(normals, axis=1)).all())


def _cover(samples: Samples, height: float) -> tuple[NDArray[np.bool_], float]:
    """Which samples have a roof or floor higher than `height` over them, and the area so covered."""
    pitch = max(np.sqrt(5 * samples.area / len(samples.points)), 1e-6)
    cells = np.floor(samples.points[:, :2] / pitch) @ [2.0**26, 1]
    roofs = np.unique(cells[(samples.points[:, 2] > height) & (np.abs(samples.normals[:, 2]) > 0.3)])
    return np.isin(cells, roofs), len(roofs) * pitch**2
