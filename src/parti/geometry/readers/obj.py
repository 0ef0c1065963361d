"""Wavefront OBJ: one mesh for each object, group and material; lines and curves as bars."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.readers import numbers
from parti.geometry.readers.drawing import Drawing, cloud, companion, lines
from parti.geometry.readers.polygons import check_indices, triangulate, used_part
from parti.geometry.scene import Colour, Mesh, Scene

Part = tuple[str, str, str]
"""Object, group and material."""

_STATED_UNITS = {"millimeters": 1e-3, "centimeters": 1e-2, "meters": 1.0, "inches": 0.0254, "feet": 0.3048}


class _Contents:
    """What has been read so far."""

    def __init__(self) -> None:
        self.vertices: list[NDArray[np.float64]] = [np.empty((0, 3))]
        self.colours: list[NDArray[np.uint8]] = []
        self.count = 0
        self.polygons = defaultdict[Part, list[tuple[NDArray[np.int32], NDArray[np.int32]]]](list)
        self.segments = defaultdict[Part, list[NDArray[np.int32]]](list)
        self.libraries: list[str] = []
        self.freeform = 0
        self._names = {"o": "", "g": "", "usemtl": ""}
        self._degree = "1"

    def add(self, block: bytes) -> None:
        if b"\\" in block:
            block = block.replace(b"\\\r\n", b" ").replace(b"\\\n", b" ")
        text = np.frombuffer(block + b" ", np.uint8).copy()
        ends = np.flatnonzero(text == numbers.NEWLINE)
        starts = np.concatenate([[0], ends[:-1] + 1])
        for row in np.flatnonzero((text[starts] <= numbers.SPACE) & (ends - starts > 1)).tolist():
            line = block[starts[row] : ends[row]]
            starts[row] += len(line) - len(line.lstrip())
        remarks = np.flatnonzero(text == ord("#"))
        rows, first = np.unique(np.searchsorted(ends, remarks), return_index=True)
        text[numbers.ranges(remarks[first], ends[rows] - remarks[first])] = numbers.SPACE
        letters, alone = text[starts], text[starts + 1] <= numbers.SPACE

        def rows_of(letter: str) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
            chosen = (letters == ord(letter)) & alone
            text[starts[chosen]] = numbers.SPACE
            return np.flatnonzero(chosen), text[:-1][np.repeat(chosen, np.diff(ends, prepend=-1))]

        vertex_rows, vertex_text = rows_of("v")
        before = self.count
        self._add_vertices(vertex_text)
        changes, parts = [-1], [self._part()]
        statements = np.flatnonzero(np.isin(letters, list(b"ogumcds")))
        defined = before + np.searchsorted(vertex_rows, statements)
        for row, count in zip(statements.tolist(), defined.tolist(), strict=True):
            keyword, *rest = block[starts[row] : ends[row]].decode(errors="replace").split(maxsplit=1)
            self._note(keyword, "".join(rest).strip(), count)
            if self._part() != parts[-1]:
                changes.append(row)
                parts.append(self._part())
        for letter in "fl":
            rows, listed = rows_of(letter)
            corners, counts = _indices(listed, before + np.searchsorted(vertex_rows, rows))
            bounds = np.searchsorted(rows, [*changes, len(ends)])
            offsets = np.concatenate([[0], np.cumsum(counts)])
            for part, low, high in zip(parts, bounds[:-1], bounds[1:], strict=True):
                own, sizes = corners[offsets[low] : offsets[high]], counts[low:high]
                if len(own) and letter == "f":
                    self.polygons[part].append((own, sizes))
                elif len(own):
                    self._add_polylines(part, own, sizes)

    def _part(self) -> Part:
        return (self._names["o"], self._names["g"], self._names["usemtl"])

    def _note(self, keyword: str, rest: str, count: int) -> None:
        if keyword in self._names:
            self._names[keyword] = rest
        elif keyword == "mtllib":
            self.libraries += [rest, *rest.split()]
        elif keyword == "deg":
            self._degree = rest
        elif keyword == "curv" and self._degree == "1":  # how Rhino writes lines and polylines
            listed = np.array(rest.split()[2:], np.int32)
            corners = np.where(listed < 0, listed + count, listed - 1).astype(np.int32)
            self._add_polylines(self._part(), corners, np.array([len(corners)], np.int32))
        elif keyword in ("curv", "surf"):
            self.freeform += 1

    def _add_vertices(self, text: NDArray[np.uint8]) -> None:
        counts = numbers.per_line(text, numbers.word_starts(text))
        if (counts < 3).any():
            raise PartiError("a vertex has fewer than three coordinates, so the file is cut short or damaged")
        values = numbers.parse(text.tobytes().replace(b",", b"."))
        firsts = (np.cumsum(counts) - counts)[:, None]
        self.vertices.append(values[firsts + np.arange(3)])
        self.count += len(counts)
        if len(counts) and (counts >= 6).all():
            colours = values[firsts + np.arange(3, 6)]
            self.colours.append((colours * (255 if colours.max() <= 1 else 1)).clip(0, 255).astype(np.uint8))

    def _add_polylines(self, part: Part, corners: NDArray[np.int32], counts: NDArray[np.int32]) -> None:
        firsts = np.delete(np.arange(len(corners)), np.cumsum(counts) - 1)
        self.segments[part].append(np.stack([corners[firsts], corners[firsts + 1]], axis=1))


def read(path: Path) -> Drawing:
    """The faces, lines or, failing both, points of an OBJ file."""
    contents, header = _Contents(), b""
    for block in numbers.blocks(path):
        header = header or block[:1000].lower()
        contents.add(block)
    vertices = np.concatenate(contents.vertices)
    contents.vertices.clear()
    painted = (
        np.concatenate(contents.colours) if 0 < sum(map(len, contents.colours)) == len(vertices) else None
    )
    colours = _material_colours(path, contents.libraries)

    scene = Scene()
    for (name, group, material), faces in _triangles(path, contents, vertices).items():
        mesh = Mesh(*used_part(vertices, faces), name or group, group, material, colour=colours.get(material))
        scene.meshes.append(mesh if painted is None else replace(mesh, face_colours=painted[faces[:, 0]]))
    layers = defaultdict[str, list[NDArray[np.int32]]](list)
    for (name, group, _), pairs in contents.segments.items():
        layers[group or name] += pairs
    for layer, pairs in layers.items():
        check_indices(ends := np.concatenate(pairs), len(vertices))
        scene.bars.append(lines(vertices[ends], layer))
    if contents.freeform:
        scene.notes.append(f"Lost {contents.freeform} NURBS curves and surfaces: export them as meshes.")
    elif len(vertices) and not scene.meshes and not scene.bars:
        if contents.libraries or not _ends_with_newline(path):
            raise PartiError("it has vertices but no faces, so it is probably cut short")
        scene.clouds.append(cloud(vertices, painted))
    stated = (size for word, size in _STATED_UNITS.items() if f"file units = {word}".encode() in header)
    return Drawing(scene, metres=next(stated, None), lean=0.0 if b"rhino" in header else 1.0)


def _triangles(
    path: Path, contents: _Contents, vertices: NDArray[np.float64]
) -> dict[Part, NDArray[np.int32]]:
    """Each part's triangles. All parts are triangulated together, because there can be very many."""
    if not contents.polygons:
        return {}
    pieces = [piece for own in contents.polygons.values() for piece in own]
    corners, counts = (np.concatenate(column) for column in zip(*pieces, strict=True))
    if counts.min() < 3 and not _ends_with_newline(path):
        raise PartiError("its last face is incomplete, so the file is cut short")
    lasts = np.cumsum([sum(len(sizes) for _, sizes in own) for own in contents.polygons.values()]) - 1
    ends = np.cumsum((counts - 2).clip(0), dtype=np.int32)[lasts]
    return dict(
        zip(contents.polygons, np.split(triangulate(vertices, corners, counts), ends[:-1]), strict=True)
    )


def _indices(
    text: NDArray[np.uint8], defined: NDArray[np.intp]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Zero-based vertex numbers from `v/vt/vn` words, and how many each line has."""
    words = numbers.word_starts(text)
    counts = numbers.per_line(text, words).astype(np.int32)
    slashes = text == ord("/")
    text[slashes] = numbers.SPACE
    listed = numbers.parse(text.tobytes(), whole=True)
    if slashes.any():
        listed = listed[np.searchsorted(numbers.word_starts(text), words)]
    corners = np.where(listed < 0, listed + np.repeat(defined, counts), listed - 1)
    return corners.clip(-1, 2**31 - 1).astype(np.int32), counts


def _ends_with_newline(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, 2)
        return file.read() in b"\r\n"


def _material_colours(path: Path, libraries: list[str]) -> dict[str, Colour]:
    colours: dict[str, Colour] = {}
    for library in filter(None, {companion(path, name): None for name in libraries}):
        name = ""
        for line in library.read_text(encoding="utf-8-sig", errors="replace").splitlines():
            keyword, *words = line.split() or [""]
            red, green, blue, opacity = colours.get(name, (0.8, 0.8, 0.8, 1.0))
            try:
                if keyword == "newmtl":
                    name = line.strip().removeprefix(keyword).strip()
                elif keyword == "Kd":
                    colours[name] = (float(words[0]), float(words[1]), float(words[2]), opacity)
                elif keyword == "d":
                    colours[name] = (red, green, blue, float(words[-1]))
            except (ValueError, IndexError):  # spectral colours, which change no geometry
                continue
    return colours
