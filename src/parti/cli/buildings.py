"""`parti buildings`: models to voxels, tiles, atlases and data sets, and back."""

from collections import Counter
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from parti.cli.buildings_dcgan import dcgan
from parti.cli.buildings_evaluate import evaluate
from parti.cli.buildings_generate import blend, generate, parameters, regenerate, train, vary
from parti.cli.output import PATH, fail_if_any, json_option, print_json, print_table, seed_option
from parti.cli.reading import turn_option, unit_option, up_option

if TYPE_CHECKING:
    from parti.buildings.volume import Volume
    from parti.workflows.buildings import Reading

files_argument = click.argument("files", nargs=-1, required=True, type=PATH)
fit_option = click.option("--fit", is_flag=True, help="Scale to fit 64 × 64 × 64 voxels, whatever the size.")
plain_option = click.option("--plain", is_flag=True, help="Draw atlases in white, without labels.")


def out_option(meaning: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option("-o", "--out", type=PATH, required=True, help=meaning)


def reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that say how a file is read, and hand them to the command as `reading`."""

    @click.option("--pitch", type=float, metavar="METRES", help="A voxel's side.  [default: 0.15]")
    @unit_option
    @up_option
    @turn_option
    @click.option("--keep-surroundings", is_flag=True, help="Keep the ground, planting and stray points.")
    @wraps(command)
    def read(**options: Any) -> None:
        from parti.workflows.buildings import Reading

        given = {field.name: options.pop(field.name) for field in fields(Reading) if field.name in options}
        command(reading=Reading(**given), **options)

    return read


def _summary(path: Path, volume: "Volume") -> str:
    return f"{path}: {' × '.join(map(str, volume.labels.shape))} voxels of {volume.pitch:.3g} m"


def _convert(
    files: tuple[Path, ...], out: Path, suffixes: tuple[str, ...], work: Callable[[Path, Path], str]
) -> None:
    from parti.workflows.buildings_batch import files_in, for_each, targets

    places = targets(files_in(files), out, suffixes)
    lines, problems = for_each(lambda file: work(file, places[file]), list(places), "Buildings")
    for line in lines.values():
        click.echo(line)
    fail_if_any(problems)


@click.group(commands=[generate, parameters, vary, blend, regenerate, train, evaluate, dcgan])
def buildings() -> None:
    """Generate buildings, or read them as labelled voxels from any 3D file, voxel array or atlas."""


@buildings.command()
@files_argument
@out_option("A .npz or .vox file; for several buildings, a folder.")
@fit_option
@reading_options
def voxelize(files: tuple[Path, ...], out: Path, reading: "Reading") -> None:
    """Save each whole building as one volume. Also decodes atlases."""
    from parti.workflows.buildings import load_volume, save

    def work(file: Path, target: Path) -> str:
        volume = load_volume(file, reading)
        save(volume, target)
        return _summary(target, volume)

    _convert(files, out, (".npz", ".vox"), work)


@buildings.command()
@click.argument("file", type=PATH)
@out_option("A folder.")
@click.option("--atlases", is_flag=True, help="Save each tile as a 512 × 512 picture instead of a .npz.")
@plain_option
@reading_options
def tiles(file: Path, out: Path, atlases: bool, plain: bool, reading: "Reading") -> None:
    """Cut a building into 64³ tiles at one scale."""
    from parti.workflows.buildings import load_volume
    from parti.workflows.buildings_batch import save_tiles

    written = save_tiles(load_volume(file, reading), out, file.stem, atlases=atlases or plain, plain=plain)
    click.echo(f"{out}: {len(written)} tile{'s' * (len(written) != 1)}")


@buildings.command()
@files_argument
@out_option("A .npz or .vox file.")
def join(files: tuple[Path, ...], out: Path) -> None:
    """Join tiles, or their atlases, into one volume."""
    from parti.workflows.buildings_batch import join_files

    click.echo(_summary(out, join_files(files, out)))


@buildings.command()
@files_argument
@out_option("A .png file; for several buildings, a folder.")
@plain_option
@reading_options
def atlas(files: tuple[Path, ...], out: Path, plain: bool, reading: "Reading") -> None:
    """Encode each building, fitted to 64³, as one 512 × 512 picture. `voxelize` and `model` decode it."""
    from parti.workflows.buildings_batch import save_atlas

    _convert(files, out, (".png",), lambda file, to: _summary(to, save_atlas(file, to, reading, plain=plain)))


@buildings.command()
@files_argument
@out_option("A .glb, .obj, .stl, .ply, .3dm or .vox file; for several buildings, a folder of .glb.")
@click.option("--smooth", is_flag=True, help="Round the voxels' steps, by marching cubes.")
@click.option(
    "--blend",
    type=click.FloatRange(0, 10),
    default=0.0,
    metavar="METRES",
    help="Dither labels over this distance.",
)
@seed_option
@fit_option
@reading_options
def model(
    files: tuple[Path, ...], out: Path, smooth: bool, blend: float, seed: int, reading: "Reading"
) -> None:
    """Turn a volume or an atlas back into a watertight model."""
    from parti.buildings.files import MODEL_SUFFIXES
    from parti.workflows.buildings import load_volume, naming, save

    def work(file: Path, target: Path) -> str:
        with naming(file):
            save(load_volume(file, reading), target, smooth=smooth, blend=blend, seed=seed)
        return str(target)

    _convert(files, out, (*MODEL_SUFFIXES, ".vox"), work)


@buildings.command()
@files_argument
@out_option("A folder.")
@click.option(
    "--view",
    "views",
    type=click.Choice(["cutaway", "xray", "plans", "sections"]),
    multiple=True,
    help="Draw only this; may be repeated.",
)
@reading_options
def pictures(files: tuple[Path, ...], out: Path, views: tuple[str, ...], reading: "Reading") -> None:
    """Draw a cutaway, an X-ray, a plan of each storey and two sections."""
    from parti.workflows.buildings import VIEWS, load_volume, naming
    from parti.workflows.buildings_batch import save_pictures

    def work(file: Path, target: Path) -> str:
        with naming(file):
            return "\n".join(map(str, save_pictures(load_volume(file, reading), target, views or VIEWS)))

    _convert(files, out, (".png",), work)


@buildings.command()
@files_argument
@json_option
@reading_options
def measure(files: tuple[Path, ...], as_json: bool, reading: "Reading") -> None:
    """Print the measures of space."""
    from parti.workflows import buildings as workflow
    from parti.workflows.buildings_batch import files_in, for_each

    found, problems = for_each(
        lambda file: workflow.measure(workflow.load_volume(file, reading)), files_in(files), "Measuring"
    )
    names = [item.name for item in workflow.MEASURES]
    if as_json:
        print_json(
            [{"path": file} | {name: values.get(name) for name in names} for file, values in found.items()]
        )
    elif len(found) == 1:
        (values,) = found.values()
        rows = [(item.name, values.get(item.name), item.unit, item.meaning) for item in workflow.MEASURES]
        print_table(["measure", "value", "unit", "meaning"], rows)
    elif found:
        headings = ["file", *(name.replace("_", "\n") for name in names)]
        print_table(headings, [[file.name, *map(values.get, names)] for file, values in found.items()])
    fail_if_any(problems)


@buildings.command()
@files_argument
@out_option("The data set's folder. Run the command again to go on, or to add buildings.")
@fit_option
@plain_option
@click.option(
    "--test-share",
    type=click.FloatRange(0, 0.9),
    default=0.2,
    show_default=True,
    help="The share of buildings held out.",
)
@reading_options
def dataset(files: tuple[Path, ...], out: Path, plain: bool, test_share: float, reading: "Reading") -> None:
    """Cut buildings into three data sets: whole buildings, spatial sequences and circulation."""
    from parti.workflows.buildings_dataset import build_dataset

    made, problems = build_dataset(files, out, reading, plain=plain, test_share=test_share)
    counts = Counter((tile.set, tile.split) for tile in made)
    rows = [
        (name, counts[name, "train"], counts[name, "test"])
        for name in dict.fromkeys(name for name, _ in counts)
    ]
    print_table(["set", "train", "test"], rows)
    fail_if_any(problems)


@buildings.command()
@out_option("A .glb, .obj, .stl, .ply or .3dm file.")
def example(out: Path) -> None:
    """Save a small house to try these commands on."""
    from parti.workflows.buildings_batch import save_example

    save_example(out)
    click.echo(out)
