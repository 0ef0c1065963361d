import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parti.errors import PartiError
from parti.frames.paper import node_inputs, paper_forms
from parti.taste.paper import network_for, predict, win_scores


def test_a_pick_is_a_third_of_a_point_averaged_over_jurors():
    first = [(7, [0, 1], [0]), (7, [0, 1], [0]), (7, [0, 1], [1])]
    second = [(2, [0, 1], [0]), (2, [0, 1], []), (2, [0, 1], [])]
    np.testing.assert_allclose(win_scores(3, first), [2 / 3, 1 / 3, np.nan])
    np.testing.assert_allclose(win_scores(3, first + second), [1 / 2, 1 / 6, np.nan])


def test_a_busy_juror_counts_once_and_an_absent_one_not_at_all():
    picks = [(0, [0, 1], [0])] * 9 + [(1, [0, 2], [2]), (2, np.array([2, 3]), np.array([2, 3]))]
    assert win_scores(4, picks).tolist() == [0.5, 0, 1, 1]
    assert np.isnan(win_scores(2, [])).all()


@given(st.lists(st.tuples(st.integers(0, 3), st.permutations(range(6))), min_size=1))
def test_scores_of_one_ballot_add_up_to_one(answers):
    assert win_scores(6, [(juror, shown, shown[:1]) for juror, shown in answers]).sum() == pytest.approx(1)


def test_networks_follow_the_papers_text():
    names = [str(network_for(name)) for name in ("Simplicity", "complexity", "practicality", "liking")]
    assert names == ["2 × 331, ReLU–tanh", "2 × 15, ReLU–sigmoid", "2 × 15, sigmoid–sigmoid", names[1]]


def test_predict_learns_unscored_designs_in_the_scores_unit():
    inputs = np.random.default_rng(0).random((160, 6))
    truth = 40 + 10 * (inputs[:, 0] - inputs[:, 1])
    scores = np.where(np.arange(160) < 130, truth, np.nan)
    inputs[::7, 2], inputs[:, 3], inputs[:, 4] = np.nan, 5, np.nan
    score, spread = predict(inputs, scores, "simplicity")
    assert np.abs(score - truth)[130:].mean() < 0.2 * truth.std()
    assert (spread > 0).all()


def test_a_removed_node_is_noticed():
    inputs = np.random.default_rng(0).random((130, 9))
    removed = np.arange(130) % 3 == 0
    inputs[removed, 3:6] = np.nan
    score, _ = predict(inputs, np.where(np.arange(130) < 100, removed, np.nan), "simplicity")
    np.testing.assert_allclose(score[100:], removed[100:], atol=0.1)


def test_scores_depend_on_the_seed_and_not_on_other_unscored_designs():
    inputs = np.random.default_rng(0).random((40, 6))
    scores = np.where(np.arange(40) < 30, inputs[:, 0], np.nan)
    inputs[-1] = 1000
    score = predict(inputs, scores, "liking", seed=3)[0]
    np.testing.assert_array_equal(predict(inputs[:35], scores[:35], "liking", seed=3)[0], score[:35])
    assert not np.allclose(predict(inputs, scores, "liking", seed=4)[0], score)


def test_nothing_to_learn_from_gives_one_score_for_all():
    assert predict([[1], [2], [3]], [0.5, 0.5, np.nan], "liking")[0].tolist() == [0.5] * 3
    score, _ = predict(np.empty((3, 0)), [0, 1, np.nan], "liking")
    assert np.isfinite(score).all()
    assert np.ptp(score) == 0


def test_saturated_networks_are_reported(caplog):
    inputs = np.random.default_rng(0).random((20, 1))
    predict(inputs, inputs[:, 0], "simplicity")
    assert not caplog.text
    predict(np.random.default_rng(1).random((20, 2000)), np.arange(20) > 1, "simplicity")
    assert "worse than their mean" in caplog.text


def test_stuck_networks_do_not_shrink_the_scores():
    inputs = np.array([node_inputs(form, 0, "") for form in paper_forms(0)])
    relief = np.nanstd(inputs[:, 2:363:3], axis=1)
    scores = np.exp(-4 * relief)  # as with picks, a few forms take most of the wins
    score, spread = predict(inputs, scores, "simplicity")
    assert score.max() > 0.55
    assert spread.max() < 0.2


def test_bad_input_is_named():
    with pytest.raises(PartiError, match="No design has a score"):
        predict([[1], [2]], [np.nan, np.nan], "liking")
    with pytest.raises(PartiError, match="a row of inputs for each score"):
        predict([[1], [2]], [1], "liking")


def test_pytorch_is_never_loaded():
    code = (
        "import sys, parti.taste.paper as p; p.predict([[0], [1]], [0, 1], ''); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
