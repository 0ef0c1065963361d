"""A building's storeys, and new buildings from those in the study."""

from typing import Annotated

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, Field, FiniteFloat

from parti.studio.context import TheStudio, TheStudy, json
from parti.workflows.buildings_storeys import storey_plan, storeys_of

router = APIRouter(prefix="/buildings")


class Edit(BaseModel):
    """How many buildings to make from one."""

    count: int = 4
    seed: int = Field(0, ge=0, lt=2**53)


class Variation(Edit):
    """How far they stray from it."""

    strength: FiniteFloat = 0.5


class Blend(Edit):
    """The id of the building at the other end."""

    other: int


class Part(Edit):
    """The box to make afresh: its lowest corner, then its highest, in the volume's metres."""

    box: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


@router.post("/site")
def site(setting: Annotated[str, Body(embed=True)]) -> Response:
    """The parameters that a setting decides, and the side in metres above which a building is an assembly."""
    from parti.buildings.generator import decided_by
    from parti.buildings.parameters import ONE_TILE
    from parti.buildings.site import site_of

    return json({"decided": list(decided_by(site_of(setting))), "tile": ONE_TILE})


@router.get("/{design_id}/storeys")
def storeys(study: TheStudy, design_id: int) -> Response:
    """Their heights, and where the building lies on their plans."""
    return json(storeys_of(study, study.designs.get(design_id)))


@router.get("/{design_id}/storeys/{storey}")
def plan(study: TheStudy, design_id: int, storey: int) -> Response:
    """One storey's plan."""
    return Response(storey_plan(study, study.designs.get(design_id), storey), media_type="image/png")


@router.post("/{design_id}/vary")
def vary(studio: TheStudio, design_id: int, edit: Variation) -> Response:
    """Start adding variations."""
    from parti.workflows.buildings_edit import vary_building

    study, name = studio.study, studio.study.designs.get(design_id).name
    return json(studio.start_adding("Varying", lambda: vary_building(study, name, **edit.model_dump())))


@router.post("/{design_id}/blend")
def blend(studio: TheStudio, design_id: int, edit: Blend) -> Response:
    """Start adding the steps from this building to another."""
    from parti.workflows.buildings_edit import blend_buildings

    study = studio.study
    first, second = (study.designs.get(id_).name for id_ in (design_id, edit.other))
    return json(
        studio.start_adding("Blending", lambda: blend_buildings(study, first, second, edit.count, edit.seed))
    )


@router.post("/{design_id}/regenerate")
def regenerate(studio: TheStudio, design_id: int, edit: Part) -> Response:
    """Start adding buildings that differ from this one only inside a box."""
    from parti.workflows.buildings_edit import regenerate_box

    study, name = studio.study, studio.study.designs.get(design_id).name
    return json(
        studio.start_adding(
            "Regenerating", lambda: regenerate_box(study, name, edit.box, edit.count, edit.seed)
        )
    )
