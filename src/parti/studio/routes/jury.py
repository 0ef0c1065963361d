"""Criteria, jurors and their links, and rounds."""

from typing import Annotated

import segno
from fastapi import APIRouter, Body, Response

from parti.studio.context import TheStudio, TheStudy, attachment, json
from parti.study.records import LIKING
from parti.workflows import rounds
from parti.workflows.designs import file_name
from parti.workflows.pages.remote import ballots_page
from parti.workflows.paper_study import start_questionnaire
from parti.workflows.picking import stand_aside

router = APIRouter()
Text = Annotated[str, Body(embed=True, max_length=300)]
Count = Annotated[int, Body(embed=True)]


@router.get("/jury")
def jury(studio: TheStudio) -> Response:
    """The jurors with their links, and the rounds with each juror's progress."""
    study = studio.study
    names, aside = study.jury.jurors(), study.jury.recusals()
    jurors = []
    for name in names:
        link = studio.shared_at and f"{studio.shared_at}/{study.jury.token(name)}/"
        jurors.append(
            {
                "name": name,
                "picks": len(study.votes.picks(juror=name)),
                "link": link,
                "code": link and segno.make(link).svg_data_uri(scale=6, light="#fff"),
                "aside": [
                    {"id": id_, "name": study.designs.get(id_).name} for id_ in sorted(aside.get(name, ()))
                ],
            }
        )
    held = [
        {"round": round_, "progress": [rounds.progress(study, round_, name) for name in names]}
        for round_ in study.jury.rounds()
    ]
    return json({"shared": bool(studio.shared_at), "jurors": jurors, "rounds": held})


@router.post("/criteria")
def add_criterion(study: TheStudy, name: Text, question: Text = "") -> str:
    """Add a criterion, or reword its question."""
    return study.jury.add_criterion(name, question)


@router.post("/jurors")
def add_juror(study: TheStudy, name: Text) -> str:
    """Add a juror."""
    return study.jury.add_juror(name)


@router.post("/jurors/renew")
def renew_link(study: TheStudy, name: Text) -> None:
    """Shut a juror's link and make a new one."""
    study.jury.token(name, renew=True)


@router.post("/jurors/aside")
def set_aside(study: TheStudy, name: Text, design: Count, aside: Annotated[bool, Body()] = True) -> None:
    """Record or lift a juror's standing aside."""
    stand_aside(study, name, design, aside)


@router.get("/jurors/ballots")
def remote_ballots(study: TheStudy, name: str, criterion: str = LIKING) -> Response:
    """One page of ballots to send to a juror."""
    page = ballots_page(study, study.jury.juror(name), criterion)
    return attachment(page, file_name(f"ballots {name}", ".html"))


@router.post("/rounds")
def open_round(study: TheStudy, criterion: Text = LIKING, size: Count = 6, showings: Count = 3) -> Response:
    """Open a round over every design that is not dismissed."""
    return json(rounds.open_round(study, criterion, size=size, showings=showings))


@router.get("/rounds/{round_id}")
def results(study: TheStudy, round_id: int) -> Response:
    """A round's ranking."""
    return json(rounds.results(study, round_id))


@router.post("/rounds/{round_id}/shortlist")
def shortlist(study: TheStudy, round_id: int, count: Count) -> Response:
    """Close a round, and open the next with its best entries."""
    return json(rounds.shortlist(study, round_id, count))


@router.post("/rounds/{round_id}/close")
def close_round(study: TheStudy, round_id: int) -> None:
    """Take no more picks in a round."""
    study.jury.close_round(round_id)


@router.post("/questionnaire")
def questionnaire(studio: TheStudio) -> Response:
    """Start making the space frames paper's forms and ballots."""

    def work(_: object) -> None:
        start_questionnaire(studio.study)
        studio.start_measuring()

    return json(studio.jobs.start("Making the paper's 130 forms", work))
