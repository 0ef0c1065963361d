"""`parti frames`: space frames."""

from pathlib import Path

import click

from parti.cli.output import (
    PATH,
    json_option,
    print_json,
    print_table,
    report_added,
    seed_option,
    study_argument,
)
from parti.cli.parameters import print_parameters, set_option
from parti.geometry.read import UNITS, UP_AXES

_unit_option = click.option(
    "--unit",
    type=click.Choice(list(UNITS), case_sensitive=False),
    help="The files' unit of length, if they state none or the wrong one.",
)


@click.group()
def frames() -> None:
    """Generate, analyse and export space frames."""


@frames.command()
@study_argument
@click.option("-n", "count", type=int, default=24, show_default=True, help="How many frames.")
@seed_option
@set_option
@click.option("--outline", type=PATH, help="The plan: a closed line in a drawing, or a table of x and y.")
@click.option("--columns", type=PATH, help="Where columns stand: marks in a drawing, or a table of x and y.")
@_unit_option
def generate(
    study: Path,
    count: int,
    seed: int,
    fixed: dict[str, str],
    outline: Path | None,
    columns: Path | None,
    unit: str | None,
) -> None:
    """Add random frames to STUDY, each analysed, sized and pictured."""
    from parti.study.store import Study
    from parti.workflows.frames import frame_setting
    from parti.workflows.generate import generate

    setting = frame_setting(fixed, outline, columns, unit)
    with Study(study, create=True) as opened:
        report_added(generate(opened, "frames", count, seed, fixed=fixed, setting=setting))


@frames.command()
@click.argument("file", type=PATH)
@json_option
def solve(file: Path, as_json: bool) -> None:
    """Print the displacements and bar forces of the truss in a JSON FILE. Tension is positive."""
    from parti.workflows.frames import solve_file

    solution = solve_file(file)
    if as_json:
        print_json(solution)
        return
    print_table(
        ["joint", "x", "y", "z"], [[n, *move] for n, move in enumerate(solution.displacements.tolist())]
    )
    click.echo()
    print_table(["bar", "force"], list(enumerate(solution.forces.tolist())))


@frames.command()
@study_argument
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option(
    "--supports", type=PATH, help="Where it is supported on plan: a table of x and y, or a drawing."
)
@click.option("--roof-load", type=float, help="In kN/m² on plan.  [default: 1.5, or a JSON file's own loads]")
@_unit_option
@click.option("--up", type=click.Choice(UP_AXES, case_sensitive=False), help="The axis that points up.")
def add(
    study: Path,
    files: tuple[Path, ...],
    supports: Path | None,
    roof_load: float | None,
    unit: str | None,
    up: str | None,
) -> None:
    """Add your own frames to STUDY: lines in DXF, 3DM or OBJ, or JSON."""
    from parti.study.store import Study
    from parti.workflows.frames import add_frames

    with Study(study, create=True) as opened:
        report_added(add_frames(opened, files, unit=unit, up=up, supports=supports, roof_load=roof_load))


@frames.command()
@study_argument
@click.argument("name")
@click.option("-o", "output", type=PATH, required=True, help="The file to write; its ending sets the format.")
@click.option(
    "--view",
    type=click.Choice(["plain", "forces", "utilisation"]),
    default="plain",
    show_default=True,
    help="How bars are coloured.",
)
def export(study: Path, name: str, output: Path, view: str) -> None:
    """Write a frame or its cut list.

    A frame: .glb, .dxf, .3dm, .ifc, .obj, .stl, .png or .json. A cut list: .csv or .xlsx.
    """
    from parti.compute.atomic import write_atomically
    from parti.study.store import Study
    from parti.workflows.frames import export_frame
    from parti.workflows.names import design_named

    with Study(study) as opened:
        write_atomically(output, export_frame(opened, design_named(opened, name), output.suffix, view))
    click.echo(f"Wrote {output}.")


@frames.command()
@json_option
def parameters(as_json: bool) -> None:
    """List what `generate --set` can hold."""
    from parti.frames.parameters import PARAMETERS

    print_parameters(PARAMETERS, as_json)
