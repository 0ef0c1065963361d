"""`parti paper`: the space frames paper's study, as published."""

from pathlib import Path

import click

import parti
from parti.cli.output import output_option, save, seed_option, study_argument


@click.group()
def paper() -> None:
    """Run the space frames paper's study as published."""


@paper.command()
@study_argument
@seed_option
def questionnaire(study: Path, seed: int) -> None:
    """Make its 130 forms, and open 65 ballots for each of its three criteria."""
    from parti.workflows.paper_study import start_questionnaire

    with parti.Study(study, create=True) as opened:
        rounds = start_questionnaire(opened, seed)
    click.echo(f"Open for picking in `parti studio`: {', '.join(round_.criterion for round_ in rounds)}.")


@paper.command()
@study_argument
@output_option("FILE.xlsx")
def scores(study: Path, output: Path) -> None:
    """Write each juror's scores, a third of a point per pick, to Excel."""
    from parti.workflows.paper_study import scores_workbook

    if output.suffix.lower() != ".xlsx":
        raise click.BadParameter("the name must end in .xlsx.", param_hint="-o")
    with parti.Study(study) as opened:
        save(output, scores_workbook(opened))


@paper.command()
@study_argument
@output_option("DIR")
@click.option(
    "--criterion", "criteria", multiple=True, help="By default, all that have votes. May be repeated."
)
@seed_option
def search(study: Path, output: Path, criteria: tuple[str, ...], seed: int) -> None:
    """Run its parameter search, and write its tables and plots."""
    from parti.workflows.paper_study import parameter_search

    with parti.Study(study) as opened:
        for path in parameter_search(opened, output, criteria, seed):
            click.echo(f"Wrote {path}")
