"""Ballots. Jurors' links reach these routes, so they name no design and show only the juror's own ballots."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response

from parti.studio.context import TheStudy, json
from parti.study.records import LIKING, Ballot, Design
from parti.study.store import Study
from parti.workflows import picking, rounds
from parti.workflows.picking import Mode
from parti.workflows.thumbnails import thumbnail

router = APIRouter()


async def _juror(request: Request) -> str:
    return str(request.state.juror)


Juror = Annotated[str, Depends(_juror)]


@router.post("/next")
def next_ballot(
    study: TheStudy,
    juror: Juror,
    criterion: Annotated[str, Body()] = LIKING,
    mode: Annotated[Mode, Body()] = "learn",
    size: Annotated[int, Body()] = 6,
) -> Response:
    """The ballot to answer now."""
    return _shown(study, juror, picking.next_ballot(study, juror, criterion, mode=mode, size=size))


@router.post("/undo")
def undo(study: TheStudy, juror: Juror) -> Response:
    """Take back the last pick, and show its ballot again."""
    return _shown(study, juror, picking.undo(study, juror))


@router.post("/{ballot_id}/answer")
def answer(
    study: TheStudy, juror: Juror, ballot_id: int, places: Annotated[list[int], Body(embed=True)]
) -> None:
    """Pick the designs at these places, or none."""
    ballot = picking.own_ballot(study, juror, ballot_id)
    picking.answer(study, juror, ballot_id, [_design_at(study, ballot, place).id for place in places])


@router.post("/{ballot_id}/{place}/aside")
def stand_aside(study: TheStudy, juror: Juror, ballot_id: int, place: int) -> None:
    """Stand aside from the entry at this place."""
    picking.stand_aside(
        study, juror, _design_at(study, picking.own_ballot(study, juror, ballot_id), place).id
    )


@router.get("/{ballot_id}/{place}/{page}")
def picture(
    study: TheStudy, juror: Juror, ballot_id: int, place: int, page: int, size: int = 1280
) -> Response:
    """One picture of the design at this place."""
    pictures = _design_at(study, picking.own_ballot(study, juror, ballot_id), place).pictures
    if not 0 <= page < len(pictures):
        raise HTTPException(404)
    return Response(thumbnail(study, pictures[page], size).read_bytes(), media_type="image/jpeg")


def _design_at(study: Study, ballot: Ballot, place: int) -> Design:
    if not 0 <= place < len(ballot.shown):
        raise HTTPException(404, "The ballot has no such place.")
    return study.designs.get(ballot.shown[place])


def _shown(study: Study, juror: str, ballot: Ballot | None) -> Response:
    if ballot is None:
        return json({"juror": juror, "id": None})
    if ballot.round is None:
        answered, left = len(study.votes.picks(ballot.criterion, ballot.juror)), None
    else:
        progress = rounds.progress(study, study.jury.round(ballot.round), ballot.juror)
        answered, left = progress.answered, progress.left
    designs = [study.designs.get(design_id) for design_id in ballot.shown]
    criteria = study.jury.criteria()
    return json(
        {
            "id": ballot.id,
            "juror": ballot.juror,
            "criterion": ballot.criterion,
            "question": criteria[ballot.criterion],
            "criteria": list(criteria),
            "round": ballot.round,
            "answered": answered,
            "left": left,
            "cards": [
                {"pages": len(design.pictures), "values": picking.card_values(design)} for design in designs
            ],
        }
    )
