"""The commands of `parti buildings` that generate, change and learn buildings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from parti.buildings.parameters import PARAMETERS
from parti.cli.output import (
    PATH,
    Command,
    fail_if_any,
    json_option,
    output_option,
    report_added,
    seed_option,
    study_argument,
)
from parti.cli.parameters import print_parameters, range_text
from parti.cli.reading import turn_option, unit_option, up_option

_model_option = click.option("--model", type=PATH, help="A model from `train`, instead of the shipped one.")


def _count_option(default: int) -> Callable[[Command], Command]:
    return click.option("-n", "count", type=int, default=default, show_default=True, help="How many.")


def _parameter_options(command: Command) -> Command:
    for item in reversed(PARAMETERS):
        option = click.option(
            f"--{item.name.replace('_', '-')}", metavar="VALUE", help=f"{item.meaning}: {range_text(item)}."
        )
        command = option(command)
    return command


@click.command()
@study_argument
@click.option(
    "-n", "count", type=int, help="How many.  [default: 12, or 1 with a size, footprint or massing]"
)
@seed_option
@_parameter_options
@click.option("--footprint", type=PATH, help="The plan: a closed line in a drawing, or a table of x and y.")
@click.option("--massing", type=PATH, help="A 3D model of solids to fill.")
@unit_option
@up_option
@turn_option
@_model_option
def generate(
    study: Path,
    count: int | None,
    seed: int,
    footprint: Path | None,
    massing: Path | None,
    unit: str | None,
    up: str | None,
    turn: bool,
    model: Path | None,
    **values: str | None,
) -> None:
    """Add buildings with rooms and stairs to STUDY. What is not set is left to the seed.

    One that is over 11.2 m wide or deep is an assembly, grown tile by tile.
    """
    from parti.study.store import Study
    from parti.workflows.buildings import Reading
    from parti.workflows.buildings_generate import building_setting
    from parti.workflows.generate import generate

    fixed = {name: value for name, value in values.items() if value is not None}
    setting = building_setting(fixed, footprint, massing, model, Reading(unit=unit, up=up, turn=turn))
    if count is None:
        count = 1 if footprint or massing or fixed.keys() & {"width", "depth"} else 12
    with Study(study, create=True) as opened:
        report_added(generate(opened, "buildings", count, seed, fixed=fixed, setting=setting))


@click.command()
@json_option
def parameters(as_json: bool) -> None:
    """List the generator's parameters."""
    print_parameters(PARAMETERS, as_json)


@click.command()
@study_argument
@click.argument("name")
@_count_option(4)
@click.option("--strength", type=float, default=0.5, show_default=True, help="From 0, nearly the same, to 1.")
@seed_option
@_model_option
def vary(study: Path, **options: Any) -> None:
    """Add variations of the building NAME, in the same outer form."""
    from parti.study.store import Study
    from parti.workflows.buildings_edit import vary_building

    with Study(study) as opened:
        report_added(vary_building(opened, **options))


@click.command()
@study_argument
@click.argument("first")
@click.argument("second")
@_count_option(5)
@seed_option
@_model_option
def blend(study: Path, **options: Any) -> None:
    """Add buildings at even steps from FIRST to SECOND."""
    from parti.study.store import Study
    from parti.workflows.buildings_edit import blend_buildings

    with Study(study) as opened:
        report_added(blend_buildings(opened, **options))


@click.command()
@study_argument
@click.argument("name")
@click.option(
    "--box", type=float, nargs=6, required=True, metavar="X Y Z X Y Z", help="Two corners, in metres."
)
@_count_option(4)
@seed_option
@_model_option
def regenerate(study: Path, **options: Any) -> None:
    """Add buildings that differ from NAME only within a box."""
    from parti.study.store import Study
    from parti.workflows.buildings_edit import regenerate_box

    with Study(study) as opened:
        report_added(regenerate_box(opened, **options))


@click.command()
@click.argument("files", nargs=-1, type=PATH)
@output_option("MODEL.safetensors")
@click.option("--minutes", type=float, default=60, show_default=True, help="How long, over all sittings.")
@click.option("--steps", type=click.IntRange(1), help="Train this many steps instead.")
@click.option(
    "--real-share", type=float, default=0.6, show_default=True, help="The rest are procedural buildings."
)
@click.option(
    "--manner", type=float, default=0.5, show_default=True, help="From 0, crisp and procedural, to 1, yours."
)
@click.option("--rate", type=float, default=0.001, show_default=True, help="The learning rate.")
@click.option("--start", type=PATH, help="Begin with this model, instead of the shipped one.")
@click.option("--from-scratch", is_flag=True, help="Begin with random weights.")
@click.option(
    "--mixed-scales", is_flag=True, help="Also learn each building at half size, and take coarse volumes."
)
@seed_option
@unit_option
@up_option
def train(
    files: tuple[Path, ...],
    output: Path,
    start: Path | None,
    from_scratch: bool,
    unit: str | None,
    up: str | None,
    **options: Any,
) -> None:
    """Fine-tune the generator on your buildings: files, folders or a data set. Run it again to go on."""
    from parti.workflows.buildings import Reading
    from parti.workflows.buildings_train import Training, train_model

    if start and from_scratch:
        raise click.UsageError("Give --start or --from-scratch, not both.")
    training = Training(start=None if from_scratch else start or Training.start, **options)
    done = train_model(files, output, training, Reading(unit=unit, up=up))
    click.echo(
        f"{output}: {done.steps:,} steps in {done.minutes:.1f} minutes. Curves and samples: {done.folder}"
    )
    fail_if_any(done.problems)
