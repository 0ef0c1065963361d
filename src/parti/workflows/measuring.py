"""Filling in the measures that a study lacks."""

from dataclasses import dataclass, field
from functools import partial

from PIL.Image import Image

from parti.compute.parallel import parallel_map
from parti.compute.progress import notes, track
from parti.errors import PartiError
from parti.formats.pictures import read_picture
from parti.study.store import Study
from parti.workflows.drafts import QUICK, new_quick_measures

_PHR2 = "phr2"
_BATCH = 16


@dataclass
class Measuring:
    """How many pictures each step was run on."""

    quick: int = 0
    embedded: int = 0
    phr2: int = 0
    problems: list[PartiError] = field(default_factory=list)


def measure(study: Study, *, phr2: bool = False) -> Measuring:
    """Compute what is missing for each design's first picture. Each result is kept as soon as it is known.

    That is the quick measures and the DINOv2 embedding, and with `phr2` the SAM and depth measures.
    """
    outcome = Measuring()
    if any(design.pictures for design in study.designs.all()):
        _measure_quick(study, outcome)
        _embed(study, outcome)
        if phr2:
            _measure_phr2(study, outcome)
    return outcome


def _measure_quick(study: Study, outcome: Measuring) -> None:
    from parti.images import quick

    pictures = study.measured.unmeasured(QUICK, quick.VERSION)
    results = (
        parallel_map(partial(new_quick_measures, study), pictures, "Measuring pictures") if pictures else ()
    )
    for picture, result in zip(pictures, results, strict=True):
        if isinstance(result, PartiError):
            outcome.problems.append(_blamed(study, picture, result))
        elif result is not None:
            study.measured.save(picture, QUICK, quick.VERSION, result)
            outcome.quick += 1


def _embed(study: Study, outcome: Measuring) -> None:
    from parti.images import embedding

    pictures = study.measured.unembedded(embedding.VERSION)
    batch: dict[str, Image] = {}
    for picture in track(pictures, "Looking at pictures", len(pictures)):
        try:
            batch[picture] = read_picture(study.path(picture), embedding.WORKING_SIZE)
        except PartiError as error:
            outcome.problems.append(_blamed(study, picture, error))
        if batch and (len(batch) == _BATCH or picture == pictures[-1]):
            vectors = embedding.embed(list(batch.values()))
            with study.transaction():
                for embedded, vector in zip(batch, vectors, strict=True):
                    study.measured.save_embedding(embedded, embedding.VERSION, vector)
            outcome.embedded += len(batch)
            batch.clear()


def _measure_phr2(study: Study, outcome: Measuring) -> None:
    from parti.images import phr2

    pictures = study.measured.unmeasured(_PHR2, phr2.VERSION)
    if pictures:
        minutes = phr2.estimate_seconds(len(pictures)) / 60
        notes.info("SAM and depth for %d pictures take about %d min.", len(pictures), max(1, round(minutes)))
    for picture in track(pictures, "SAM and depth", len(pictures)):
        try:
            pixels = read_picture(study.path(picture), phr2.WORKING_SIZE)
        except PartiError as error:
            outcome.problems.append(_blamed(study, picture, error))
            continue
        study.measured.save(picture, _PHR2, phr2.VERSION, phr2.measure(pixels))
        outcome.phr2 += 1


def _blamed(study: Study, picture: str, error: PartiError) -> PartiError:
    name = next(design.name for design in study.designs.all() if picture in design.pictures)
    return PartiError(f"The picture of '{name}' cannot be measured; add it again. {error}")
