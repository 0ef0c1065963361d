from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parti.errors import PartiError
from parti.taste.ballots import balanced_ballots, next_ballot
from parti.taste.evidence import Evidence, Pick
from parti.taste.model import learn
from parti.taste.space import Space


def sit(simulation, utility, count, mode):
    picks, taste = [], None
    for _ in range(count):
        taste = learn(simulation.space, Evidence(picks), previous=taste)
        picks.append(simulation.answer(utility, next_ballot(taste, 6, simulation.rng, mode=mode)))
    return picks


def test_chosen_ballots_teach_more_than_random_ones(simulate, correlation):
    gains = []
    for simulation in map(simulate, range(10)):
        utility = simulation.values @ simulation.rng.normal(0, 0.8, 6)
        sittings = sit(simulation, utility, 12, "learn"), simulation.picks(utility, 12)
        chosen, random = (
            correlation(learn(simulation.space, Evidence(p)).scores(), utility) for p in sittings
        )
        gains.append(chosen - random)
    assert np.mean(gains) > 0.03


def test_favourite_mode_narrows_in(simulation):
    utility = 2 * simulation.a - 2 * simulation.b**2
    picks = sit(simulation, utility, 25, "favourite")
    best = learn(simulation.space, Evidence(picks)).scores().argmax()
    assert (utility > utility[best]).sum() < 3
    shown = np.array([utility[list(pick.shown)] for pick in picks[-5:]])
    assert shown.mean() > np.quantile(utility, 0.8) and np.quantile(shown, 0.1) > np.median(utility)


def test_a_settled_search_for_a_favourite_shows_only_good_designs(simulation):
    picks = sit(simulation, 1e3 * simulation.a, 30, "favourite")
    assert min(simulation.a[row] for pick in picks[-10:] for row in pick.shown) > np.median(simulation.a)
    assert all(simulation.a.argmax() in pick.shown for pick in picks[-10:])


@pytest.mark.parametrize("mode", ["learn", "favourite"])
@pytest.mark.parametrize("decided", [True, False])
def test_ballots_are_allowed_shuffled_and_not_repeated(simulation, mode, decided):
    allowed, picks = np.arange(200) % 25 == 0, []
    for _ in range(20):
        ballot = next_ballot(
            learn(simulation.space, Evidence(picks)), 4, simulation.rng, mode=mode, allowed=allowed
        )
        assert len(set(ballot)) == 4 and allowed[ballot].all()
        picks.append(Pick(0, tuple(ballot), (max(ballot),) if decided else ()))
    assert len({frozenset(pick.shown) for pick in picks}) == 20
    assert len({np.argmax(pick.shown) for pick in picks}) > 2


def test_without_features_every_design_gets_a_showing(simulation):
    simulation.space = Space(36)
    picks = sit(simulation, simulation.a[:36], 9, "learn")
    assert {row for pick in picks for row in pick.shown} == set(range(36))


def test_a_small_study_is_shown_whole_and_one_design_is_refused(simulation):
    assert sorted(next_ballot(learn(Space(3), Evidence()), 6, simulation.rng)) == [0, 1, 2]
    with pytest.raises(PartiError, match="at least 2 designs"):
        next_ballot(learn(Space(1), Evidence()), 6, simulation.rng)
    with pytest.raises(PartiError, match="at least 2 designs"):
        balanced_ballots(1, 6, 3, simulation.rng)


@given(st.integers(2, 30), st.integers(2, 12), st.integers(1, 4))
def test_balanced_ballots_show_every_design_equally(count, size, showings):
    ballots = balanced_ballots(count, size, showings, np.random.default_rng(0))
    assert Counter(row for ballot in ballots for row in ballot) == dict.fromkeys(range(count), showings)
    sizes = [len(set(ballot)) for ballot in ballots]
    assert sizes == [len(ballot) for ballot in ballots]
    assert min(sizes) >= max(2, max(sizes) - 1) and max(sizes) <= max(size, 3)


@pytest.mark.parametrize(("count", "size", "number"), [(130, 6, 65), (7, 3, 7)])
def test_no_pair_meets_twice_in_the_papers_layout_or_the_fano_plane(count, size, number):
    ballots = balanced_ballots(count, size, 3, np.random.default_rng(0))
    assert [len(ballot) for ballot in ballots] == [size] * number
    assert max(Counter(pair for ballot in ballots for pair in combinations(sorted(ballot), 2)).values()) == 1
