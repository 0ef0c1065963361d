"""`parti buildings evaluate`: generated buildings against real ones."""

from dataclasses import asdict
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

import click

from parti.cli.output import PATH, fail_if_any, json_option, print_json, print_table

if TYPE_CHECKING:
    from parti.buildings.evaluation.joins import JoinTest
    from parti.buildings.evaluation.judging import Evaluation


@click.command()
@click.argument("samples", type=PATH)
@click.option("--real", type=PATH, required=True, help="Buildings that the generator has never seen.")
@click.option("--training", type=PATH, multiple=True, help="What it was trained on; may be repeated.")
@click.option("--procedural", is_flag=True, help="Also search the procedural buildings for copies (minutes).")
@click.option(
    "--join",
    "joins",
    type=(click.Choice(["x", "y", "z"], False), click.IntRange(1, 10**9)),
    multiple=True,
    metavar="AXIS VOXEL",
    help="Where the tiles of another program's assemblies meet, such as: x 48. May be repeated.",
)
@json_option
def evaluate(
    samples: Path,
    real: Path,
    training: tuple[Path, ...],
    procedural: bool,
    joins: tuple[tuple[str, int], ...],
    as_json: bool,
) -> None:
    """Judge generated buildings: a folder of volumes, or a study."""
    from parti.workflows.buildings_evaluate import evaluate_buildings

    planes = [("xyz".index(axis), at) for axis, at in joins]
    found = evaluate_buildings(samples, real, training, planes, procedural=procedural)
    if as_json:
        print_json(found)
    else:
        _print_evaluation(found)
    fail_if_any(found.problems)


def _print_evaluation(found: "Evaluation") -> None:
    click.echo(f"Samples: {len(found.samples):,}. Real buildings: {found.real_buildings:,}.")
    verdicts = {True: "met", False: "missed", None: "not judged"}
    _table(
        ["target", "samples", "real", "wanted", ""],
        [
            [t.meaning, t.value, t.real, f"{'under' if t.under else 'at least'} {t.bound:g}", verdicts[t.met]]
            for t in found.targets
        ],
    )
    floor = asdict(found.real_likeness) if found.real_likeness else {}
    _table(
        ["likeness", "samples", "real against real"],
        [[name, value, floor.get(name)] for name, value in asdict(found.likeness).items()],
    )
    _table(
        ["median", "samples", "real", "gap"],
        [[name, figure.samples, figure.real, figure.gap] for name, figure in found.figures.items()],
    )
    _print_copies(found)
    if found.joins:
        _print_joins(found.joins)


def _print_copies(found: "Evaluation") -> None:
    from parti.buildings.evaluation.copying import COPY_OF_SAMPLE, COPY_OF_TRAINING

    closest: list[list[object]] = []
    for kind, matches in (
        ("training tile", [sample.nearest_training for sample in found.samples]),
        ("other sample", [sample.nearest_sample for sample in found.samples]),
    ):
        if known := [match for match in matches if match]:
            ious, nears = [match.iou for match in known], [match.near for match in known]
            closest.append([kind, median(ious), max(ious), median(nears), max(nears)])
    if closest:
        _table(["nearest", "median IoU", "highest", "median within a voxel", "highest"], closest)
    copies: list[list[object]] = [
        [sample.name, match.name, match.iou]
        for sample in found.samples
        for match, least in (
            (sample.nearest_training, COPY_OF_TRAINING),
            (sample.nearest_sample, COPY_OF_SAMPLE),
        )
        if match and match.iou >= least
    ]
    if copies:
        _table(["sample", "is a copy of", "IoU"], copies)


def _print_joins(test: "JoinTest") -> None:
    _table(
        ["mean", f"at {test.joins} joins", f"in {test.middles} middles"],
        [[name, value, test.in_middles[name]] for name, value in test.at_joins.items()],
    )
    verdict = f"can be told from the middles, by {test.worst}" if test.told_apart else "do not stand out"
    click.echo(f"\nThe joins {verdict} (p = {test.p:.2g}).")


def _table(headings: list[str], rows: list[list[object]]) -> None:
    click.echo()
    print_table(headings, [[round(c, 3) if isinstance(c, float) else c for c in row] for row in rows])
