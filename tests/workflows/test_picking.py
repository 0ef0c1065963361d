from collections import Counter

import pytest

import parti
from parti import PartiError
from parti.workflows import rounds
from parti.workflows.picking import stand_aside


def pick(study, juror, choose=max, limit=1000, **options):
    """Answer ballots by design id, which rises with height. Returns those answered."""
    ballots = []
    while len(ballots) < limit and (ballot := parti.next_ballot(study, juror, **options)):
        parti.answer(study, juror, ballot.id, [choose(ballot.shown)])
        ballots.append(ballot)
    return ballots


def showings(ballots):
    return Counter(id_ for ballot in ballots for id_ in ballot.shown)


def test_a_ballot_waits_until_answered_and_returns_on_undo(tabled):
    first = parti.next_ballot(tabled, "a")
    assert parti.next_ballot(tabled, "a") == first
    for _ in range(2):
        parti.answer(tabled, "a", first.id, first.shown[:1])
    with pytest.raises(PartiError, match="answered already"):
        parti.answer(tabled, "a", first.id, first.shown[1:2])
    assert parti.next_ballot(tabled, "a").shown != first.shown
    assert parti.undo(tabled, "a") == first == parti.next_ballot(tabled, "a")
    assert tabled.votes.picks() == []


def test_nobody_answers_another_jurors_ballot_or_picks_what_was_not_shown(tabled):
    ballot, _ = parti.next_ballot(tabled, "a"), parti.next_ballot(tabled, "b")
    for juror, picked in [("b", ballot.shown[:1]), ("a", [999])]:
        with pytest.raises(PartiError):
            parti.answer(tabled, juror, ballot.id, picked)


def test_finding_a_favourite_narrows_in_and_skips_the_dismissed(tabled):
    tabled.designs.mark(60, "dismissed")
    ballots = pick(tabled, "a", limit=12, mode="favourite")
    assert 60 not in showings(ballots)
    assert 59 in ballots[-1].shown
    assert sum(ballots[-1].shown) > 6 * 38


def test_jurors_who_always_take_the_first_of_a_shuffled_ballot_are_named(tabled):
    for juror in "abc":
        pick(tabled, juror, lambda shown: shown[0], limit=6)
    assert " ".join(parti.explain(tabled).sentences).count("tends to pick by place") == 3


def test_in_a_round_every_juror_sees_every_entry_equally_often(tabled):
    rounds.open_round(tabled, showings=2)
    first, second = pick(tabled, "a"), pick(tabled, "b")
    assert showings(first) == showings(second) == dict.fromkeys(range(1, 61), 2)
    assert first[0].shown != second[0].shown


@pytest.mark.parametrize("size", [2, 3, 6])
def test_standing_aside_midway_keeps_the_rest_even(tabled, size):
    round_ = rounds.open_round(tabled, design_ids=range(1, 14), size=size, showings=2)
    early = pick(tabled, "a", limit=2)
    entry = parti.next_ballot(tabled, "a").shown[0]
    stand_aside(tabled, "a", entry)
    late = pick(tabled, "a")
    assert entry not in showings(late)
    counts = sorted(count for id_, count in showings(early + late).items() if id_ != entry)
    assert counts[:-1] == [2] * 11 and counts[-1] <= 3  # a lone last entry needs a partner
    assert next(each for each in rounds.results(tabled, round_.id) if each.name == f"d{entry - 1}").shown == 0


def test_a_juror_who_answers_more_does_not_weigh_more(tabled):
    round_ = rounds.open_round(tabled, design_ids=[1, 2], showings=30)
    pick(tabled, "keen", max)
    for juror in ("b", "c"):
        pick(tabled, juror, min, limit=6)
    assert rounds.results(tabled, round_.id)[0].name == "d0"


def test_a_shortlist_goes_to_the_next_round(tabled):
    first = rounds.open_round(tabled)
    pick(tabled, "a")
    second = rounds.shortlist(tabled, first.id, 8)
    assert 60 in second.designs and min(second.designs) > 35
    with pytest.raises(PartiError, match="closed"):
        parti.undo(tabled, "a")
    assert set(showings(pick(tabled, "a"))) == set(second.designs)
