"""Spectacles models, which Design Explorer shows: three.js object files of format 4.3, y up."""

import io
import itertools
import uuid
from typing import Any

import numpy as np
import orjson

from parti.errors import PartiError

_IDENTITY = np.eye(4, dtype=int).ravel()
_DOUBLE_SIDED = 2


def glb_to_spectacles(glb: bytes) -> bytes:
    """The triangles of a GLB, with one colour and one layer a mesh. Copies share their geometry."""
    import trimesh

    loaded = trimesh.load_scene(io.BytesIO(glb), file_type="glb")
    meshes = [
        (mesh, [loaded.graph[node][0] for node in nodes])
        for name, nodes in loaded.graph.geometry_nodes.items()
        if isinstance(mesh := loaded.geometry[name], trimesh.Trimesh) and len(mesh.faces)
    ]
    if not meshes:
        raise PartiError("it has no surfaces.")
    geometries, materials, children = [], [], []
    names = (str(uuid.UUID(int=number)) for number in itertools.count(1))
    for number, (mesh, transforms) in enumerate(meshes):
        geometry, material = next(names), next(names)
        if len(transforms) == 1:
            mesh.apply_transform(transforms.pop())
        faces = np.column_stack([np.zeros(len(mesh.faces), int), mesh.faces])  # 0 marks a plain triangle
        data = {"vertices": np.asarray(mesh.vertices).round(3).ravel(), "faces": faces.ravel()}
        geometries.append(
            {"uuid": geometry, "type": "Geometry", "data": data | {"normals": [], "uvs": [], "scale": 1}}
        )
        red, green, blue, alpha = _colour(mesh.visual)
        materials.append(
            {
                "uuid": material,
                "type": "MeshLambertMaterial",
                "color": f"0x{red:02X}{green:02X}{blue:02X}",
                "side": _DOUBLE_SIDED,
                "opacity": alpha / 255,
                "transparent": alpha < 255,
            }
        )
        placed = {"geometry": geometry, "material": material, "userData": {"layer": "model"}}
        for matrix in [transform.T.ravel().round(5) for transform in transforms] or [_IDENTITY]:
            children.append(
                {"uuid": next(names), "name": f"mesh{number}", "type": "Mesh", "matrix": matrix} | placed
            )
    scene = {"uuid": str(uuid.UUID(int=0)), "type": "Scene", "matrix": _IDENTITY, "children": children}
    return orjson.dumps(
        {
            "metadata": {"version": 4.3, "type": "Object", "generator": "Parti"},
            "geometries": geometries,
            "materials": materials,
            "object": scene | {"userData": {"views": [], "layers": [{"name": "model"}]}},
        },
        option=orjson.OPT_SERIALIZE_NUMPY,
    )


def _colour(visual: Any) -> tuple[int, int, int, int]:
    linear = (
        np.asarray(getattr(getattr(visual, "material", visual), "main_color", (200, 200, 200, 255))) / 255
    )
    if "color" in getattr(visual, "vertex_attributes", ()):
        linear[:3] *= np.mean(visual.vertex_attributes["color"], axis=0)[:3] / 255
    red, green, blue = np.rint(linear[:3] ** (1 / 2.2) * 255).astype(int).tolist()
    return red, green, blue, round(linear[3] * 255)
