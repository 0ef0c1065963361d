"""A taste in plain words."""

from dataclasses import dataclass

from parti.study.records import LIKING
from parti.study.store import Study
from parti.taste import explain as analysis
from parti.taste.explain import Driver, TrackRecord, Verdict
from parti.workflows.learning import learned

_ADVICE: dict[Verdict, str] = {
    "too early": "It is too early to say whether it has learned anything: keep picking.",
    "learned nothing": "That is no better than luck, so it has learned nothing yet. "
    "Trust only the designs that were judged.",
    "learning": "It is learning, and more picks will still improve the ranking.",
    "settled": "The taste has settled: more picks will change little, and you can stop.",
}
_SOURCES = {
    "parameters": "the parameters",
    "measures": "the measures",
    "embedding": "how the pictures look",
    "prior": "what people in general think of such pictures",
    "individual": "votes on single designs that nothing else explains",
}
_AGREEMENT = ((0.7, "largely agree"), (0.35, "partly agree"), (-0.1, "hardly agree"), (-2.0, "disagree"))


@dataclass(frozen=True)
class Explanation:
    """What was learned and how far to trust it. `sentences` says all of the rest."""

    sentences: list[str]
    verdict: Verdict
    record: TrackRecord  # of the recent picks, each predicted before it was seen
    drivers: list[Driver]
    agreement: float | None
    picks: int
    ratings: int
    jurors: list[str]


def explain(study: Study, criterion: str = LIKING, juror: str | None = None) -> Explanation:
    """Explain the jury's taste, or one juror's."""
    result = learned(study, criterion)
    votes, evidence = result.votes, result.votes.evidence
    number = votes.number_of(study.jury.juror(juror) if juror else None)
    picks = sum(number in (None, pick.juror) for pick in evidence.picks)
    ratings = sum(number in (None, rating.juror) for rating in evidence.ratings)
    jurors = [name for place, name in enumerate(votes.jurors) if number in (None, place)]
    found = analysis.explain(result.taste, number)
    record = analysis.track_record(result.taste.space, evidence, number)
    verdict = analysis.verdict(record, found)
    drivers = list(found.drivers) if verdict != "learned nothing" and jurors else []
    sentences = ["There are no picks or ratings yet, so the order is only a guess."]
    if jurors:
        counts = " and ".join(counted(n, word) for n, word in ((picks, "pick"), (ratings, "rating")) if n)
        sentences = [
            f"Learned from {counts} by {jurors[0] if len(jurors) == 1 else counted(len(jurors), 'juror')}."
        ]
        if picks:
            sentences.append(record_in_words(record, verdict))
        sentences += _driver_sentences(drivers, found.shares if verdict != "learned nothing" else {})
    if number is None and found.agreement is not None:
        words = next(words for least, words in _AGREEMENT if found.agreement >= least)
        sentences.append(f"The jurors {words}: any two tastes correlate at about {found.agreement:.1f}.")
    sentences += [
        f"{votes.jurors[place]} tends to pick by place on the ballot, so those picks count for little."
        for place in found.first_pickers
        if number in (None, place)
    ]
    return Explanation(sentences, verdict, record, drivers, found.agreement, picks, ratings, jurors)


def record_in_words(record: TrackRecord, verdict: Verdict) -> str:
    """How often the recent picks were predicted, and what to do about it."""
    if not record.tried:
        return _ADVICE[verdict]
    modest = verdict in ("learning", "settled") and record.hits < 2 * record.expected_by_chance
    excuse = "Ballots are chosen to be close calls, and the picks do fit one taste. " if modest else ""
    return (
        f"Parti predicted {record.hits} of the last {counted(record.tried, 'pick')} before seeing them; "
        f"guessing would get about {record.expected_by_chance:.0f}. {excuse}{_ADVICE[verdict]}"
    )


def driver_in_words(driver: Driver) -> str:
    """Such as "more rise" or "Orientation: South"."""
    name, is_word, word = driver.name.replace("_", " ").partition("=")
    if is_word:
        return f"{name} {'being' if driver.strength > 0 else 'other than'} {word}"
    return {
        "more": f"more {name}",
        "less": f"less {name}",
        "peaks in the middle": f"middling {name}",
        "dips in the middle": f"very low or very high {name}",
    }[driver.shape]


def counted(count: int, word: str) -> str:
    """Such as "1 pick" or "2,000 picks"."""
    return f"{count:,} {word}{'' if count == 1 else 's'}"


def _driver_sentences(drivers: list[Driver], shares: dict[str, float]) -> list[str]:
    phrases = [driver_in_words(driver) for driver in drivers]
    if phrases:
        listed = f"{', '.join(phrases[:-1])} and {phrases[-1]}" if len(phrases) > 1 else phrases[0]
        sentences = [f"Designs score higher with {listed}."]
    else:
        sentences = ["No single parameter or measure clearly drives the score yet."]
    if shares:
        source = max(shares, key=shares.__getitem__)
        sentences.append(
            f"The largest part of the score ({shares[source]:.0%}) comes from {_SOURCES[source]}."
        )
    return sentences
