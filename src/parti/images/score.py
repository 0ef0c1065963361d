"""The shipped predictors of liking and of perceived complexity. Their card is in `models/README.md`."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parti.images.predictor import Floats, Measures, Predictor

CRITERIA = ("liking", "complexity")
MODELS = Path(__file__).with_name("models")
ROLES = ("first", "second", "lean")


@dataclass(frozen=True)
class Blend:
    """A predictor for each of two rated sets, and one of how far a picture leans to the second.

    People judged the two sets by different things, so one fit to both predicts each of them worse.
    """

    first: Predictor
    second: Predictor
    lean: Predictor

    def predict(self, embeddings: Floats, measures: Measures = ()) -> NDArray[np.float64]:
        """One rating for each picture."""
        first, second, lean = (part.predict(embeddings, measures) for part in vars(self).values())
        return np.asarray(first + np.clip(lean, 0, 1) * (second - first))


@cache
def shipped(criterion: str) -> Blend:
    """The predictor for one of `CRITERIA`."""
    return Blend(*(Predictor.load(MODELS / f"{criterion}-{role}.safetensors") for role in ROLES))


def score(embeddings: Floats, measures: Measures = ()) -> dict[str, NDArray[np.float64]]:
    """Liking and complexity of each picture: 50 is the average rated photograph, and 15 is one deviation."""
    embeddings = np.asarray(embeddings, np.float32)
    return {criterion: shipped(criterion).predict(embeddings, measures) for criterion in CRITERIA}
