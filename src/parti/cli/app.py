"""The `parti` command, and how it ends when something is wrong."""

import logging
import sys
from importlib import import_module
from typing import Any

import click

from parti.cli.output import ProgressBars
from parti.compute.progress import listening, notes
from parti.errors import PartiError


class _Parti(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        if cmd_name in ("frames", "images", "buildings"):
            return getattr(import_module(f"parti.cli.{cmd_name}"), cmd_name)
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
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
