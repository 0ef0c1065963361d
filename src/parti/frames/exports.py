"""A sized frame as files, and as a finished design."""

import orjson

from parti.errors import PartiError
from parti.frames import tubes
from parti.frames.cut_list import HEADINGS, cut_list
from parti.frames.frame import LAYERS
from parti.frames.measures import measure_structure
from parti.frames.scenes import frame_picture, frame_scene
from parti.frames.sizing import Structure
from parti.frames.truss_json import truss_to_data
from parti.study.generator import Made

SUFFIXES = (".glb", ".dxf", ".3dm", ".ifc", ".obj", ".stl", ".png", ".json", ".csv", ".xlsx")
DEFLECTION_LIMIT = 1 / 250


def export_structure(structure: Structure, suffix: str, view: str = "plain") -> bytes:
    """A 3D model, a picture, the solver's JSON, or the cut list as .csv or .xlsx."""
    if suffix not in SUFFIXES:
        raise PartiError(f"A frame can be exported as {', '.join(SUFFIXES)}, not as {suffix or 'no suffix'}.")
    if suffix == ".json":
        layers = [LAYERS[layer] for layer in structure.frame.layers]
        data = truss_to_data(structure.truss, tubes.DENSITY)
        sizes = [tubes.NAMES[size] for size in structure.sizes]
        extras = {"layer": layers, "tube": sizes, "panel": structure.frame.panels.tolist()}
        return orjson.dumps(data | extras | {"units": "m, N, kg", "force_includes_weight": True})
    if suffix == ".png":
        from parti.formats.pictures import encode

        return encode(frame_picture(structure, view, (2048, 1536)), "png")
    if suffix == ".ifc":
        from parti.frames.ifc import write_ifc

        return write_ifc(structure)
    if suffix in (".csv", ".xlsx"):
        from parti.formats.tables import write_table

        return write_table(HEADINGS, cut_list(structure), suffix)
    from parti.geometry.write import write_scene

    return write_scene(frame_scene(structure, view, glazed=suffix == ".glb"), suffix)


def finish(structure: Structure) -> Made:
    """The picture, files and measures of a design."""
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
    return Made([frame_picture(structure)], files, measures, notes)
