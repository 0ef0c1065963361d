"""Space frames: generating them, solving a truss, adding the user's own, and exporting."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from parti.compute.progress import notes
from parti.errors import PartiError

if TYPE_CHECKING:
    from parti.frames.sizing import Structure
    from parti.frames.solver import Solution
    from parti.study.generator import Value
    from parti.study.records import Design
    from parti.study.store import Study
    from parti.workflows.drafts import Added, Prepared

_LARGE_MOVE = 0.5  # of the frame's size


def solve_file(path: Path) -> "Solution":
    """The displacements and bar forces of the truss in a JSON file."""
    import numpy as np

    from parti.frames.solver import solve
    from parti.frames.truss_json import read_json, truss_from_data

    data = read_json(path)
    try:
        truss = truss_from_data(data)
        solution = solve(truss, once=True)
    except PartiError as error:
        raise PartiError(f"{path.name}: {error}") from error
    moves = np.abs(solution.displacements).max(axis=1)
    if moves.max() > _LARGE_MOVE * np.ptp(truss.joints, axis=0).max():
        notes.warning(
            "Joint %d moves by %.3g, which is not small beside the frame, so linear analysis does not hold. "
            "The frame is nearly a mechanism, or the units are mixed.",
            moves.argmax(),
            moves.max(),
        )
    return solution


def frame_setting(
    fixed: Mapping[str, "Value"], outline: Path | None, columns: Path | None, unit: str | None = None
) -> str:
    """Check the fixed parameters, and read the plan outline and column positions into a `setting`."""
    from parti.frames.parameters import SET_BY_COLUMNS, SET_BY_OUTLINE, checked

    checked(fixed)
    for path, names in ((outline, SET_BY_OUTLINE), (columns, SET_BY_COLUMNS)):
        if path is not None and (clashes := [name for name in names if name in fixed]):
            raise PartiError(f"{', '.join(clashes)} cannot be set, because {path.name} decides that.")
    if outline is None and columns is None:
        return ""
    from parti.frames.site_files import read_site

    return read_site(outline, columns, unit).to_setting()


def add_frames(
    study: "Study",
    paths: Sequence[Path],
    *,
    unit: str | None = None,
    up: str | None = None,
    supports: Path | None = None,
    roof_load: float | None = None,
) -> "Added":
    """Measure, analyse, size and picture frames drawn as lines (DXF, 3DM, OBJ) or given as JSON."""
    from parti.compute.parallel import parallel_map
    from parti.frames.exports import finish
    from parti.frames.own import read_frame
    from parti.frames.parameters import checked
    from parti.frames.site_files import read_places
    from parti.study.records import Draft, Origin
    from parti.workflows.drafts import prepare, store, with_made

    if roof_load is not None:
        checked({"roof_load": roof_load})
    places = None if supports is None else read_places(supports, unit)

    def one(path: Path) -> "Prepared":
        made = finish(read_frame(path, unit=unit, up=up, supports=places, roof_load=roof_load))
        for note in made.notes:
            notes.warning("%s: %s", path.name, note)
        draft = Draft(path.stem, origin=Origin(source=path.name), named_by="file")
        return prepare(study, with_made(study, draft, made))

    return store(study, parallel_map(one, paths, "Adding frames"))


def is_frame(design: "Design") -> bool:
    """Whether `export_frame` can export the design: it was generated as a frame, or added as one."""
    return design.origin.generator == "frames" or any(name.endswith(".forces.glb") for name in design.files)


def structure_of(study: "Study", design: "Design") -> "Structure":
    """A frame's joints, bars, tubes and forces, as they were when it was added to the study."""
    from parti.frames.own import structure_from_data
    from parti.frames.truss_json import read_json

    stored = [name for name in design.files if name.endswith(".json")]
    if not (is_frame(design) and stored):
        raise PartiError(f"'{design.name}' is not a frame. Add frames with `parti frames add`.")
    return structure_from_data(read_json(study.path(stored[0])), design.name)


def export_frame(study: "Study", design: "Design", suffix: str, view: str = "plain") -> bytes:
    """A frame as a 3D model, a picture, the solver's JSON, or a cut list (.csv, .xlsx)."""
    from parti.frames.exports import export_structure

    return export_structure(structure_of(study, design), suffix.lower(), view)
