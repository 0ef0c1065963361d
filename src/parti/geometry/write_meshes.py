"""OBJ, STL and PLY, with z up. Far-off coordinates keep their precision, which trimesh's writers drop."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.scene import Bars, Mesh, Scene
from parti.geometry.tubes import tube_mesh
from parti.geometry.write_parts import cloud_points, face_colours, vertex_colours

_NEAR = 2000.0  # metres: within this, single precision is good to a tenth of a millimetre
_ROWS_AT_ONCE = 50_000


def write_obj(scene: Scene) -> bytes:
    """Named objects with colours on their vertices. Bars with no radii stay lines."""
    parts = [b"# Parti: metres, z up\n"]
    count = 1

    def add(name: str, vertices: NDArray[np.float64], colours: NDArray[np.uint8] | None) -> int:
        nonlocal count
        parts.append(f"o {'_'.join(name.split())}\n".encode())
        if colours is None:
            parts.append(_rows("v %.7f %.7f %.7f\n", vertices))
        else:
            parts.append(_rows("v %.7f %.7f %.7f %.3f %.3f %.3f\n", np.hstack([vertices, colours / 255])))
        count += len(vertices)
        return count - len(vertices)

    meshes = scene.meshes + [_solid(bars) for bars in scene.bars if bars.radii is not None]
    coloured = bool(scene.clouds) or any(mesh.colour or mesh.face_colours is not None for mesh in meshes)
    for mesh in meshes:
        first = add(
            mesh.name or mesh.layer or "Mesh", mesh.vertices, vertex_colours(mesh) if coloured else None
        )
        parts.append(_rows("f %d %d %d\n", mesh.faces + first))
    for bars in scene.bars:
        if bars.radii is None:
            grey = np.full(bars.joints.shape, 128, np.uint8) if coloured else None
            parts.append(_rows("l %d %d\n", bars.ends + add(bars.layer or "Bars", bars.joints, grey)))
    for cloud in scene.clouds:
        points, colours = cloud_points(cloud)
        parts.append(_rows("p %d\n", np.arange(len(points))[:, None] + add("Points", points, colours)))
    return b"".join(parts)


def write_stl(scene: Scene) -> bytes:
    """Binary, or text where single precision would move the vertices."""
    if scene.clouds:
        raise PartiError("An STL file cannot hold scanned points. Save the model as .ply, .glb or .3dm.")
    corners = np.concatenate([mesh.vertices[mesh.faces] for mesh in _surfaces(scene)])
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    facets = np.hstack([normals, corners.reshape(-1, 9)])
    if np.abs(corners).max(initial=0) > _NEAR:
        form = "facet normal %.6f %.6f %.6f\nouter loop\n" + "vertex %.7f %.7f %.7f\n" * 3
        return b"solid Parti\n" + _rows(form + "endloop\nendfacet\n", facets) + b"endsolid Parti\n"
    records = np.zeros(len(facets), [("facet", "<f4", 12), ("unused", "<u2")])
    records["facet"] = facets
    return b"Parti: metres, z up".ljust(80) + len(records).to_bytes(4, "little") + records.tobytes()


def write_ply(scene: Scene) -> bytes:
    """Binary, in double precision, with colours on both vertices and faces."""
    meshes = _surfaces(scene)
    groups = [(mesh.vertices, vertex_colours(mesh)) for mesh in meshes] + list(
        map(cloud_points, scene.clouds)
    )
    firsts = np.cumsum([0, *(len(points) for points, _ in groups)])
    vertices = np.empty(firsts[-1], [("place", "<f8", 3), ("colour", "u1", 3)])
    vertices["place"], vertices["colour"] = map(np.concatenate, zip(*groups, strict=True))
    faces = np.empty(sum(len(mesh.faces) for mesh in meshes), "u1, (3,)<i4, (3,)u1")
    colour = [f"property uchar {channel}" for channel in ("red", "green", "blue")]
    header = ["ply", "format binary_little_endian 1.0", "comment Parti: metres, z up"]
    header += [f"element vertex {len(vertices)}", *(f"property double {axis}" for axis in "xyz"), *colour]
    if meshes:
        faces["f0"] = 3
        faces["f1"] = np.concatenate([mesh.faces + firsts[index] for index, mesh in enumerate(meshes)])
        faces["f2"] = np.concatenate([face_colours(mesh) for mesh in meshes])
        header += [f"element face {len(faces)}", "property list uchar int vertex_indices", *colour]
    return b"".join(["\n".join([*header, "end_header\n"]).encode(), vertices.tobytes(), faces.tobytes()])


def _surfaces(scene: Scene) -> list[Mesh]:
    return scene.meshes + [_solid(bars) for bars in scene.bars]


def _solid(bars: Bars) -> Mesh:
    tubes = tube_mesh(bars)
    return Mesh(
        tubes.vertices, tubes.faces, bars.layer or "Bars", face_colours=tubes.colours[tubes.faces[:, 0]]
    )


def _rows(form: str, values: NDArray[Any]) -> bytes:
    blocks = (values[first : first + _ROWS_AT_ONCE] for first in range(0, len(values), _ROWS_AT_ONCE))
    return "".join(form * len(block) % tuple(block.ravel().tolist()) for block in blocks).encode()
