"""The measures of a frame's form and structure."""

import numpy as np
from scipy.spatial import KDTree

from parti.frames import tubes
from parti.frames.arrays import Flags, Floats, Indices, dot, norm, pair_keys, spans, sum_at
from parti.frames.frame import COLUMNS, Frame
from parti.frames.sizing import JOINT_ALLOWANCE, Structure, plan_areas
from parti.study.generator import Measure

MEASURES = (
    Measure("mean_curvature", "1/m", "Absolute mean curvature, averaged over the roof"),
    Measure("gaussian_curvature", "1/m²", "Average Gaussian curvature: above 0 a dome, below 0 a saddle"),
    Measure("symmetry", "", "How well the roof matches its mirror images: 1 for two mirror planes"),
    Measure("order", "", "How much the roof's bar lengths repeat: 1 if all are alike, 0 if none is"),
    Measure("rise", "m", "From the lowest to the highest joint of the top layer"),
    Measure(
        "crown", "m", "How far the roof's inside stands above its edges: above 0 a shell, below 0 a bowl"
    ),
    Measure("edge_rise", "m", "From the lowest to the highest joint on the roof's edges"),
    Measure("compactness", "", "Plan area over that of a circle with as long an edge: 0.79 for a square"),
    Measure("clear_height", "m", "From the lowest support to the lowest joint of the roof"),
    Measure("covered_area", "m²", "Area of the roof on plan, less its openings"),
    Measure("span", "m", "Twice the farthest that any joint is from a support, on plan"),
    Measure("bar_lengths", "", "Different bar lengths, to the millimetre"),
    Measure("joint_types", "", "Different joints, by the angles between their bars to the degree"),
    Measure("panel_flatness", "%", "Gap between the diagonals of the most warped panel over their length"),
    Measure("smallest_angle", "°", "Smallest angle between two bars at a joint"),
    Measure("steel", "kg/m²", "Tubes, joints and columns per square metre covered"),
    Measure("steel_mass", "kg", "Tubes, joints and columns in all"),
    Measure("embodied_carbon", "kg CO₂e/m²", "Of the steel, cradle to gate, per square metre covered"),
    Measure("deflection_over_span", "", "Largest vertical movement under load over the span; 1/250 is 0.004"),
    Measure("utilisation", "", "Force over resistance in the hardest-worked bar; above 1, no tube will do"),
)
_OFF_GRID = 0.4871  # rounding here, not at a half, keeps round numbers from falling on both sides
_ANGLE_CODES = np.random.default_rng(0).integers(2**32, size=182).astype(np.float64)
_QUAD_TRIANGLES = np.array([[0, 1, 2], [0, 2, 3], [0, 1, 3], [1, 2, 3]])


def measure_structure(structure: Structure) -> dict[str, float]:
    """Every measure that applies. A frame with no roof, such as a planar truss, has none per square metre."""
    frame = structure.frame
    in_roof = frame.layers != COLUMNS
    heights, supports = frame.joints[:, 2], frame.joints[frame.held[:, 2]]
    span = max(2 * KDTree(supports[:, :2]).query(frame.joints[:, :2])[0].max(), structure.lengths.min())
    mass = structure.masses.sum() * (1 + JOINT_ALLOWANCE)
    values = {
        "order": order(structure.lengths[in_roof]),
        "clear_height": max(heights[frame.ends[in_roof]].min() - supports[:, 2].min(), 0),
        "span": span,
        "bar_lengths": _distinct(millimetres(structure.lengths)),
        "steel_mass": mass,
        "deflection_over_span": np.abs(structure.displacements[:, 2]).max() / span,
        "utilisation": structure.utilisation.max(),
    }
    kinds, values["smallest_angle"] = joint_kinds(frame)
    values["joint_types"] = _distinct(kinds)
    if len(frame.panels):
        area = plan_areas(frame).sum()
        rim = _rim(frame.panels, len(frame.joints))
        values["mean_curvature"], values["gaussian_curvature"] = curvatures(frame.joints, frame.panels, rim)
        values |= {
            "symmetry": symmetry(frame, rim),
            "rise": np.ptp(heights[frame.panels]),
            "crown": heights[np.unique(frame.panels)].mean() - heights[rim].mean(),
            "edge_rise": np.ptp(heights[rim]),
            "compactness": 4 * np.pi * area / np.hypot(*spans(frame.joints, rim)[:, :2].T).sum() ** 2,
            "covered_area": area,
            "panel_flatness": 100 * warps(frame).max(),
            "steel": mass / area,
            "embodied_carbon": tubes.CARBON * mass / area,
        }
    return {item.name: round(float(values[item.name]), 9) + 0.0 for item in MEASURES if item.name in values}


def millimetres(lengths: Floats) -> Indices:
    """Lengths as they are cut."""
    return (1000 * lengths + _OFF_GRID).astype(np.int64)


def order(lengths: Floats) -> float:
    """One less the entropy of the lengths, in classes 1% wide, over the most that 100 classes can have."""
    classes = (np.log(lengths / lengths.min()) / 0.01 + _OFF_GRID).astype(np.int64)
    shares = np.bincount(classes) / len(lengths)
    shares = shares[shares > 0]
    return max(0.0, float(1 + (shares * np.log(shares)).sum() / np.log(np.clip(len(lengths), 2, 100))))


def joint_kinds(frame: Frame) -> tuple[Floats, float]:
    """A code for each joint that only joints with the same angles share, and the smallest angle."""
    directions = spans(frame.joints, frame.ends)
    directions /= norm(directions)[:, None]
    at = frame.ends.T.ravel()
    ranked = np.argsort(at, kind="stable")
    at, directions = at[ranked], np.vstack([directions, -directions]).take(ranked, axis=0)
    codes, closest = np.zeros(len(frame.joints)), -1.0
    first = np.arange(len(at))
    at = np.append(at, -1)
    for step in range(1, len(at)):  # pair each bar with the one `step` later at its joint
        first = first[at[first] == at[first + step]]
        if not len(first):
            break
        cosines = dot(directions.take(first, axis=0), directions.take(first + step, axis=0)).clip(-1, 1)
        closest = max(closest, cosines.max())
        degrees = (np.degrees(np.arccos(cosines)) + _OFF_GRID).astype(np.int64)
        codes += np.bincount(at[first], _ANGLE_CODES[degrees], len(codes))
    return codes, float(np.degrees(np.arccos(closest)))


def curvatures(joints: Floats, panels: Indices, rim: Indices) -> tuple[float, float]:
    """Mean |H| by the cotangent formula and mean K by the angle defect, over joints inside the rim.

    A four-sided panel is split along both diagonals, each split at half weight, to favour neither.
    """
    triangles = panels[:, _QUAD_TRIANGLES].reshape(-1, 3)
    triangles = triangles[triangles[:, 1] != triangles[:, 2]]
    corners = joints.take(triangles, axis=0)
    onward, back = corners[:, [1, 2, 0]] - corners, corners[:, [2, 0, 1]] - corners
    normals = np.cross(onward[:, 0], back[:, 0])
    doubled, cosines = np.maximum(norm(normals), 1e-300)[:, None], dot(onward, back)
    cotangents = (cosines / doubled)[..., None]
    pulls = cotangents[:, [2, 0, 1]] * onward + cotangents[:, [1, 2, 0]] * back
    at, count = triangles.ravel(), len(joints)
    areas = np.bincount(at, doubled.repeat(3), count) / 12
    inside: Flags = areas > 0
    inside[rim] = False
    if not inside.any():
        return 0.0, 0.0
    upright = sum_at(at, normals.repeat(3, axis=0), count)[inside]
    mean = np.abs(dot(sum_at(at, pulls.reshape(-1, 3), count)[inside], upright)) / norm(upright) / 8
    defects = 2 * np.pi - np.bincount(at, np.arctan2(doubled, cosines).ravel(), count)[inside] / 2
    return mean.sum() / areas[inside].sum(), defects.sum() / areas[inside].sum()


def symmetry(frame: Frame, rim: Indices) -> float:
    """The mean of the best three matches of the top layer with itself, among four mirrors and a half turn."""
    points = frame.joints[np.bincount(frame.panels.ravel(), minlength=len(frame.joints)) > 0]
    points = points - points.mean(axis=0)
    plan, edges = points[:, 0] + 1j * points[:, 1], spans(frame.joints, rim) @ np.array([1, 1j, 0])
    fourfold = (edges**4 / np.maximum(np.abs(edges), 1e-12) ** 3).sum()
    turn = np.angle(fourfold) / 4 if abs(fourfold) > 1e-6 * np.abs(edges).sum() else 0.0
    images = np.vstack([np.exp(2j * turn) * np.array([[1], [1j], [-1], [-1j]]) * plan.conj(), -plan])
    queries = np.stack([images.real, images.imag, np.broadcast_to(points[:, 2], images.shape)], axis=2)
    misses = np.sqrt(np.square(KDTree(points).query(queries)[0]).mean(axis=1))
    return float(np.sort(np.exp(-misses / (0.1 * np.abs(plan).mean())))[-3:].mean())


def warps(frame: Frame) -> Floats:
    """For each panel, the distance between its diagonals over their mean length."""
    a, b, c, d = frame.joints[frame.panels.T]
    normals = np.cross(c - a, d - b)
    gaps: Floats = np.abs(dot(normals, b - a)) / np.maximum(norm(normals), 1e-300)
    return 2 * gaps / (norm(c - a) + norm(d - b))


def _rim(panels: Indices, count: int) -> Indices:
    sides = np.stack([panels, panels[:, [1, 2, 3, 0]]], axis=2).reshape(-1, 2)
    sides = sides[sides[:, 0] != sides[:, 1]]
    _, first, uses = np.unique(pair_keys(sides, count), return_index=True, return_counts=True)
    rim: Indices = sides[first[uses == 1]]
    return rim


def _distinct(values: Floats | Indices) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(values))))
