"""Binary glTF 2.0, packed straight from arrays because it feeds a live viewer. No extension is used."""

import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.scene import Bars, Cloud, Colour, Mesh, Scene
from parti.geometry.tubes import STEEL, eight_bits, to_linear, tube_mesh
from parti.geometry.write_parts import PLASTER, cloud_points, packed

MOST_POINTS = 1_000_000
_NEAR = 1000.0  # metres: within this, single precision is good to a tenth of a millimetre
_COMPONENTS = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963
_POINTS, _TRIANGLES = 0, 4
_WHITE: Colour = (1.0, 1.0, 1.0, 1.0)


def write_glb(scene: Scene) -> bytes:
    """One named node for each mesh, set of bars and cloud."""
    document = _Document()
    for mesh in scene.meshes:
        document.add_mesh(mesh)
    for bars in scene.bars:
        document.add_bars(bars)
    for cloud in scene.clouds:
        document.add_cloud(cloud, MOST_POINTS // len(scene.clouds))
    return document.to_bytes()


class _Document:
    def __init__(self) -> None:
        self._lists: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._materials: dict[tuple[str, Colour, float], int] = {}
        self._binary = bytearray()

    def add_mesh(self, mesh: Mesh) -> None:
        colour = mesh.colour or PLASTER
        vertices, faces, colours = mesh.vertices, mesh.faces, None
        if mesh.face_colours is not None:
            # glTF colours vertices, so one is repeated for each colour that meets at it.
            corners = faces.astype(np.int64) << 24 | packed(mesh.face_colours)[:, None]
            kinds, which = np.unique(corners, return_inverse=True)
            vertices, faces = vertices[kinds >> 24], which.reshape(-1, 3).astype(np.int32)
            colours = (kinds[:, None] >> [16, 8, 0] & 255).astype(np.uint8)
            colour = (1.0, 1.0, 1.0, colour[3])
        material = self._material(mesh.material, colour, roughness=0.9)
        node = self._node(mesh.name or mesh.layer or "Mesh", material, vertices, faces, colours)
        if extras := {key: text for key, text in (("layer", mesh.layer), ("kind", mesh.kind)) if text}:
            node["extras"] = extras

    def add_bars(self, bars: Bars) -> None:
        tubes = tube_mesh(bars)
        plain = bars.bar_colours is None
        material = self._material("Steel", (bars.colour or STEEL) if plain else _WHITE, roughness=0.5)
        colours = None if plain else tubes.colours
        self._node(bars.layer or "Bars", material, tubes.vertices, tubes.faces, colours, tubes.normals)

    def add_cloud(self, cloud: Cloud, most: int) -> None:
        points, colours = cloud_points(cloud, most)
        self._node("Points", self._material("Points", _WHITE, roughness=1.0), points, None, colours)

    def to_bytes(self) -> bytes:
        if not self._binary:
            raise PartiError("The model has no surfaces, lines or points to save.")
        tree = {
            "asset": {"version": "2.0", "generator": "Parti"},
            "scene": 0,
            "scenes": [{"nodes": list(range(len(self._lists["nodes"])))}],
            "buffers": [{"byteLength": len(self._binary)}],
            **self._lists,
        }
        text = json.dumps(tree, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self._binary), len(text), b"JSON")
        return b"".join([header, text, struct.pack("<I4s", len(self._binary), b"BIN\0"), self._binary])

    def _node(
        self,
        name: str,
        material: int,
        vertices: NDArray[np.float64],
        faces: NDArray[np.int32] | None,
        colours: NDArray[np.uint8] | None,
        normals: NDArray[np.float64] | None = None,
    ) -> dict[str, Any]:
        node: dict[str, Any] = {"name": name}
        if not len(vertices):
            return node
        columns = _y_up(vertices)
        if not np.isfinite(columns).all():
            raise PartiError(f"{name!r} has coordinates that are not numbers, so it cannot be saved.")
        # Far-off parts share round origins, so that parts which touch still meet exactly.
        origin = np.trunc(columns[:, 0] / _NEAR) * _NEAR
        if origin.any():
            node["translation"] = origin.tolist()
        local = (columns - origin[:, None]).astype(np.float32)
        limits = {"min": local.min(axis=1).tolist(), "max": local.max(axis=1).tolist()}
        attributes = {"POSITION": self._accessor(local.T, **limits)}
        if normals is not None:
            attributes["NORMAL"] = self._accessor(_y_up(normals).astype(np.float32).T)
        if colours is not None:
            linear = np.full((len(colours), 4), 255, np.uint8)
            linear[:, :3] = to_linear(colours) * 255 + 0.5
            attributes["COLOR_0"] = self._accessor(linear, normalized=True)
        primitive = {"attributes": attributes, "material": material, "mode": _POINTS}
        if faces is not None:
            indices = faces.astype(np.uint16 if len(vertices) < 0xFFFF else np.uint32).ravel()
            primitive |= {"indices": self._accessor(indices), "mode": _TRIANGLES}
        node["mesh"] = self._append("meshes", {"name": name, "primitives": [primitive]})
        self._append("nodes", node)
        return node

    def _material(self, name: str, colour: Colour, roughness: float) -> int:
        key = (name, colour, roughness)
        if key not in self._materials:
            factor = [*to_linear(eight_bits(colour)).clip(0, 1).tolist(), float(colour[3])]
            surface = {"baseColorFactor": factor, "metallicFactor": 0, "roughnessFactor": roughness}
            material = {"name": name, "pbrMetallicRoughness": surface, "doubleSided": True}
            material["alphaMode"] = "BLEND" if colour[3] < 1 else "OPAQUE"
            self._materials[key] = self._append("materials", material)
        return self._materials[key]

    def _accessor(self, values: NDArray[Any], **more: Any) -> int:
        view = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": values.nbytes}
        view["target"] = _INDEX_BUFFER if values.ndim == 1 else _VERTEX_BUFFER
        self._binary += values.tobytes()
        self._binary += bytes(-values.nbytes % 4)
        accessor = {
            "bufferView": self._append("bufferViews", view),
            "componentType": _COMPONENTS[values.dtype.name],
            "count": len(values),
            "type": "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}",
        }
        return self._append("accessors", accessor | more)

    def _append(self, kind: str, item: dict[str, Any]) -> int:
        self._lists[kind].append(item)
        return len(self._lists[kind]) - 1


def _y_up(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    """From (n, 3) with z up to (3, n) with y up."""
    return np.stack([vectors[:, 0], vectors[:, 2], -vectors[:, 1]])
