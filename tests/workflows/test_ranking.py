import json
import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import spearmanr

import parti as api
from parti.workflows import designs
from parti.workflows.ranking import pareto_front
from parti.workflows.vote_files import picks_log


def simulated_picks(path, count=20, juror="a", choose=max, criterion=""):
    rng = np.random.default_rng(1)
    ballots = [rng.choice(np.arange(0, 60, 2), 6, replace=False) for _ in range(count)]
    lines = [f"{juror},{criterion},{'|'.join(f'd{n}' for n in shown)},d{choose(shown)}" for shown in ballots]
    path.write_text("\n".join(["juror,criterion,shown,picked", *lines]))
    return path


def agreement_with_height(ranking):
    return spearmanr([entry["score"] for entry in ranking], [int(entry["name"][1:]) for entry in ranking])[0]


def test_picks_rank_designs_that_were_never_shown(parti, tabled, tmp_path):
    parti("picks", tabled.folder, simulated_picks(tmp_path / "p.csv"))
    ranking = parti("rank", tabled.folder, "--json")
    assert [entry["score"] for entry in ranking] == sorted(
        (entry["score"] for entry in ranking), reverse=True
    )
    unseen = [entry for entry in ranking if int(entry["name"][1:]) % 2]
    assert not any(entry["judged"] for entry in unseen)
    assert agreement_with_height(unseen) > 0.8


def test_jurors_and_criteria_keep_their_own_tastes(parti, tabled, tmp_path):
    files = [
        simulated_picks(tmp_path / "a.csv"),
        simulated_picks(tmp_path / "b.csv", juror="b", choose=min),
        simulated_picks(tmp_path / "c.csv", juror="A", choose=min, criterion="Calm"),
    ]
    parti("picks", tabled.folder, *files)
    for options, sign in [(["--juror", "a"], 1), (["--juror", "B"], -1), (["--criterion", "calm"], -1)]:
        assert sign * agreement_with_height(parti("rank", tabled.folder, *options, "--json")) > 0.7
    assert "jurors disagree" in parti("explain", tabled.folder).stdout
    assert "It has: a, b" in parti("rank", tabled.folder, "--juror", "z", status=1).stderr


def test_ratings_rank_too_and_a_corrected_file_replaces_them(tabled, tmp_path):
    for sign in (1, -1):
        (tmp_path / "r.csv").write_text(
            "Name;Rating\n" + "".join(f"D{n};{sign * n},5\n" for n in range(1, 60, 4))
        )
        assert api.import_picks(tabled, tmp_path / "r.csv").new == 15
        assert (int(api.rank(tabled)[0].name[1:]) > 45) == (sign > 0)
    assert api.import_picks(tabled, tmp_path / "r.csv").new == 0


def test_importing_again_counts_nothing_twice_but_a_real_repeat_counts(tabled, tmp_path):
    (tmp_path / "p.csv").write_text(
        "juror,shown,picked\na,d1|d2,d1\na,d1|d2,d1\na,d1 | d2 | d3.png,\na,d4|d5|d6,d4|d6"
    )
    assert [api.import_picks(tabled, tmp_path / "p.csv").new for _ in range(2)] == [4, 0]
    (tmp_path / "log.xlsx").write_bytes(picks_log(tabled, ".xlsx"))
    assert api.import_picks(tabled, tmp_path / "log.xlsx").repeated == 4


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("d1|dd2,d1", "no design 'dd2'"),
        ("d1|d2,d3", "not among"),
        ("d1,d1", "2 to 12"),
        ("d1|d1,d1", "twice"),
    ],
)
def test_one_wrong_row_imports_nothing(parti, tabled, tmp_path, row, cause):
    (tmp_path / "p.csv").write_text(f"juror,shown,picked\na,d1|d2,d1\na,{row}\n")
    message = parti("picks", tabled.folder, tmp_path / "p.csv", status=1).stderr
    assert "line 3" in message and cause in message
    assert (tabled.votes.picks(), tabled.jury.jurors()) == ([], [])


def test_the_explanation_names_the_driver_and_its_record(tabled, tmp_path):
    api.import_picks(tabled, simulated_picks(tmp_path / "p.csv", 30))
    explanation = api.explain(tabled)
    assert explanation.verdict in ("learning", "settled")
    assert "more height" in " ".join(explanation.sentences)


def test_a_juror_who_always_takes_the_first_is_named(tabled, tmp_path):
    api.import_picks(tabled, simulated_picks(tmp_path / "p.csv", 30, choose=lambda shown: shown[0]))
    assert "a tends to pick by place" in " ".join(api.explain(tabled).sentences)


def test_one_design_and_no_picks_still_rank_and_report(parti, tmp_path):
    (tmp_path / "one.csv").write_text("name,in:x\n007,1\n")
    parti("add", tmp_path / "s", tmp_path / "one.csv")
    result = parti("rank", tmp_path / "s")
    assert "007" in result.stdout and "no picks" in result.stderr
    parti("report", tmp_path / "s", "-o", tmp_path / "r.html")
    assert "no study" in parti("rank", tmp_path / "absent", status=1).stderr


def test_a_judged_design_cannot_be_removed(tabled, tmp_path):
    (tmp_path / "p.csv").write_text("juror,shown,picked\na,d0|d1,d1\n")
    api.import_picks(tabled, tmp_path / "p.csv")
    with pytest.raises(api.PartiError, match="Dismiss it"):
        designs.remove(tabled, [3, 1])
    designs.remove(tabled, [3])
    assert len(api.rank(tabled)) == 59


def run_rank(study, **environment):
    script = "import sys; from parti.cli import main; main(standalone_mode=False)"
    script += "; sys.exit('torch' in sys.modules)"
    arguments = [sys.executable, "-c", script, "rank", study.folder, "--json"]
    return subprocess.run(arguments, capture_output=True, text=True, env=os.environ | environment)


def test_ranking_works_without_the_picture_model_and_without_pytorch_once_measured(study, tmp_path, picture):
    api.add(study, [picture(tmp_path / f"{seed}.png", seed) for seed in range(4)])
    offline = run_rank(
        study, HF_HOME=str(tmp_path / "hub"), HF_HUB_CACHE=str(tmp_path / "hub"), HF_HUB_OFFLINE="1"
    )
    assert "could not be downloaded" in offline.stderr and len(json.loads(offline.stdout)) == 4
    assert api.measure(study).embedded == 4
    measured = run_rank(study)
    assert measured.returncode == 0
    assert len({entry["score"] for entry in json.loads(measured.stdout)}) == 4  # the starting belief


def test_the_pareto_front_is_what_nothing_beats():
    taste, other = np.random.default_rng(0).normal(size=(2, 200))
    other[:5] = np.nan
    unbeaten = [row for row in range(5, 200) if not ((taste > taste[row]) & (other > other[row])).any()]
    assert sorted(pareto_front(taste, other)) == unbeaten
