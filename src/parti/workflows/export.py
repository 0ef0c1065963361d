"""A study as a folder that Design Explorer opens and `parti add` reads back."""

import re
import shutil
from collections.abc import Sequence
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path

import numpy as np
import orjson

from parti.compute.atomic import write_atomically
from parti.compute.parallel import parallel_map
from parti.compute.progress import notes
from parti.errors import PartiError
from parti.formats.tables import write_table
from parti.study.generator import Value
from parti.study.records import LIKING, Design
from parti.study.store import Study, stored_suffix
from parti.workflows.designs import file_name
from parti.workflows.manifest import MANIFEST_NAME, Manifest
from parti.workflows.ranking import Standing, standing
from parti.workflows.vote_files import picks_log, ratings_log

_STARS = 5


def export(study: Study, folder: str | PathLike[str], criterion: str = LIKING) -> Path:
    """Write `data.csv` with the pictures and models beside it, and the votes and ranking in `jury/`.

    The folder must be empty, new, or an earlier export. Design Explorer's stars follow `criterion`.
    """
    folder = Path(folder).expanduser()
    if folder.is_file() or (
        folder.is_dir() and any(folder.iterdir()) and not (folder / MANIFEST_NAME).is_file()
    ):
        raise PartiError(f"{folder} is not empty. Export to a new folder, so that nothing is overwritten.")
    ranking = standing(study, criterion)
    designs = ranking.features.designs
    if not designs:
        raise PartiError("The study has no designs to export.")
    manifest = Manifest(folder, {})
    write_atomically(folder / MANIFEST_NAME, manifest.to_bytes())  # so that a stopped export can be run again
    work = [(design, stem) for design, stem in zip(designs, _stems(designs), strict=True) if design.stored]
    written: dict[int, dict[str, str]] = {}
    for (design, _), names in zip(
        work, parallel_map(partial(_copy, study, folder), work, "Exporting"), strict=True
    ):
        if isinstance(names, PartiError):
            raise names
        written[design.id] = names
        manifest.record(design, names)
    write_atomically(folder / "data.csv", _table(study, ranking, written))
    write_atomically(folder / MANIFEST_NAME, manifest.to_bytes())
    settings = {"studyInfo": {"name": study.name, "date": ""}, "dimScales": {}, "dimTicks": {}, "dimMark": {}}
    write_atomically(folder / "settings.json", orjson.dumps(settings))
    if ranking.shown.any():
        write_atomically(folder / "jury" / "ranking.csv", ranking_table(ranking))
    if study.votes.picks():
        write_atomically(folder / "jury" / "picks.csv", picks_log(study))
    if study.votes.ratings():
        write_atomically(folder / "jury" / "ratings.csv", ratings_log(study))
    return folder


def ranking_table(ranking: Standing, suffix: str = ".csv") -> bytes:
    """A ranking as a ".csv" or ".xlsx" table."""
    rows = [
        (
            place,
            ranking.features.designs[row].name,
            round(float(ranking.score[row]), 4),
            round(float(ranking.uncertainty[row]), 4),
            "judged" if ranking.shown[row] else "predicted",
            int(ranking.shown[row]),
            int(ranking.picked[row]),
        )
        for place, row in enumerate(ranking.order, 1)
    ]
    return write_table(
        ("rank", "name", "score", "uncertainty", "basis", "times shown", "times picked"), rows, suffix
    )


def _stems(designs: Sequence[Design]) -> list[str]:
    """Design Explorer pastes file names into addresses, and some disks ignore letter case."""
    taken = {"settings", "parti", "data"}
    stems = []
    for design in designs:
        stem = file_name(re.sub(r"[^\w.\-]+", "_", design.name).lstrip("-"), "")
        while stem.casefold() in taken:
            stem += f"_{design.id}"
        taken.add(stem.casefold())
        stems.append(stem)
    return stems


def _copy(study: Study, folder: Path, work: tuple[Design, str]) -> dict[str, str]:
    """Write one design's files. Returns their new names by stored path, and the Spectacles model's."""
    design, stem = work
    names: dict[str, str] = {}
    for stored in dict.fromkeys(design.stored):
        start = stem if stored in design.pictures else f"models/{stem}"
        name = start + stored_suffix(stored)
        names[stored] = f"{start}~{len(names) + 1}{stored_suffix(stored)}" if name in names.values() else name
        (folder / names[stored]).parent.mkdir(exist_ok=True)
        shutil.copyfile(study.path(stored), folder / names[stored])
    if design.model:
        from parti.geometry.write_spectacles import glb_to_spectacles

        try:
            (folder / f"{stem}.json").write_bytes(glb_to_spectacles(study.path(design.model).read_bytes()))
            names["threeD"] = f"{stem}.json"
        except PartiError as error:
            notes.warning("%s has no model in Design Explorer: %s", design.name, error)
    return names


def _table(study: Study, ranking: Standing, written: dict[int, dict[str, str]]) -> bytes:
    designs, units = ranking.features.designs, study.designs.units()
    columns: dict[str, Sequence[Value | None]] = {"name": [design.name for design in designs]}
    if any(design.origin.remark for design in designs):
        columns["Description"] = [design.origin.remark for design in designs]
    for prefix, kind in (("in:", "parameters"), ("out:", "measures")):
        rows = [getattr(design, kind) for design in designs]
        for name in dict.fromkeys(chain.from_iterable(rows)):
            columns[prefix + name] = [_with_unit(row.get(name), units.get(prefix + name, "")) for row in rows]
    for page in range(max(len(design.pictures) for design in designs)):
        columns[f"img:{page + 1}" if page else "img"] = [
            written[design.id][design.pictures[page]] if page < len(design.pictures) else ""
            for design in designs
        ]
    if any("threeD" in names for names in written.values()):
        columns["threeD"] = [written.get(design.id, {}).get("threeD") for design in designs]
    if ranking.shown.any():
        columns["Rating"] = (_STARS - np.argsort(ranking.order) * _STARS // len(designs)).tolist()
    return write_table(list(columns), zip(*columns.values(), strict=True), ".csv", for_excel=False)


def _with_unit(value: Value | None, unit: str) -> Value | None:
    return f"{str(value).removesuffix('.0')}{unit}" if unit and isinstance(value, float | int) else value
