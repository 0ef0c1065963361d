"""Listing, downloading and removing designs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pathvalidate import sanitize_filename

from parti.errors import PartiError
from parti.study.generator import Parameters, Value
from parti.study.records import Design, Mark, Origin
from parti.study.store import Study, stored_suffix
from parti.workflows.buildings_storeys import is_building, volume_path
from parti.workflows.frames import export_frame, is_frame
from parti.workflows.generators import GENERATORS, generator_named


@dataclass(frozen=True, slots=True)
class Listed:
    """A design with absolute paths. `picture` is the first of `pictures`."""

    name: str
    picture: Path | None
    files: list[Path]
    parameters: Parameters
    measures: dict[str, Value]
    pictures: list[Path]
    origin: Origin
    mark: Mark | None


def list_designs(study: Study) -> list[Listed]:
    """Every design, in the order added."""
    marks = study.designs.marks()
    listed = []
    for design in study.designs.all():
        pictures, files = list(map(study.path, design.pictures)), list(map(study.path, design.files))
        cover = pictures[0] if pictures else None
        details = (design.parameters, design.measures, pictures, design.origin, marks.get(design.id))
        listed.append(Listed(design.name, cover, files, *details))
    return listed


def file_name(name: str, suffix: str) -> str:
    """A user's text as a file name that is safe on every system."""
    return (sanitize_filename(name, "_", max_len=150).strip(". ") or "design") + suffix


def download_suffixes(design: Design) -> list[str]:
    """The kinds of file that `download` can give: those stored, then those its generator writes."""
    suffixes = [stored_suffix(stored) for stored in design.files] + ([".glb"] if design.model else [])
    if design.origin.generator in GENERATORS:
        suffixes += generator_named(design.origin.generator).export_suffixes
    elif is_frame(design):
        suffixes += generator_named("frames").export_suffixes
    elif is_building(design):
        suffixes += generator_named("buildings").export_suffixes
    return list(dict.fromkeys(suffixes))


def download(study: Study, design: Design, suffix: str) -> bytes:
    """A design as a file of one kind."""
    suffixes = download_suffixes(design)
    if suffix not in suffixes:
        raise PartiError(f"'{design.name}' has no {suffix} file. It has: {', '.join(suffixes) or 'none'}.")
    for stored in [*design.files, *filter(None, [design.model]), *design.pictures[:1]]:
        if stored_suffix(stored) == suffix:
            return study.path(stored).read_bytes()
    if is_frame(design):
        return export_frame(study, design, suffix)
    if is_building(design):  # not generated again, since the model may have changed
        from parti.buildings.files import file_bytes
        from parti.buildings.storage import read_volume

        return file_bytes(read_volume(volume_path(study, design)), suffix)
    origin = design.origin
    return generator_named(origin.generator).export(design.parameters, origin.seed, origin.setting, suffix)


def remove(study: Study, design_ids: Sequence[int]) -> None:
    """Delete designs and their files. One that has votes or is in a round is refused, and none is deleted."""
    with study.transaction():
        judged = {id_ for pick in study.votes.picks() for id_ in pick.shown} | study.votes.rated()
        judged.update(id_ for round_ in study.jury.rounds() for id_ in round_.designs)
        doomed = [study.designs.get(id_) for id_ in dict.fromkeys(design_ids)]
        for design in doomed:
            if design.id in judged:
                raise PartiError(
                    f"'{design.name}' has been put to the jury, so it stays. Dismiss it instead."
                )
        for design in doomed:
            study.designs.remove(design.id)
    kept = {stored for design in study.designs.all() for stored in design.stored}
    for stored in {stored for design in doomed for stored in design.stored} - kept:
        study.path(stored).unlink(missing_ok=True)
