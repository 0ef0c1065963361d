"""What every generator's commands share: holding parameters, and listing them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from parti.cli.output import print_json

if TYPE_CHECKING:
    from parti.study.generator import Parameter


def _assignments(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise click.BadParameter(f"{text!r} should be like NAME=VALUE.")
    return {name.strip(): value for name, value in (text.split("=", 1) for text in texts)}


set_option = click.option(
    "--set",
    "fixed",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_assignments,
    help="Hold a parameter; the `parameters` command lists them. Repeat it for more.",
)


def range_text(item: "Parameter") -> str:
    """The values that a parameter can take, in words."""
    return ", ".join(item.choices) or f"{item.low:g} to {item.high:g} {item.unit}".strip()


def print_parameters(parameters: Sequence["Parameter"], as_json: bool) -> None:
    """Each parameter under its group's heading."""
    if as_json:
        print_json(parameters)
        return
    for group in dict.fromkeys(item.group for item in parameters):
        click.secho(group, bold=True)
        for item in (item for item in parameters if item.group == group):
            click.echo(f"  {item.name:17}{item.meaning} ({range_text(item)}; usually {item.default})")
