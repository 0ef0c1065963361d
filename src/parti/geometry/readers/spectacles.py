"""Spectacles (vA3C) JSON, the three.js object format that Design Explorer shows."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.readers.drawing import Allowance, Drawing, lines, placed, segments_of
from parti.geometry.readers.polygons import check_indices
from parti.geometry.scene import Colour, Mesh, Scene

Json = dict[str, Any]

_QUAD, _MATERIAL, _FACE_UV, _CORNER_UVS, _NORMAL, _NORMALS, _COLOUR, _COLOURS = (1 << bit for bit in range(8))


def read(path: Path) -> Drawing:
    """The meshes and lines of a Spectacles file."""
    root = json.loads(path.read_bytes())
    if not isinstance(root, dict) or not {"geometries", "object"} <= root.keys():
        raise PartiError("this JSON is not a Spectacles model: it has no 'geometries' and 'object'")
    geometries = {entry["uuid"]: entry.get("data", entry) for entry in root["geometries"]}
    materials = {entry["uuid"]: entry for entry in root.get("materials", [])}
    scene, allowance = Scene(), Allowance()
    segments = defaultdict[tuple[str, Colour | None], list[NDArray[np.float64]]](list)
    waiting = [(root["object"], np.eye(4), "")]
    while waiting:
        node, matrix, layer = waiting.pop()
        if "matrix" in node:
            matrix = matrix @ np.array(node["matrix"], np.float64).reshape(4, 4).T
        facts = node.get("userData")
        layer = str(facts.get("layer", layer)) if isinstance(facts, dict) else layer
        waiting += [(child, matrix, layer) for child in node.get("children", [])[::-1]]
        if "geometry" not in node:
            continue
        data, material = geometries[node["geometry"]], materials.get(node.get("material"), {})
        listed = data["attributes"]["position"]["array"] if "attributes" in data else data["vertices"]
        vertices = placed(np.array(listed, np.float64).reshape(-1, 3), matrix)
        allowance.spend(len(vertices))
        if node["type"] == "Mesh":
            faces, choices = _faces(data, len(vertices))
            check_indices(faces, len(vertices))
            palette = [_colour(entry) or (0.8, 0.8, 0.8, 1.0) for entry in material.get("materials", [])]
            painted = (np.array(palette)[choices, :3] * 255).round().astype(np.uint8) if palette else None
            names = (str(node.get("name", "")), layer, str(material.get("name", "")))
            scene.meshes.append(Mesh(vertices, faces, *names, colour=_colour(material), face_colours=painted))
        elif node["type"] in ("Line", "LineSegments"):
            ends = segments_of(vertices)
            segments[layer, _colour(material)].append(ends if node["type"] == "Line" else ends[::2])
    scene.bars.extend(lines(np.concatenate(ends), *look) for look, ends in segments.items())
    ours = root.get("metadata", {}).get("generator") == "Parti"
    return Drawing(scene, metres=1.0 if ours else None, up="y", from_parti=ours)


def _faces(data: Json, count: int) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Triangles and each one's material. A face is a bit mask, its corners, and whatever the mask adds."""
    if "attributes" in data:
        faces = np.array(data["index"]["array"] if "index" in data else range(count), np.int32).reshape(-1, 3)
        return faces, np.zeros(len(faces), np.intp)
    listed, layers = data.get("faces", []), sum(bool(layer) for layer in data.get("uvs", []))
    rows, place = [], 0
    while place < len(listed):
        mask = listed[place]
        size = 4 if mask & _QUAD else 3
        corners = listed[place + 1 : place + 1 + size]
        choice = listed[place + 1 + size] if mask & _MATERIAL else 0
        rows += [(corners[0], corners[last - 1], corners[last], choice) for last in range(2, size)]
        extras = {_MATERIAL: 1, _FACE_UV: layers, _CORNER_UVS: layers * size}
        extras |= {_NORMAL: 1, _NORMALS: size, _COLOUR: 1, _COLOURS: size}
        place += 1 + size + (sum(extra for bit, extra in extras.items() if mask & bit) if mask > _QUAD else 0)
    table = np.array(rows, np.intp).reshape(-1, 4)
    return table[:, :3].astype(np.int32), table[:, 3]


def _colour(material: Json) -> Colour | None:
    if "color" not in material:
        return None
    value = material["color"]
    red, green, blue = (int(value.removeprefix("#"), 16) if isinstance(value, str) else value).to_bytes(4)[1:]
    opacity = float(material.get("opacity", 1)) if material.get("transparent") else 1.0
    return (red / 255, green / 255, blue / 255, opacity)
