import numpy as np
import openpyxl
import pytest

import parti as api
from parti.study.records import Draft, Origin
from parti.taste.suggest import spread_out
from parti.workflows import paper_study, rounds
from parti.workflows.generators import generator_named
from parti.workflows.suggesting.limits import parse_limit
from parti.workflows.suggesting.search import propose

UNITS, WORDS = {"steel": "kg/m²", "rise": "m", "base": ""}, {"base": ("flat", "dome")}


def pick_by(study, value, count, juror="a"):
    for _ in range(count):
        ballot = api.next_ballot(study, juror)
        api.answer(
            study,
            juror,
            ballot.id,
            [max(ballot.shown, key=lambda id_: value(study.designs.get(id_), ballot))],
        )


def undrawn(study, orders):
    """Store frames without their pictures, which these tests do not need."""
    with study.transaction():
        for name, parameters, recipe in orders:
            measures = generator_named("frames").measure(parameters, 0, "")
            study.designs.add(Draft(name, [], [], None, parameters, measures, Origin("frames"), recipe))


def test_suggested_frames_follow_the_picks_and_keep_limits_and_size(parti, study):
    sample = generator_named("frames").sample
    fixed = {"width": 12.0, "cells_x": 6}
    undrawn(study, [(f"f{n}", sample(np.random.default_rng(n), fixed, ""), "") for n in range(50)])
    rises = [design.measures["rise"] for design in study.designs.all()]
    steel = round(np.median([design.measures["steel"] for design in study.designs.all()]), 1)
    pick_by(study, lambda design, _: design.measures["rise"], 16)
    found = parti("suggest", study.folder, "-n", 5, "--limit", f"Steel < {steel} kg/m²", "--json")
    new = study.designs.all()[50:]
    assert [design.name for design in new] == [each["name"] for each in found]
    assert [each["surprising"] for each in found] == [False] * 4 + [True]
    assert all(d.pictures and d.measures["steel"] < steel and d.parameters["width"] == 12 for d in new)
    assert np.median([design.measures["rise"] for design in new]) > np.percentile(rises, 75)


def test_rows_to_run_next_are_new_liked_and_within_the_ranges(tabled):
    pick_by(tabled, lambda design, _: design.parameters["height"], 12)
    found = api.suggest(tabled, 5, limits=["facing = East"], surprise=0)
    assert found == api.suggest(tabled, 5, limits=["facing = East"], surprise=0)
    rows = [each.parameters for each in found]
    assert not [row for row in rows if row in [design.parameters for design in tabled.designs.all()]]
    assert all(
        row["facing"] == "East" and row["width"] in range(4, 20) and row["height"] <= 29.5 for row in rows
    )
    assert np.median([row["height"] for row in rows]) > 22
    assert [each.measures["steel"] for each in found] == pytest.approx(
        [r["height"] + r["width"] for r in rows], abs=0.5
    )


def test_more_like_this_stays_near(tabled):
    heights = [each.parameters["height"] for each in propose(tabled, 6, 0, like="d6")[1]]
    assert np.mean(np.abs(np.array(heights) - 3)) < 5


def test_an_impossible_wish_is_explained(tabled, tmp_path, picture):
    with pytest.raises(api.PartiError, match=r"has steel < 1\. The nearest has steel = "):
        api.suggest(tabled, limits=["steel < 1"])
    api.add(tabled, picture(tmp_path / "sketch.png"))
    with pytest.raises(api.PartiError, match="no parameters"):
        api.suggest(tabled, like="sketch")


@pytest.mark.parametrize(
    "text",
    ["steel", "steal < 4", "steel < much", "steel < 1,234", "1 < steel < 2", "steel < 4 t", "base = x"],
)
def test_a_bad_limit_is_refused(text):
    with pytest.raises(api.PartiError):
        parse_limit(text, UNITS, WORDS)


@pytest.mark.parametrize(
    ("text", "bound"),
    [("rise<300cm", 3), ("Base = Dome", "dome"), ("steel ≤ 18,5 kg/m2", 18.5), ("rise > 1/500", 0.002)],
)
def test_a_limit_is_read_as_people_write_it(text, bound):
    assert parse_limit(text, UNITS, WORDS).bound == bound


def test_suggestions_keep_the_size_of_the_design_they_follow(study):
    sample = generator_named("frames").sample
    undrawn(
        study,
        [(f"w{w}", sample(np.random.default_rng(0), {"width": w, "cells_x": 4}, ""), "") for w in (6, 9)],
    )
    assert {each.parameters["width"] for each in propose(study, 3, 0, like="w9")[1]} == {9}


def test_the_choice_is_the_best_that_keep_their_distance():
    line = np.arange(10.0)
    assert spread_out(line / 10, line[:, None], 3, 3.0) == [9, 6, 3]
    assert spread_out(line * 10, line[:, None], 3, 3.0) == [9, 8, 7]
    assert sorted(spread_out(line, np.zeros((10, 1)), 10, 3.0, np.zeros(10))) == list(range(10))


def test_the_papers_study_from_questionnaire_to_new_forms(parti, study, tmp_path, monkeypatch):
    def make(study, orders):
        undrawn(study, [(order.name, order.parameters, order.recipe) for order in orders])
        return api.workflows.drafts.Added()

    monkeypatch.setattr(paper_study, "make", make)
    held = paper_study.start_questionnaire(study)
    assert held == paper_study.start_questionnaire(study)
    assert [round_.criterion for round_ in held] == ["simplicity", "complexity", "practicality"]
    ballots = rounds.remaining_ballots(study, held[0], "a")
    assert ballots == rounds.remaining_ballots(study, held[0], "b")
    assert [len(set(ballot)) for ballot in ballots] == [6] * 65
    assert np.bincount(np.ravel(ballots))[1:].tolist() == [3] * 130

    pick_by(study, lambda design, ballot: design.measures["rise"] * (-1 if ballot.round == 1 else 1), 130)
    parti("paper", "scores", study.folder, "-o", tmp_path / "scores.xlsx")
    scores = [
        row[2] for row in list(openpyxl.load_workbook(tmp_path / "scores.xlsx")["simplicity"].values)[1:]
    ]
    assert set(scores) == {0, 0.3333, 0.6667, 1} and sum(scores) == pytest.approx(65 / 3, abs=0.01)

    undrawn(study, [("flat", {"base": "flat"}, ""), ("dome", {"base": "dome", "base_rise": 0.35}, "")])
    ranking = parti("rank", study.folder, "--criterion", "complexity", "--method", "paper", "--json")
    score = {entry["name"]: entry["score"] for entry in ranking}
    assert 0 < score["flat"] < score["dome"] < 1
