"""Fit the shipped predictors to the rated sets and write them into the package."""

from dataclasses import replace

import numpy as np

from benchmarks.images_data import COMPLEXITY_SETS, LIKING_SETS, load
from parti.images import embedding, ridge
from parti.images.score import MODELS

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
    return ridge.fit(criterion, steadied(rated, rows), 50 + 15 * targets(rated, rows), kept=KEPT)


def fit(criterion, rows=None):
    """A linear predictor for each of the two sets, and a linear guess of which set a picture is more like."""
    rows = rows or dict.fromkeys(SETS_OF[criterion], slice(None))
    views = [steadied(load(name), chosen) for name, chosen in rows.items()]
    sides = np.repeat(
        [-0.25, 1.25], [len(view) for view in views]
    )  # past 0 and 1, so a typical picture is clear
    parts = [fit_one(criterion, name, chosen) for name, chosen in rows.items()]
    parts.append(ridge.fit(criterion, np.concatenate(views), sides))
    centre = parts[-1].centre
    weights = np.hstack([part.layers[0][0] for part in parts])
    biases = np.concatenate([part.predict(centre[None], [{}]) for part in parts]).astype(np.float32)
    return replace(parts[-1], layers=[(weights, biases)], versions={"embedding": embedding.VERSION})


def liking_prior(name):
    """Predicted liking of a set's pictures, from a fit that never saw that set."""
    others = [other for other in LIKING_SETS if other != name]
    predictor = fit("liking") if len(others) == 2 else fit_one("liking", others[0])
    rated = load(name)
    return predictor.predict(rated.embeddings, [{}] * len(rated.rows))


if __name__ == "__main__":
    for criterion in SETS_OF:
        (MODELS / f"{criterion}.safetensors").write_bytes(fit(criterion).to_bytes())
