"""Training a predictor on someone's own ratings, and testing it on pictures that it never saw."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parti.compute.atomic import write_atomically
from parti.compute.progress import notes
from parti.errors import PartiError
from parti.images import diagrams, networks, ridge
from parti.images.evaluation import Errors, errors
from parti.images.predictor import Predictor
from parti.images.preparation import Options
from parti.workflows.images_batch import Computed, Step, compute, versions
from parti.workflows.images_cache import cache_folder
from parti.workflows.images_ratings import Rated, read_ava, read_ratings

FEWEST_PICTURES = 12
TEST_SHARE = 0.25


@dataclass(frozen=True)
class Trained:
    """The files written, and the errors on unseen pictures of the predictor and of guessing the mean."""

    model: Path
    plot: Path
    method: str
    criterion: str
    trained_on: int
    tested_on: int
    test: Errors
    baseline: Errors
    problems: list[PartiError]


def train_predictor(
    ratings: str | PathLike[str],
    output: str | PathLike[str],
    *,
    pictures: str | PathLike[str] | None = None,
    method: str = "parti",
    column: str | None = None,
    criterion: str | None = None,
    tags: Sequence[str] = (),
    lists: Sequence[str | PathLike[str]] = (),
    subject_only: bool = False,
    normalise_exposure: bool = False,
    seed: int = 0,
) -> Trained:
    """Fit on three quarters of the pictures of a ratings table or of `AVA.txt`, and test on the rest.

    The predictor saved is the one tested, except that Parti's method is then fitted again on all pictures.
    """
    ratings, output = Path(ratings), Path(output)
    method = "phr2" if method == "paper" else method
    steps = _steps(method)
    if output.suffix.lower() != ".safetensors":
        raise PartiError(f"{output.name}: a predictor's file name ends in .safetensors.")
    output.parent.mkdir(parents=True, exist_ok=True)  # fail now, not after hours of measuring
    folder = ratings.parent if pictures is None else Path(pictures)
    if ratings.name.casefold() == "ava.txt" or tags or lists:
        rated = read_ava(ratings, folder, tags, [Path(each) for each in lists])
    else:
        rated = read_ratings(ratings, folder, column, criterion)
    if rated.criterion == "path":
        raise PartiError("A criterion cannot be called 'path'. Name it with --criterion.")
    _require_enough(list(rated.ratings.values()), rated.problems)
    options = Options(subject_only, normalise_exposure)
    computed = compute(list(rated.ratings), steps, options)
    rows, real = _distinct(computed, rated)
    problems = rated.problems + computed.problems
    _require_enough(real.tolist(), problems)

    unseen, seen = np.split(
        np.random.default_rng(seed).permutation(len(rows)), [round(TEST_SHARE * len(rows))]
    )
    _require_enough(real[seen].tolist(), problems, fewest=0)
    predictor = _fit(method, rated.criterion, computed, rows[seen], real[seen], seed)
    predicted = predictor.predict(*_features(computed, rows[unseen]))
    mean = float(real[seen].mean())
    test, baseline = errors(real[unseen], predicted), errors(real[unseen], np.full(len(unseen), mean))
    if test.rmse >= baseline.rmse:
        notes.warning("On unseen pictures this predictor is no better than guessing the mean.")
    if method == "parti":
        predictor = _fit(method, rated.criterion, computed, rows, real, seed)
    write_atomically(output, replace(predictor, versions=versions(steps), options=vars(options)).to_bytes())
    plot = output.with_name(f"{output.stem}.predictions.png")
    by = "Parti" if method == "parti" else method.upper()
    title = f"{rated.criterion[:40].capitalize()}, predicted by {by}"
    write_atomically(
        plot, diagrams.predicted_against_real(title, real[unseen], predicted, mean, test, baseline)
    )
    return Trained(output, plot, method, rated.criterion, len(seen), len(unseen), test, baseline, problems)


def _steps(method: str) -> list[Step]:
    if method == "parti":
        return ["embedding"]
    if method not in networks.NETWORKS:
        raise PartiError(
            f"There is no method '{method}'. There are: parti, paper, {', '.join(networks.NETWORKS)}."
        )
    return ["quick", "phr2"] if networks.NETWORKS[method].slow else ["quick"]


def _require_enough(ratings: list[float], problems: list[PartiError], fewest: int = FEWEST_PICTURES) -> None:
    if len(ratings) < fewest:
        causes = "".join(f"\n  {problem}" for problem in problems[:10])
        raise PartiError(
            f"Training needs {fewest} different rated pictures, and there are {len(ratings)}.{causes}"
        )
    if len(set(ratings)) == 1:
        raise PartiError("All the pictures to train on have the same rating, so there is nothing to learn.")


def _distinct(computed: Computed, rated: Rated) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """A row and a mean rating for each content, so that no copy of a picture is both trained and tested on.

    They come in the order of their digests, so the split does not depend on the order of the table.
    """
    _, rows, copies = np.unique([digest.hex() for digest in computed.digests], True, True)
    given = [rated.ratings[path] for path in computed.paths]
    return rows, np.bincount(copies, given) / np.bincount(copies)


def _features(
    computed: Computed, rows: NDArray[np.intp]
) -> tuple[NDArray[np.float16], list[dict[str, float]]]:
    embeddings = np.array([computed.embeddings[row] for row in rows] if computed.embeddings else [])
    return embeddings, [computed.measures[row] for row in rows]


def _fit(
    method: str,
    criterion: str,
    computed: Computed,
    rows: NDArray[np.intp],
    real: NDArray[np.float64],
    seed: int,
) -> Predictor:
    embeddings, measures = _features(computed, rows)
    if method == "parti":
        return ridge.fit(criterion, embeddings, real, ridge.tune(embeddings, real))
    run = hashlib.sha256(repr((method, seed, measures, real.tolist())).encode()).hexdigest()[:32]
    return networks.fit(
        method, criterion, measures, real, seed, cache_folder() / f"training-{run}.safetensors"
    )
