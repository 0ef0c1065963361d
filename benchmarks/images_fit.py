"""Fit the shipped predictors to the rated sets and write them into the package."""

from dataclasses import replace

import numpy as np

from benchmarks.images_data import COMPLEXITY_SETS, LIKING_SETS, load
from parti.images import embedding, ridge
from parti.images.score import MODELS, Blend

SETS_OF = {"liking": LIKING_SETS, "complexity": COMPLEXITY_SETS}
KEPT = 0.9  # with fewer components than pictures, the ratings cannot be solved for
OTHER_QUESTIONS = (
    "walkability",
    "imageability",
    "complexity",
    "enclosure",
    "transparency",
    "humanscale",
    "disorder",
)
EXPERT_QUESTIONS = tuple(f"expert_{question}" for question in OTHER_QUESTIONS[:-1])


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def steadied(rated, rows):
    """Each picture's embedding averaged with its mirror image's, which takes out some noise."""
    return (rated.embeddings[rows] + rated.mirrored[rows]) / 2


def targets(rated, rows):
    """Standardised ratings. The streets' are noisy, so they borrow from the other questions."""
    ratings = standardised(rated.ratings[rows])
    if rated.name != "chicago-streets":
        return ratings
    others = [rated.column(question)[rows] for question in OTHER_QUESTIONS + EXPERT_QUESTIONS]
    answers = standardised(np.column_stack([ratings, *others]))
    guesses = ridge.left_out(steadied(rated, rows), answers, ridge.MIXES[1], (0.4,))[0]
    return answers @ np.linalg.solve(guesses.T @ guesses + 15 * np.eye(answers.shape[1]), guesses.T @ ratings)


def fit_one(criterion, name, rows=slice(None)):
    """A predictor from one set alone."""
    rated = load(name)
    embeddings = steadied(rated, rows)
    setting = ridge.tune(embeddings, rated.ratings[rows])
    return ridge.fit(criterion, embeddings, 50 + 15 * targets(rated, rows), setting, KEPT)


def fit(criterion, rows=None):
    """The blend of both sets' predictors, from all their rows or from those given by set."""
    rows = rows or dict.fromkeys(SETS_OF[criterion], slice(None))
    views = [steadied(load(name), chosen) for name, chosen in rows.items()]
    # Past 0 and 1, so that a picture typical of one set takes nothing from the other.
    sides = np.repeat([-0.25, 1.25], [len(view) for view in views])
    lean = ridge.fit(criterion, np.concatenate(views), sides, ridge.Setting(ridge.MIXES[1], 0.3))
    return Blend(*(fit_one(criterion, name, chosen) for name, chosen in rows.items()), lean)


def liking_prior(name):
    """Predicted liking of a set's pictures, from a fit that never saw that set."""
    others = [other for other in LIKING_SETS if other != name]
    predictor = fit("liking") if len(others) == 2 else fit_one("liking", others[0])
    return predictor.predict(load(name).embeddings)


if __name__ == "__main__":
    for criterion in SETS_OF:
        for role, part in vars(fit(criterion)).items():
            stamped = replace(part, versions={"embedding": embedding.VERSION})
            (MODELS / f"{criterion}-{role}.safetensors").write_bytes(stamped.to_bytes())
