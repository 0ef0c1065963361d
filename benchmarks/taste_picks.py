"""How many simulated picks rank the designs never shown as well as the paper's 65 do."""

import sys

import numpy as np
from scipy.stats import spearmanr

from benchmarks.common import show
from benchmarks.images_fit import liking_prior
from benchmarks.taste_data import rated, simulated_pick
from parti.taste import paper
from parti.taste.ballots import balanced_ballots, next_ballot
from parti.taste.evidence import Evidence
from parti.taste.model import learn
from parti.taste.paper_network import Examples, Network, glorot, shuffles
from parti.taste.space import Space

SEEDS = range(1000, 1040)
POOL, SIZE, SHOWINGS = 130, 6, 3
COUNTS = (16, 32, 65)
PAPER = "paper, mean of ten networks"


def chosen_picks(space, utility, pool, count, rng):
    allowed = np.isin(np.arange(space.count), pool)
    picks, taste = [], None
    for _ in range(count):
        taste = learn(space, Evidence(picks), previous=taste)
        picks.append(simulated_pick(utility, next_ballot(taste, SIZE, rng, allowed=allowed), rng))
    return picks


def one_network(inputs, wins, rng):
    examples, setting = Examples.scale(inputs, wins), paper.network_for("liking")
    network = Network(examples, setting, glorot(setting, len(examples.column_of), rng))
    return network.train(shuffles(examples.scored, rng))


def trial(blocks, spaces, utility, seed):
    """Each method's rank correlation on the designs outside the pool, by method and number of picks."""
    rng = np.random.default_rng(seed)
    pool, unseen = np.split(rng.permutation(len(utility)), [POOL])
    random = [
        simulated_pick(utility, pool[shown], rng) for shown in balanced_ballots(POOL, SIZE, SHOWINGS, rng)
    ]
    wins = paper.win_scores(len(utility), [(pick.juror, pick.shown, pick.picked) for pick in random])
    inputs = np.hstack([block.values for block in blocks])
    scores = {
        ("paper, one network", 65): one_network(inputs, wins, np.random.default_rng([seed, 0])),
        (PAPER, 65): paper.predict(inputs, wins, "liking", seed)[0],
    }
    for label, space in spaces.items():
        counts = COUNTS[:1] if space.has_prior else COUNTS
        chosen = chosen_picks(space, utility, pool, max(counts), rng)
        for ballots, picks in [("random", random), ("chosen", chosen)]:
            for count in counts:
                scores[f"{ballots} ballots{label}", count] = learn(space, Evidence(picks[:count])).scores()
    found = {key: spearmanr(score[unseen], utility[unseen]).statistic for key, score in scores.items()}
    found["gain over the ten, on the same picks", 65] = found["random ballots", 65] - found[PAPER, 65]
    return found


def main(names):
    for name in names:
        blocks, human = rated(name)
        utility = 2 * (human - human.mean()) / human.std()
        spaces = {"": Space(len(human), blocks)}
        if name != "lomas-forms":
            spaces[", belief from the other set"] = Space(len(human), blocks, liking_prior(name))
        trials = [trial(blocks, spaces, utility, seed) for seed in SEEDS]
        cells = {}
        for method, count in trials[0]:
            values = [each[method, count] for each in trials]
            error = np.std(values, ddof=1) / np.sqrt(len(values))
            cells.setdefault(method, dict.fromkeys(COUNTS, ""))[count] = (
                f"{np.mean(values):.3f} ± {error:.3f}"
            )
        show(
            f"{name}: Spearman on designs never shown, with its standard error",
            ["Method", *(f"{count} picks" for count in COUNTS)],
            [[method, *row.values()] for method, row in cells.items()],
        )


if __name__ == "__main__":
    main(sys.argv[1:] or ["lomas-forms", "chicago-streets", "oasis-beauty"])
