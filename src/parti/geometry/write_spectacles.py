"""Spectacles models, which Design Explorer shows: three.js object files of format 4.3, y up."""

import io
import uuid

import numpy as np
import orjson

from parti.errors import PartiError

_IDENTITY = np.eye(4, dtype=int).ravel()
_DOUBLE_SIDED = 2


def glb_to_spectacles(glb: bytes) -> bytes:
    """The triangles of a GLB, with one colour and one layer a mesh."""
    import trimesh

    loaded = trimesh.load_scene(io.BytesIO(glb), file_type="glb").dump()
    meshes = [mesh for mesh in loaded if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces)]
    if not meshes:
        raise PartiError("it has no surfaces.")
    geometries, materials, children = [], [], []
    for number, mesh in enumerate(meshes):
        geometry, material, child = (str(uuid.UUID(int=3 * number + part + 1)) for part in range(3))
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
        placed = {
            "geometry": geometry,
            "material": material,
            "matrix": _IDENTITY,
            "userData": {"layer": "model"},
        }
        children.append({"uuid": child, "name": f"mesh{number}", "type": "Mesh"} | placed)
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


def _colour(visual: object) -> tuple[int, int, int, int]:
    linear = (
        np.asarray(getattr(getattr(visual, "material", visual), "main_color", (200, 200, 200, 255))) / 255
    )
    red, green, blue = np.rint(linear[:3] ** (1 / 2.2) * 255).astype(int).tolist()
    return red, green, blue, round(linear[3] * 255)
