"""`parti gardens`: Jiangnan garden scenes."""

import zlib
from pathlib import Path

import click

from parti.cli import gardens_brief, gardens_language
from parti.cli.gardens_brief import reader_option, vocabulary_option
from parti.cli.output import json_option, output_option, report_added, save, seed_option, study_argument
from parti.cli.parameters import print_parameters, set_option

_FILES = {
    "picture": ".png",
    "preview": ".preview.png",
    "ink": ".ink.png",
    "depth": ".depth.png",
    "lines": ".lines.png",
    "labels": ".labels.png",
    "drawing": ".svg",
    "model": ".glb",
}
_only_option = click.option(
    "--only", multiple=True, type=click.Choice(list(_FILES)), help="Write just this. Repeat it for more."
)
_width_option = click.option(
    "--width", type=click.IntRange(64, 4096), default=1024, show_default=True, help="Of pictures, in pixels."
)


@click.group()
def gardens() -> None:
    """Turn a sentence into a Jiangnan garden: a prompt, a 3D model and pictures."""


@gardens.command()
@study_argument
@click.argument("text")
@click.option("-n", "count", type=click.IntRange(1), default=6, show_default=True, help="How many gardens.")
@seed_option
@set_option
@reader_option
@vocabulary_option
def generate(
    study: Path, text: str, count: int, seed: int, fixed: dict[str, str], reader: str, vocabulary: Path | None
) -> None:
    """Add gardens that meet the brief TEXT to STUDY, each with a picture and a 3D model."""
    from parti.study.store import Study
    from parti.workflows.gardens import check_brief, generate_gardens
    from parti.workflows.gardens_brief import read

    brief = read(text, reader, vocabulary)
    check_brief(brief, fixed)
    with Study(study, create=True) as opened:
        report_added(generate_gardens(opened, brief, count, seed, fixed))


@gardens.command()
@click.argument("text")
@output_option("FOLDER")
@seed_option
@set_option
@_only_option
@_width_option
@reader_option
@vocabulary_option
def draw(
    text: str,
    output: Path,
    seed: int,
    fixed: dict[str, str],
    only: tuple[str, ...],
    width: int,
    reader: str,
    vocabulary: Path | None,
) -> None:
    """Write one garden as a picture, a preview, an ink drawing, maps, a plan and elevation, and a model."""
    from parti.workflows.gardens import check_brief, garden_files
    from parti.workflows.gardens_brief import read

    brief = read(text, reader, vocabulary)
    check_brief(brief, fixed)
    mark = (
        zlib.crc32(repr((brief, sorted(fixed.items()))).encode()) % 16**6
    )  # or another brief would replace it
    for suffix, data in garden_files(brief, seed, fixed, [_FILES[name] for name in only], width):
        save(output / f"garden-{seed}-{mark:06x}{suffix}", data)


@gardens.command()
@study_argument
@click.argument("name")
@output_option("FOLDER")
@set_option
@_only_option
@_width_option
def export(
    study: Path, name: str, output: Path, fixed: dict[str, str], only: tuple[str, ...], width: int
) -> None:
    """Write the same files as `draw`, for the garden NAME in STUDY."""
    from parti.study.store import Study
    from parti.workflows.designs import file_name
    from parti.workflows.gardens import export_garden
    from parti.workflows.names import design_named

    with Study(study) as opened:
        design = design_named(opened, name)
    stem = "-".join([design.name, *(f"{key}={value}" for key, value in sorted(fixed.items()))])
    for suffix, data in export_garden(design, fixed, [_FILES[kind] for kind in only], width):
        save(output / file_name(stem, suffix), data)


@gardens.command()
@json_option
def parameters(as_json: bool) -> None:
    """List what `--set` can hold."""
    from parti.gardens.scenery.parameters import PARAMETERS

    print_parameters(PARAMETERS, as_json)


for command in (gardens_brief.brief, gardens_brief.vocabulary, *gardens_language.COMMANDS):
    gardens.add_command(command)
