import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from parti.errors import PartiError
from parti.taste.evidence import Evidence, Pick, Rating
from parti.taste.model import learn
from parti.taste.space import Block, Space


@pytest.mark.parametrize(("size", "take"), [(2, 1), (6, 1), (12, 4)])
def test_designs_never_shown_are_ranked(simulation, correlation, size, take):
    utility = 2 * simulation.a - simulation.b**2
    picks = simulation.picks(utility[:100], 240 // size * 2, size=size, take=take)
    score, uncertainty = learn(simulation.space, Evidence(picks)).predict()
    assert correlation(score[100:], utility[100:]) > 0.85
    assert uncertainty[:100].mean() < uncertainty[100:].mean()


def test_a_juror_who_never_errs_is_matched(simulation):
    taste = learn(simulation.space, Evidence(simulation.picks(1e6 * simulation.a, 80)))
    assert spearmanr(taste.scores(), simulation.a).statistic > 0.97


def test_ninety_percent_intervals_hold_the_truth(simulate):
    held = []
    for seed in range(12):
        simulation = simulate(seed)
        utility = simulation.values @ simulation.rng.normal(0, 0.7, 6) + simulation.rng.normal(size=200)
        score, uncertainty = learn(simulation.space, Evidence(simulation.picks(utility, 100))).predict()
        held.append(np.abs(score - utility + utility.mean()) < 1.645 * uncertainty)
    assert 0.85 < np.mean(held) < 0.95


def test_heavy_evidence_overrides_features(simulation):
    utility = 2 * simulation.a
    odd = int(utility.argmin())
    picks = simulation.picks(utility, 150)
    picks += [Pick(0, pick.shown, (odd,)) for pick in simulation.picks(utility, 1500) if odd in pick.shown]
    scores = learn(simulation.space, Evidence(picks)).scores()
    assert (scores > scores[odd]).sum() < 5


def test_new_designs_score_as_their_unjudged_twins(simulation):
    picks = simulation.picks(simulation.a[:100], 30) + simulation.picks(simulation.b[:100], 30, juror=1)
    taste = learn(simulation.space, Evidence(picks))
    shuffled = [Block("measures", tuple("fedcba"), simulation.values[100:, ::-1])]
    for juror in (None, 1, 7):
        expected = np.array(taste.predict(juror))[:, 100:]
        assert np.array(taste.predict_new(shuffled, juror)) == pytest.approx(expected, abs=1e-4)


def test_a_warm_start_follows_a_fresh_fit_through_picks_undos_and_new_jurors(simulation):
    picks = simulation.picks(2 * simulation.a, 40, juror=5) + simulation.picks(2 * simulation.a, 20, juror=2)
    picks += simulation.picks(2 * simulation.a, 10, juror=3)
    taste = None
    for count in [*range(71), 69, 68]:
        taste = learn(simulation.space, Evidence(picks[:count]), previous=taste)
    fresh = learn(simulation.space, Evidence(picks[:68]))
    for juror in (None, 2):
        assert np.array(taste.predict(juror)) == pytest.approx(
            np.array(fresh.predict(juror)), rel=0.1, abs=0.2
        )
    assert np.array_equal(fresh.predict(), learn(simulation.space, Evidence(picks[:68])).predict())


def test_the_order_shown_and_the_order_of_picks_do_not_matter(simulation):
    picks = simulation.picks(2 * simulation.a, 30, take=2)
    turned = [Pick(0, pick.shown[::-1], pick.picked[::-1]) for pick in picks[::-1]]
    first, second = (learn(simulation.space, Evidence(each)).scores() for each in (picks, turned))
    assert first == pytest.approx(second, abs=0.02)


def test_no_preference_draws_designs_together():
    won = [Pick(0, (0, 1), (0,)), Pick(0, (1, 0), (0,))]
    gaps = [
        np.ptp(learn(Space(2), Evidence(won + [Pick(0, (0, 1), ())] * ties)).scores()) for ties in (0, 10)
    ]
    assert 0 < gaps[1] < gaps[0] / 2


def test_groups_never_compared_stay_uncertain_against_each_other(simulation):
    utility = np.tile([-1.0, 0, 1], 10)
    linked = simulation.picks(utility, 900, size=3)
    apart = [simulation.answer(utility, simulation.rng.permutation(3) + 3 * (i % 10)) for i in range(900)]
    (_, sure), (score, unsure) = (learn(Space(30), Evidence(picks)).predict() for picks in (linked, apart))
    assert (np.diff(score.reshape(10, 3)) > 0).all()
    assert unsure.mean() > 1.8 * sure.mean()


def test_the_starting_belief_ranks_until_the_picks_disown_it(simulation, correlation):
    prior = simulation.rng.normal(size=200)
    space = Space(200, simulation.blocks, prior)
    start = learn(space, Evidence())
    assert correlation(start.scores(), prior) > 0.99
    disowned = learn(space, Evidence(simulation.picks(2 * simulation.a, 300)))
    assert abs(disowned.prior_weight) < 0.15 * disowned.scores().std()
    assert learn(space, Evidence(simulation.picks(2 * prior, 300))).prior_weight > 1.5


def test_ratings_keep_their_order_and_reach_unrated_designs(simulation, correlation):
    marks = simulation.a + 0.5 * simulation.rng.normal(size=200)
    scores = learn(simulation.space, Evidence(ratings=[Rating(0, i, marks[i]) for i in range(100)])).scores()
    assert correlation(scores[:100], marks[:100]) > 0.97
    assert correlation(scores[100:], simulation.a[100:]) > 0.95


def test_each_juror_rates_on_their_own_scale(simulation):
    def scores(scale, shift):
        ratings = [Rating(0, i, simulation.a[i]) for i in range(40)]
        ratings += [Rating(1, i, scale * simulation.b[i] + shift) for i in range(20, 60)]
        return learn(
            simulation.space, Evidence(ratings=[*ratings, Rating(2, 0, 5), Rating(2, 1, 5)])
        ).scores()

    assert scores(1, 0) == pytest.approx(scores(1e6, -40), abs=1e-3)


def test_single_votes_reproduce_the_published_means(data):
    def rows(name):
        return list(csv.DictReader((data / "rated/oasis-beauty" / name).read_text("utf-8").splitlines()))

    means = {row["image"]: float(row["mean"]) for row in rows("ratings.csv")}
    design = {name: index for index, name in enumerate(means)}
    votes = [
        Rating(int(row["rater"][1:]), design[row["image"]], float(row["rating"])) for row in rows("votes.csv")
    ]
    scores = learn(Space(len(means)), Evidence(ratings=votes)).scores()
    assert spearmanr(scores, list(means.values())).statistic > 0.98


@given(st.integers(0, 10_000), st.integers(0, 12), st.integers(0, 25))
def test_any_small_study_gets_finite_answers(seed, count, answers):
    rng = np.random.default_rng(seed)
    values = rng.choice([0, 1, 1e-300, -1e300, 7.5, np.nan, np.inf], (count, 3))
    embedding = np.where(rng.random((count, 1)) < 0.3, np.nan, rng.normal(size=(count, 9))).astype(np.float16)
    blocks = [Block("parameters", ("x", "y", "z"), values), Block("embedding", (), embedding)][: seed % 3]
    space = Space(count, blocks, rng.choice([np.nan, 1, 2], count))
    ballots = [rng.permutation(count)[: rng.integers(2, 13)].tolist() for _ in range(answers * (count > 1))]
    picks = [Pick(int(rng.integers(3)), tuple(shown), tuple(shown[: rng.integers(3)])) for shown in ballots]
    ratings = [Rating(int(rng.integers(4)), row, rng.integers(3)) for row in range(count // 2)]
    taste = learn(space, Evidence(picks, ratings), equal_jurors=bool(seed % 2))
    for juror in (None, 0, 9):
        score, uncertainty = taste.predict(juror)
        assert score.shape == (count,) and np.isfinite(score).all() and (uncertainty > 0).all()
    assert space.plan().shape == (count, 2) and np.isfinite(space.plan()).all()


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        (Evidence([Pick(0, (0, 3), (0,))]), "not among the 3"),
        (Evidence([Pick(0, (0, -1), (0,))]), "not among the 3"),
        (Evidence([Pick(0, (0, 1), (2,))]), "did not show"),
        (Evidence([Pick(0, (1, 1), (1,))]), "each once"),
        (Evidence([Pick(0, (1,), (1,))]), "two designs or more"),
        (Evidence(ratings=[Rating(0, 3, 1.0)]), "not among the 3"),
        (Evidence(ratings=[Rating(0, 0, np.nan)]), "not a finite number"),
    ],
)
def test_impossible_evidence_is_refused(evidence, message):
    with pytest.raises(PartiError, match=message):
        learn(Space(3), evidence)


@pytest.mark.parametrize(("size", "take"), [(6, 2), (6, 5), (12, 4)])
def test_intervals_hold_the_truth_when_several_are_picked(simulate, size, take):
    held = []
    for simulation in map(simulate, range(8)):
        utility = simulation.values @ simulation.rng.normal(0, 0.7, 6) + simulation.rng.normal(size=200)
        picks = simulation.picks(utility, 60, size=size, take=take)
        score, uncertainty = learn(simulation.space, Evidence(picks)).predict()
        held.append(np.abs(score - utility + utility.mean()) < 1.645 * uncertainty)
    assert 0.85 < np.mean(held) < 0.98


def test_ballots_passed_over_do_not_undo_the_picks(simulation, correlation):
    picks = simulation.picks(2 * simulation.a, 20)
    passed = [Pick(0, pick.shown, ()) for pick in simulation.picks(simulation.a, 20)]
    plain, mixed = (learn(simulation.space, Evidence(each)).scores() for each in (picks, picks + passed))
    assert correlation(plain, mixed) > 0.95 and mixed.std() > 0.4 * plain.std()


@pytest.mark.parametrize("slip", [77, -99, 1.7e308])
def test_one_rating_far_off_the_scale_does_not_drown_the_rest(simulation, correlation, slip):
    marks = np.round(5 + 2 * simulation.a + simulation.rng.normal(size=200)).clip(1, 10)
    marks[3] = slip
    scores = learn(simulation.space, Evidence(ratings=[Rating(0, i, marks[i]) for i in range(40)])).scores()
    assert correlation(scores[40:], simulation.a[40:]) > 0.9
    assert np.sign(slip) * scores[3] > np.quantile(np.sign(slip) * scores[:40], 0.85)


def test_a_crowd_who_rate_one_design_each_is_heard(simulation, correlation):
    ratings = [Rating(i, i, round(5 + 2 * simulation.a[i])) for i in range(60)]
    taste = learn(simulation.space, Evidence(ratings=ratings), equal_jurors=True)
    assert correlation(taste.scores()[60:], simulation.a[60:]) > 0.9
    assert not learn(simulation.space, Evidence(ratings=ratings[:2])).scores().any()


def test_a_trusted_starting_belief_starts_higher(simulation):
    scores = learn(Space(200, simulation.blocks, simulation.a, prior_weight=1.2), Evidence()).scores()
    assert scores.std() == pytest.approx(1.2, rel=0.05)
