"""One design: its details, pictures, model and downloads."""

from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Response
from fastapi.responses import FileResponse

from parti.studio.context import TheStudy, attachment, json
from parti.study.records import LIKING, Mark
from parti.study.store import stored_suffix
from parti.workflows import designs
from parti.workflows.buildings_storeys import is_building
from parti.workflows.features import features_of
from parti.workflows.images_analysis import ANALYSES, analysis_picture
from parti.workflows.thumbnails import thumbnail

router = APIRouter()
_NEIGHBOURS = 8
_FOR_EVER = {"Cache-Control": "private, max-age=31536000, immutable"}  # the name is made from the content


@router.get("/designs/{design_id}")
def details(study: TheStudy, design_id: int, criterion: str = LIKING) -> Response:
    """Everything about a design but its score, which is in the survey."""
    design, features = study.designs.get(design_id), features_of(study)
    rows = features.space(criterion).neighbours(features.row_of[design_id], _NEIGHBOURS)
    models = {
        stored_suffix(file)[1:-4]: file for file in design.files if stored_suffix(file)[1:].endswith(".glb")
    }
    return json(
        {
            "design": design,
            "values": {
                "parameters": features.as_columns(design.parameters, design.origin.generator),
                "measures": design.measures,
            },
            "models": {"model": design.model} | models if design.model else {},
            "building": is_building(design),
            "neighbours": [features.designs[row].id for row in rows],
            "downloads": designs.download_suffixes(design),
            "analyses": ANALYSES if design.pictures else (),
        }
    )


@router.post("/designs/{design_id}/mark")
def mark(study: TheStudy, design_id: int, mark: Annotated[Mark | None, Body(embed=True)] = None) -> None:
    """Make a design a favourite, dismiss it, or clear its mark."""
    study.designs.mark(design_id, mark)


@router.post("/designs/{design_id}/remove")
def remove(study: TheStudy, design_id: int) -> None:
    """Delete a design that nobody has judged."""
    designs.remove(study, [design_id])


@router.get("/designs/{design_id}/download")
def download(study: TheStudy, design_id: int, suffix: str) -> Response:
    """The design as a file of one kind."""
    design = study.designs.get(design_id)
    return attachment(designs.download(study, design, suffix), designs.file_name(design.name, suffix))


@router.get("/designs/{design_id}/analysis/{kind}")
def analysis(study: TheStudy, design_id: int, kind: str) -> Response:
    """A picture of how the design's first picture was measured."""
    for picture in study.designs.get(design_id).pictures[:1]:
        return Response(analysis_picture(study.path(picture), kind), media_type="image/png")
    raise HTTPException(404, "The design has no picture.")


@router.get("/pictures/{stored:path}")
def picture(study: TheStudy, stored: str, size: int = 640) -> FileResponse:
    """A stored picture, always written afresh as a JPEG."""
    return FileResponse(thumbnail(study, stored, size), media_type="image/jpeg", headers=_FOR_EVER)


@router.get("/models/{stored:path}")
def model(study: TheStudy, stored: str) -> FileResponse:
    """A stored GLB."""
    if not stored.endswith(".glb") or not study.path(stored).is_file():
        raise HTTPException(404, "The model's file is missing from the study.")
    return FileResponse(study.path(stored), media_type="model/gltf-binary", headers=_FOR_EVER)
