"""Files in by dropping them, and files out."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

import anyio
from fastapi import APIRouter, Body, HTTPException, Request, Response
from fastapi.responses import FileResponse

from parti.errors import PartiError
from parti.formats.archives import place_inside
from parti.studio.context import TheStudio, TheStudy, attachment, json
from parti.study.records import LIKING
from parti.study.store import Study
from parti.workflows.adding.dropped import add_dropped
from parti.workflows.adding.folders import Subfolders
from parti.workflows.designs import file_name
from parti.workflows.drafts import Added
from parti.workflows.export import export, ranking_table
from parti.workflows.frames import add_frames, frame_setting
from parti.workflows.pages.report import report_page
from parti.workflows.paper_study import scores_workbook
from parti.workflows.ranking import Method, standing
from parti.workflows.vote_files import picks_log

router = APIRouter()
_SPARE_DISK = 200_000_000  # left free, so that picks can still be saved
_DROPPED = "what was dropped"  # messages call the folder by this name


@router.put("/uploads/{batch}")
async def upload(request: Request, study: TheStudy, batch: UUID, path: str) -> None:
    """Take one file of a batch, at its path within what was dropped."""
    try:
        target = place_inside(_batch_folder(study, batch) / _DROPPED, path)
    except ValueError as error:
        raise PartiError(f"{path} was left out: {error}.") from error
    room = shutil.disk_usage(study.folder).free - _SPARE_DISK
    try:
        async with await anyio.open_file(target, "wb") as file:
            async for chunk in request.stream():
                if (room := room - len(chunk)) < 0:
                    raise HTTPException(413, f"There is not enough room on the disk for {path}.")
                await file.write(chunk)
    except BaseException:
        target.unlink(missing_ok=True)
        raise


@router.post("/uploads/{batch}/add")
def add(
    studio: TheStudio, batch: UUID, subfolders: Annotated[Subfolders, Body(embed=True)] = "auto"
) -> Response:
    """Start adding a batch as designs, picks or ratings."""

    def work() -> Added:
        with _uploaded(studio.study, batch) as folder:
            return add_dropped(studio.study, folder, subfolders)

    return json(studio.start_adding("Adding", work))


@router.post("/uploads/{batch}/frames")
def add_own_frames(studio: TheStudio, batch: UUID) -> Response:
    """Start adding a batch as the user's own space frames."""

    def work() -> Added:
        with _uploaded(studio.study, batch) as folder:
            return add_frames(studio.study, sorted(folder.iterdir()))

    return json(studio.start_adding("Adding frames", work))


@router.post("/uploads/{batch}/site")
def site(study: TheStudy, batch: UUID) -> Response:
    """The setting for frames on the plan in `outline/` and the columns in `columns/`."""
    with _uploaded(study, batch) as folder:
        outline, columns = (next(folder.glob(f"{part}/*"), None) for part in ("outline", "columns"))
        return json(frame_setting({}, outline, columns))


@router.post("/uploads/{batch}/building")
def building(
    study: TheStudy,
    batch: UUID,
    kind: Annotated[Literal["footprint", "massing"], Body()],
    unit: Annotated[Literal["m", "cm", "mm", "ft", "in"] | None, Body()] = None,
) -> Response:
    """The setting for buildings on an uploaded plan outline, or inside a massing model."""
    from parti.workflows.buildings import Reading
    from parti.workflows.buildings_generate import building_setting

    with _uploaded(study, batch) as folder:
        return json(building_setting({}, reading=Reading(unit=unit), **{kind: next(folder.iterdir())}))


@router.get("/export/{kind}")
def export_file(
    study: TheStudy,
    kind: Literal["report", "ranking", "picks", "scores"],
    criterion: str = LIKING,
    juror: str = "",
    method: Method = "default",
) -> Response:
    """One of the files that are quick to make."""
    match kind:
        case "report":
            data, suffix = report_page(study, criterion, juror), ".html"
        case "ranking":
            data, suffix = ranking_table(standing(study, criterion, juror, method), ".xlsx"), ".xlsx"
        case "picks":
            data, suffix = picks_log(study), ".csv"
        case "scores":
            data, suffix = scores_workbook(study), ".xlsx"
    return attachment(data, file_name(f"{study.name} {kind}", suffix))


@router.post("/archive")
def start_archive(studio: TheStudio, criterion: Annotated[str, Body(embed=True)] = LIKING) -> Response:
    """Start exporting a Design Explorer folder as a zip."""
    study = studio.study

    def work(_: object) -> object:
        with tempfile.TemporaryDirectory(dir=study.cache) as scratch:
            folder = export(study, Path(scratch) / "export", criterion)
            Path(shutil.make_archive(str(folder), "zip", folder)).replace(study.cache / "export.zip")
        return {"download": "/api/archive"}

    return json(studio.jobs.start("Exporting", work))


@router.get("/archive")
def archive(study: TheStudy) -> FileResponse:
    """The zip that was last exported."""
    if not (path := study.cache / "export.zip").is_file():
        raise HTTPException(404, "Nothing has been exported yet.")
    return FileResponse(path, filename=file_name(study.name, ".zip"))


def _batch_folder(study: Study, batch: UUID) -> Path:
    return study.cache / f"upload-{batch.hex}"


@contextmanager
def _uploaded(study: Study, batch: UUID) -> Iterator[Path]:
    if not _batch_folder(study, batch).is_dir():
        raise PartiError("No files arrived.")
    try:
        yield _batch_folder(study, batch) / _DROPPED
    finally:
        shutil.rmtree(_batch_folder(study, batch), ignore_errors=True)
