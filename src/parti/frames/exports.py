"""A sized frame as files, and as a finished design."""

import numpy as np
import orjson

from parti.errors import PartiError
from parti.frames import tubes
from parti.frames.frame import LAYERS
from parti.frames.measures import measure_structure, millimetres
from parti.frames.scenes import frame_scene
from parti.frames.sizing import Structure
from parti.frames.truss_json import truss_to_data
from parti.study.generator import Made

SUFFIXES = (".glb", ".dxf", ".3dm", ".ifc", ".obj", ".stl", ".json", ".csv", ".xlsx")
DEFLECTION_LIMIT = 1 / 250


def export_structure(structure: Structure, suffix: str, view: str = "plain") -> bytes:
    """A 3D model, the solver's JSON, or the cut list as .csv or .xlsx."""
    if suffix not in SUFFIXES:
        raise PartiError(f"A frame can be exported as {', '.join(SUFFIXES)}, not as {suffix or 'no suffix'}.")
    if suffix == ".json":
        layers = [LAYERS[layer] for layer in structure.frame.layers]
        data = truss_to_data(structure.truss, tubes.DENSITY)
        sizes = [tubes.NAMES[size] for size in structure.sizes]
        extras = {
            "units": "m, N, kg",
            "layer": layers,
            "tube": sizes,
            "panel": structure.frame.panels.tolist(),
        }
        return orjson.dumps(data | extras)
    if suffix == ".ifc":
        from parti.frames.ifc import write_ifc

        return write_ifc(structure)
    if suffix in (".csv", ".xlsx"):
        from parti.formats.tables import write_table

        return write_table(*cut_list(structure), suffix)
    from parti.geometry.write import write_scene

    return write_scene(frame_scene(structure, view), suffix)


def cut_list(structure: Structure) -> tuple[list[str], list[list[str | float]]]:
    """A row for each tube and length, heaviest tubes and longest first. Lengths are between joint centres."""
    keys = np.column_stack([-structure.sizes, -millimetres(structure.lengths)])
    kinds, marks, counts = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    members = np.split(np.argsort(marks, kind="stable"), counts.cumsum()[:-1])
    masses, rows = structure.masses, []
    for mark, ((size, length), bars) in enumerate(zip((-kinds).tolist(), members, strict=True), 1):
        layers = " ".join(LAYERS[layer] for layer in np.unique(structure.frame.layers[bars]))
        mass = round(float(masses[bars].sum()), 2)
        rows.append(
            [f"M{mark}", tubes.NAMES[size], length, len(bars), mass, layers, " ".join(map(str, bars))]
        )
    return ["mark", "tube", "length_mm", "count", "mass_kg", "layers", "bars"], rows


def finish(structure: Structure) -> Made:
    """The picture, files and measures of a design."""
    from parti.render.picture import render

    measures = measure_structure(structure)
    files = {suffix: export_structure(structure, suffix) for suffix in (".glb", ".json")}
    files[".forces.glb"] = export_structure(structure, ".glb", "forces")
    notes = []
    if overloaded := int((structure.utilisation > 1).sum()):
        notes.append(
            f"{overloaded} bars fail even as {tubes.NAMES[-1]}, the largest tube; bar "
            f"{structure.utilisation.argmax()} is the worst. Add columns or depth."
        )
    if (deflection := measures["deflection_over_span"]) > DEFLECTION_LIMIT:
        notes.append(f"The frame deflects by span/{1 / deflection:.3g}, more than the usual span/250.")
    return Made([render(frame_scene(structure, "plain"))], files, measures, notes)
