"""Sliders with a live model, new designs, and suggestions."""

import numpy as np
from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from parti.geometry.write import write_scene
from parti.studio.context import TheStudio, TheStudy, json
from parti.study.records import LIKING, Origin
from parti.workflows.generate import Order, generate, make
from parti.workflows.generators import GENERATORS, generator_named
from parti.workflows.names import Names
from parti.workflows.suggesting import suggest, suggestions_table
from parti.workflows.suggesting.forecast import forecast

router = APIRouter()


class Sketch(BaseModel):
    """The state of the sliders."""

    parameters: dict[str, float | str] = {}
    seed: int = Field(0, ge=0, lt=2**53)
    setting: str = ""
    view: str = "plain"
    count: int = 24
    criterion: str = LIKING
    juror: str = ""


class Wish(BaseModel):
    """What to suggest."""

    count: int = 6
    criterion: str = LIKING
    juror: str = ""
    limits: list[str] = []
    like: str | None = None
    surprise: float = 0.2
    seed: int = Field(0, ge=0)


@router.get("/generators")
def generators() -> Response:
    """Each generator's parameters, measures and views."""
    every = map(generator_named, GENERATORS)
    return json(
        {
            each.name: {"parameters": each.parameters, "measures": each.measures, "views": each.views}
            for each in every
        }
    )


@router.post("/generators/{name}/sample")
def sample(name: str, sketch: Sketch) -> Response:
    """Random parameters that keep those given."""
    return json(
        generator_named(name).sample(np.random.default_rng(sketch.seed), sketch.parameters, sketch.setting)
    )


@router.post("/generators/{name}/model")
def model(name: str, sketch: Sketch) -> Response:
    """The GLB for these parameters."""
    scene = generator_named(name).scene(sketch.parameters, sketch.seed, sketch.setting, sketch.view)
    return Response(write_scene(scene, ".glb"), media_type="model/gltf-binary")


@router.post("/generators/{name}/measures")
def measures(study: TheStudy, name: str, sketch: Sketch) -> Response:
    """Their measures and predicted taste."""
    measured = generator_named(name).measure(sketch.parameters, sketch.seed, sketch.setting)
    taste = forecast(study, name, sketch.parameters, measured, sketch.criterion, sketch.juror or None)
    return json({"measures": measured, "taste": taste})


@router.post("/generators/{name}/keep")
def keep(studio: TheStudio, name: str, sketch: Sketch) -> Response:
    """Start adding this very design."""
    order = Order(sketch.parameters, Origin(name, sketch.seed, sketch.setting))
    return json(studio.start_adding("Adding the design", lambda: make(studio.study, [order])))


@router.post("/generators/{name}/generate")
def generate_many(studio: TheStudio, name: str, sketch: Sketch) -> Response:
    """Start adding random designs that keep the parameters given."""
    study, fixed = studio.study, sketch.parameters
    return json(
        studio.start_adding(
            "Generating",
            lambda: generate(study, name, sketch.count, sketch.seed, fixed=fixed, setting=sketch.setting),
        )
    )


@router.post("/suggest")
def start_suggesting(studio: TheStudio, wish: Wish) -> Response:
    """Start a search. Its result has the suggestions, the ids of those that were made, and their table."""

    def work(_: object) -> object:
        found = suggest(studio.study, **wish.model_dump())
        studio.start_measuring()
        names = Names(studio.study)
        ids = [names.id_of(each.name) for each in found if each.name]
        return {"suggestions": found, "ids": ids, "table": suggestions_table(found).decode()}

    return json(studio.jobs.start("Suggesting", work))
