"""The space frames paper's study: its questionnaire, its scores, its networks and its parameter search."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.formats.tables import write_workbook
from parti.study.records import Origin, Round
from parti.study.store import Study
from parti.taste import paper
from parti.workflows.features import Features, features_of
from parti.workflows.generate import Order, make
from parti.workflows.learning import Votes, votes_of
from parti.workflows.rounds import open_round

CRITERIA = ("simplicity", "complexity", "practicality")


def start_questionnaire(study: Study, seed: int = 0) -> list[Round]:
    """Add the paper's 130 forms, and open its 65 ballots of six for each of its three criteria."""
    from parti.frames.paper import paper_forms

    prefix = f"form-{seed}" if seed else "form"
    orders = [
        Order(parameters, Origin("frames", seed), f"{prefix}-{number:03}")
        for number, parameters in enumerate(paper_forms(seed), 1)
    ]
    if problems := make(study, orders).problems:
        raise problems[0]
    made = study.designs.recipes()
    forms = tuple(made[order.recipe] for order in orders)
    with study.transaction():
        running = {r.criterion: r for r in study.jury.rounds() if r.designs == forms and not r.closed}
        return [
            running.get(criterion) or open_round(study, criterion, forms, seed=seed, same_for_all=True)
            for criterion in CRITERIA
        ]


def scores_workbook(study: Study) -> bytes:
    """An Excel sheet a criterion: each design's share of its showings won, for the jury and each juror."""
    features = features_of(study)
    sheets: dict[str, tuple[Sequence[str], list[list[object]]]] = {}
    for criterion, votes in _voted(study, features).items():
        _warn_of_ratings(votes, criterion)
        scores = np.round([_targets(features, votes, juror) for juror in (None, *votes.jurors)], 4).T
        rows = [[design.name, *row] for design, row in zip(features.designs, scores.tolist(), strict=True)]
        sheets[criterion] = (["name", "mean", *votes.jurors], rows)
    return write_workbook(sheets)


def paper_scores(
    features: Features, votes: Votes, criterion: str, juror: str | None
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The paper's network's score for every design, and the spread of ten trainings."""
    targets = _targets(features, votes, juror)
    _warn_of_ratings(votes, criterion)
    if np.isnan(targets).all():
        raise PartiError(f"The paper's method needs picks or ratings for {criterion}, and there are none.")
    inputs = _inputs(features, targets)
    score, spread = paper.predict(inputs, targets, criterion)
    if (unseen := np.isnan(inputs).all(axis=1) & np.isnan(targets)).any():
        notes.warning("Designs that the paper's network cannot read get the mean score: %d.", unseen.sum())
        score[unseen], spread[unseen] = np.nanmean(targets), np.nanstd(targets)
    return score, spread


def parameter_search(study: Study, folder: Path, criteria: Sequence[str] = (), seed: int = 0) -> list[Path]:
    """Run the paper's search for these criteria, or all that have votes. Returns the files written."""
    from parti.taste.paper_search import search
    from parti.workflows.paper_tables import write_search

    if folder.exists() and not folder.is_dir():
        raise PartiError(f"{folder} is a file. The search writes several, so name a folder.")
    features = features_of(study)
    voted = _voted(study, features)
    results = {}
    for criterion in map(study.jury.criterion, criteria) if criteria else voted:
        if criterion not in voted:
            raise PartiError(f"There are no picks or ratings for {criterion}.")
        targets = _targets(features, voted[criterion], None)
        _warn_of_ratings(voted[criterion], criterion)
        journal = study.cache / f"search-{list(study.jury.criteria()).index(criterion)}.json"
        results[criterion] = search(_inputs(features, targets), targets, criterion, seed, journal)
    return write_search(results, folder)


def _voted(study: Study, features: Features) -> dict[str, Votes]:
    every = {criterion: votes_of(study, criterion, features.row_of) for criterion in study.jury.criteria()}
    if not any(votes.jurors for votes in every.values()):
        raise PartiError("The study has no picks or ratings yet.")
    return {criterion: votes for criterion, votes in every.items() if votes.jurors}


def _warn_of_ratings(votes: Votes, criterion: str) -> None:
    if votes.evidence.picks and votes.evidence.ratings:
        notes.warning("The paper counts picks, so the jury's scores for %s leave out the ratings.", criterion)


def _targets(features: Features, votes: Votes, juror: str | None) -> NDArray[np.float64]:
    """The paper's win counts; where there are only ratings, their means."""
    number, count = votes.number_of(juror), len(features.designs)
    picks = [(p.juror, p.shown, p.picked) for p in votes.evidence.picks if number in (None, p.juror)]
    ratings = [rating for rating in votes.evidence.ratings if number in (None, rating.juror)]
    if picks or not ratings:
        return paper.win_scores(count, picks)
    rows = [rating.design for rating in ratings]
    with np.errstate(invalid="ignore"):
        return np.bincount(rows, [rating.value for rating in ratings], count) / np.bincount(
            rows, minlength=count
        )


def _inputs(features: Features, targets: NDArray[np.float64]) -> NDArray[np.floating]:
    """Node coordinates when the scored designs are generated frames, as in the paper; else every feature."""
    is_frame = np.array([design.origin.generator == "frames" for design in features.designs])
    if not is_frame[~np.isnan(targets)].all():
        return np.hstack([block.values.astype(np.float32) for block in features.blocks])
    from parti.frames.paper import node_inputs

    frames = [design for design in features.designs if design.origin.generator == "frames"]
    nodes = [np.ravel(node_inputs(each.parameters, each.origin.seed, each.origin.setting)) for each in frames]
    inputs = np.full((len(is_frame), len(nodes[0])), np.nan)
    inputs[is_frame] = nodes
    return inputs
