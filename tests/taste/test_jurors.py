import numpy as np
import pytest

from parti.taste.evidence import Evidence, Pick, Rating
from parti.taste.explain import explain, track_record
from parti.taste.jurors import find_habits
from parti.taste.model import learn
from parti.taste.picks import Picks


def test_each_juror_has_their_own_taste_and_a_stranger_the_jurys(simulation, correlation):
    picks = simulation.picks(2 * simulation.a, 60, 4) + simulation.picks(-2 * simulation.a, 60, 9)
    taste = learn(simulation.space, Evidence(picks))
    assert correlation(taste.scores(4), simulation.a) > 0.85
    assert correlation(taste.scores(9), simulation.a) < -0.85
    (jury, doubt), (stranger, more_doubt) = taste.predict(), taste.predict(1)
    assert jury.std() < taste.scores(4).std() / 2
    assert np.array_equal(jury, stranger) and (more_doubt > doubt).all()


def test_a_lone_juror_is_the_jury(simulation):
    taste = learn(simulation.space, Evidence(simulation.picks(simulation.a, 20, juror=3)))
    assert np.array_equal(taste.predict(), taste.predict(3))


def test_an_equal_juror_gains_nothing_by_picking_more(simulate, correlation):
    pulls = []
    for seed in range(6):
        simulation = simulate(seed)
        picks = simulation.picks(2 * simulation.a, 300) + simulation.picks(2 * simulation.b, 25, 1)
        tastes = [learn(simulation.space, Evidence(picks), equal_jurors=equal) for equal in (False, True)]
        pulls.append([np.linalg.lstsq(simulation.values, taste.scores())[0][:2] for taste in tastes])
    usual, equal = (busy / other for busy, other in np.mean(pulls, axis=0))
    assert 0.8 < equal < 1.25 < usual


@pytest.mark.parametrize("place", [0, 5])
def test_a_juror_who_always_takes_one_place_is_named_and_changes_nothing(simulation, place):
    picks = simulation.picks(2 * simulation.a, 30)
    both = Evidence(picks + simulation.idle_picks(100, 1, place))
    taste = learn(simulation.space, both)
    assert explain(taste).first_pickers == (1,)
    assert np.array_equal(taste.predict(), learn(simulation.space, Evidence(picks)).predict())
    assert track_record(simulation.space, both) == track_record(simulation.space, Evidence(picks))


def test_alone_such_a_juror_teaches_nothing(simulation):
    taste = learn(simulation.space, Evidence(simulation.idle_picks(40, 0)))
    assert explain(taste).first_pickers == (0,)
    assert not taste.scores().any()


def test_a_juror_who_tires_keeps_the_picks_made_by_looking(simulation, correlation):
    picks = simulation.picks(2 * simulation.a, 40) + simulation.idle_picks(80, 0)
    taste = learn(simulation.space, Evidence(picks))
    assert explain(taste).first_pickers == (0,)
    assert correlation(taste.scores(), simulation.a) > 0.9


def test_a_file_that_lists_winners_first_is_not_taken_for_idleness(simulation):
    picks = [pick for juror in range(10) for pick in simulation.picks(2 * simulation.a, 15, juror, size=2)]
    listed = [Pick(p.juror, (*p.picked, sum(p.shown) - p.picked[0]), p.picked) for p in picks]
    taste = learn(simulation.space, Evidence(listed))
    assert explain(taste).first_pickers == ()
    assert taste.scores() == pytest.approx(learn(simulation.space, Evidence(picks)).scores(), abs=0.02)


def test_attentive_jurors_are_seldom_suspected(simulation):
    picks = [
        pick for juror in range(300) for pick in simulation.picks(simulation.a, 12, juror, 2 + juror % 5)
    ]
    assert len(find_habits(Picks(picks, 200))) <= 2


def winners_first(picks):
    return [
        Pick(p.juror, tuple(sorted(p.shown, key=lambda row: row not in p.picked)), p.picked) for p in picks
    ]


def test_a_short_sorted_file_from_several_jurors_is_kept(simulate):
    for simulation in map(simulate, range(6)):
        utility = 1.4 * (simulation.a + simulation.rng.normal(size=200))
        picks = [pick for juror in range(5) for pick in simulation.picks(utility, 5, juror)]
        assert not learn(simulation.space, Evidence(winners_first(picks))).habits


def test_an_idle_juror_is_found_in_a_sorted_file(simulation):
    picks = [pick for juror in range(3) for pick in simulation.picks(2 * simulation.a, 20, juror)]
    taste = learn(simulation.space, Evidence(winners_first(picks) + simulation.idle_picks(20, 7)))
    assert list(taste.habits) == [7]


def test_an_equal_juror_whose_ratings_say_nothing_changes_nothing(simulation):
    picks = simulation.picks(simulation.a, 30) + simulation.picks(simulation.b, 20, 1)
    first, second = (
        learn(simulation.space, Evidence(picks, ratings), equal_jurors=True).scores()
        for ratings in ([], [Rating(2, row, 5) for row in range(3)])
    )
    assert first == pytest.approx(second, abs=1e-3)


def test_a_whole_jury_that_takes_the_first_is_usually_named(simulate):
    named = 0
    for simulation in map(simulate, range(8)):
        picks = [pick for juror in range(4) for pick in simulation.idle_picks(20, juror)]
        named += len(learn(simulation.space, Evidence(picks)).habits)
    assert named >= 0.75 * 4 * 8
