"""The one 3D reader. Importing it is cheap: each format's code is loaded when a file needs it."""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import BadZipFile

from parti.errors import PartiError

if TYPE_CHECKING:
    from parti.geometry.readers.drawing import Drawing
    from parti.geometry.scene import Scene

_READERS = {
    ".ifc": "ifc",
    ".ifczip": "ifc",
    ".3dm": "rhino",
    ".step": "step",
    ".stp": "step",
    ".obj": "obj",
    ".gltf": "gltf",
    ".glb": "gltf",
    ".stl": "stl",
    ".ply": "ply",
    ".dxf": "dxf",
    ".json": "spectacles",
    ".las": "las",
    ".laz": "las",
    ".e57": "e57",
    ".xyz": "xyz",
    ".pts": "xyz",
}

MODEL_SUFFIXES = frozenset(_READERS)
"""The file endings that `read_scene` reads, in lower case."""

REFUSED = {
    ".skp": "SketchUp's own format is closed. In SketchUp, export a 3D model as IFC, GLB or OBJ.",
    ".rvt": "Revit's own format is closed. In Revit, export IFC.",
    ".dwg": "AutoCAD's own format is closed. Save the drawing as DXF, or export solids as STL.",
    ".pln": "Archicad's own format is closed. In Archicad, save as IFC.",
    ".fbx": "FBX is not read. Export GLB or OBJ.",
    ".blend": "Blender's own format is not read. In Blender, export GLB.",
    ".ifcxml": "ifcXML is not read. Export plain IFC.",
}
"""Formats that users will try, with what to export in their place."""

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048, "in": 0.0254}
"""Metres in each unit that `read_scene` takes."""

UP_AXES = ("x", "y", "z", "-x", "-y", "-z")

_OWN_HEADER = b"Parti: metres, z up"  # in the formats that have no place for a unit
_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError),
    *(EOFError, struct.error, zlib.error, BadZipFile),
)
"""What parsing raises when a file is not laid out as its format says."""


def read_scene(
    path: str | PathLike[str],
    *,
    unit: str | None = None,
    up: str | None = None,
    keep_surroundings: bool = False,
    point_layers: re.Pattern[str] | None = None,
) -> "Scene":
    """The material of a 3D file in metres with z up. `scene.notes` says what was assumed, left out or lost.

    `unit` (one of `UNITS`) and `up` (one of `UP_AXES`) override both the file and what is inferred from it.
    `keep_surroundings` keeps the ground, planting, markers and strays that are told by name or by shape.
    Single points are left out, except on `point_layers`, where they become lines of no length.
    """
    import numpy as np

    from parti.geometry.readers.drawing import lines
    from parti.geometry.settle import settle

    path = Path(path)
    if unit is not None and unit.lower() not in UNITS:
        raise PartiError(f"The unit must be one of {', '.join(UNITS)}, not {unit!r}.")
    if up is not None and up.lower() not in UP_AXES:
        raise PartiError(f"The up axis must be one of {', '.join(UP_AXES)}, not {up!r}.")
    with naming_errors(path), np.errstate(all="ignore"):  # numbers that overflow are reported as lost
        drawing = _drawing(path)
    wanted = [layer for layer in drawing.points if point_layers and point_layers.search(layer)]
    drawing.scene.bars.extend(lines(np.repeat(drawing.points[layer], 2, axis=1), layer) for layer in wanted)
    if unwanted := sum(len(points) for layer, points in drawing.points.items() if layer not in wanted):
        drawing.scene.notes.append(f"Left out: single points ({unwanted:,}).")
    with naming_errors(path, damage=()):
        return settle(drawing, unit and unit.lower(), up and up.lower(), keep_surroundings)


@contextmanager
def naming_errors(path: Path, damage: tuple[type[Exception], ...] = _DAMAGE) -> Iterator[None]:
    """Turn whatever goes wrong with a file into a `PartiError` that names it."""
    from parti.compute.isolation import WorkerError

    expected: tuple[type[Exception], ...] = (PartiError, OSError, MemoryError, *damage)
    try:
        yield
    except expected as error:
        if isinstance(error, WorkerError):
            cause = f"the reader {error}; the file may be cut short or damaged"
        elif isinstance(error, PartiError):
            cause = str(error).replace(f"{path.name} would", "it would").rstrip(".")
        elif isinstance(error, OSError):
            cause = f"it cannot be opened ({error.strerror or error})"
        elif isinstance(error, MemoryError):
            cause = "it does not fit in this computer's memory"
        else:
            cause = f"it is cut short, damaged or not {path.suffix[1:].upper()} ({error!s:.120})"
        raise PartiError(f"{path.name}: {cause}.") from error


def _drawing(path: Path) -> "Drawing":
    suffix = path.suffix.lower()
    if suffix in REFUSED:
        raise PartiError(REFUSED[suffix])
    if suffix not in _READERS:
        raise PartiError(f"this is not a 3D format that Parti reads ({', '.join(_READERS)})")
    with path.open("rb") as file:
        head = file.read(100)
    if not head:
        raise PartiError("the file is empty")
    if head.startswith(b"version https://git-lfs"):
        raise PartiError("this is only a Git LFS pointer; run `git lfs pull` to fetch the model")
    drawing: Drawing = import_module(f"parti.geometry.readers.{_READERS[suffix]}").read(path.absolute())
    return replace(drawing, metres=1.0, up="z", from_parti=True) if _OWN_HEADER in head else drawing
