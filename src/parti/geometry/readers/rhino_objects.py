"""The objects of a Rhino document as a scene. This runs in a worker."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.readers.drawing import Allowance, Drawing, cloud, lines, placed, segments_of, tally
from parti.geometry.readers.polygons import check_indices
from parti.geometry.readers.rhino_faces import (
    Triangles,
    Trims,
    curve_breaks,
    divide,
    face_triangles,
    rhino,
    xyz,
)
from parti.geometry.scene import Colour, Mesh, Scene

DEFLECTION = 1e-3
"""How far triangles may lie from a curved face, as a share of the object's diagonal."""

_UNITLESS = ("None", "Unset", "CustomUnits")


class Document:
    """Unfolds a document, object by object."""

    def __init__(self, path: str) -> None:
        self._file = rhino.File3dm.Read(path)
        if self._file is None:
            raise PartiError("it is cut short, damaged or not a Rhino file")
        self._layers = {layer.Index: layer for layer in self._file.Layers}
        self._materials = list(self._file.Materials)
        self._objects = list(self._file.Objects)
        self._by_id = {item.Attributes.Id: item for item in self._objects}
        self._blocks = {block.Id: block for block in self._file.InstanceDefinitions}
        self._scene = Scene()
        self._segments = defaultdict[tuple[str, Colour | None], list[NDArray[np.float64]]](list)
        self._points = defaultdict[str, list[NDArray[np.float64]]](list)
        self._left_out, self._lost = Counter[str](), Counter[str]()
        self._allowance = Allowance()
        self._triangles = cache(self._tessellate)

    def unfold(self) -> Iterator[None]:
        """Add every object, yielding after each to show that the work goes on."""
        for item in self._objects:
            attributes = item.Attributes
            if not attributes.IsInstanceDefinitionObject and attributes.ActiveSpace.name != "PageSpace":
                yield from self._add(item, np.eye(4), ("", ""), 0)

    def drawing(self) -> Drawing:
        self._scene.bars.extend(lines(np.concatenate(ends), *look) for look, ends in self._segments.items())
        if self._left_out:
            self._scene.notes.append(f"Left out: {tally(self._left_out)}.")
        if self._lost:
            self._scene.notes.append(f"Lost: {tally(self._lost)}.")
        unit = self._file.Settings.ModelUnitSystem
        metres = None if unit.name in _UNITLESS else rhino.UnitSystem.UnitScale(unit, rhino.UnitSystem.Meters)
        own = self._file.ApplicationName == "Parti"
        return Drawing(self._scene, metres=metres, up="z", from_parti=own, points=dict(self._points))

    def _add(
        self, item: Any, matrix: NDArray[np.float64], block: tuple[str, str], depth: int
    ) -> Iterator[None]:
        """`block` is the name and layer of the instance that the object is in."""
        self._allowance.spend(depth=depth)
        geometry, attributes = item.Geometry, item.Attributes
        layer = self._layers.get(attributes.LayerIndex)
        layer_name = layer.FullPath if layer else ""
        layer_name = block[1] if block[1] and layer_name in ("Default", "0") else layer_name
        name = attributes.Name or block[0]
        if not attributes.Visible or (layer and not layer.Visible):
            self._left_out["hidden objects"] += 1
        elif isinstance(geometry, rhino.InstanceReference):
            definition: Any = self._blocks.get(geometry.ParentIdefId)
            members = [self._by_id.get(key) for key in definition.GetObjectIds()] if definition else []
            if not members or None in members:
                self._lost["blocks that are empty or linked to other files"] += 1
            transform = geometry.Xform
            inner = np.array(
                [[getattr(transform, f"M{row}{column}") for column in range(4)] for row in range(4)]
            )
            for member in filter(None, members):
                inside = (attributes.Name or definition.Name or name, layer_name)
                yield from self._add(member, matrix @ inner, inside, depth + 1)
        elif isinstance(geometry, rhino.Curve):
            segments = segments_of(placed(_polyline(geometry), matrix))
            self._allowance.spend(len(segments))
            self._segments[layer_name, _colour(layer.Color) if layer else None].append(segments)
        elif isinstance(geometry, rhino.Point):
            self._points[layer_name].append(placed(np.array([xyz(geometry.Location)]), matrix))
        elif isinstance(geometry, rhino.PointCloud):
            points = np.array([xyz(point) for point in geometry.GetPoints()]).reshape(-1, 3)
            self._scene.clouds.append(cloud(placed(points, matrix)))
        elif isinstance(geometry, rhino.Mesh | rhino.Brep | rhino.Surface | rhino.SubD):
            vertices, faces, painted = self._triangles(item)
            self._allowance.spend(len(faces))
            material, colour = self._look(attributes, layer)
            vertices = placed(vertices, matrix)
            self._scene.meshes.append(Mesh(vertices, faces, name, layer_name, material, "", colour, painted))
        else:
            self._left_out["annotations and lights"] += 1
        yield

    def _look(self, attributes: Any, layer: Any) -> tuple[str, Colour | None]:
        own = attributes.MaterialSource.name == "MaterialFromObject" or layer is None
        index = attributes.MaterialIndex if own else layer.RenderMaterialIndex
        if 0 <= index < len(self._materials):
            material = self._materials[index]
            return material.Name or "", _colour(material.DiffuseColor, 1 - material.Transparency)
        own = attributes.ColorSource.name == "ColorFromObject" or layer is None
        return "", _colour(attributes.ObjectColor if own else layer.Color)

    def _tessellate(
        self, item: Any
    ) -> tuple[NDArray[np.float64], NDArray[np.int32], NDArray[np.uint8] | None]:
        geometry = item.Geometry
        if isinstance(geometry, rhino.SubD):
            geometry.Subdivide(2)
            geometry = rhino.Mesh.CreateFromSubDControlNet(geometry, False)
        elif isinstance(geometry, rhino.Extrusion):
            geometry = geometry.GetMesh(rhino.MeshType.Render) or geometry.ToBrep(True)
        elif isinstance(geometry, rhino.Surface):
            geometry = rhino.Brep.CreateFromSurface(geometry)
        if isinstance(geometry, rhino.Mesh):
            vertices, faces = _mesh_triangles(geometry)
            colours = geometry.VertexColors
            if not len(vertices) or len(colours) != len(vertices):
                return vertices, faces, None
            painted = np.array([colours[index][:3] for index in range(len(vertices))], np.uint8)
            return vertices, faces, painted[faces[:, 0]]
        parts = [(np.empty((0, 3)), np.empty((0, 3), np.int32)), *self._faces(geometry)]
        starts = np.cumsum([len(vertices) for vertices, _ in parts], dtype=np.int32)
        shifted = [
            faces + (start - len(vertices)) for (vertices, faces), start in zip(parts, starts, strict=True)
        ]
        return np.concatenate([vertices for vertices, _ in parts]), np.concatenate(shifted), None

    def _faces(self, brep: Any) -> Iterator[Triangles]:
        if brep is None:
            self._lost["objects that could not be meshed"] += 1
            return
        trims = None
        for index in range(len(brep.Faces)):
            face = brep.Faces[index]
            saved = face.GetMesh(rhino.MeshType.Render)
            if saved is not None and len(saved.Faces):
                yield _mesh_triangles(saved)
                continue
            if trims is None:
                trims, tolerance = Trims(brep), DEFLECTION * _diagonal(brep)
            try:
                vertices, faces = face_triangles(face, index, trims, tolerance)
            except Exception:  # an invalid face fails anywhere in three libraries, and must not cost the rest
                faces = np.empty((0, 3), np.int32)
            if len(faces):
                yield vertices, faces
            else:
                self._lost["faces that could not be meshed"] += 1


def _mesh_triangles(mesh: Any) -> Triangles:
    vertices = np.array([xyz(point) for point in mesh.Vertices.ToPoint3dArray()]).reshape(-1, 3)
    mesh.Faces.ConvertQuadsToTriangles()
    listed = mesh.Faces
    faces: NDArray[Any] = np.fromiter(
        map(listed.__getitem__, range(len(listed))), np.dtype((np.int32, 4)), len(listed)
    )
    check_indices(faces, len(vertices))
    return vertices, np.ascontiguousarray(faces[:, :3])


def _polyline(curve: Any) -> NDArray[np.float64]:
    if curve.IsLinear(1e-6 * _diagonal(curve)):
        return np.array([xyz(curve.PointAtStart), xyz(curve.PointAtEnd)])

    def at(step: float) -> NDArray[np.float64]:
        return np.array(xyz(curve.PointAt(step)))

    steps = curve_breaks(curve, curve.Domain.T0, curve.Domain.T1)
    if curve.Degree > 1:
        steps = divide(at, steps, 5 * DEFLECTION * _diagonal(curve))
    return np.array([at(step) for step in steps])


def _diagonal(geometry: Any) -> float:
    box = geometry.GetBoundingBox()
    return float(box.Min.DistanceTo(box.Max))


def _colour(rgba: tuple[int, int, int, int], opacity: float = 1.0) -> Colour | None:
    """None for black, which is only the colour that Rhino draws wires in until told otherwise."""
    red, green, blue = rgba[:3]
    return (red / 255, green / 255, blue / 255, opacity) if red or green or blue else None
