"""Suggestions of buildings and gardens after 16 simulated picks.

Each simulated juror likes each choice of two parameters by a random amount, and more or less of one measure.
"""

import argparse
import tempfile

import numpy as np

import parti
from benchmarks.common import show
from parti.study.records import Draft, Origin
from parti.workflows.generators import generator_named
from parti.workflows.suggesting.search import propose

STUDY, PICKS, BATCH, REFERENCE = 40, 16, 6, 400
SEEN = {  # the choices and measures that are plain in a picture
    "buildings": (("plan", "roof", "storeys"), ("height", "terrace_area", "roof_slope")),
    "gardens": (("category", "siting", "season", "light"), ("building_height", "roof_share", "leafiness")),
}


def random_designs(name, count):
    maker = generator_named(name)
    sampled = [maker.sample(np.random.default_rng(seed), {}, "") for seed in range(count)]
    return [
        Draft(str(seed), [], [], None, parameters, maker.measure(parameters, seed, ""), Origin(name, seed))
        for seed, parameters in enumerate(sampled)
    ]


def simulated_juror(name, rng, reference):
    """A function from designs to a liking that has unit variance over random ones."""
    choices, measure = rng.choice(SEEN[name][0], 2, replace=False), rng.choice(SEEN[name][1])
    fondness = {(key, each.parameters[key]): rng.normal() for each in reference for key in choices}
    known, sign = np.sort([each.measures[measure] for each in reference]), rng.choice([-3, 3])

    def raw(designs):
        chosen = [sum(fondness.get((key, each.parameters[key]), 0) for key in choices) for each in designs]
        return chosen + sign * np.searchsorted(known, [each.measures[measure] for each in designs]) / len(
            known
        )

    spread = raw(reference).std()
    return lambda designs: raw(designs) / spread


def trial(name, seed, reference):
    rng = np.random.default_rng(seed)
    liking = simulated_juror(name, rng, reference)
    designs = [reference[row] for row in rng.choice(len(reference), STUDY, replace=False)]
    with tempfile.TemporaryDirectory() as folder, parti.Study(folder, create=True) as study:
        with study.transaction():
            for design in designs:
                study.designs.add(design)
        truth = liking(designs)
        for _ in range(PICKS):
            ballot = parti.next_ballot(study, "simulated")
            felt = 2 * truth[np.array(ballot.shown) - 1] + rng.gumbel(size=len(ballot.shown))
            parti.answer(study, "simulated", ballot.id, [ballot.shown[felt.argmax()]])
        found = propose(study, BATCH, seed)[1]
    beaten = 100 * (liking(reference) < np.median(liking(found))).mean()
    return beaten, len({tuple(each.parameters[key] for key in SEEN[name][0]) for each in found})


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--jurors", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=1000, help="Seeds under 1000 were used for tuning.")
    options = parser.parse_args()
    rows = []
    for name in SEEN:
        reference = random_designs(name, REFERENCE)
        seeds = range(options.first_seed, options.first_seed + options.jurors)
        beaten, kinds = np.array([trial(name, seed, reference) for seed in seeds]).T
        rows.append((name.capitalize(), np.median(beaten), beaten.min(), kinds.mean()))
    headings = ("", "Random designs beaten, %: median juror", "Worst juror", f"Different kinds among {BATCH}")
    show(f"{options.jurors} simulated jurors", headings, rows)


if __name__ == "__main__":
    main()
