import numpy as np
import pytest

from parti.taste.evidence import Evidence, Pick, Rating
from parti.taste.explain import explain, track_record, verdict
from parti.taste.model import learn
from parti.taste.space import Block, Space


def test_drivers_are_what_the_juror_followed_and_not_its_correlates(simulation):
    a, b, c = simulation.values.T[:3]
    echo = a + 0.7 * simulation.rng.normal(size=200)
    space = Space(200, [*simulation.blocks, Block("parameters", ("echo",), echo[:, None])])
    explanation = explain(learn(space, Evidence(simulation.picks(2 * a - b**2 - 0.8 * c, 250))))
    found = [(driver.name, driver.shape, np.sign(driver.strength)) for driver in explanation.drivers]
    assert found[0][0] == "a"
    assert sorted(found) == [("a", "more", 1), ("b", "peaks in the middle", 1), ("c", "less", -1)]
    assert explanation.shares["measures"] > 0.8
    assert sum(explanation.shares.values()) == pytest.approx(1)
    assert explanation.agreement is None


def test_random_picks_have_no_drivers_and_no_record(simulate):
    verdicts, drivers, hits, chance = [], 0, 0, 0
    for seed in range(10):
        simulation = simulate(seed)
        evidence = Evidence(simulation.picks(np.zeros(200), 40))
        explanation, record = (
            explain(learn(simulation.space, evidence)),
            track_record(simulation.space, evidence),
        )
        verdicts.append(verdict(record, explanation))
        drivers, hits, chance = drivers + len(explanation.drivers), hits + record[0], chance + record[2]
    assert drivers <= 1 and verdicts.count("learned nothing") >= 7 and "settled" not in verdicts
    assert hits == pytest.approx(chance, abs=12)


def test_a_starting_belief_alone_explains_nothing(simulation):
    space = Space(200, simulation.blocks, simulation.a)
    for picks in ([], simulation.picks(np.zeros(200), 2)):
        assert explain(learn(space, Evidence(picks))).drivers == ()


def test_the_verdict_moves_from_too_early_to_settled(simulation):
    picks = simulation.picks(1.5 * simulation.a + simulation.b, 200)
    stages = [Evidence(picks[:count]) for count in (0, 4, 20, 200)]
    verdicts = [
        verdict(track_record(simulation.space, e), explain(learn(simulation.space, e))) for e in stages
    ]
    assert verdicts == ["too early", "too early", "learning", "settled"]


def test_a_pick_does_not_help_to_predict_itself():
    picks = [Pick(0, (0, 1), (0,)), Pick(0, (1, 0), (0,)), Pick(0, (0, 1), ()), Pick(1, (0, 1), (1,))]
    assert track_record(Space(2), Evidence(picks)) == (1, 2, 1.0)
    assert track_record(Space(2), Evidence(picks), juror=1) == (0, 1, 0.5)
    assert track_record(Space(2), Evidence(picks), last=1) == (0, 1, 0.5)


@pytest.mark.parametrize("features", [True, False])
def test_agreement_follows_the_jurors(simulation, features):
    space = simulation.space if features else Space(20)
    a, b = 2 * simulation.a[: space.count], 2 * simulation.b[: space.count]
    alike, unrelated, opposed = (
        explain(learn(space, Evidence(simulation.picks(a, 150) + simulation.picks(other, 150, 1)))).agreement
        for other in (a, b, -a)
    )
    assert alike > 0.8 and abs(unrelated - np.corrcoef(a, b)[0, 1]) < 0.25 and opposed < -0.4


def test_ratings_alone_can_settle_a_taste(simulation):
    evidence = Evidence(ratings=[Rating(0, row, value) for row, value in enumerate(simulation.a)])
    explanation = explain(learn(simulation.space, evidence))
    assert verdict(track_record(simulation.space, evidence), explanation) == "settled"
