"""The two IFC tessellators, as they run in a worker. Nothing slow is imported until it is needed."""

import re
from array import array
from collections.abc import Iterator
from typing import Any

Shape = tuple[str, bytes, bytes, tuple[float, float, float, float] | None]
"""An element's class, its vertices (float64, world metres), its triangles (int32) and its colour."""

DEFLECTION = 0.01
"""How far, in metres, IfcOpenShell's triangles may lie from a curved surface."""


_AID = (
    rb"(IFCSHAPEREPRESENTATION\s*\(\s*#\d+\s*,\s*'(?:Clearance|Lighting|Box|Plan|FootPrint|Profile)'\s*,\s*)"
    rb"'(?!BoundingBox|Curve|Geometric)\w+'"
)
"""A solid that is not the element's body, such as the room that a door needs to swing."""


def quick_shapes(data: bytes, numbers: set[int] | None) -> Iterator[dict[int, Shape]]:
    """Those of the elements (None for all) that IFClite can tessellate, by number, as one item."""
    import ifclite_geom

    data = re.sub(_AID, rb"\1'Curve2D'", data)  # or IFClite would mesh it with the body
    elements = ifclite_geom.geometry_data_buffers(data, "low", numbers)["elements"]
    yield {
        number: (element["ifc_type"], element["vertices"], element["faces"], _colour(*element["color"]))
        for number, element in elements.items()
        if element["faces"]
    }


def thorough_shapes(data: bytes, numbers: list[int], kernel: str) -> Iterator[tuple[Shape | None, bool]]:
    """One item once IfcOpenShell has parsed the file; then each element's shape, and whether it is whole."""
    import ifcopenshell
    import ifcopenshell.geom

    geom: Any = ifcopenshell.geom
    new_messages: Any = ifcopenshell.get_log
    model = ifcopenshell.file.from_string(data.decode(errors="replace"))
    settings = geom.settings()
    settings.set("use-world-coords", True)
    settings.set("mesher-linear-deflection", DEFLECTION)
    settings.set("no-normals", True)
    yield None, True
    for number in numbers:
        new_messages()
        try:
            shape = geom.create_shape(settings, model.by_id(number), geometry_library=kernel)
        except RuntimeError:
            yield None, False
            continue
        mesh, colour = shape.geometry, None
        if mesh.materials:
            style = mesh.materials[0]
            opacity = 1 - style.transparency if style.has_transparency() else 1.0
            colour = _colour(style.diffuse.r(), style.diffuse.g(), style.diffuse.b(), opacity)
        faces = array("i", mesh.faces).tobytes()
        whole = "Failed to convert" not in new_messages()
        yield (shape.type, array("d", mesh.verts).tobytes(), faces, colour) if faces else None, whole


def _colour(red: float, green: float, blue: float, opacity: float) -> tuple[float, float, float, float]:
    return (red, green, blue, opacity)
