"""The shipped predictors of liking and of perceived complexity. Their card is in `models/README.md`."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parti.images.predictor import Floats, Measures, Predictor

CRITERIA = ("liking", "complexity")
MODELS = Path(__file__).with_name("models")


@cache
def shipped(criterion: str) -> Predictor:
    """The predictor for one of `CRITERIA`."""
    return Predictor.load(MODELS / f"{criterion}.safetensors")


def score(embeddings: Floats, measures: Measures) -> dict[str, NDArray[np.float64]]:
    """Liking and complexity of each picture: 50 is the average rated photograph, and 15 is one deviation."""
    return {criterion: shipped(criterion).predict(embeddings, measures) for criterion in CRITERIA}
