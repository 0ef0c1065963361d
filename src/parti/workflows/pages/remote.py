"""One HTML file of ballots for a juror who cannot reach the studio. They send back a picks file."""

import math

import numpy as np

from parti.errors import PartiError
from parti.study.records import LIKING, Ballot
from parti.study.store import Study, content_digest
from parti.taste.ballots import balanced_ballots
from parti.workflows import rounds
from parti.workflows.designs import file_name
from parti.workflows.features import features_of
from parti.workflows.pages import embedded_pictures, fill
from parti.workflows.picking import card_values, eligible

MAX_BALLOTS = 500
_FEW_PICTURES = 150  # up to here they can be large and the file still small enough to send


def ballots_page(
    study: Study, juror: str, criterion: str = LIKING, *, count: int = 30, size: int = 6
) -> bytes:
    """The juror's remaining ballots in the open rounds, or else `count` balanced ones, all anonymous."""
    juror = study.jury.add_juror(juror)
    if open_rounds := [round_ for round_ in study.jury.rounds() if not round_.closed]:
        ballots = [
            Ballot(juror, round_.criterion, shown, round=round_.id)
            for round_ in open_rounds
            for shown in rounds.remaining_ballots(study, round_, juror)
        ]
        if not ballots:
            raise PartiError(f"{juror} has answered every ballot of the open rounds.")
    else:
        ballots = _balanced(study, juror, study.jury.criterion(criterion), count, size)
    ids = list(dict.fromkeys(id_ for ballot in ballots for id_ in ballot.shown))
    codes = dict(zip(ids, study.jury.codes(ids), strict=True))
    designs = [study.designs.get(id_) for id_ in ids]
    stored = [picture for design in designs for picture in design.pictures]
    pictures = embedded_pictures(study, stored, 1280 if len(stored) <= _FEW_PICTURES else 640)
    cards = {
        codes[design.id]: {
            "pictures": [pictures[picture] for picture in design.pictures if picture in pictures],
            "values": card_values(design),
        }
        for design in designs
    }
    questions = study.jury.criteria()
    listed = [
        {
            "criterion": b.criterion,
            "question": questions[b.criterion],
            "round": b.round,
            "shown": [codes[i] for i in b.shown],
        }
        for b in ballots
    ]
    key = content_digest(f"{juror}{listed}".encode())
    content = {
        "juror": juror,
        "file": file_name(f"picks-{juror}", ".csv"),
        "key": key,
        "ballots": listed,
        "cards": cards,
    }
    return fill("ballots.html", juror=juror, content=content)


def _balanced(study: Study, juror: str, criterion: str, count: int, size: int) -> list[Ballot]:
    rounds.check_size(size)
    if not 1 <= count <= MAX_BALLOTS:
        raise PartiError(f"A file holds 1 to {MAX_BALLOTS} ballots, not {count}.")
    features = features_of(study)
    rng = np.random.default_rng(
        [int(content_digest(juror.encode()), 16), len(study.votes.picks(criterion, juror))]
    )
    rows = rng.permutation(np.flatnonzero(eligible(study, features, juror)))[: count * size]
    size = min(size, len(rows))
    plan = balanced_ballots(len(rows), size, 2 * math.ceil(count * size / len(rows) / 2), rng)[:count]
    return [
        Ballot(juror, criterion, tuple(features.designs[rows[place]].id for place in places))
        for places in plan
    ]
