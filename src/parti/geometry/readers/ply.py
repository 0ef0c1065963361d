"""PLY meshes and scans, binary and text."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.readers import numbers
from parti.geometry.readers.drawing import Drawing, lines
from parti.geometry.readers.polygons import check_indices, triangulate
from parti.geometry.readers.scan_buffer import ScanBuffer
from parti.geometry.scene import Mesh, Scene

Columns = dict[str, NDArray[Any]]
"""Some rows of an element. A list's values come in a row, and their number under its name plus '#'."""

ROWS = 250_000
_TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "float": "f4",
}
_CUT_SHORT = "the file is cut short: it holds less than its header says"


@dataclass
class _Element:
    name: str
    count: int
    properties: list[tuple[str, str, str]] = field(default_factory=list)  # name, type, a list's count's type


def read(path: Path) -> Drawing:
    """A PLY file's faces, or its edges, or else its points."""
    with path.open("rb") as file:
        order, elements = _header(file)
        counts = {element.name: element.count for element in elements}
        if sum(counts.values()) > path.stat().st_size:
            raise PartiError(_CUT_SHORT)
        is_scan = not counts.get("face") and not counts.get("edge")
        buffer, kept = ScanBuffer(counts.get("vertex", 0) * is_scan), dict[str, list[Columns]]()
        for element in elements:
            for rows in _binary_rows(file, element, order) if order else _text_rows(file, element):
                if element.name == "vertex" and is_scan:
                    buffer.add(_stack([rows], "x", "y", "z"), _colours([rows], element))
                elif element.name in ("vertex", "face", "edge"):
                    kept.setdefault(element.name, []).append(rows)
    if is_scan:
        return Drawing(Scene(clouds=buffer.clouds()))
    named = {element.name: element for element in elements}
    vertices, scene = _stack(kept["vertex"], "x", "y", "z").astype(np.float64, copy=False), Scene()
    if "face" in kept:
        key = "vertex_indices" if "vertex_indices" in kept["face"][0] else "vertex_index"
        sizes = _stack(kept["face"], key + "#")[:, 0].astype(np.int32)
        faces = triangulate(vertices, _stack(kept["face"], key)[:, 0], sizes)
        if (colours := _colours(kept["face"], named["face"])) is not None:
            colours = np.repeat(colours, (sizes - 2).clip(0), axis=0)
        elif (colours := _colours(kept["vertex"], named["vertex"])) is not None:
            colours = colours[faces[:, 0]]
        scene.meshes.append(Mesh(vertices, faces, face_colours=colours))
    else:
        check_indices(ends := _stack(kept["edge"], "vertex1", "vertex2").astype(np.int32), len(vertices))
        scene.bars.append(lines(vertices[ends]))
    return Drawing(scene)


def _header(file: BinaryIO) -> tuple[str, list[_Element]]:
    """The byte order (empty for text) and the elements."""
    if b"ply" not in file.readline(100).lower():
        raise PartiError("it is not a PLY file")
    order, elements = "", list[_Element]()
    while line := file.readline(10_000):
        match line.decode("latin-1").lower().split():
            case ["end_header"]:
                return order, elements
            case ["format", name, _]:
                order = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}[name]
            case ["element", name, count]:
                elements.append(_Element(name, int(count)))
            case ["property", "list", counter, kind, name]:
                elements[-1].properties.append((name, _TYPES.get(kind, kind), _TYPES.get(counter, counter)))
            case ["property", kind, name]:
                elements[-1].properties.append((name.removeprefix("diffuse_"), _TYPES.get(kind, kind), ""))
    raise PartiError(_CUT_SHORT)


def _binary_rows(file: BinaryIO, element: _Element, order: str) -> Iterator[Columns]:
    left = element.count if element.properties else 0
    while left:
        start = file.tell()
        data = file.read(numbers.BLOCK_BYTES)
        rows, count, size = _even_rows(data, element, order, left) or _uneven_rows(data, element, order, left)
        if not count:
            raise PartiError(_CUT_SHORT)
        file.seek(start + size)
        left -= count
        yield rows


def _even_rows(data: bytes, element: _Element, order: str, left: int) -> tuple[Columns, int, int] | None:
    """Rows, their number and their bytes, if all lists are as long as in the first row, as is usual."""
    layout: list[Any] = []
    for name, kind, counter in element.properties:
        shape: tuple[int, ...] = ()
        if counter:
            layout.append((name + "#", order + np.dtype(counter).char))
            if len(data) < np.dtype(layout).itemsize:
                return None
            shape = (int(np.frombuffer(data, layout, 1)[name + "#"][0]),)
        layout.append((name, order + np.dtype(kind).char, shape))
    rows = np.frombuffer(data, layout, min(left, len(data) // np.dtype(layout).itemsize))
    if any((rows[name] != rows[name][:1]).any() for name, *_ in layout if name.endswith("#")):
        return None
    return {name: rows[name].ravel() for name, *_ in layout}, len(rows), rows.nbytes


def _uneven_rows(data: bytes, element: _Element, order: str, left: int) -> tuple[Columns, int, int]:
    steps = [
        (np.dtype(kind).itemsize, struct.Struct(order + np.dtype(counter).char) if counter else None)
        for _, kind, counter in element.properties
    ]
    starts, place = list[int](), 0
    while len(starts) < left and place < len(data):
        starts.append(place)
        for size, length in steps:
            if length and place + length.size <= len(data):
                place += length.size + size * max(length.unpack_from(data, place)[0], 0)
            else:
                place += length.size if length else size
    if place > len(data):
        place = starts.pop()

    def take(kind: str, places: NDArray[np.intp], counts: NDArray[np.intp]) -> NDArray[Any]:
        width = np.dtype(kind).itemsize
        taken = np.frombuffer(data, np.uint8)[numbers.ranges(places, counts * width)]
        places += counts * width
        return taken.view(order + np.dtype(kind).char)

    return _walk(element, np.array(starts, np.intp), take), len(starts), place


def _text_rows(file: BinaryIO, element: _Element) -> Iterator[Columns]:
    for done in range(0, element.count, ROWS):
        wanted = min(ROWS, element.count - done)
        block = (
            b"".join(islice((line for line in file if not line.isspace()), wanted)).replace(b",", b".")
            + b"\n"
        )
        text, values = np.frombuffer(block, np.uint8), numbers.parse(block)
        widths = numbers.per_line(text, numbers.word_starts(text))
        widths = widths[widths > 0]
        if len(widths) < wanted:
            raise PartiError(_CUT_SHORT)

        def take(kind: str, places: NDArray[np.intp], counts: NDArray[np.intp], values: Any = values) -> Any:
            if counts.sum() > len(values) or (places + counts).max() > len(values):
                raise PartiError(_CUT_SHORT)
            taken = values[numbers.ranges(places, counts)]
            places += counts
            return taken if np.dtype(kind).kind == "f" else taken.astype(kind)

        yield _walk(element, np.cumsum(widths) - widths, take)


def _walk(element: _Element, places: NDArray[np.intp], take: Any) -> Columns:
    """Every property of the rows that start at `places`. `take` reads values and moves `places` on."""
    columns, one = {}, np.ones(len(places), np.intp)
    for name, kind, counter in element.properties:
        if counter:
            columns[name + "#"] = take(counter, places, one)
        columns[name] = take(kind, places, columns[name + "#"].astype(np.intp) if counter else one)
    return columns


def _stack(pieces: list[Columns], *names: str) -> NDArray[Any]:
    return np.concatenate([np.stack([rows[name] for name in names], axis=1) for rows in pieces])


def _colours(pieces: list[Columns], element: _Element) -> NDArray[np.uint8] | None:
    if not {"red", "green", "blue"} <= {name for name, *_ in element.properties}:
        return None
    colours = _stack(pieces, "red", "green", "blue")
    if colours.dtype.kind == "f" and colours.max() <= 1:
        colours = colours * 255
    elif colours.dtype.itemsize == 2 and colours.max() > 255:
        colours = colours >> 8
    return colours.astype(np.uint8)
