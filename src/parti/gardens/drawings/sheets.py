"""An A3 sheet: the front elevation over the ground plan, both dimensioned."""

from collections.abc import Iterable, Mapping
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import shapely

from parti.gardens.drawings import views
from parti.gardens.drawings.pens import INK, UNITS, Pen
from parti.gardens.twins import CATEGORIES, WATER_LEVEL, Twin, build
from parti.gardens.twins.slopes import eave_lines
from parti.gardens.twins.works import Array
from parti.geometry.instances import flattened
from parti.geometry.scene import Mesh
from parti.study.generator import Value

_PAPER, _MARGIN = (297, 420), 10
_ROOM = (205, 280)  # for the two views, without their dimensions and titles
_SCALES = (30, 40, 50, 75, 100, 125, 150)
_CUT = 1.4  # above the floor, through doors and windows
_TIMBER, _DARK_TIMBER, _FLOOR, _MASONRY = "#b58f7b", "#6b4636", "#f3f3f1", "#6d6a66"
_TONES = {
    "plaque": _DARK_TIMBER,
    "tile": "#b9bcbd",
    "plaster": "white",
    "brick": "#dcdddb",
    "granite": "#eeebe4",
    "paper": "#f8f4e8",
    "bronze": "#e8d08e",
}
_BRICK = 0.5  # the side of a floor brick
_WEIGHTS = {
    "lattice": 0.0,
    "lettering": 0.0,
    "tile": 0.06,
    "eave tile": 0.06,
    "rafter": 0.06,
    "joinery": 0.07,
    "bench rail": 0.05,
    "railing": 0.06,
    "relief": 0.05,
}


def sheet(category: str, parameters: Mapping[str, Value]) -> str:
    """The SVG, at the largest usual scale that fits. It is true to scale when printed at full size."""
    twin = build(category, parameters, fine=False)
    meshes = flattened(twin.scene).meshes
    points = np.concatenate([mesh.vertices for mesh in meshes])
    low, high = points.min(axis=0), points.max(axis=0)
    low[2] = 0.0 if twin.dimensions.shore is None else WATER_LEVEL
    width, depth, height = high - low
    scale = next(one for one in _SCALES if one >= 1000 * max(width / _ROOM[0], (depth + height) / _ROOM[1]))
    mm, kind = scale / 1000, CATEGORIES[category]
    spare = (_ROOM[1] - (depth + height) / mm) / 3
    x, ground = 146 - (low[0] + high[0]) / 2 / mm, 22 + spare + height / mm

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", width=f"{_PAPER[0]}mm", height=f"{_PAPER[1]}mm")
    svg.set("viewBox", f"0 0 {_PAPER[0] * UNITS} {_PAPER[1] * UNITS}")
    svg.attrib |= {"font-family": "Helvetica, Arial, sans-serif", "stroke-linejoin": "round"}
    SubElement(svg, "title").text = f"{kind.title}: front elevation and ground plan"
    SubElement(svg, "rect", width="100%", height="100%", fill="white")
    upper, lower = (x, ground + low[2] / mm), (x, ground + 34 + spare + high[1] / mm)
    _elevation(Pen(SubElement(svg, "g", id="elevation"), upper, scale), twin, meshes, low, high)
    _plan(Pen(SubElement(svg, "g", id="plan"), lower, scale), twin, meshes, low, high)
    _title_block(Pen(SubElement(svg, "g", id="title"), (_MARGIN, _PAPER[1] - _MARGIN), 1000), twin, scale)
    return tostring(svg, encoding="unicode")


def _paint(pen: Pen, view: views.View) -> None:
    for material, rings in view.tones.items():
        if colour := _TIMBER if "timber" in material else _TONES.get(material):
            pen.fill(rings, colour, 0.07)
    for name, lines in view.lines.items():
        if weight := _WEIGHTS.get(name, 0.11):
            pen.lines(lines, weight)


def _pave(pen: Pen, rings: list[Array], low: Array, high: Array) -> None:
    """The joints of square bricks, as far as the floor shows."""
    pen.fill(rings, _FLOOR)
    floor = shapely.build_area(shapely.union_all([shapely.LinearRing(ring) for ring in rings]))
    xs, ys = (_BRICK * (np.arange(low[axis] // _BRICK, high[axis] / _BRICK) + 0.5) for axis in (0, 1))
    joints = [[(x, low[1]), (x, high[1])] for x in xs] + [[(low[0], y), (high[0], y)] for y in ys]
    pieces = shapely.get_parts(shapely.intersection(shapely.linestrings(joints), floor))
    pen.lines(map(shapely.get_coordinates, pieces[shapely.length(pieces) > 0.05]), 0.035)


def _stops(values: Iterable[float]) -> list[float]:
    """In order, and at least 0.15 m apart."""
    ordered = np.sort(list(values))
    return [float(value) for value in ordered[np.diff(ordered, prepend=-np.inf) > 0.15]]


def _grid(twin: Twin) -> tuple[list[float], list[float]]:
    """The x and the y of the lines that the ground floor's columns stand on."""
    layout = twin.layout
    posts = [post for row in layout.rows if row.floor == twin.dimensions.floor for post in row.posts()]
    xs, ys = layout.bend(np.array(posts)).T
    return _stops(xs), _stops(ys)


def _elevation(pen: Pen, twin: Twin, meshes: list[Mesh], low: Array, high: Array) -> None:
    view, size, mm = views.elevation(meshes, low[2]), twin.dimensions, pen.mm
    _paint(pen, view)
    pen.lines([np.concatenate([ring, ring[:1]]) for ring in view.outline], 0.22)
    pen.lines([[(low[0] - 6 * mm, low[2]), (high[0] + 6 * mm, low[2])]], 0.2 if low[2] else 0.5)
    levels = {low[2]: "water" if low[2] else "ground", size.floor: "floor", high[2]: "top"}
    levels |= {roof.level: "eave purlin" for roof in twin.layout.roofs}
    levels |= {floor.top: "upper floor" for floor in twin.layout.platforms if floor.kind == "boards"}
    for height, name in levels.items():
        figure = "±0.000" if height == size.floor else f"{height - size.floor:+.3f}".replace("-", "−")
        pen.level(high[0] + 10 * mm, height, f"{figure} {name}")
    pen.dimensions(_stops(levels), low[0] - 12 * mm, upright=True)
    pen.dimensions([low[2], high[2]], low[0] - 20 * mm, upright=True)
    pen.dimensions([low[0], high[0]], low[2] - 9 * mm)
    pen.text(((low[0] + high[0]) / 2, low[2] - 19 * mm), f"Front elevation  正立面  1:{pen.scale}", 3.6)


def _plan(pen: Pen, twin: Twin, meshes: list[Mesh], low: Array, high: Array) -> None:
    cut, mm, layout = twin.dimensions.floor + _CUT, pen.mm, twin.layout
    view = views.plan(meshes, cut)
    _pave(pen, view.tones["floor"], low, high)
    _paint(pen, view)
    for names, colour in (
        (("joinery",), _DARK_TIMBER),
        (("wall", "gable", "brickwork"), _MASONRY),
        (("column",), INK),
    ):
        for mesh in (mesh for mesh in meshes if mesh.name in names):
            pen.fill(views.section(mesh, cut), colour, 0.15)
    for stair in (platform.stair for platform in layout.platforms if platform.stair):
        foot, half = np.array(stair.foot), stair.width / 2
        pen.lines(
            [foot + np.array([(0, half), (stair.run, half), (stair.run, -half), (0, -half)])],
            0.13,
            (0.8, 0.6),
        )
        pen.arrow(foot, foot + np.array([0.8 * stair.run, 0]), "up")
    eaves = [layout.bend(line) for roof in layout.roofs for line in eave_lines(roof)]
    pen.lines(eaves, 0.13, (1.6, 1))
    xs, ys = _grid(twin)
    for number, x in enumerate(xs, 1):
        pen.axis((x, ys[-1] + 0.8), (x, low[1] - 18 * mm), str(number))
    for letter, y in zip("ABCDEFGHJKLM", ys, strict=False):
        pen.axis((xs[-1] + 0.8, y), (low[0] - 24 * mm, y), letter)
    edges = np.array(twin.dimensions.footprint)
    for axis, (stops, offset) in enumerate(((xs, low[1] - 7 * mm), (ys, low[0] - 10 * mm))):
        whole = [edges[:, axis].min(), edges[:, axis].max()]
        pen.dimensions(_stops([*stops, *whole]), offset, upright=bool(axis))
        pen.dimensions(whole, offset - 7.5 * mm, upright=bool(axis))
    pen.text(((low[0] + high[0]) / 2, low[1] - 32 * mm), f"Ground plan  平面  1:{pen.scale}", 3.6)


def _title_block(pen: Pen, twin: Twin, scale: int) -> None:
    """The pen draws in millimetres from the bottom left corner of the frame."""
    kind, (width, height) = CATEGORIES[twin.category], np.subtract(_PAPER, 2 * _MARGIN)
    pen.lines([[(0, 0), (width, 0), (width, height), (0, height), (0, 0)], [(0, 22), (width, 22)]], 0.3)
    pen.text((6, 12), f"{kind.title}  {kind.chinese}", 5.5, "start")
    notes = "Dimensions in millimetres, levels in metres. Eaves dashed. A concept, not for construction."
    pen.text((6, 5), notes, 2.5, "start")
    metre = 1000 / scale
    count = int(70 // metre)
    left = width - 10 - count * metre
    bar = np.array([(0, 0), (metre, 0), (metre, 1.5), (0, 1.5), (0, 0)]) + np.array([left, 10])
    blocks = [bar + np.array([step * metre, 0]) for step in range(count)]
    pen.lines(blocks, 0.13)
    pen.fill(blocks[::2], INK)
    pen.text((left, 13), "0")
    pen.text((width - 10, 13), f"{count} m")
    pen.text((width - 10, 5), f"1:{scale} on A3", 2.5, "end")
