"""Commands that learn taste and use it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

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
    save,
    seed_option,
    study_argument,
)

if TYPE_CHECKING:
    from parti.workflows.ranking import Method, Ranked

_juror_option = click.option("--juror", help="One juror's own taste, in place of the jury's.")
_quick_option = click.option("--quick", is_flag=True, help="Do not compute missing picture embeddings first.")


@click.command()
@study_argument
@click.argument("files", nargs=-1, required=True, type=PATH, metavar="FILE...")
def picks(study: Path, files: tuple[Path, ...]) -> None:
    """Import picks or ratings from CSV or xlsx."""
    problems = []
    with parti.Study(study) as opened:
        for file in files:
            try:
                imported = parti.import_picks(opened, file)
            except parti.PartiError as error:
                problems.append(error)
            else:
                repeated = f"; the study already had {imported.repeated:,}" if imported.repeated else ""
                click.echo(f"Imported {imported.new:,} {imported.kind} from {file.name}{repeated}.")
    fail_if_any(problems)


@click.command()
@study_argument
@criterion_option
@_juror_option
@click.option(
    "--method",
    type=click.Choice(["default", "paper"]),
    default="default",
    help="`paper` is the space frames paper's win counts and small network.",
)
@_quick_option
@json_option
def rank(
    study: Path, criterion: str, juror: str | None, method: "Method", quick: bool, as_json: bool
) -> None:
    """Rank every design, best first."""
    with parti.Study(study) as opened:
        print_ranking(parti.rank(opened, criterion, juror, method=method, quick=quick), as_json)


@click.command()
@study_argument
@criterion_option
@_juror_option
@json_option
def explain(study: Path, criterion: str, juror: str | None, as_json: bool) -> None:
    """Say what drives the score, and how far to trust it."""
    from parti.workflows.ranking import complete_measures

    with parti.Study(study) as opened:
        complete_measures(opened)
        explanation = parti.explain(opened, criterion, juror)
    if as_json:
        print_json(vars(explanation) | {"record": explanation.record._asdict()})
    else:
        click.echo("\n".join(explanation.sentences))


@click.command()
@study_argument
@click.option("-n", "count", default=6, show_default=True, help="How many.")
@seed_option
@criterion_option
@_juror_option
@click.option(
    "--limit", "limits", multiple=True, help='Such as "steel < 40" or "base = dome". May be repeated.'
)
@click.option("--like", metavar="NAME", help="Stay near this design.")
@click.option(
    "--surprise", default=0.2, show_default=True, help="The share chosen for being uncertain and different."
)
@click.option("--generator", help="By default, that of the best-liked design.")
@output_option("FILE.csv|.xlsx", required=False)
@json_option
def suggest(study: Path, output: Path | None, as_json: bool, **options: Any) -> None:
    """Generate new designs from the taste so far.

    For an imported study, print parameter rows to run next.
    """
    from parti.workflows.suggesting import suggestions_table

    if output:
        suggestions_table([], output.suffix)  # a wrong suffix should fail before the search
    with parti.Study(study) as opened:
        suggestions = parti.suggest(opened, **options)
    if output:
        save(output, suggestions_table(suggestions, output.suffix))
    if as_json:
        print_json(suggestions)
        return
    rows = [{"name": each.name} if each.name else each.parameters for each in suggestions]
    print_table(
        (*(rows[0] if rows else ()), "score", "uncertainty", ""),
        [
            (
                *row.values(),
                round(each.score, 2),
                round(each.uncertainty, 2),
                "surprise" if each.surprising else "",
            )
            for row, each in zip(rows, suggestions, strict=True)
        ],
    )


@click.command()
@study_argument
@output_option("FILE.html")
@criterion_option
@_juror_option
@_quick_option
def report(study: Path, output: Path, criterion: str, juror: str | None, quick: bool) -> None:
    """Write the ranking, map and explanation as one page."""
    with parti.Study(study) as opened:
        click.echo(f"Wrote {parti.report(opened, output, criterion, juror, quick=quick)}")


def print_ranking(ranking: "list[Ranked]", as_json: bool) -> None:
    """Print a ranking for scripts or for people."""
    if as_json:
        print_json(ranking)
        return
    print_table(
        ("", "name", "score", "uncertainty", "basis"),
        [
            (
                place,
                each.name,
                round(each.score, 2),
                round(each.uncertainty, 2),
                f"judged: seen {each.shown}, picked {each.picked}" if each.judged else "predicted",
            )
            for place, each in enumerate(ranking, 1)
        ],
    )
