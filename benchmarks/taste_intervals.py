"""How often 90% intervals hold the true score, with simulated picks."""

import numpy as np

from benchmarks.common import show
from benchmarks.taste_data import rated, simulated_pick
from parti.taste.ballots import next_ballot
from parti.taste.evidence import Evidence
from parti.taste.model import learn
from parti.taste.space import Block, Space

SEEDS = range(1000, 1010)
COUNTS = (16, 65, 300)
DESIGNS, MEASURES = 200, 8


def standard(values):
    return (values - values.mean()) / values.std()


def invented(rng, *, curved=False, explained=0.75, spread=2.0, jurors=1):
    """A space and each juror's utilities. The measures explain a given share of the jury's taste."""
    values = rng.normal(size=(DESIGNS, MEASURES))
    waves = np.cos(values @ rng.normal(0, 0.5, (MEASURES, 200)) + rng.uniform(0, 2 * np.pi, 200))
    terms = waves if curved else values
    pattern = standard(terms @ rng.normal(size=terms.shape[1]))
    jury = spread * standard(explained**0.5 * pattern + (1 - explained) ** 0.5 * rng.normal(size=DESIGNS))
    own = np.array([0.8 * standard(values @ rng.normal(size=MEASURES)) for _ in range(jurors)])
    blocks = [Block("measures", tuple("abcdefgh"), values)] if explained else []
    return Space(DESIGNS, blocks), jury + own - own.mean(axis=0)


def real(name):
    blocks, human = rated(name)
    case = Space(len(human), blocks), 2 * standard(human)[None]
    return lambda rng: case


def coverage(make, *, size=6, chosen=False, juror=None):
    held = []
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        space, utilities = make(rng)
        picks, taste = [], None
        for turn in range(max(COUNTS)):
            if chosen:
                taste = learn(space, Evidence(picks), previous=taste)
            shown = next_ballot(taste, size, rng) if chosen else rng.choice(space.count, size, replace=False)
            picks.append(simulated_pick(utilities[turn % len(utilities)], shown, rng, turn % len(utilities)))
        truth = utilities.mean(axis=0) if juror is None else utilities[juror]
        predictions = [learn(space, Evidence(picks[:count])).predict(juror) for count in COUNTS]
        held.append([np.mean(np.abs(score - truth) < 1.645 * doubt) for score, doubt in predictions])
    return (100 * np.mean(held, axis=0)).round().tolist()


def main():
    cases = {
        **{name: coverage(real(name)) for name in ("lomas-forms", "chicago-streets", "oasis-beauty")},
        "linear, a quarter unexplained": coverage(invented),
        "the same, in pairs": coverage(invented, size=2),
        "the same, chosen ballots": coverage(invented, chosen=True),
        "the same, half as decisive": coverage(lambda rng: invented(rng, spread=1)),
        "the same, a jury of five": coverage(lambda rng: invented(rng, jurors=5)),
        "the same, one of the five": coverage(lambda rng: invented(rng, jurors=5), juror=0),
        "linear, all explained": coverage(lambda rng: invented(rng, explained=1)),
        "curved": coverage(lambda rng: invented(rng, curved=True)),
        "no features": coverage(lambda rng: invented(rng, explained=0)),
    }
    rows = [[name, *shares] for name, shares in cases.items()]
    show(
        "True scores inside the 90% interval, %",
        ["True taste", *(f"{count} picks" for count in COUNTS)],
        rows,
    )


if __name__ == "__main__":
    main()
