"""The command line. Commands import their workflow when run, so that `--help` is quick."""

from parti.cli.app import main

__all__ = ["main"]
