"""Commands that put designs into a study and take them out."""

from pathlib import Path
from typing import Any

import click

import parti
from parti.cli.output import (
    PATH,
    criterion_option,
    fail_if_any,
    json_option,
    output_option,
    print_json,
    print_table,
    report_added,
    study_argument,
)
from parti.geometry.read import UNITS, UP_AXES


@click.command()
@study_argument
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@click.option(
    "--subfolders",
    type=click.Choice(["auto", "entries", "flat"]),
    default="auto",
    show_default=True,
    help="Whether each subfolder is one design with several pictures, or only holds files.",
)
@click.option("--unit", type=click.Choice(list(UNITS)), help="Of 3D models, if guessed wrongly.")
@click.option("--up", type=click.Choice(UP_AXES), help="Their up axis, likewise.")
@click.option("--keep-surroundings", is_flag=True, help="Keep the terrain and planting of 3D models.")
def add(study: Path, paths: tuple[Path, ...], **options: Any) -> None:
    """Add pictures, PDFs, 3D models, folders, zips or tables of designs."""
    with parti.Study(study, create=True) as opened:
        report_added(parti.add(opened, paths, **options))


@click.command("list")
@study_argument
@json_option
def list_(study: Path, as_json: bool) -> None:
    """List the designs."""
    with parti.Study(study) as opened:
        designs = parti.list_designs(opened)
    if as_json:
        print_json(designs)
    else:
        counts = [
            (d.name, len(d.pictures), len(d.files), len(d.parameters), len(d.measures), d.mark)
            for d in designs
        ]
        print_table(("name", "pictures", "files", "parameters", "measures", "mark"), counts)


@click.command()
@study_argument
@click.option("--phr2", is_flag=True, help="Add the slow SAM and depth measures.")
def measure(study: Path, phr2: bool) -> None:
    """Compute the measures that are missing."""
    with parti.Study(study) as opened:
        outcome = parti.measure(opened, phr2=phr2)
    count = max(outcome.quick, outcome.embedded, outcome.phr2)
    click.echo(f"Measured {count:,} picture{'' if count == 1 else 's'}." if count else "Nothing was missing.")
    fail_if_any(outcome.problems)


@click.command()
@study_argument
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def remove(study: Path, names: tuple[str, ...]) -> None:
    """Delete designs that nobody has judged."""
    from parti.workflows import designs
    from parti.workflows.names import Names

    with parti.Study(study) as opened:
        ids = set(map(Names(opened).id_of, names))
        designs.remove(opened, sorted(ids))
    click.echo(f"Removed {len(ids):,} design{'' if len(ids) == 1 else 's'}.")


@click.command()
@study_argument
@output_option("DIR")
@criterion_option
def export(study: Path, output: Path, criterion: str) -> None:
    """Write a Design Explorer folder, with the models."""
    with parti.Study(study) as opened:
        click.echo(f"Wrote {parti.export(opened, output, criterion)}")
