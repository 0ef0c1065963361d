"""glTF and GLB: one mesh for each placed primitive. Textures are not read."""

import base64
import json
import struct
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from parti.compute.isolation import Job
from parti.errors import PartiError
from parti.geometry.readers.drawing import MOST_TRIANGLES, Allowance, Drawing, cloud, companion, lines, placed
from parti.geometry.readers.polygons import used_part
from parti.geometry.scene import Colour, Mesh, Scene

Json = dict[str, Any]

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_DRACO = "KHR_draco_mesh_compression"
_AXIS_BLIND = (
    "trimesh",
    "open3d",
    "vtk",
    "pygltflib",
    "tinygltf",
    "assimp",
    "open asset",
    "cascade",
    "compas",
)
"""The format demands y up, but these libraries write whatever coordinates they are given."""


def read(path: Path) -> Drawing:
    """The default scene of a glTF 2 file."""
    model = _Model(path, path.read_bytes())
    generator = str(model.root["asset"].get("generator", "")).lower()
    if generator.startswith("parti"):
        return Drawing(model.scene(), metres=1.0, up="y", from_parti=True)
    lean = 1.0 if not generator or any(name in generator for name in _AXIS_BLIND) else 4.0
    return Drawing(model.scene(), metres=1.0, lean=lean, by_convention=True)


def scene_of(path: Path, glb: bytes) -> Scene:
    """The scene of a GLB that was made from the file at `path`."""
    return _Model(path, glb).scene()


class _Model:
    def __init__(self, path: Path, data: bytes) -> None:
        embedded = memoryview(b"")
        if data.startswith(b"glTF"):
            _, length, text_length = struct.unpack_from("<III", data, 4)
            if len(data) < length:
                raise PartiError(f"the file is cut short: it holds {len(data):,} of {length:,} bytes")
            data, embedded = data[20 : 20 + text_length], memoryview(data)[28 + text_length :]
        self.root: Json = json.loads(data)
        if not str(self.root["asset"]["version"]).startswith("2"):
            raise PartiError("only glTF 2 is read; export it again")
        if any("meshopt" in name for name in self.root.get("extensionsRequired", [])):
            raise PartiError("meshopt compression is not read; export it plain or with Draco")
        self._buffers = [_buffer(path, entry, embedded) for entry in self.root.get("buffers", [])]
        self._decoded = self._decompress()
        self._looks = [*map(_look, self.root.get("materials", [])), _look({})]
        self._meshes: dict[int, list[Mesh]] = {}

    def scene(self) -> Scene:
        scene, allowance = Scene(), Allowance()
        segments = defaultdict[str, list[NDArray[np.float64]]](list)
        nodes = self.root.get("nodes", [])
        if scenes := self.root.get("scenes"):
            tops = scenes[self.root.get("scene", 0)].get("nodes", [])
        else:
            tops = sorted(set(range(len(nodes))) - {child for n in nodes for child in n.get("children", [])})
        waiting = [(top, np.eye(4), "", 0) for top in reversed(tops)]
        while waiting:
            index, matrix, group, depth = waiting.pop()
            allowance.spend(depth=depth)
            node = nodes[index]
            if "matrix" in node:
                matrix = matrix @ np.array(node["matrix"], np.float64).reshape(4, 4).T
            elif node.keys() & {"translation", "rotation", "scale"}:
                matrix = matrix @ _matrix(node)
            name = str(node.get("name") or "")
            extras = node["extras"] if isinstance(node.get("extras"), dict) else {}
            layer, kind = str(extras.get("layer") or ""), str(extras.get("kind") or "")
            kind = kind if kind.startswith("Ifc") else ""
            waiting += [(child, matrix, name or group, depth + 1) for child in node.get("children", [])[::-1]]
            for copy in self._copies(node, matrix) if "mesh" in node else ():
                for part in self._parts(node["mesh"]):
                    allowance.spend(max(len(part.faces), len(part.vertices) // 3))
                    vertices = placed(part.vertices, copy)
                    if part.faces.shape[1] == 3:
                        names = {"name": name or part.name, "layer": layer or group, "kind": kind}
                        scene.meshes.append(Mesh(**{**vars(part), **names, "vertices": vertices}))
                    elif part.faces.shape[1] == 2:
                        segments[layer or name or part.name].append(vertices[part.faces])
                    else:
                        scene.clouds.append(cloud(vertices[part.faces[:, 0]], part.face_colours))
        scene.bars.extend(lines(np.concatenate(ends), layer) for layer, ends in segments.items())
        return scene

    def _copies(self, node: Json, matrix: NDArray[np.float64]) -> Iterator[NDArray[np.float64]]:
        instancing = node.get("extensions", {}).get("EXT_mesh_gpu_instancing")
        if instancing is None:
            yield matrix
            return
        columns = {key.lower(): self._values(index) for key, index in instancing["attributes"].items()}
        for row in zip(*columns.values(), strict=True):
            yield matrix @ _matrix(dict(zip(columns, row, strict=True)))

    def _parts(self, index: int) -> list[Mesh]:
        """A mesh's primitives, unplaced. Lines and points have two corners or one in `faces`."""
        if index not in self._meshes:
            mesh = self.root["meshes"][index]
            placeable = [entry for entry in mesh["primitives"] if "POSITION" in entry["attributes"]]
            parts = [self._part(entry, str(mesh.get("name") or "")) for entry in placeable]
            self._meshes[index] = [part for part in parts if len(part.faces)]
        return self._meshes[index]

    def _part(self, primitive: Json, name: str) -> Mesh:
        attributes, painted = primitive["attributes"], None
        if _DRACO in primitive.get("extensions", {}):
            vertices, listed = self._decoded[primitive["extensions"][_DRACO]["bufferView"]]
        else:
            vertices, indices = self._values(attributes["POSITION"]), primitive.get("indices")
            listed = np.arange(len(vertices)) if indices is None else self._values(indices)
            painted = self._values(attributes["COLOR_0"])[:, :3] if "COLOR_0" in attributes else None
        faces = _corners(listed.ravel().astype(np.int32), primitive.get("mode", 4))
        material, colour, tint = self._looks[primitive.get("material", -1)]
        if painted is not None:
            painted = (_srgb(painted * tint) * 255).round().astype(np.uint8)[faces[:, 0]]
        return Mesh(*used_part(vertices, faces), name, "", material, "", colour, painted)

    def _values(self, index: int) -> NDArray[Any]:
        accessor = self.root["accessors"][index]
        shape, component = (accessor["count"], _WIDTHS[accessor["type"]]), accessor["componentType"]
        if shape[0] > 3 * MOST_TRIANGLES:
            raise PartiError(f"it has more than {MOST_TRIANGLES:,} triangles")
        if "bufferView" in accessor:
            values = self._array(accessor, shape, component)
        else:
            values = np.zeros(shape, _COMPONENTS[component])
        if sparse := accessor.get("sparse"):
            rows = self._array(sparse["indices"], (sparse["count"], 1), sparse["indices"]["componentType"])
            values = values.copy()
            values[rows[:, 0]] = self._array(sparse["values"], (sparse["count"], shape[1]), component)
        return np.maximum(values / np.iinfo(values.dtype).max, -1) if accessor.get("normalized") else values

    def _array(self, source: Json, shape: tuple[int, int], component: int) -> NDArray[Any]:
        kind = np.dtype(_COMPONENTS[component])
        stride = self.root["bufferViews"][source["bufferView"]].get("byteStride") or shape[1] * kind.itemsize
        view = self._view(source["bufferView"])
        return np.ndarray(shape, kind, view, source.get("byteOffset", 0), (stride, kind.itemsize))

    def _view(self, index: int) -> memoryview:
        view = self.root["bufferViews"][index]
        return self._buffers[int(view["buffer"])][int(view.get("byteOffset", 0)) :][: int(view["byteLength"])]

    def _decompress(self) -> dict[int, tuple[NDArray[Any], NDArray[Any]]]:
        primitives = [primitive for mesh in self.root.get("meshes", []) for primitive in mesh["primitives"]]
        views = [
            p["extensions"][_DRACO]["bufferView"] for p in primitives if _DRACO in p.get("extensions", {})
        ]
        if not views:
            return {}
        with Job(_decode, [bytes(self._view(view)) for view in views], patience=60) as job:
            return dict(zip(views, job, strict=True))


def _decode(streams: list[bytes]) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    import DracoPy

    for mesh in map(DracoPy.decode, streams):
        yield np.asarray(mesh.points), np.asarray(getattr(mesh, "faces", np.arange(len(mesh.points))))


def _look(material: Json) -> tuple[str, Colour | None, list[float]]:
    """A material's name, its colour, and the linear factor on vertex colours."""
    name, factor = (
        str(material.get("name") or ""),
        material.get("pbrMetallicRoughness", {}).get("baseColorFactor"),
    )
    if not factor:
        return name, None, [1.0, 1.0, 1.0]
    red, green, blue = _srgb(np.array(factor[:3])).tolist()
    return name, (red, green, blue, factor[3] if material.get("alphaMode") == "BLEND" else 1.0), factor[:3]


def _buffer(path: Path, entry: Json, embedded: memoryview) -> memoryview:
    address = entry.get("uri")
    if address is None:
        data = embedded
    elif address.startswith("data:"):
        data = memoryview(base64.b64decode(address.partition(",")[2]))
    elif file := companion(path, unquote(address)):
        data = memoryview(file.read_bytes())
    else:
        raise PartiError(f"its geometry is in {address[:80]!r}, which is not in the model's folder")
    if len(data) < entry["byteLength"]:
        raise PartiError(f"its geometry is cut short: {len(data):,} of {entry['byteLength']:,} bytes")
    return data


def _corners(listed: NDArray[np.int32], mode: int) -> NDArray[np.int32]:
    """Points, lines (single, looped, in strips) or triangles (single, in strips, in fans)."""
    if mode in (0, 1, 4):
        width = {0: 1, 1: 2, 4: 3}[mode]
        return listed[: len(listed) // width * width].reshape(-1, width)
    if mode in (2, 3):
        return np.stack([listed, np.roll(listed, -1)], axis=1)[: len(listed) - (mode == 3)]
    faces = np.stack([listed[:-2], listed[1:-1], listed[2:]], axis=1)
    if mode == 5:
        faces[1::2] = faces[1::2, ::-1]
    else:
        faces[:, 0] = listed[:1]
    return faces


def _matrix(node: Json) -> NDArray[np.float64]:
    x, y, z, w = map(float, node.get("rotation", (0, 0, 0, 1)))
    turn = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * (w * turn + turn @ turn) / (x * x + y * y + z * z + w * w)
    matrix[:3, :3] *= node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _srgb(linear: NDArray[Any]) -> NDArray[np.float64]:
    linear = linear.clip(0, 1)
    return np.asarray(np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055))
