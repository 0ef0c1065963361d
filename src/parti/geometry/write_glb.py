"""Binary glTF 2.0, packed straight from arrays because it feeds a live viewer. No extension is used."""

import json
import struct
from collections import Counter, defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.instances import copies_of, turns_and_stretches
from parti.geometry.scene import Bars, Cloud, Colour, Instances, Mesh, Scene
from parti.geometry.tubes import STEEL, eight_bits, to_linear, tube_mesh
from parti.geometry.write_parts import PLASTER, cloud_points, packed

MOST_POINTS = 1_000_000
_NEAR = 1000.0  # metres: within this, single precision is good to a tenth of a millimetre
_FEWEST_SHARED_FACES = 100  # smaller prototypes, such as tiles, are merged: viewers slow down by the node
_COMPONENTS = {"uint8": 5121, "uint16": 5123, "uint32": 5125, "float32": 5126}
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963
_POINTS, _TRIANGLES = 0, 4
_WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
_Surface = tuple[
    int, NDArray[np.float64], NDArray[np.int32], NDArray[np.uint8] | None, NDArray[np.float64] | None
]
"""A material, vertices, faces, and the vertices' colours and normals."""


def write_glb(scene: Scene) -> bytes:
    """One named node for each mesh, set of bars, cloud and set of instances."""
    document = _Document()
    for mesh in scene.meshes:
        document.add_mesh(mesh)
    uses: Counter[tuple[Mesh, ...]] = Counter()
    for group in scene.instances:
        uses[group.parts] += len(group.transforms)
    for group in scene.instances:
        if uses[group.parts] > 1 and sum(len(part.faces) for part in group.parts) >= _FEWEST_SHARED_FACES:
            document.add_instances(group)
        else:
            for part in group.parts:
                document.add_mesh(copies_of(part, group))
    for bars in scene.bars:
        document.add_bars(bars)
    for cloud in scene.clouds:
        document.add_cloud(cloud, MOST_POINTS // len(scene.clouds))
    return document.to_bytes()


class _Document:
    def __init__(self) -> None:
        self._lists: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._materials: dict[tuple[str, Colour, float], int] = {}
        self._shared: dict[tuple[Mesh, ...], int] = {}
        self._roots: list[int] = []
        self._binary = bytearray()

    def add_mesh(self, mesh: Mesh) -> None:
        node = self._node(mesh.name or mesh.layer or "Mesh", *self._surface(mesh))
        if extras := {key: text for key, text in (("layer", mesh.layer), ("kind", mesh.kind)) if text}:
            node["extras"] = extras

    def add_instances(self, group: Instances) -> None:
        """Each copy is a node that names the one mesh of its prototype."""
        parts, name = group.parts, group.name or "Copies"
        if parts not in self._shared:
            primitives = [self._primitive(name, np.zeros(3), *self._surface(part)) for part in parts]
            self._shared[parts] = self._append("meshes", {"name": name, "primitives": primitives})
        _check_numbers(name, group.transforms)
        children = []
        for place, turn, stretch, first_turn in zip(*_placements(group.transforms), strict=True):
            node: dict[str, Any] = {"mesh": self._shared[parts]}
            if first_turn[3] < 1:  # glTF has no shear, but a turn inside a stretch makes one
                node = {"children": [self._append("nodes", node | {"rotation": first_turn})]}
            node |= {"translation": place, "rotation": turn, "scale": stretch}
            children.append(self._append("nodes", node))
        self._roots.append(self._append("nodes", {"name": name, "children": children}))

    def _surface(self, mesh: Mesh) -> _Surface:
        colour = mesh.colour or PLASTER
        vertices, faces, colours, normals = mesh.vertices, mesh.faces, None, mesh.normals
        if mesh.face_colours is not None:
            # glTF colours vertices, so one is repeated for each colour that meets at it.
            corners = faces.astype(np.int64) << 24 | packed(mesh.face_colours)[:, None]
            kinds, which = np.unique(corners, return_inverse=True)
            vertices, faces = vertices[kinds >> 24], which.reshape(-1, 3).astype(np.int32)
            normals = None if normals is None else normals[kinds >> 24]
            colours = (kinds[:, None] >> [16, 8, 0] & 255).astype(np.uint8)
            colour = (1.0, 1.0, 1.0, colour[3])
        return self._material(mesh.material, colour, roughness=0.9), vertices, faces, colours, normals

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
            "scenes": [{"nodes": self._roots}],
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
        # Far-off parts share round origins, so that parts which touch still meet exactly.
        origin = np.trunc(_y_up(vertices[:1])[:, 0] / _NEAR) * _NEAR
        if origin.any():
            node["translation"] = origin.tolist()
        primitive = self._primitive(name, origin, material, vertices, faces, colours, normals)
        node["mesh"] = self._append("meshes", {"name": name, "primitives": [primitive]})
        self._roots.append(self._append("nodes", node))
        return node

    def _primitive(
        self,
        name: str,
        origin: NDArray[np.float64],
        material: int,
        vertices: NDArray[np.float64],
        faces: NDArray[np.int32] | None,
        colours: NDArray[np.uint8] | None,
        normals: NDArray[np.float64] | None,
    ) -> dict[str, Any]:
        _check_numbers(name, vertices)
        local = (_y_up(vertices) - origin[:, None]).astype(np.float32)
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
        return primitive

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


def _check_numbers(name: str, values: NDArray[np.float64]) -> None:
    if not np.isfinite(values).all():
        raise PartiError(f"{name!r} has coordinates that are not numbers, so it cannot be saved.")


def _placements(transforms: NDArray[np.float64]) -> list[list[list[float]]]:
    """With y up, for each copy: its place, its turn, its stretch, and a turn made before the stretch."""
    from scipy.spatial.transform import Rotation

    upright = _y_up(np.eye(3))
    turns, stretches, first_turns = turns_and_stretches(upright @ transforms[:, :3, :3] @ upright.T)
    last, first = (Rotation.from_matrix(each).as_quat(canonical=True) for each in (turns, first_turns))
    return [values.round(6).tolist() for values in (_y_up(transforms[:, :3, 3]).T, last, stretches, first)]


def _y_up(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    """From (n, 3) with z up to (3, n) with y up."""
    return np.stack([vectors[:, 0], vectors[:, 2], -vectors[:, 1]])
