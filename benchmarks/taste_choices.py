"""Accuracy on real choices that were held out, beside Bradley-Terry in choix."""

import choix
import numpy as np

from benchmarks.common import show
from benchmarks.images_data import load
from benchmarks.taste_data import choices, picture_blocks
from parti.images.score import score
from parti.taste.evidence import Evidence
from parti.taste.model import learn
from parti.taste.space import Space

SEEDS = range(1000, 1004)
FOLDS = 5
ALPHAS = (0.001, 0.01, 0.1, 1.0)  # choix is credited with whichever does best on the held-out choices


def pair(pick):
    return pick.picked[0], sum(pick.shown) - pick.picked[0]


def accuracy(scores_of, picks):
    """The share of choices that the scores get right, an even score counting a half."""
    margins = [np.subtract(*scores_of[pick.juror][list(pair(pick))]) for pick in picks]
    return 100 * np.mean((np.sign(margins) + 1) / 2)


def splits(picks, held_out, share, seeds):
    for seed in seeds:
        rng = np.random.default_rng(seed)
        units = np.array([pick.juror for pick in picks]) if held_out == "jurors" else np.arange(len(picks))
        folds = rng.permutation(units.max() + 1)[units] % FOLDS
        for fold in range(FOLDS):
            rest = rng.permutation(np.flatnonzero(folds != fold))
            test = [picks[index] for index in np.flatnonzero(folds == fold) if picks[index].picked]
            yield [picks[index] for index in rest[: round(share * len(rest))]], test


def compare(space, picks, held_out, share, seeds=SEEDS):
    """Accuracy of choix, of the jury's taste and of each juror's own."""
    results = []
    for train, test in splits(picks, held_out, share, seeds):
        jurors, pairs = {pick.juror for pick in test}, [pair(pick) for pick in train if pick.picked]
        peers = [choix.ilsr_pairwise(space.count, pairs, alpha=alpha, max_iter=5000) for alpha in ALPHAS]
        taste = learn(space, Evidence(train))
        tastes = [dict.fromkeys(jurors, scores) for scores in [*peers, taste.scores()]]
        tastes.append({juror: taste.scores(juror) for juror in jurors})
        results.append([accuracy(scores_of, test) for scores_of in tastes])
    *peers, jury, own = np.mean(results, axis=0)
    return [max(peers), jury, own]


def main():
    rows = []
    for name in ("calista-choices", "holidays-choices"):
        count, picks = choices(name)
        space = Space(count)
        if name == "calista-choices":  # the shipped liking predictor has seen no web page
            space = Space(
                count, picture_blocks(name), score(load(name).embeddings, load(name).measures)["liking"]
            )
        for share in (1, 0.1):
            for held_out in ("choices", "jurors"):
                rows.append([name, f"{share:.0%}", held_out, *compare(space, picks, held_out, share)])
    headings = ["Set", "Evidence", "Held out", "choix", "Parti, jury", "Parti, juror's own"]
    show("Held-out choices predicted, %", headings, rows)


if __name__ == "__main__":
    main()
