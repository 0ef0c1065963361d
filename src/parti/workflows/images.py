"""Measuring and scoring picture files that belong to no study."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import cast

import numpy as np

from parti.errors import PartiError
from parti.images.predictor import Predictor
from parti.images.preparation import AS_IT_IS, Options
from parti.images.score import score
from parti.workflows.images_batch import Paths, Step, compute, find_pictures, versions

_CHUNK = 1024


@dataclass(frozen=True)
class Batch:
    """A row for each good picture, with its "path" and named values, and an error for each bad one."""

    rows: list[dict[str, str | float]]
    problems: list[PartiError]


def measure_pictures(
    paths: Paths, *, phr2: bool = False, subject_only: bool = False, normalise_exposure: bool = False
) -> Batch:
    """The quick measures of pictures and folders of them; with `phr2`, the SAM and depth measures too."""
    files, problems = find_pictures(paths)
    steps: list[Step] = ["quick", "phr2"] if phr2 else ["quick"]
    computed = compute(files, steps, Options(subject_only, normalise_exposure))
    rows: list[dict[str, str | float]] = [
        {"path": _text(path), **measures}
        for path, measures in zip(computed.paths, computed.measures, strict=True)
    ]
    return Batch(rows, problems + computed.problems)


def score_pictures(paths: Paths, model: str | PathLike[str] | None = None) -> Batch:
    """Predicted liking and complexity, or with `model` the rating that it was trained to predict."""
    own = None if model is None else _load(Path(model))
    steps = cast(list[Step], list(own.versions) if own else ["embedding"])
    files, problems = find_pictures(paths)
    computed = compute(files, steps, Options(**own.options) if own else AS_IT_IS)
    rows: list[dict[str, str | float]] = [{"path": _text(path)} for path in computed.paths]
    for start in range(0, len(rows), _CHUNK):
        chunk = slice(start, start + _CHUNK)
        features = np.array(computed.embeddings[chunk]), computed.measures[chunk]
        for criterion, ratings in (
            {own.criterion: own.predict(*features)} if own else score(*features)
        ).items():
            for row, rating in zip(rows[chunk], ratings.tolist(), strict=True):
                row[criterion] = float(f"{rating:.6g}")
    return Batch(rows, problems + computed.problems)


def _text(path: Path) -> str:
    return str(path).encode(errors="replace").decode()  # a file name may hold bytes that are not text


def _load(path: Path) -> Predictor:
    predictor = Predictor.load(path)
    steps: list[Step] = [step for step in ("quick", "embedding", "phr2") if step in predictor.versions]
    if predictor.versions != versions(steps):
        raise PartiError(
            f"{path.name} was trained on the measures of another version of Parti. Train it again."
        )
    return predictor
