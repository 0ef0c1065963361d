"""`parti buildings dcgan`: the buildings paper's generator."""

from pathlib import Path

import click

from parti.buildings.dcgan.presets import PRESETS
from parti.cli.output import PATH, json_option, print_json, seed_option

_MOST_SAMPLES = 10_000
run_argument = click.argument("run", type=PATH)
out_option = click.option(
    "-o", "--out", type=PATH, required=True, help="A folder for the volumes, the atlases and a sheet."
)


@click.group()
def dcgan() -> None:
    """The paper's generator: a DCGAN on 512 × 512 atlases."""


@dcgan.command()
@click.argument("datasets", nargs=-1, required=True, type=PATH)
@click.option("-o", "--out", "run", type=PATH, required=True, help="The run's folder.")
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS)),
    default="tuned",
    show_default=True,
    help="Unless a length is given, `tuned` runs for 60 minutes and `paper` for 500 epochs.",
)
@click.option(
    "--set",
    "sets",
    type=click.Choice(["buildings", "sequences", "circulation"]),
    multiple=True,
    help="Train only on this set; may be repeated.  [default: all, pooled]",
)
@click.option("--plain", is_flag=True, help="Train on white atlases, without labels.")
@click.option("--epochs", type=click.IntRange(1), help="Stop after this many epochs in all.")
@click.option("--minutes", type=float, help="Stop after this many minutes in all.")
@seed_option
@json_option
def train(
    datasets: tuple[Path, ...],
    run: Path,
    preset: str,
    sets: tuple[str, ...],
    plain: bool,
    epochs: int | None,
    minutes: float | None,
    seed: int,
    as_json: bool,
) -> None:
    """Train on data sets made by `parti buildings dataset`. Run the command again to go on."""
    from parti.buildings.pieces import SETS
    from parti.workflows.buildings_dcgan import train_dcgan

    done = train_dcgan(
        datasets,
        run,
        preset=preset,
        sets=sets or SETS,
        plain=plain,
        epochs=epochs,
        minutes=minutes,
        seed=seed,
    )
    if as_json:
        print_json(done)
    else:
        click.echo(
            f"{run}: {done.epochs:,.1f} epochs of {done.tiles:,} tiles in {done.minutes:,.1f} minutes. "
            "See curves.png and sheets there."
        )


@dcgan.command()
@run_argument
@out_option
@click.option(
    "-n",
    "count",
    type=click.IntRange(1, _MOST_SAMPLES),
    default=16,
    show_default=True,
    help="How many seeds.",
)
@seed_option
@json_option
def sample(run: Path, out: Path, count: int, seed: int, as_json: bool) -> None:
    """Generate one building for each seed, from --seed on."""
    from parti.workflows.buildings_dcgan import sample_dcgan, save_samples

    _report(save_samples(sample_dcgan(run, count, seed), out), out, as_json)


@dcgan.command()
@run_argument
@click.argument("first", type=click.IntRange(0))
@click.argument("last", type=click.IntRange(0))
@out_option
@click.option(
    "-n",
    "count",
    type=click.IntRange(2, _MOST_SAMPLES),
    default=8,
    show_default=True,
    help="How many buildings, with both ends.",
)
@json_option
def interpolate(run: Path, first: int, last: int, out: Path, count: int, as_json: bool) -> None:
    """Generate the buildings on the way from seed FIRST to seed LAST."""
    from parti.workflows.buildings_dcgan import interpolate_dcgan, save_samples

    _report(save_samples(interpolate_dcgan(run, first, last, count), out), out, as_json)


def _report(volumes: list[Path], out: Path, as_json: bool) -> None:
    if as_json:
        print_json(volumes)
    else:
        click.echo(f"{out}: {len(volumes):,} building{'s' * (len(volumes) != 1)}. See sheet.jpg there.")
