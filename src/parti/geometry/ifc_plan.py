"""What an IFC file itself says about its storeys and spaces, to check measures of space against."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from parti.geometry.read import naming_errors
from parti.geometry.readers import ifc, ifc_text
from parti.geometry.readers.ifc_meshers import Shape


@dataclass(frozen=True)
class Storey:
    name: str
    elevation: float  # metres, as the file states it: usually above the building's own zero
    elements: int  # how many it holds; a storey with few is often only a reference level


@dataclass(frozen=True)
class Space:
    name: str
    storey: str
    area: float  # square metres in plan, measured on the space's solid; 0 if it has none
    bottom: float  # metres, in the coordinates of `read_scene`; NaN if it has no solid
    top: float


@dataclass(frozen=True)
class Declared:
    storeys: list[Storey]  # lowest first
    spaces: list[Space]

    @property
    def floor_area(self) -> float:
        return sum(space.area for space in self.spaces)


def declared(path: str | PathLike[str]) -> Declared:
    """The storeys and spaces of an IFC file."""
    with naming_errors(Path(path)):
        data = ifc_text.load(Path(path))
        products, wholes = ifc_text.products(data), ifc.wholes_of(data)
        metres = ifc_text.metres_per_unit(data)
        held = dict.fromkeys(products, 0)
        for relation in ifc_text.records(data, "IFCRELCONTAINEDINSPATIALSTRUCTURE").values():
            for place in held.keys() & relation.references(5):
                held[place] += len(relation.references(4))
                wholes |= dict.fromkeys(set(relation.references(4)) - wholes.keys(), place)
        storeys = {
            number: Storey(record.text(2), _number(record.raw(9)) * metres, held[number])
            for number, record in products.items()
            if record.kind == "IFCBUILDINGSTOREY"
        }
        rooms = {number: record for number, record in products.items() if record.kind == "IFCSPACE"}
        shapes = ifc.tessellate(data, rooms) if rooms else {}
    spaces = []
    for number, record in rooms.items():
        storey = storeys.get(wholes.get(number, -1))
        name = " ".join(filter(None, (record.text(2), record.text(7))))
        spaces.append(Space(name, storey.name if storey else "", *_measure(shapes.get(number))))
    return Declared(sorted(storeys.values(), key=lambda storey: storey.elevation), spaces)


def _number(raw: bytes) -> float:
    return 0.0 if raw in (b"$", b"*") else float(raw)


def _measure(shape: Shape | None) -> tuple[float, float, float]:
    """A solid's plan area, bottom and top. A vertical line through a room meets its skin twice."""
    if shape is None:
        return 0.0, np.nan, np.nan
    vertices = np.frombuffer(shape[1], np.float64).reshape(-1, 3)
    corners = vertices[np.frombuffer(shape[2], np.int32).reshape(-1, 3)]
    seen = np.abs(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2]).sum() / 2
    bottom, top = float(vertices[:, 2].min()), float(vertices[:, 2].max())
    return float(seen / 2 if top - bottom > 1e-6 else seen), bottom, top
