"""Sliders with a live model, new designs, and suggestions."""

import numpy as np
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from parti.errors import PartiError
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
    view: str = ""  # one of the generator's views or export suffixes; by default its first view
    count: int = 24
    criterion: str = LIKING
    juror: str = ""

    def drawn(self, name: str) -> bytes:
        """The view as a GLB, or the export."""
        maker = generator_named(name)
        if self.view in maker.export_suffixes:
            return maker.export(self.parameters, self.seed, self.setting, self.view)
        if (view := self.view or maker.views[0]) not in maker.views:
            raise PartiError(f"{name.capitalize()} have no view '{view}'.")
        scene = maker.scene(self.parameters, self.seed, self.setting, view)
        return write_scene(scene, ".glb")


class Wish(BaseModel):
    """What to suggest."""

    count: int = 6
    criterion: str = LIKING
    juror: str = ""
    limits: list[str] = []
    like: str | None = None
    generator: str | None = None
    surprise: float = 0.2
    seed: int = Field(0, ge=0)


@router.get("/generators")
def generators(study: TheStudy) -> Response:
    """Their names, and the one that the study used last. None is imported."""
    used = (design.origin.generator for design in reversed(study.designs.all()))
    return json({"names": list(GENERATORS), "latest": next(filter(GENERATORS.__contains__, used), None)})


@router.get("/generators/{name}")
def generator(name: str) -> Response:
    """What the Generate screen needs to know of it."""
    found = generator_named(name)
    return json({key: getattr(found, key) for key in ("parameters", "measures", "views", "export_suffixes")})


@router.post("/generators/{name}/sample")
def sample(name: str, sketch: Sketch) -> Response:
    """Random parameters that keep those given."""
    return json(
        generator_named(name).sample(np.random.default_rng(sketch.seed), sketch.parameters, sketch.setting)
    )


@router.post("/generators/{name}/model")
def model(name: str, sketch: Sketch) -> Response:
    """The GLB of a view that takes no time."""
    return Response(sketch.drawn(name), media_type="application/octet-stream")


@router.post("/generators/{name}/drawing")
async def drawing(request: Request, studio: TheStudio, name: str, sketch: Sketch) -> Response:
    """A view or file that takes seconds. Its progress is in the state, and giving up the request stops it."""
    drawn = await studio.sketches.draw(request, lambda: sketch.drawn(name))
    return Response(drawn, media_type="application/octet-stream")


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
