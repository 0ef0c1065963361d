"""`parti images`: measuring, scoring and explaining picture files, and training a predictor."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from parti.cli.output import PATH, fail_if_any, json_option, print_json, print_table, seed_option
from parti.workflows.images_analysis import ANALYSES

if TYPE_CHECKING:
    from parti.workflows.images import Batch

Command = TypeVar("Command", bound=Callable[..., Any])
_ACROSS = 4  # up to this many pictures stand side by side, with a line for each measure

paths_argument = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=PATH)
table_option = click.option("-o", "--output", type=PATH, help="Write the table to this .csv or .xlsx file.")


def _preparation_options(command: Command) -> Command:
    click.option("--normalise-exposure", is_flag=True, help="Bring every picture to one exposure first.")(
        command
    )
    return click.option("--subject-only", is_flag=True, help="Leave out the sky or background.")(command)


@click.group()
def images() -> None:
    """Measure, score and explain pictures, or train a predictor on your ratings."""


@images.command()
@paths_argument
@click.option("--phr2", is_flag=True, help="Add the SAM and depth measures: seconds a picture.")
@_preparation_options
@table_option
@json_option
def measure(paths: tuple[Path, ...], output: Path | None, as_json: bool, **options: bool) -> None:
    """Measure pictures, or folders of them."""
    from parti.workflows.images import measure_pictures

    _check_table(output)
    _report(measure_pictures(paths, **options), output, as_json)


@images.command()
@paths_argument
@click.option(
    "--model", type=PATH, help="A predictor from `parti images train`, in place of the shipped ones."
)
@table_option
@json_option
def score(paths: tuple[Path, ...], model: Path | None, output: Path | None, as_json: bool) -> None:
    """Predict how much people like pictures and how complex they find them.

    50 is an average rated photograph and 15 is one standard deviation. Compare pictures of one kind.
    """
    from parti.workflows.images import score_pictures

    _check_table(output)
    _report(score_pictures(paths, model), output, as_json)


@images.command()
@paths_argument
@click.option(
    "-o", "--output", type=PATH, default="analysis", show_default=True, help="The folder to write to."
)
@click.option(
    "--kind",
    "kinds",
    type=click.Choice([analysis.kind for analysis in ANALYSES]),
    multiple=True,
    help="Draw only this. May be repeated.",
)
@click.option("--phr2", is_flag=True, help="Add the SAM and depth pictures.")
@_preparation_options
@json_option
def explain(
    paths: tuple[Path, ...], output: Path, kinds: tuple[str, ...], phr2: bool, as_json: bool, **options: bool
) -> None:
    """Draw how pictures are measured: parts, connections, box counts and depth."""
    from parti.workflows.images_analysis import write_analyses

    chosen = [
        each.kind
        for each in ANALYSES
        if (phr2 and each.slow) or each.kind in kinds or not (kinds or each.slow)
    ]
    written, problems = write_analyses(paths, output, chosen, **options)
    if as_json:
        print_json(written)
    else:
        click.echo("".join(f"{path}\n" for path in written), nl=False)
    fail_if_any(problems)


@images.command()
@click.argument("ratings", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="The .safetensors file to write.")
@click.option("--pictures", type=PATH, help="The folder of pictures.  [default: the folder of RATINGS]")
@click.option(
    "--method",
    type=click.Choice(["parti", "paper", "phr1.0", "phr1.1", "phr2"], case_sensitive=False),
    default="parti",
    show_default=True,
    help="`paper` is phr2. It and phr1.1 need SAM: seconds a picture.",
)
@click.option("--column", help="The heading of the ratings.  [default: rating, mean or score]")
@click.option("--criterion", help="What was rated; selects rows if the table has a `criterion` column.")
@click.option(
    "--tag", "tags", multiple=True, help="For AVA: a name in tags.txt, or `all`.  [default: Architecture]"
)
@click.option("--list", "lists", type=PATH, multiple=True, help="For AVA: a .jpgl list of pictures.")
@_preparation_options
@seed_option
@json_option
def train(ratings: Path, output: Path, as_json: bool, **settings: Any) -> None:
    """Train a predictor on a table of RATINGS, or on AVA.txt, and test it on a quarter of the pictures."""
    from parti.workflows.images_training import train_predictor

    trained = train_predictor(ratings, output, **settings)
    if as_json:
        print_json({name: value for name, value in vars(trained).items() if name != "problems"})
    else:
        click.echo(f"Trained on {trained.trained_on:,} pictures. On {trained.tested_on:,} unseen ones:\n")
        results = {trained.method: trained.test, "predict the mean": trained.baseline}
        print_table(
            ["", "RMSE", "R²", "accuracy %", "Spearman"],
            [[name, *vars(result).values()] for name, result in results.items()],
        )
        click.echo(f"\nPlot: {trained.plot}\nUse it: parti images score PATH... --model {trained.model}")
    fail_if_any(trained.problems)


def _check_table(output: Path | None) -> None:
    if output is not None and output.suffix.lower() not in {".csv", ".xlsx"}:
        raise click.BadParameter("name a .csv or .xlsx file.", param_hint="--output")


def _report(batch: "Batch", output: Path | None, as_json: bool) -> None:
    headings = list(batch.rows[0]) if batch.rows else []
    rows = [list(row.values()) for row in batch.rows]
    if output is not None and rows:
        from parti.compute.atomic import write_atomically
        from parti.formats.tables import write_table

        write_atomically(output, write_table(headings, rows, output.suffix))
        click.echo(f"Wrote {len(rows):,} row(s) to {output}.", err=True)
    if as_json:
        print_json(batch.rows)
    elif output is None and 0 < len(rows) <= _ACROSS < len(headings):
        names = [Path(str(row[0])).name for row in rows]
        print_table(["", *names], list(zip(headings, *rows, strict=True))[1:])
    elif output is None and rows:
        print_table(headings, rows)
    fail_if_any(batch.problems)
