import numpy as np
import openpyxl
import pytest
from PIL import Image

from parti.compute.progress import listening
from parti.errors import PartiError
from parti.taste import paper_search
from parti.taste.paper_search import best_of, search, split
from parti.workflows import paper_plots
from parti.workflows.paper_tables import write_search

INPUTS = np.random.default_rng(0).random((45, 3))
SCORES = np.where(np.arange(45) < 40, INPUTS[:, 0], np.nan)


@pytest.fixture(scope="module", autouse=True)
def narrow_networks():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paper_search, "WIDTHS", (5, 15, 50))
        yield


@pytest.fixture(scope="module")
def result():
    return search(INPUTS, SCORES, "simplicity")


def errors(result):
    return np.array([trial.runs[:, :3] for trial in result.widths + result.activations + result.depths])


@pytest.mark.parametrize(("share", "sizes"), [(0.2, [91, 13, 26]), (0.1, [104, 13, 13])])
def test_splits_have_the_papers_sizes_and_do_not_overlap(share, sizes):
    parts = split(np.arange(130), share, 0, 0)
    assert [len(part) for part in parts] == sizes
    assert sorted(np.concatenate(parts)) == list(range(130))
    tested = np.concatenate([split(np.arange(130), share, 0, run)[2] for run in range(10)])
    assert np.bincount(tested).tolist() == [10 * share] * 130


def test_each_sweep_starts_from_the_best_of_the_last(result):
    assert errors(result).shape == (3 + 9 + 3, 10, 3)
    width, pair = best_of(result.widths).setting, best_of(result.activations).setting
    assert {trial.setting.neurons for trial in result.activations + result.depths} == {width.neurons}
    assert len({trial.setting for trial in result.activations}) == 9
    assert result.depths[1].setting == pair
    assert result.best.errors.test < 0.2 * result.depth_baseline.test


def test_the_baseline_is_the_variance_of_the_scaled_scores(result):
    assert result.scored == 40
    assert result.baseline.training == pytest.approx(np.var(SCORES[:40] / np.ptp(SCORES[:40])), rel=0.05)


def test_noise_is_fitted_but_never_predicted():
    random = np.random.default_rng(1)
    noise = search(random.random((60, 40)), random.random(60), "simplicity")
    assert noise.widths[-1].errors.training < 0.5 * noise.baseline.training
    assert noise.widths[-1].errors.test > noise.baseline.test


def test_an_interrupted_search_goes_on_and_ends_the_same(result, tmp_path):
    journal, totals = tmp_path / "search.json", {}

    def interrupt(label, done, total):
        if "activations" in label and done == 25:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), listening(interrupt):
        search(INPUTS, SCORES, "simplicity", journal=journal)
    with listening(lambda label, done, total: totals.update({label: total})):
        resumed = search(INPUTS, SCORES, "simplicity", journal=journal)
    assert list(totals.values()) == [80 - 25, 30]
    np.testing.assert_array_equal(errors(resumed), errors(result))
    other = search(INPUTS, SCORES**2, "simplicity", journal=journal)
    assert not np.isclose(errors(other)[0], errors(result)[0]).all()


def test_a_file_that_is_no_journal_is_left_alone(tmp_path):
    (path := tmp_path / "notes.json").write_text("[1]")
    with pytest.raises(PartiError, match="not the journal"):
        search(INPUTS, SCORES, "liking", journal=path)
    assert path.read_text() == "[1]"


@pytest.mark.parametrize(
    ("inputs", "scores", "message"),
    [
        (INPUTS[:9], SCORES[:9], "at least 10 designs"),
        (INPUTS, np.ones(45), "the same score"),
        (np.ones((45, 2)), SCORES, "do not differ"),
    ],
)
def test_a_search_that_cannot_work_says_why(inputs, scores, message):
    with pytest.raises(PartiError, match=message):
        search(inputs, scores, "liking")


def test_tables_have_the_papers_numbers(result, tmp_path, monkeypatch):
    monkeypatch.setattr(paper_plots, "plots", lambda *_: {})
    [path] = write_search(dict.fromkeys(["practicality", "simplicity", "complexity"], result), tmp_path)
    book = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}
    assert [name.split()[0] for name in book] == ["Summary", *map(str, range(1, 15)), "Every"]
    assert book["5 Neurons, complexity"][2][:4] == pytest.approx(
        (15, *result.widths[1].errors[::-1]), rel=0.005
    )
    relu_tanh = next(t for t in result.activations if (t.setting.first, t.setting.second) == ("ReLU", "tanh"))
    assert book["8 Test MSE, simplicity"][2][::3] == ("ReLU", pytest.approx(relu_tanh.errors.test, rel=0.005))
    assert book["14 Final networks"][3][:3] == ("practicality", result.best.setting.layers, 50)
    assert len(book["Every run"]) == 1 + 3 * 150


def test_a_criterion_stays_text_in_cells_plots_and_file_names(result, tmp_path):
    criterion = r"=../calm: $\oops$?"
    workbook, *pictures = write_search({criterion: result}, tmp_path / "out")
    assert [path.name for path in pictures] == [
        f"1-calm-oops-{subject}.png" for subject in ("neurons", "activations", "layers")
    ]
    for path in pictures:
        with Image.open(path) as picture:
            assert np.asarray(picture.convert("L")).std() > 10
    cell = openpyxl.load_workbook(workbook)["Summary"]["A2"]
    assert (cell.value, cell.data_type) == (criterion, "s")
