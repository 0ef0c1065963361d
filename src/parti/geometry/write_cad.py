"""Rhino and DXF files: meshes, bars as their centre lines, and points, on named and coloured layers."""

import base64
import io
import re
import uuid
from importlib import import_module
from itertools import count
from typing import Any

import numpy as np

from parti.geometry.scene import Bars, Cloud, Colour, Mesh, Scene
from parti.geometry.tubes import STEEL, eight_bits
from parti.geometry.write_parts import PLASTER, SCAN, cloud_points, face_colours, packed, vertex_colours

MOST_POINTS_3DM = 1_000_000
MOST_POINTS_DXF = 100_000
_RHINO_VERSION = 7
_MOST_DXF_MESHES = 64  # for one mesh: its colours are made coarser until they are no more than this
_DXF_STAMPS = {
    r"(\n  9\n\$TD(?:CREATE|UPDATE)\n 40\n).*": "2451545.0",
    r"(\n  9\n\$(?:FINGERPRINT|VERSION)GUID\n  2\n).*": f"{{{uuid.UUID(int=0)}}}",
    r"(\n  1\n[\w.]+) @ \d{4}-.*": "",
}
_FORBIDDEN = re.compile(r'[<>/\\":;?*|=`,\x00-\x1f]')

_Part = Mesh | Bars | Cloud


def write_3dm(scene: Scene) -> bytes:
    """A Rhino 7 file, which always records when it was saved. A bar's radius is in its user text."""
    rhino3dm: Any = import_module("rhino3dm")  # its type stubs leave out the setters

    model = rhino3dm.File3dm()
    model.ApplicationName = "Parti"
    model.Settings.ModelUnitSystem = rhino3dm.UnitSystem.Meters
    layers = {
        name: model.Layers.AddLayer(name, (*_rgb(colour), 255)) for name, colour in _layers(scene).items()
    }
    by_key = {name.casefold(): index for name, index in layers.items()}
    numbers = count(1)

    def attributes(part: _Part, colour: tuple[int, ...] | None = None) -> Any:
        made = rhino3dm.ObjectAttributes()
        made.Id = uuid.UUID(int=next(numbers))
        made.LayerIndex = by_key[_layer(part).casefold()]
        if colour and colour != model.Layers[made.LayerIndex].Color:
            made.ObjectColor, made.ColorSource = colour, rhino3dm.ObjectColorSource.ColorFromObject
        return made

    for mesh in scene.meshes:
        solid = rhino3dm.Mesh()
        solid.Vertices.UseDoublePrecisionVertices = True
        add_vertex, add_face, add_colour = (
            solid.Vertices.AddPoint3d,
            solid.Faces.AddFace,
            solid.VertexColors.Add,
        )
        for vertex in mesh.vertices.tolist():
            add_vertex(*vertex)
        for face in mesh.faces.tolist():
            add_face(*face)
        solid.Faces.CullDegenerateFaces()
        if mesh.face_colours is not None:
            for colour in vertex_colours(mesh).tolist():
                add_colour(*colour)
        own = attributes(mesh, (*_rgb(_colour(mesh)), round(255 * _colour(mesh)[3])))
        own.Name = mesh.name
        model.Objects.AddMesh(solid, own)
    for bars in scene.bars:
        for index, (start, stop) in enumerate(bars.joints[bars.ends].tolist()):
            own = attributes(bars, (*_bar_rgb(bars, index), 255))
            if bars.radii is not None:
                own.SetUserString("radius", f"{bars.radii[index]:.6g}")
            model.Objects.AddLine(rhino3dm.Point3d(*start), rhino3dm.Point3d(*stop), own)
    for cloud in scene.clouds:
        scan = rhino3dm.PointCloud()
        points, colours = cloud_points(cloud, MOST_POINTS_3DM // len(scene.clouds))
        for point, colour in zip(points.tolist(), colours.tolist(), strict=True):
            scan.Add(rhino3dm.Point3d(*point), (*colour, 255))
        model.Objects.AddPointCloud(scan, attributes(cloud))
    options = rhino3dm.File3dmWriteOptions()
    options.Version = _RHINO_VERSION
    return base64.b64decode(model.Encode(options))


def write_dxf(scene: Scene) -> bytes:
    """An AutoCAD 2010 drawing. A DXF mesh has one colour, so there is one for each colour of face."""
    from ezdxf import units
    from ezdxf.filemanagement import new

    drawing = new("R2010", units=units.M)
    space = drawing.modelspace()
    for name, colour in _layers(scene).items():
        layer = drawing.layers.get(name) if name in drawing.layers else drawing.layers.add(name)
        layer.rgb = _rgb(colour)

    def attributes(part: _Part, colour: tuple[int, int, int]) -> dict[str, str | int]:
        name = _layer(part)
        if colour == drawing.layers.get(name).rgb:
            return {"layer": name}
        return {"layer": name, "true_color": int(packed(np.array(colour, np.uint8)))}

    for mesh in scene.meshes:
        colours = face_colours(mesh)
        for dropped_bits in range(8):
            coarse = packed((colours >> dropped_bits).astype(np.uint8))
            _, firsts, groups = np.unique(coarse, return_index=True, return_inverse=True)
            if len(firsts) <= _MOST_DXF_MESHES:
                break
        for group, first in enumerate(firsts):
            used, faces = np.unique(mesh.faces[groups == group], return_inverse=True)
            entity = space.add_mesh(attributes(mesh, tuple(colours[first].tolist())))
            entity.vertices, entity.faces = mesh.vertices[used].tolist(), faces.reshape(-1, 3).tolist()
    for bars in scene.bars:
        for index, (start, stop) in enumerate(bars.joints[bars.ends].tolist()):
            space.add_line(start, stop, attributes(bars, _bar_rgb(bars, index)))
    for cloud in scene.clouds:
        points, colours = cloud_points(cloud, MOST_POINTS_DXF // len(scene.clouds))
        for point, rgb in zip(points.tolist(), colours.tolist(), strict=True):
            space.add_point(point, attributes(cloud, tuple(rgb)))
    # ezdxf would list these classes in an order, and stamp times and identifiers, that differ on each run.
    for name in sorted(drawing.entitydb.dxf_types_in_use()):
        drawing.classes.add_class(name)
    text = io.StringIO()
    drawing.write(text)
    written = text.getvalue()
    for stamp, fixed in _DXF_STAMPS.items():
        written = re.sub(stamp, rf"\g<1>{fixed}", written)
    return drawing.encode(written)


def _layers(scene: Scene) -> dict[str, Colour]:
    """Each layer, coloured as the first part on it. Both programs ignore the case of a name."""
    parts: list[_Part] = [*scene.meshes, *scene.bars, *scene.clouds]
    layers: dict[str, tuple[str, Colour]] = {}
    for part in parts:
        layers.setdefault(_layer(part).casefold(), (_layer(part), _colour(part)))
    return dict(layers.values())


def _layer(part: _Part) -> str:
    if isinstance(part, Cloud):
        return "Points"
    name, fallback = (part.layer or part.kind, "Meshes") if isinstance(part, Mesh) else (part.layer, "Bars")
    return _FORBIDDEN.sub("_", name).strip()[:255] or fallback


def _colour(part: _Part) -> Colour:
    return SCAN if isinstance(part, Cloud) else part.colour or (PLASTER if isinstance(part, Mesh) else STEEL)


def _rgb(colour: Colour) -> tuple[int, int, int]:
    return tuple(eight_bits(colour).tolist())


def _bar_rgb(bars: Bars, index: int) -> tuple[int, int, int]:
    return _rgb(_colour(bars)) if bars.bar_colours is None else tuple(bars.bar_colours[index].tolist())
