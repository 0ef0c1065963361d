import numpy as np
import pytest

from parti.formats.tables import read_table
from parti.frames.exports import export_structure
from parti.frames.generator import structure_of


@pytest.fixture
def roofs(parti, tmp_path):
    """Three small frames, of which the first wins two ballots of three and the second one."""
    study = tmp_path / "roofs"
    parti("frames", "generate", study, "-n", 3, "--set", "cells_x=4")
    shown = "frames-001|frames-002|frames-003"
    rows = "".join(f"Ada,{shown},frames-00{number}\n" for number in (1, 2, 1))
    (tmp_path / "picks.csv").write_text(f"juror,shown,picked\n{rows}")
    parti("picks", study, tmp_path / "picks.csv")
    return study


def test_scores_reach_excel_and_ratings_are_not_dropped_in_silence(parti, roofs, tmp_path):
    assert "ratings" not in parti("paper", "scores", roofs, "-o", tmp_path / "a.xlsx").stderr
    table = read_table(tmp_path / "a.xlsx")
    assert table.headings == ["name", "mean", "Ada"]
    assert [float(row[2]) for row in table.rows] == [0.6667, 0.3333, 0]
    (tmp_path / "ratings.csv").write_text("name,rating\nframes-001,1\nframes-003,5\n")
    parti("picks", roofs, tmp_path / "ratings.csv")
    assert "leave out the ratings" in parti("paper", "scores", roofs, "-o", tmp_path / "b.xlsx").stderr


def test_a_design_without_nodes_gets_the_mean_score(parti, roofs, tmp_path):
    (tmp_path / "own.json").write_bytes(export_structure(structure_of({"cells_x": 4, "cells_y": 4}), ".json"))
    parti("frames", "add", roofs, tmp_path / "own.json")
    ranked = {each["name"]: each for each in parti("rank", roofs, "--method", "paper", "--json")}
    assert list(ranked)[::3] == ["frames-001", "frames-003"]
    assert ranked["own"]["score"] == pytest.approx(1 / 3)
    assert ranked["own"]["uncertainty"] == pytest.approx(np.std([2 / 3, 1 / 3, 0]))


def test_the_search_refuses_a_file_for_its_folder_before_it_trains(parti, tabled, tmp_path):
    result = parti("paper", "search", tabled.folder, "-o", tmp_path / "rows.csv", status=1)
    assert "name a folder" in result.stderr
