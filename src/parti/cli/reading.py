"""The options that say how a building's file is read."""

import click

from parti.geometry.read import UNITS, UP_AXES

unit_option = click.option(
    "--unit", type=click.Choice(list(UNITS), False), help="The file's unit, if it is misread."
)
up_option = click.option(
    "--up", type=click.Choice(UP_AXES, False), help="The file's up axis, if it is misread."
)
turn_option = click.option(
    "--turn/--no-turn", default=True, help="Turn to the main axes, or keep the file's coordinates."
)
