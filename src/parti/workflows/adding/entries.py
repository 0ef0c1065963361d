"""An entry is what the user gave for one design. Here it is read and turned into a draft."""

import errno
import hashlib
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.formats.boards import read_pages
from parti.formats.pictures import PICTURE_SUFFIXES, encode, read_picture, web_suffix
from parti.geometry.read import MODEL_SUFFIXES, REFUSED
from parti.study.generator import Made
from parti.study.records import Draft
from parti.study.store import Study, content_digest
from parti.workflows.buildings import VOLUME_SUFFIXES, building_design
from parti.workflows.drafts import Prepared, new_quick_measures, prepare, with_made

Kind = Literal["picture", "board", "model", "volume"]
_Measured = dict[str, dict[str, float] | None]
MAX_FILE_BYTES = 4_000_000_000
_LARGEST_SIDE = 8192  # of the copy that is shown when the original cannot be; the original is kept too
_PHOTO_SUFFIXES = frozenset({".jpg", ".jpeg", ".jfif", ".heic", ".heif", ".avif"})


@dataclass(frozen=True, slots=True)
class Entry:
    """A draft, and the files on the user's disk that are still to be read into it."""

    draft: Draft
    paths: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class ModelReading:
    """Overrides for 3D files that do not say, or say wrongly, what their unit and up axis are."""

    unit: str | None = None
    up: str | None = None
    keep_surroundings: bool = False


def kind_of(path: Path) -> Kind | None:
    """What a file holds, by its suffix. None for files that are no part of a design."""
    suffix = path.suffix.lower()
    if suffix in PICTURE_SUFFIXES:
        return "picture"
    if suffix == ".pdf":
        return "board"
    if suffix in VOLUME_SUFFIXES:
        return "volume"
    return "model" if suffix in MODEL_SUFFIXES or suffix in REFUSED else None


def read_entry(study: Study, known: dict[str, int], reading: ModelReading, entry: Entry) -> Prepared:
    """Read an entry's files into the study's folder. A bad file is left out and named."""
    draft, problems = entry.draft, []
    measured: _Measured = {}
    paths = sorted(entry.paths, key=lambda path: kind_of(path) not in ("picture", "board"))
    if any(kind_of(path) != "picture" for path in paths):  # slow to read, so worth recognising
        draft = replace(draft, recipe=_recipe(draft, paths, reading))
        if draft.recipe in known:
            design = study.designs.get(known[draft.recipe])
            if all(study.path(stored).is_file() for stored in design.stored):
                return Prepared(replace(draft, pictures=design.pictures, files=design.files))
    for path in paths:
        try:
            draft = _with_file(study, draft, path, reading, measured)
        except PartiError as error:
            problems.append(error)
        except OSError as error:  # locked, or still in the cloud
            if error.errno == errno.ENOSPC:
                raise
            problems.append(PartiError(f"{path.name} cannot be added: {error.strerror or error}."))
    if problems:
        draft = replace(draft, recipe="")
        if not (draft.pictures or draft.files or draft.parameters or draft.measures):
            raise PartiError(" ".join(map(str, problems)))
    if draft.pictures and draft.pictures[0] in measured:
        return Prepared(draft, measured[draft.pictures[0]], tuple(problems))
    return replace(prepare(study, draft), problems=tuple(problems))


def _recipe(draft: Draft, paths: list[Path], reading: ModelReading) -> str:
    said = [draft.name, str(draft.parameters), str(draft.measures), str(reading)]
    for path in paths:
        try:
            with path.open("rb") as file:
                said.append(hashlib.file_digest(file, "sha256").hexdigest())
        except OSError:
            return ""
    return content_digest("\n".join(said).encode(errors="replace"))


def _with_file(study: Study, draft: Draft, path: Path, reading: ModelReading, measured: _Measured) -> Draft:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise PartiError(f"{path.name} is over the limit of {MAX_FILE_BYTES / 1e9:g} GB for one file.")
    match kind_of(path):
        case "picture":
            return _with_picture(study, draft, path, measured)
        case "board":
            pages = [study.put(encode(page, "jpeg", 90), ".jpg") for page in read_pages(path)]
            return _with_original(study, replace(draft, pictures=draft.pictures + pages), path)
        case "model" | "volume":
            return _with_model(study, draft, path, reading)
        case None:
            raise PartiError(f"{path.name} is not a picture, a PDF or a 3D model of a kind that Parti reads.")


def _with_original(study: Study, draft: Draft, path: Path) -> Draft:
    return replace(draft, files=[*draft.files, study.put(path.read_bytes(), path.suffix)])


def _with_picture(study: Study, draft: Draft, path: Path, measured: _Measured) -> Draft:
    if suffix := web_suffix(path):
        data = path.read_bytes()
    else:
        picture = read_picture(path, _LARGEST_SIDE)
        photograph = path.suffix.lower() in _PHOTO_SUFFIXES and picture.mode == "RGB"
        data, suffix = (
            (encode(picture, "jpeg", 95), ".jpg") if photograph else (encode(picture, "png"), ".png")
        )
        draft = _with_original(study, draft, path)
    shown = study.put(data, suffix)
    try:  # measuring is also the proof that the picture is whole
        measured[shown] = new_quick_measures(study, shown, path.name)
    except PartiError:
        study.path(shown).unlink(missing_ok=True)
        raise
    return replace(draft, pictures=[*draft.pictures, shown])


def _with_model(study: Study, draft: Draft, path: Path, reading: ModelReading) -> Draft:
    from parti.geometry.read import read_scene
    from parti.geometry.write import write_scene
    from parti.render.picture import render
    from parti.render.style import BUILDING

    scene = None if kind_of(path) == "volume" else read_scene(path, **asdict(reading))
    in_table = draft.named_by != "file" and bool(draft.parameters or draft.measures)
    for note in scene.notes if scene and not in_table else ():
        notes.info("%s: %s", path.name, note)
    # A table's rows are compared by the table's own pictures and numbers, so nothing is added to those.
    made = None if scene and in_table else building_design(path, scene)
    if made is None:
        made = Made([] if draft.pictures or scene is None else [render(scene, style=BUILDING)], {}, {})
    draft = with_made(study, _with_original(study, draft, path), made)
    if scene is None or draft.model:
        return draft
    return replace(draft, model=study.put(write_scene(scene, ".glb"), ".glb"))
