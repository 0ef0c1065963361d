"""IFC files: tessellate quickly, check the result against the file's list of elements, and mend it."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from parti.compute.isolation import Job, WorkerError
from parti.compute.progress import track
from parti.errors import PartiError
from parti.geometry.readers import ifc_text
from parti.geometry.readers.drawing import Drawing, tally
from parti.geometry.readers.ifc_classes import why_not_material
from parti.geometry.readers.ifc_gaps import doubtful, with_fine_arcs
from parti.geometry.readers.ifc_meshers import Shape, quick_shapes, thorough_shapes
from parti.geometry.readers.ifc_text import Record
from parti.geometry.scene import Mesh, Scene

ELEMENT_PATIENCE = 10.0
"""Processor seconds that IfcOpenShell may spend on one element, beside those allowed for the file's size."""
MOST_RESTARTS = 3

_WHOLES = {"IFCSTAIR": "IfcStair", "IFCRAMP": "IfcRamp", "IFCROOF": "IfcRoof"}
_FLAT = re.compile("axis|footprint|annotation|plan|box|profile|curve|point|cog|clearance|lighting", re.I)


def read(path: Path) -> Drawing:
    """The material elements of an IFC file, one mesh each."""
    data = ifc_text.load(path)
    with _start(data) as quick:  # the text is searched while the worker tessellates
        products = ifc_text.products(data)
        wholes = wholes_of(data)
        materials = _materials(data)
        layers = _layers(data)
        metres = ifc_text.metres_per_unit(data)
        material = {
            number: record for number, record in products.items() if not why_not_material(record.kind)
        }
        shapes, notes = _finish(quick, data, material, doubtful(data, products, metres))

    meshes, left_out = [], Counter[str]()
    for number, (kind, vertices, faces, colour) in sorted(shapes.items()):
        record = products.get(number, Record(kind.upper(), []))
        if reason := why_not_material(record.kind):
            left_out[reason] += 1
            continue
        meshes.append(
            Mesh(
                np.frombuffer(vertices, np.float64).reshape(-1, 3).copy(),
                np.frombuffer(faces, np.int32).reshape(-1, 3).copy(),
                name=record.text(2),
                layer=next((layers[shape] for shape in record.references(6) if shape in layers), ""),
                material=materials.get(number, ""),
                kind=_kind(number, kind, products, wholes),
                colour=colour,
            )
        )
    if on_grids := data.count(b"IFCGRIDPLACEMENT"):
        notes.append(f"Elements placed on grid intersections ({on_grids}) may be in the wrong place.")
    if left_out:
        notes.append(f"Left out as not material: {tally(left_out)}.")
    if not meshes:
        raise PartiError(" ".join(["it holds no building elements with a 3D shape.", *notes]).rstrip("."))
    return Drawing(Scene(meshes, notes=notes), metres=1.0, up="z", stated_metres=metres)


def tessellate(data: bytes, products: dict[int, Record]) -> dict[int, Shape]:
    """The shapes of the given products."""
    with _start(data, set(products)) as quick:
        return _finish(quick, data, products, {})[0]


def wholes_of(data: bytes) -> dict[int, int]:
    """The element or storey that each part belongs to."""
    return {
        part: whole
        for relation in ifc_text.records(data, "IFCRELAGGREGATES").values()
        for whole in relation.references(4)
        for part in relation.references(5)
    }


def _start(data: bytes, numbers: set[int] | None = None) -> Job[dict[int, Shape]]:
    return Job(quick_shapes, with_fine_arcs(data), numbers, patience=1.5 + len(data) / 1e6)


def _finish(
    quick: Job[dict[int, Shape]], data: bytes, products: dict[int, Record], in_doubt: dict[int, float]
) -> tuple[dict[int, Shape], list[str]]:
    """IFClite's shapes, with IfcOpenShell's for the doubtful products and those that did not come back."""
    notes = []
    try:
        (shapes,) = quick
    except WorkerError as error:
        shapes = {}
        notes.append(f"IFClite {error}, so IfcOpenShell read the file.")
    wanting = [
        number
        for number, record in products.items()
        if record.raw(6).startswith(b"#")
        and (number not in shapes or (number in in_doubt and _size(shapes[number]) >= in_doubt[number]))
    ]
    if wanting:
        solid = _solid_shapes(data)
        wanting = [number for number in wanting if solid.get(products[number].references(6)[0], False)]
    # The hybrid kernel is much faster on whole buildings, but can double the plain parts of a curved element.
    kernel = "opencascade" if shapes else "hybrid-cgal-simple-opencascade"
    mended, whole = _second_opinion(data, wanting, kernel) if wanting else ({}, set())
    shapes |= mended
    if lost := [products[number] for number in wanting if number not in shapes]:
        notes.append(f"Lost {len(lost)} elements that could not be meshed: {_names(lost)}.")
    if partial := [products[number] for number in wanting if number in shapes and number not in whole]:
        notes.append(f"Lost parts of {len(partial)} elements: {_names(partial)}.")
    return shapes, notes


def _size(shape: Shape) -> float:
    return float(np.ptp(np.frombuffer(shape[1], np.float64).reshape(-1, 3), axis=0).max())


def _names(records: list[Record]) -> str:
    named = [f"{record.kind} '{record.text(2) or record.text(0)}'" for record in records[:5]]
    return ", ".join(named) + (" and others" if len(records) > 5 else "")


def _second_opinion(data: bytes, numbers: list[int], kernel: str) -> tuple[dict[int, Shape], set[int]]:
    """IfcOpenShell's shapes, and which are whole. An element on which it hangs or crashes is skipped."""
    data, shapes, whole, done = ifc_text.without_stars(data), {}, set(), 0
    patience = ELEMENT_PATIENCE + len(data) / 2e6
    for _ in range(MOST_RESTARTS + 1):
        with Job(thorough_shapes, data, numbers[done:], kernel, patience=patience) as job:
            results = iter(job)
            try:
                next(results)
            except WorkerError:
                break
            try:
                for shape, is_whole in track(results, "Meshing IFC elements", len(numbers) - done):
                    if shape is not None:
                        shapes[numbers[done]] = shape
                        if is_whole:
                            whole.add(numbers[done])
                    done += 1
            except WorkerError:
                done += 1
        if done >= len(numbers):
            break
    return shapes, whole


def _solid_shapes(data: bytes) -> dict[int, bool]:
    """Whether each product shape has a 3D body, and not only an axis, a plan or a box."""
    forms = ifc_text.records(data, "IFCSHAPEREPRESENTATION")
    flat = {number for number, form in forms.items() if _FLAT.search(form.text(1) + form.text(2))}
    return {
        number: not flat.issuperset(shape.references(2))
        for number, shape in ifc_text.records(data, "IFCPRODUCTDEFINITIONSHAPE").items()
    }


def _kind(number: int, own: str, products: dict[int, Record], wholes: dict[int, int]) -> str:
    """An element's class, or that of the stair, ramp or roof that it is part of."""
    if own.startswith(("IfcDoor", "IfcWindow")):
        return own
    if own.startswith("IfcSlab") and number in products and products[number].raw(8) == b".LANDING.":
        own = "IfcStair"
    for _ in range(8):  # assemblies nest, and a faulty file may close the loop
        number = wholes.get(number, -1)
        if number not in products:
            break
        whole = products[number].kind
        if whole in _WHOLES:
            return _WHOLES[whole]
        if own == "IfcBuildingElementPart" and whole.startswith(("IFCWALL", "IFCSLAB", "IFCCOLUMN")):
            own = "Ifc" + re.sub("STANDARDCASE|ELEMENTEDCASE", "", whole[3:]).title()
    return own


def _materials(data: bytes) -> dict[int, str]:
    """The name of each element's material: its own, else its type's; of a layered one, all its layers'."""
    definitions = ifc_text.records(data, "IFCMATERIAL")

    def names(number: int, depth: int = 0) -> list[str]:
        record = definitions.get(number)
        if record is None or depth > 4:
            return []
        if record.kind == "IFCMATERIAL":
            return [record.text(0)]
        parts = [part for index in range(3) for part in record.references(index)]
        return [name for part in parts for name in names(part, depth + 1)]

    materials, joined = {}, dict[int, str]()
    for relation in ifc_text.records(data, "IFCRELASSOCIATESMATERIAL").values():
        for number in relation.references(5):
            if number not in joined:
                joined[number] = ", ".join(dict.fromkeys(filter(None, names(number))))
            materials.update(dict.fromkeys(relation.references(4), joined[number]))
    for relation in ifc_text.records(data, "IFCRELDEFINESBYTYPE").values():
        for element_type in materials.keys() & relation.references(5):
            for number in relation.references(4):
                materials.setdefault(number, materials[element_type])
    return materials


def _layers(data: bytes) -> dict[int, str]:
    """The layer of each product shape."""
    assigned: dict[int, str] = {}
    for layer in ifc_text.records(data, "IFCPRESENTATIONLAYER").values():
        assigned.update(dict.fromkeys(layer.references(2), layer.text(0)))
    shapes = ifc_text.records(data, "IFCPRODUCTDEFINITIONSHAPE") if assigned else {}
    return {
        number: assigned[form]
        for number, shape in shapes.items()
        for form in shape.references(2)
        if form in assigned
    }
