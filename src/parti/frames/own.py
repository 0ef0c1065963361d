"""A frame of the user's own, from lines in a drawing or from JSON, analysed and sized."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from scipy.spatial import KDTree

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.frames import tubes
from parti.frames.anatomy import find_layers, find_panels
from parti.frames.arrays import Flags, Floats, Indices, norm, pieces, point_text, spans
from parti.frames.frame import COLUMNS, LAYERS, TOP, Frame
from parti.frames.parameters import ROOF_LOAD
from parti.frames.site_files import read_lines
from parti.frames.sizing import Structure, plan_areas, roof_loads, self_weight, size_frame
from parti.frames.solver import MechanismError
from parti.frames.truss import check_connections, check_truss, first_few
from parti.frames.truss_json import read_json, truss_from_data
from parti.frames.welding import TOLERANCE, bars_of, joints_on, weld
from parti.geometry.infer import UPRIGHT
from parti.geometry.read import UNITS

SMALLEST, LARGEST = 0.3, 1000.0  # m across
_SUPPORT_LAYER = re.compile(r"support|bearing", re.IGNORECASE)
_LAYER_NAMES = ("top|upper", "bottom|lower", "web|diagonal", "column")


def read_frame(
    path: Path,
    *,
    unit: str | None = None,
    up: str | None = None,
    supports: Floats | None = None,
    roof_load: float | None = None,
) -> Structure:
    """`supports` are (k, 2) places on plan. `roof_load`, in kN/m², replaces any loads in the file."""
    is_json = path.suffix.lower() == ".json"
    content: Any = read_json(path) if is_json else read_lines(path, unit, up, _SUPPORT_LAYER)
    try:
        if is_json:
            return structure_from_data(content, path.name, UNITS[unit or "m"], supports, roof_load, up)
        return _from_lines(content, path.name, supports, ROOF_LOAD if roof_load is None else roof_load)
    except PartiError as error:
        raise PartiError(f"{path.name}: {error}") from error


def structure_from_data(
    data: Any,
    name: str,
    metres: float = 1.0,
    supports: Floats | None = None,
    roof_load: float | None = None,
    up: str | None = None,
) -> Structure:
    """Keeps the geometry, supports and loads (in newtons) of parsed JSON, and chooses the tubes afresh."""
    truss = truss_from_data(data)
    planar = len(data["joint"][0][0]) == 2
    check_truss(truss)
    turn = UPRIGHT[
        "y" if planar else (up or "z").lower()
    ].T  # a planar truss is an elevation, so it is stood up
    axes = np.abs(turn).argmax(axis=0)
    joints, ends, loads = metres * truss.joints @ turn + 0.0, truss.ends, truss.loads @ turn + 0.0
    _check_extent(joints)
    held = truss.held[:, axes] if supports is None else _pinned(len(joints), _over(joints, ends, supports))
    check_connections(joints, ends, held, norm(spans(joints, ends)))
    held[:, 1] |= planar
    try:  # Parti's own files say which is which; one that was edited since may no longer
        layers = np.array([LAYERS.index(layer) for layer in data["layer"]]).reshape(len(ends))
        panels = np.arange(len(joints))[np.array(data["panel"], np.int64).reshape(-1, 4)]
    except (LookupError, TypeError, ValueError, OverflowError):
        layers = find_layers(joints, ends, held)
        panels = find_panels(joints, ends[layers == TOP])
    frame = Frame(joints, ends, layers, held, panels)
    if roof_load is not None or not loads.any():
        return _under_roof_load(frame, name, ROOF_LOAD if roof_load is None else roof_load)
    if data.get("force_includes_weight"):
        loads = loads - self_weight(frame, truss.areas * norm(spans(joints, ends)) * tubes.DENSITY)
    else:
        notes.info("%s: its own loads are taken as newtons, and the tubes' weight is added.", name)
    return size_frame(frame, loads)


def _from_lines(lines: dict[str, Floats], name: str, supports: Floats | None, roof_load: float) -> Structure:
    drawn, marks = _bars_and_marks(lines)
    segments = np.vstack(list(drawn.values()))
    _check_extent(segments.reshape(-1, 3))
    joints, ends, source = bars_of(segments, name)
    _check_depth(joints)
    named = np.repeat(list(map(_layer_named, drawn)), list(map(len, drawn.values())))[source]
    if supports is not None:
        pinned, how = _over(joints, ends, supports), "over the given places"
    elif marks:
        pinned, how = _marked(joints, np.vstack(marks)), "marked on the layer of supports"
    else:
        pinned, how = _lowest(joints, ends, named == COLUMNS)
    held = _pinned(len(joints), pinned)
    notes.info("%s: pinned the %d joints %s.", name, held[:, 2].sum(), how)
    _check_attached(joints, ends, held)
    _fix_posts(joints, ends, held, name)
    layers = named if named.min() >= 0 and (named == TOP).any() else find_layers(joints, ends, held)
    frame = Frame(joints, ends, layers, held, find_panels(joints, ends[layers == TOP]))
    try:
        return _under_roof_load(frame, name, roof_load)
    except MechanismError as error:
        advice = ' To place the supports, mark them on a layer called "supports" or pass --supports.'
        raise PartiError(f"{error}{'' if marks or supports is not None else advice}") from error


def _bars_and_marks(lines: dict[str, Floats]) -> tuple[dict[str, Floats], list[Floats]]:
    """A layer named for supports holds marks, unless it is of columns or most of the frame is on it."""
    total = sum(norm(segments[:, 1] - segments[:, 0]).sum() for segments in lines.values())
    marked = [
        layer
        for layer, segments in lines.items()
        if _SUPPORT_LAYER.search(layer)
        and _layer_named(layer) != COLUMNS
        and norm(segments[:, 1] - segments[:, 0]).sum() < total / 2
    ]
    if len(marked) == len(lines):
        marked = []
    return {layer: lines[layer] for layer in lines if layer not in marked}, [lines[layer] for layer in marked]


def _check_depth(joints: Floats) -> None:
    centred = joints - joints.mean(axis=0)
    normal = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    if np.abs(centred @ normal).max() <= TOLERANCE:
        raise PartiError(
            "All its lines lie in one plane, so its joints can move out of it. Draw the frame in 3D, or give "
            "a planar truss as JSON with two coordinates a joint."
        )


def _check_attached(joints: Floats, ends: Indices, held: Flags) -> None:
    piece = pieces(ends, len(joints))
    if (adrift := np.bincount(piece, held[:, 2])[piece[ends[:, 0]]] == 0).any():
        sentences = [
            f"The bar from {point_text(start)} to {point_text(end)} is loose: it leads to no support."
            for start, end in joints[ends[adrift]]
        ]
        raise PartiError(
            f"{first_few(sentences)} Ends are joined if they are within {1000 * TOLERANCE:g} mm."
        )


def _under_roof_load(frame: Frame, name: str, roof_load: float) -> Structure:
    structure = size_frame(frame, roof_loads(frame, roof_load))
    if not len(frame.panels):
        notes.warning("%s: its top bars enclose no roof, so it is sized for its own weight alone.", name)
    else:
        area = plan_areas(frame).sum()
        notes.info("%s: its roof of %.0f m² carries %g kN/m².", name, area, roof_load)
    return structure


def _check_extent(joints: Floats) -> None:
    if not SMALLEST <= (across := np.ptp(joints, axis=0).max()) <= LARGEST:
        raise PartiError(
            f"The frame is {across:.4g} m across, outside {SMALLEST:g} to {LARGEST:g} m. "
            "Give its unit with --unit."
        )


def _layer_named(layer: str) -> int:
    words = layer.lower().rpartition("::")[2]
    return next(
        (number for number, name in enumerate(_LAYER_NAMES) if re.search(rf"(?<![a-z])({name})", words)), -1
    )


def _pinned(count: int, joints: Sequence[int] | Indices) -> Flags:
    held = np.zeros((count, 3), bool)
    held[joints] = True
    return held


def _over(joints: Floats, ends: Indices, places: Floats) -> Indices:
    """For each place, the lowest joint that is about as near on plan as the nearest."""
    reach, tree = float(np.median(norm(spans(joints, ends)))), KDTree(joints[:, :2])
    gaps = tree.query(places)[0]
    if gaps.max() > reach:
        raise PartiError(
            f"The support at {point_text(places[gaps.argmax()])} is {gaps.max():.3g} m from any joint."
        )
    near = tree.query_ball_point(places, gaps + 0.1 * reach)
    return np.array([group[joints[group, 2].argmin()] for group in near])


def _marked(joints: Floats, marks: Floats) -> Indices:
    """The joint nearest to each mark (a line, cross, circle or other figure), and all that a mark passes."""
    points, ends = weld(marks)
    figures = pieces(ends, len(points))
    gaps, nearest = KDTree(joints).query(points)
    order = np.lexsort((gaps, figures))
    line, passed = joints_on(joints, marks)
    apart = np.setdiff1d(figures, figures[ends[line, 0]])
    found: Indices = np.union1d(nearest[order][np.diff(figures[order], prepend=-1) > 0][apart], passed)
    return found


def _lowest(joints: Floats, ends: Indices, in_column: Flags) -> tuple[Indices, str]:
    if in_column.any():
        columns = ends[in_column]
        heads = columns[np.arange(len(columns)), joints[columns, 2].argmax(axis=1)]
        return np.setdiff1d(columns, heads), "at the feet of its columns"
    low = joints[:, 2] <= joints[:, 2].min() + max(TOLERANCE, 0.002 * np.ptp(joints[:, 2]))
    if low[ends].all(axis=1).sum() <= low.sum():  # feet, or a ring; not a whole layer
        return np.flatnonzero(low), "that are lowest"
    rim = shapely.multipoints(joints[low, :2]).convex_hull.boundary
    on_rim = shapely.dwithin(rim, shapely.points(joints[:, :2]), 0.3 * np.median(norm(spans(joints, ends))))
    return np.flatnonzero(low & on_rim), "round the edge of its lowest layer"


def _fix_posts(joints: Floats, ends: Indices, held: Flags, name: str) -> None:
    """A lone post stands by its fixed base, which a pin-jointed model shows by holding its head sideways."""
    lone = held[:, 2] & (np.bincount(ends.ravel(), minlength=len(joints)) == 1)
    vectors = spans(joints, ends)
    posts = ends[lone[ends].any(axis=1) & (np.abs(vectors[:, 2]) > 0.99 * norm(vectors))]
    if len(posts):
        held[posts, :2] = True
        notes.info(
            "%s: %d single posts are taken as rigid sideways, and sized for axial force.", name, len(posts)
        )
