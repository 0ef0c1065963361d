"""Plan outlines and column positions, from a table of x and y or from a drawing."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.formats.tables import TABLE_SUFFIXES, read_table
from parti.frames.arrays import Floats, pieces, point_text
from parti.frames.site import Site
from parti.frames.welding import TOLERANCE, weld
from parti.geometry.read import UNITS, read_scene

SMALLEST, LARGEST = 3.0, 500.0  # m across
MAX_POINTS, MAX_COLUMNS = 100_000, 1_000
_COLUMN_LAYER = re.compile(r"col(s|umns?)?\b|support", re.IGNORECASE)
_HEADING = r"(?:\w+[ _.-])?{}(?:[ _-]?coord\w*)?(?:[ _(\[\uff08]+(m|cm|mm|ft|in)[)\]\uff09]?)?"


def read_site(outline: Path | None, columns: Path | None, unit: str | None = None) -> Site:
    """Either file may be absent. One drawing can be both, if its columns are on a layer named for them."""
    rings = () if outline is None else read_outline(outline, unit)
    if columns is None:
        return Site(rings)
    places = read_places(columns, unit)
    if len(places) < 3 or shapely.multipoints(places).convex_hull.area < 0.5:
        raise PartiError(
            f"{columns.name}: a roof on pinned columns needs three or more that are not in one line."
        )
    if rings:
        gaps = shapely.distance(shapely.Polygon(rings[0], rings[1:]), shapely.points(places))
        if gaps.max() > 1:
            raise PartiError(
                f"{columns.name}: the column at {point_text(places[gaps.argmax()])} is {gaps.max():.3g} m "
                "outside the outline."
            )
    else:
        _check_extent(places, columns.name, 1.0)
    return Site(rings, places)


def read_outline(path: Path, unit: str | None = None) -> tuple[Floats, ...]:
    """The outline's corners, then those of each hole in it."""
    if path.suffix.lower() in TABLE_SUFFIXES:
        corners = _table_points(path, unit)
        if len(corners) < 3:
            raise PartiError(f"{path.name}: an outline needs three corners or more, not {len(corners)}.")
        outline = shapely.Polygon(corners)
        if not outline.is_valid:
            raise PartiError(
                f"{path.name}: the outline crosses itself or is flat ({shapely.is_valid_reason(outline)}). "
                "List its corners in order round it."
            )
    else:
        lines = read_lines(path, unit)
        wanted = [segments for layer, segments in lines.items() if not _COLUMN_LAYER.search(layer)]
        points, ends = weld(np.vstack(wanted or list(lines.values())) * [1, 1, 0])
        area = shapely.build_area(shapely.union_all(shapely.linestrings(points[ends][..., :2])))
        if area.is_empty:
            loose = points[np.bincount(ends.ravel()).argmin(), :2]
            raise PartiError(f"{path.name}: its lines close no outline; one ends at {point_text(loose)}.")
        parts = shapely.get_parts(area)
        outline = parts[shapely.area(parts).argmax()]
        if len(parts) > 1:
            notes.warning("%s: it has %d separate outlines; the largest is used.", path.name, len(parts))
    _check_extent(shapely.get_coordinates(outline), path.name, SMALLEST)
    outline = outline.simplify(TOLERANCE).normalize()
    return tuple(
        shapely.get_coordinates(ring)[:-1].round(4) for ring in (outline.exterior, *outline.interiors)
    )


def read_places(path: Path, unit: str | None = None) -> Floats:
    """(k, 2) points: a table's rows, or each point, post, circle, square or cross in a drawing."""
    if path.suffix.lower() in TABLE_SUFFIXES:
        places = _table_points(path, unit)
    else:
        lines = read_lines(path, unit, point_layers=re.compile(""))
        wanted = [segments for layer, segments in lines.items() if _COLUMN_LAYER.search(layer)]
        points, ends = weld(np.vstack(wanted or list(lines.values())))
        figures = pieces(ends, len(points))
        order = figures.argsort(kind="stable")
        boxes = shapely.bounds(shapely.multipoints(points[order, :2], indices=figures[order]))
        places = (boxes[:, :2] + boxes[:, 2:]) / 2
    places = np.unique(places.round(3), axis=0)
    if len(places) > MAX_COLUMNS:
        raise PartiError(f"{path.name}: {len(places):,} columns are over the limit of {MAX_COLUMNS:,}.")
    return places


def read_lines(
    path: Path, unit: str | None = None, up: str | None = None, point_layers: re.Pattern[str] | None = None
) -> dict[str, Floats]:
    """The (m, 2, 3) lines of each layer of a drawing, in metres."""
    scene = read_scene(path, unit=unit, up=up, keep_surroundings=True, point_layers=point_layers)
    for note in scene.notes:
        notes.info("%s: %s", path.name, note)
    if not scene.bars:
        raise PartiError(
            f"{path.name}: it has no lines. Export centre lines or curves, not solids or meshes."
        )
    layers: dict[str, list[Floats]] = {}
    for bars in scene.bars:
        layers.setdefault(bars.layer, []).append(bars.joints[bars.ends])
    return {layer: np.vstack(parts) for layer, parts in layers.items()}


def _table_points(path: Path, unit: str | None) -> Floats:
    patterns = [_HEADING.format("(?:x|easting)"), _HEADING.format("(?:y|northing)")]
    table = read_table(path, expect=patterns)
    if len(table.headings) in (2, 3) and all(re.fullmatch(r"[-+\d.,eE]+", cell) for cell in table.headings):
        rows, lines = [table.headings, *table.rows], [1, *table.lines]  # it has no header
        if len(rows[0]) == 3 and _counts_up([row[0] for row in rows]):
            raise PartiError(
                f"{path.name}: its first column could be x or the points' numbers. "
                "Add headings, such as number, x, y."
            )
        table = replace(table, headings=["x", "y", "z"][: len(table.headings)], rows=rows, lines=lines)
    if not all(map(table.find, patterns)):
        raise PartiError(f"{path.name} needs columns x and y. It has: {', '.join(table.headings)[:200]}.")
    if not 0 < len(table.rows) <= MAX_POINTS:
        raise PartiError(f"{path.name} has {len(table.rows):,} points; it needs 1 to {MAX_POINTS:,}.")
    axes = []
    for pattern in patterns:
        column = table.column(pattern)
        heading = table.headings[column]
        values, cell_unit = table.values(column, "m")
        for line, value, cell in zip(table.lines, values, table.text(column), strict=True):
            if not isinstance(value, float | int) or not abs(value) < 1e12:
                problem = f"'{cell[:60]}' is not a length" if cell else "the cell is empty"
                raise PartiError(f"{path.name}, line {line}, under '{heading}': {problem}.")
        stated = re.findall(f"^{pattern}$", heading, re.IGNORECASE)[0].lower()
        if (meant := cell_unit or stated or unit or "m") not in UNITS:
            raise PartiError(f"{path.name}: the values under '{heading}' are in {meant}, which is no length.")
        axes.append(np.array(values, np.float64) * UNITS[meant])
    return np.column_stack(axes)


def _counts_up(cells: list[object]) -> bool:
    first = str(cells[0])
    return first.isdecimal() and all(str(cell) == str(int(first) + step) for step, cell in enumerate(cells))


def _check_extent(points: Floats, name: str, smallest: float) -> None:
    if not smallest <= (across := np.ptp(points, axis=0).max()) <= LARGEST:
        raise PartiError(
            f"{name}: the plan is {across:.5g} m across, outside {smallest:g} to {LARGEST:g} m. "
            "Give its unit with --unit."
        )
