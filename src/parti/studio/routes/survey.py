"""The study as a whole: its state, and every design's score, place and values as columns."""

from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Body, HTTPException, Response

from parti.studio.context import TheStudio, TheStudy, json
from parti.study.records import LIKING
from parti.workflows.buildings_storeys import is_building
from parti.workflows.columns import Column, Kind
from parti.workflows.explaining import driver_in_words, explain, record_in_words
from parti.workflows.features import Features, features_of
from parti.workflows.glossary import glossary
from parti.workflows.ranking import Method, pareto_front, standing

router = APIRouter()


@router.get("/state")
def state(studio: TheStudio) -> Response:
    """What the page asks for every second or so. It reads no designs, so it is always quick."""
    study = studio.study
    return json(
        {
            "name": study.name,
            "folder": str(study.folder),
            "count": study.designs.count,
            "revision": f"{study.designs.revision} {study.votes.revision}",
            "criteria": study.jury.criteria(),
            "jurors": study.jury.jurors(),
            "jobs": studio.jobs.all(),
            "sketch": studio.sketches.current,
        }
    )


@router.post("/jobs/{job_id}/stop")
def stop(studio: TheStudio, job_id: int) -> None:
    """Stop a job, keeping what it has finished."""
    studio.jobs.stop(job_id)


@router.post("/measure")
def measure(studio: TheStudio, phr2: Annotated[bool, Body(embed=True)] = False) -> Response:
    """Start computing the missing measures."""
    return json(studio.start_measuring(phr2=phr2))


@router.get("/survey")
def survey(study: TheStudy, criterion: str = LIKING, juror: str = "", method: Method = "default") -> Response:
    """One list a property, each in the order of the ranking."""
    ranking = standing(study, criterion, juror, method)
    features, order = ranking.features, ranking.order
    designs = [features.designs[row] for row in order.tolist()]
    space = features.space(study.jury.criterion(criterion))
    places = space.plan()[order].astype(float).round(4)
    meanings = glossary(study, features)
    return json(
        {
            "id": [design.id for design in designs],
            "name": [design.name for design in designs],
            "picture": [design.pictures[0] if design.pictures else "" for design in designs],
            "building": [is_building(design) for design in designs],
            "score": ranking.score[order].round(3),
            "uncertainty": ranking.uncertainty[order].round(3),
            "shown": ranking.shown[order],
            "picked": ranking.picked[order],
            "x": places[:, 0].copy(),
            "y": places[:, 1].copy(),
            "axes": space.plan_axes(),
            "generators": features.generators,
            "marks": study.designs.marks(),
            "columns": [
                vars(meanings[column.kind, column.name]) | {"kind": column.kind, "varies": column.varies}
                for column in features.columns
            ],
        }
    )


@router.get("/column")
def column(study: TheStudy, kind: Kind, name: str) -> Response:
    """One parameter or measure, by design id. In a column of words, a value is a place in `words`."""
    features = features_of(study, hurry=True)
    found = _column(features, kind, name)
    values, words = found.on_one_axis()
    return json({"id": list(features.row_of), "values": values, "words": words})


@router.get("/pareto")
def pareto(
    study: TheStudy,
    kind: Kind,
    name: str,
    less: bool,
    criterion: str = LIKING,
    juror: str = "",
    method: Method = "default",
) -> Response:
    """The ids of the designs that nothing beats on both taste and this column. The dismissed take no part."""
    ranking = standing(study, criterion, juror, method)
    features = ranking.features
    values = _column(features, kind, name).numbers * (-1 if less else 1)
    dismissed = [id_ for id_, mark in study.designs.marks().items() if mark == "dismissed"]
    values[[features.row_of[id_] for id_ in dismissed if id_ in features.row_of]] = np.nan
    return json([features.designs[row].id for row in pareto_front(ranking.score, values)])


@router.get("/explanation")
def explanation(study: TheStudy, criterion: str = LIKING, juror: str = "") -> Response:
    """The taste in words."""
    found = explain(study, criterion, juror)
    drivers: list[dict[str, Any]] = [
        vars(driver) | {"words": driver_in_words(driver)} for driver in found.drivers
    ]
    record = record_in_words(found.record, found.verdict)
    return json(
        {"sentences": found.sentences, "verdict": found.verdict, "record": record, "drivers": drivers}
    )


def _column(features: Features, kind: Kind, name: str) -> Column:
    for column in features.columns:
        if (column.kind, column.name) == (kind, name):
            return column
    raise HTTPException(404, f"The study has no column '{name}'.")
