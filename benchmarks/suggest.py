"""How good and how varied suggestions are after 16 simulated picks.

Each simulated juror cares for three traits of the roof's shape, taken from its joints and given to Parti
neither as parameters nor as measures, plus a random ripple over all the joints' heights.
"""

import argparse
import tempfile
import time

import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import norm

import parti
from benchmarks.common import show
from parti.frames.paper import node_inputs
from parti.study.records import Draft, Origin
from parti.workflows.generators import generator_named
from parti.workflows.suggesting.search import propose

FRAMES = generator_named("frames")
STUDY, PICKS, BATCH, REFERENCE = 130, 16, 10, 1000


def top_layer(parameters, seed=0):
    """The 11 × 11 top joints, NaN where there is none."""
    return node_inputs(parameters, seed, "").reshape(-1, 3)[:121].reshape(11, 11, 3)


def filled(tops):
    return np.where(np.isnan(tops), np.nanmean(tops, axis=(1, 2), keepdims=True), tops)


def traits(tops):
    z = filled(tops)[..., 2]
    rim = np.hstack([z[:, 0], z[:, -1], z[:, 1:-1, 0], z[:, 1:-1, -1]])
    corners = z[:, ::10, ::10].reshape(-1, 4)
    return np.column_stack(
        [
            z[:, 3:8, 3:8].mean(axis=(1, 2)) - rim.mean(axis=1),  # swells in the middle
            rim.std(axis=1),  # a lively edge
            corners.mean(axis=1) - z.mean(axis=(1, 2)),  # corners that fly up
            np.abs(z - z[:, ::-1, ::-1]).mean(axis=(1, 2)),  # lopsided
            np.abs(np.diff(z, 2, axis=1)).mean(axis=(1, 2)) + np.abs(np.diff(z, 2, axis=2)).mean(axis=(1, 2)),
            z.mean(axis=(1, 2)),  # lofty
            np.nanstd(tops[..., :2], axis=(1, 2)).mean(axis=1),  # spreading in plan
        ]
    )


def simulated_juror(rng, reference):
    """A function from top layers to a liking that has unit variance over random forms."""
    known = np.sort(traits(reference), axis=0)
    cared = rng.choice(known.shape[1], 3, replace=False)
    weights = rng.uniform(0.5, 1, 3) * rng.choice([-1, 1], 3)
    ideal, ripple, phase = rng.uniform(-1.2, 1.2), rng.normal(size=(121, 8)) / 11, rng.uniform(0, 7, 8)

    def raw(tops):
        values = traits(tops)
        ranks = np.column_stack([np.searchsorted(known[:, trait], values[:, trait]) for trait in cared])
        z = norm.ppf((ranks + 1) / (len(known) + 2))
        heights = filled(tops)[..., 2].reshape(len(tops), -1)
        whim = np.cos((heights - heights.mean(axis=1, keepdims=True)) @ ripple + phase).sum(axis=1)
        # Two traits are liked more or less of, and the third has an ideal.
        return z[:, :2] @ weights[:2] - abs(weights[2] * (z[:, 2] - ideal)) + 0.2 * whim

    level, spread = raw(reference).mean(), raw(reference).std()
    return lambda tops: (raw(tops) - level) / spread


def random_forms(count, seed):
    forms = [FRAMES.sample(np.random.default_rng([seed, number]), {}, "") for number in range(count)]
    return forms, np.array([top_layer(form) for form in forms])


def spread_of(tops):
    return pdist(filled(tops).reshape(len(tops), -1)).mean()


def trial(seed, reference, forms, tops):
    rng = np.random.default_rng(seed)
    liking = simulated_juror(rng, reference)
    rows = rng.choice(len(forms), STUDY, replace=False)
    with tempfile.TemporaryDirectory() as folder, parti.Study(folder, create=True) as study:
        with study.transaction():
            for row in rows:
                measures = FRAMES.measure(forms[row], 0, "")
                study.designs.add(Draft(str(row), [], [], None, forms[row], measures, Origin("frames")))
        truth = liking(tops[rows])
        for _ in range(PICKS):
            ballot = parti.next_ballot(study, "simulated")
            felt = 2 * truth[np.array(ballot.shown) - 1] + rng.gumbel(size=len(ballot.shown))
            parti.answer(study, "simulated", ballot.id, [ballot.shown[felt.argmax()]])
        start = time.perf_counter()
        found = propose(study, BATCH, seed)[1]
        seconds = time.perf_counter() - start
    batch = np.array([top_layer(each.parameters, each.seed) for each in found])
    beaten = 100 * (liking(reference) < np.median(liking(batch))).mean()
    return beaten, spread_of(batch) / spread_of(reference), seconds


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--jurors", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1000, help="Seeds under 1000 were used for tuning.")
    options = parser.parse_args()
    reference, (forms, tops) = random_forms(REFERENCE, 1)[1], random_forms(3 * STUDY, 2)
    seeds = range(options.first_seed, options.first_seed + options.jurors)
    results = np.array([trial(seed, reference, forms, tops) for seed in seeds])
    names = (
        "Random forms beaten by the median suggestion, %",
        "Spread, over that of random forms",
        "Search, s",
    )
    rows = [
        (name, *np.percentile(values, [50, 25, 75])) for name, values in zip(names, results.T, strict=True)
    ]
    show(f"{options.jurors} simulated jurors", ("", "Median", "Lower quartile", "Upper quartile"), rows)
    print(f"\nIn the top 5%: {(results[:, 0] >= 95).sum()} of {options.jurors} jurors")


if __name__ == "__main__":
    main()
