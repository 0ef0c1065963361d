"""The `parti` command, and how it ends when something is wrong."""

import io
import logging
import sys
from pkgutil import resolve_name
from typing import Any

import click

from parti.cli.output import ProgressBars
from parti.compute.progress import listening, notes
from parti.errors import PartiError

_COMMANDS = {  # in the order of the job
    "studio": "studio:studio",
    "add": "designs:add",
    "list": "designs:list_",
    "measure": "designs:measure",
    "picks": "taste:picks",
    "rank": "taste:rank",
    "explain": "taste:explain",
    "suggest": "taste:suggest",
    "report": "taste:report",
    "export": "designs:export",
    "remove": "designs:remove",
    "jury": "jury:jury",
    "frames": "frames:frames",
    "paper": "paper:paper",
    "images": "images:images",
    "buildings": "buildings:buildings",
    "gardens": "gardens:gardens",
}


class _Parti(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        return resolve_name(f"parti.cli.{_COMMANDS[cmd_name]}") if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot encode every name
            sys.stdout.reconfigure(errors="backslashreplace")
        bars = ProgressBars()
        notes.addHandler(bars)
        notes.setLevel(logging.INFO)
        try:
            with listening(bars):
                return super().invoke(ctx)
        except PartiError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from error
        except KeyboardInterrupt:
            click.echo("\nStopped. Finished work is kept: run the command again to go on.", err=True)
            sys.exit(130)
        finally:
            bars.close()
            notes.removeHandler(bars)


@click.group(cls=_Parti, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="parti")
def main() -> None:
    """Generate design options, learn taste from a few picks, map every option and propose better ones."""
