"""DXF: faces and meshes, and lines as bars, with blocks unfolded."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import ezdxf.path
import ezdxf.recover
import numpy as np
from ezdxf.colors import aci2rgb
from ezdxf.filemanagement import readfile
from ezdxf.lldxf.const import DXFError
from ezdxf.render.mesh import MeshBuilder
from numpy.typing import NDArray

from parti.errors import PartiError
from parti.geometry.readers.drawing import Allowance, Drawing, lines, placed, segments_of, tally
from parti.geometry.readers.polygons import triangulate
from parti.geometry.scene import Colour, Mesh, Scene

_METRES = {1: 0.0254, 2: 0.3048, 4: 1e-3, 5: 1e-2, 6: 1.0, 7: 1e3, 10: 0.9144, 14: 0.1, 21: 1200 / 3937}
_CURVES = ("LWPOLYLINE", "POLYLINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE")
_ACIS = ("3DSOLID", "BODY", "REGION", "SURFACE")


def read(path: Path) -> Drawing:
    """The model space of a DXF file: its meshes, and each layer's loose faces and lines."""
    try:
        document = readfile(path)
    except (DXFError, OSError, StopIteration):
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - 200, 0))
            if b"EOF" not in file.read():
                raise PartiError("it is cut short or not DXF: its closing line is missing") from None
        try:
            document, _ = ezdxf.recover.readfile(path)
        except DXFError as error:
            raise PartiError(f"it is damaged ({error})") from error
    sheet = _Sheet(document)
    sheet.add(document.modelspace(), np.eye(4), "0", 0)
    # Templates state a unit whether or not the author drew in it.
    metres = _METRES.get(document.header.get("$INSUNITS", 0))
    return Drawing(sheet.scene(), metres=metres, up="z", by_convention=True, points=sheet.points)


class _Sheet:
    def __init__(self, document: Any) -> None:
        self._layers = {layer.dxf.name.lower(): layer for layer in document.layers}
        self._meshes: list[Mesh] = []
        self._faces = defaultdict[str, list[NDArray[np.float64]]](list)
        self._segments = defaultdict[str, list[NDArray[np.float64]]](list)
        self.points = defaultdict[str, list[NDArray[np.float64]]](list)
        self._left_out, self._lost = Counter[str](), Counter[str]()
        self._allowance = Allowance()

    def add(self, entities: Iterable[Any], matrix: NDArray[np.float64], inherited: str, depth: int) -> None:
        for entity in entities:
            if depth:
                self._allowance.spend(depth=depth)
            kind, layer = entity.dxftype(), entity.dxf.get("layer", "0")
            layer = inherited if layer == "0" else layer
            style = self._layers.get(layer.lower())
            if entity.dxf.get("invisible") or (style and (style.is_frozen() or style.is_off())):
                self._left_out["hidden objects"] += 1
            elif kind == "INSERT":
                for copy in entity.multi_insert() if entity.mcount > 1 else [entity]:
                    self._allowance.spend()
                    inner = np.array(list(copy.matrix44().rows())).T
                    self.add(copy.block() or [], matrix @ inner, layer, depth + 1)
            elif kind == "3DFACE":
                corners = [entity.dxf.get(f"vtx{index}", entity.dxf.vtx2).xyz for index in range(4)]
                self._faces[layer].append(placed(np.array(corners), matrix))
            elif kind == "POINT":
                self.points[layer].append(placed(np.array([entity.dxf.location.xyz]), matrix))
            elif kind == "MESH":
                self._add_mesh(MeshBuilder.from_mesh(entity), matrix, layer)
            elif kind == "POLYLINE" and (entity.is_poly_face_mesh or entity.is_polygon_mesh):
                self._add_mesh(MeshBuilder.from_polyface(entity), matrix, layer)
            elif kind == "LINE" or kind in _CURVES:
                self._add_curve(entity, matrix, layer)
            elif kind.endswith(_ACIS):
                self._add_solid(entity, matrix, layer)
            else:
                self._left_out["annotations"] += 1

    def _add_curve(self, entity: Any, matrix: NDArray[np.float64], layer: str) -> None:
        if entity.dxftype() == "LINE":
            points = [entity.dxf.start, entity.dxf.end]
        else:
            points = list(ezdxf.path.make_path(entity).flattening(np.inf, segments=6))
        corners = np.array([point.xyz for point in points]).reshape(-1, 3)
        thickness = entity.dxf.get("thickness", 0) if entity.dxf.is_supported("thickness") else 0
        if thickness:  # a line with a thickness is a wall
            feet = segments_of(corners)
            heads = feet[:, ::-1] + np.array(entity.dxf.extrusion.normalize(thickness).xyz)
            self._faces[layer].append(placed(np.concatenate([feet, heads], axis=1).reshape(-1, 3), matrix))
        else:
            self._segments[layer].append(segments_of(placed(corners, matrix)))

    def _add_solid(self, entity: Any, matrix: NDArray[np.float64], layer: str) -> None:
        acis: Any = import_module("ezdxf.acis.api")  # slow to load, and seldom needed

        try:
            bodies = acis.load_dxf(entity)
            faces = [
                face for body in bodies for lump in body.lumps() for s in lump.shells() for face in s.faces()
            ]
            meshes = [mesh for body in bodies for mesh in acis.mesh_from_body(body)]
        except (acis.AcisException, DXFError, AttributeError):
            faces, meshes = [], []
        simple = all(len(face.loops()) == 1 for face in faces)
        if not faces or not simple or sum(len(mesh.faces) for mesh in meshes) < len(faces):
            self._lost[entity.dxftype()] += 1
            return
        for mesh in meshes:
            self._add_mesh(mesh, matrix, layer)

    def _add_mesh(self, mesh: Any, matrix: NDArray[np.float64], layer: str) -> None:
        self._allowance.spend(len(mesh.faces))
        vertices = placed(np.array([vertex.xyz for vertex in mesh.vertices]).reshape(-1, 3), matrix)
        corners = np.array([corner for face in mesh.faces for corner in face], np.int32)
        faces = triangulate(vertices, corners, np.array([len(face) for face in mesh.faces], np.int32))
        self._meshes.append(Mesh(vertices, faces, layer=layer, colour=self._colour(layer)))

    def _colour(self, layer: str) -> Colour | None:
        style = self._layers.get(layer.lower())
        if style is None or (style.rgb is None and (style.color == 7 or not 0 < style.color < 256)):
            return None
        red, green, blue = style.rgb or aci2rgb(style.color)
        return (red / 255, green / 255, blue / 255, 1.0)

    def scene(self) -> Scene:
        scene = Scene(self._meshes)
        for layer, quads in self._faces.items():
            vertices = np.concatenate(quads)
            faces = triangulate(vertices, np.arange(len(vertices)), np.full(len(vertices) // 4, 4))
            faces = faces[(vertices[faces[:, 1]] != vertices[faces[:, 2]]).any(axis=1)]
            scene.meshes.append(Mesh(vertices, faces, layer=layer, colour=self._colour(layer)))
        for layer, ends in self._segments.items():
            scene.bars.append(lines(np.concatenate(ends), layer, self._colour(layer)))
        if self._left_out:
            scene.notes.append(f"Left out: {tally(self._left_out)}.")
        if self._lost:
            scene.notes.append(
                f"Lost curved or pierced solids: {tally(self._lost)}. Export them as meshes or STEP."
            )
        return scene
