"""The report: the ranking, the map and the explanation on one page that needs nothing else."""

from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path

from parti.compute.atomic import write_atomically
from parti.errors import PartiError
from parti.study.records import LIKING
from parti.study.store import Study
from parti.workflows import rounds
from parti.workflows.explaining import driver_in_words, explain
from parti.workflows.pages import embedded_pictures, fill
from parti.workflows.pages.map_drawing import RAMP, draw_maps
from parti.workflows.ranking import Ranked, complete_measures, ranked, standing

_GALLERY, _LINES = 15, 2000
_INTERVAL = 1.645  # standard deviations either side that hold 90%


def report(
    study: Study,
    path: str | PathLike[str],
    criterion: str = LIKING,
    juror: str | None = None,
    *,
    quick: bool = False,
) -> Path:
    """Write the report to an HTML file. Missing embeddings are computed first, unless `quick`."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise PartiError(f"A report is a web page, so its name ends in .html, unlike '{path.name}'.")
    study.jury.criterion(criterion)
    if not quick:
        complete_measures(study)
    write_atomically(path, report_page(study, criterion, juror))
    return path


def report_page(study: Study, criterion: str = LIKING, juror: str | None = None) -> bytes:
    """The report on the study as it is."""
    criterion = study.jury.criterion(criterion)
    ranking = standing(study, criterion, juror)
    designs = ranking.features.designs
    if not designs:
        raise PartiError("The study has no designs to report on.")
    lines = _lines(ranked(ranking, _LINES))
    best = [
        (place, designs[row].pictures[0])
        for place, row in enumerate(ranking.order[:_GALLERY])
        if designs[row].pictures
    ]
    pictures = embedded_pictures(study, [picture for _, picture in best], 640)
    maps = draw_maps(ranking, criterion)
    tiles = embedded_pictures(study, [tile.picture for view in maps for tile in view.tiles], 160)
    explanation = explain(study, criterion, juror)
    held = [] if juror else [round_ for round_ in reversed(study.jury.rounds()) if not round_.same_for_all]
    return fill(
        "report.html",
        study=study.name,
        criterion=criterion,
        question=study.jury.criteria()[criterion],
        whose=f"judged by {explanation.jurors[0]}" if len(explanation.jurors) == 1 else "judged by the jury",
        count=len(designs),
        judged=int((ranking.shown > 0).sum()),
        rounds=[
            asdict(round_) | {"lines": _lines(rounds.results(study, round_.id))}
            for round_ in held
            if round_.criterion == criterion
        ],
        gallery=[
            {"place": place + 1, "line": lines[place], "picture": pictures[picture]}
            for place, picture in best
            if picture in pictures
        ],
        sentences=explanation.sentences,
        drivers=[(driver_in_words(driver), abs(driver.strength)) for driver in explanation.drivers],
        maps=[replace(view, tiles=[tile for tile in view.tiles if tile.picture in tiles]) for view in maps],
        tiles=tiles,
        ramp=RAMP,
        lines=lines,
    )


def _lines(ranking: list[Ranked]) -> list[dict[str, object]]:
    """Each entry with its score and interval as percentages of the table's whole range."""
    low = min(entry.score - _INTERVAL * entry.uncertainty for entry in ranking)
    scale = 100 / max(1e-9, *(entry.score + _INTERVAL * entry.uncertainty - low for entry in ranking))
    return [
        asdict(entry)
        | {
            "low": round((entry.score - _INTERVAL * entry.uncertainty - low) * scale, 1),
            "middle": round((entry.score - low) * scale, 1),
            "width": round(2 * _INTERVAL * entry.uncertainty * scale, 1),
        }
        for entry in ranking
    ]
