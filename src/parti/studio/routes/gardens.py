"""A garden's brief: reading it, and correcting how it was read."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response

from parti.gardens.brief.record import OFF_DOMAIN, Brief
from parti.studio.context import TheStudio, json

router = APIRouter(prefix="/gardens")


@router.get("/choices")
def choices() -> Response:
    """The vocabulary's terms, by field."""
    from parti.workflows import gardens_brief

    return json(gardens_brief.choices())


@router.post("/read")
def read(studio: TheStudio, text: Annotated[str, Body(embed=True)]) -> Response:
    """How a text is understood."""
    from parti.workflows import gardens_brief

    return _reading(gardens_brief.read(text, studio.reader))


@router.post("/edit")
def edit(fields: dict[str, Any]) -> Response:
    """A reading that the user has changed, checked again."""
    from parti.workflows import gardens_brief

    return _reading(gardens_brief.edited(fields))


def _reading(brief: Brief) -> Response:
    """With its prompt and LoRA plan, and the generator's setting unless it is not about a garden."""
    from parti.workflows import gardens, gardens_brief

    setting = None if brief.category == OFF_DOMAIN else gardens.garden_setting(brief)
    return json({"reading": gardens_brief.describe(brief), "setting": setting})
