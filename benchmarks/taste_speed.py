"""Time and memory of taste on simulated studies, and beside choix on real choices."""

import time
import tracemalloc

import choix
import numpy as np

from benchmarks.common import best_time, show
from benchmarks.taste_data import choices, simulated_pick, votes
from parti.images.embedding import WIDTH
from parti.taste.ballots import next_ballot
from parti.taste.evidence import Evidence
from parti.taste.explain import explain, track_record
from parti.taste.model import learn
from parti.taste.space import Block, Space


def study(count, picks, jurors, embedding, rng):
    """Designs with 12 parameters, 24 measures and perhaps an embedding, and random ballots of six."""
    parameters = rng.standard_normal((count, 12), dtype=np.float32)
    measures = np.exp(parameters @ rng.normal(0, 0.3, (12, 24)) + rng.normal(0, 0.5, (count, 24)))
    blocks = [
        Block("parameters", tuple(f"p{i}" for i in range(12)), parameters),
        Block("measures", tuple(f"m{i}" for i in range(24)), measures),
    ]
    if embedding:
        values = np.empty((count, WIDTH), np.float16)
        mixing = (rng.normal(size=(212, WIDTH)) / np.arange(1, 213)[:, None] ** 0.5).astype(np.float32)
        for start in range(0, count, 5000):
            shape = parameters[start : start + 5000]
            values[start : start + 5000] = (
                np.hstack([shape, rng.standard_normal((len(shape), 200), "f")]) @ mixing
            )
        blocks.append(Block("embedding", (), values))
    utility = 1.5 * parameters[:, 0] - 0.7 * parameters[:, 1] ** 2 + rng.normal(size=count)
    made = [
        simulated_pick(utility, rng.choice(count, 6, replace=False), rng, i % jurors) for i in range(picks)
    ]
    return blocks, utility, made


def ballot_times(jurors, embedding):
    rng = np.random.default_rng(1)
    blocks, utility, picks = study(10_000, 2000, jurors, embedding, rng)
    space = Space(10_000, blocks)
    start = time.perf_counter()
    taste = learn(space, Evidence(picks))
    cold, times = time.perf_counter() - start, []
    ballot = next_ballot(taste, 6, rng, juror=0)
    for _ in range(45):
        picks.append(simulated_pick(utility, ballot, rng))
        start = time.perf_counter()
        taste = learn(space, Evidence(picks), previous=taste)
        ballot = next_ballot(taste, 6, rng, juror=0)
        times.append(1000 * (time.perf_counter() - start))
    status = best_time(lambda: (explain(taste), track_record(space, taste.evidence)), 1)
    return ["with" if embedding else "without", jurors, np.median(times), max(times), cold, status]


def growth(embedding):
    """Prepare, learn, score every design, draw the map and choose a ballot."""
    figures = []
    for count, picks in [(10_000, 100), (100_000, 1000)]:
        rng = np.random.default_rng(2)
        blocks, _, made = study(count, picks, 1, embedding, rng)

        def work(count=count, blocks=blocks, made=made, rng=rng):
            space = Space(count, blocks)
            taste = learn(space, Evidence(made))
            return taste.predict(), space.plan(), next_ballot(taste, 6, rng)

        figures.append(best_time(work, 2))
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1] + sum(block.values.nbytes for block in blocks)
    tracemalloc.stop()
    return ["with" if embedding else "without", *figures, figures[1] / figures[0], round(peak / 1e6)]


def beside_choix(name):
    count, picks = choices(name)
    decided = [pick for pick in picks if pick.picked]
    pairs = [(pick.picked[0], sum(pick.shown) - pick.picked[0]) for pick in decided]
    pooled = Evidence([type(pick)(0, pick.shown, pick.picked) for pick in decided])
    return [
        name,
        1000 * best_time(lambda: choix.ilsr_pairwise(count, pairs, alpha=0.01)),
        1000 * best_time(lambda: choix.ep_pairwise(count, pairs, alpha=1.0), 1),
        1000 * best_time(lambda: learn(Space(count), pooled).predict()),
        1000 * best_time(lambda: learn(Space(count), Evidence(decided)).predict()),
    ]


def main():
    show(
        "From a pick to the next ballot: 10,000 designs, 2,000 picks",
        ["Embedding", "Jurors", "Median ms", "Worst ms", "First fit s", "Explanation and track record s"],
        [ballot_times(1, False), ballot_times(1, True), ballot_times(8, True)],
    )
    show(
        "From 10,000 designs and 100 picks to ten times both",
        ["Embedding", "Small s", "Large s", "Ratio", "Peak MB, with the input"],
        [growth(False), growth(True)],
    )
    show(
        "Fitting real choices without features, ms",
        [
            "Set",
            "choix, scores only",
            "choix, with uncertainty",
            "Parti, one taste",
            "Parti, each juror's too",
        ],
        [beside_choix(name) for name in ("calista-choices", "holidays-choices")],
    )
    count, ratings = votes()
    blocks, _, _ = study(count, 0, 1, True, np.random.default_rng(3))
    seconds = best_time(lambda: learn(Space(count, blocks), Evidence(ratings=ratings)).predict(), 1)
    show("The single votes of oasis-beauty", ["Ratings", "Seconds"], [[len(ratings), seconds]])


if __name__ == "__main__":
    main()
