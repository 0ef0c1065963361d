"""The sample study, which the product makes for itself."""

from pathlib import Path

from parti.study.store import Study
from parti.workflows.drafts import Added
from parti.workflows.generate import generate

SAMPLE_FOLDER = Path("parti-sample")
SAMPLE_SIZE = 72


def fill_sample(study: Study) -> Added:
    """Draw whichever of the sample's space frames are missing. Each can be picked as soon as it is there."""
    return generate(study, "frames", SAMPLE_SIZE, seed=0)
