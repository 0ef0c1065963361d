"""What every command shares: JSON on standard output; progress, notes and problems on standard error."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

PATH = click.Path(path_type=Path)
study_argument = click.argument("study", type=PATH)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value and nothing else.")
seed_option = click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    show_default=True,
    help="The same seed gives the same result.",
)


def print_json(value: object) -> None:
    """Print dataclasses, arrays and paths as UTF-8 JSON. A number that is not finite becomes null."""
    import orjson

    click.echo(orjson.dumps(value, default=str, option=orjson.OPT_SERIALIZE_NUMPY))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print aligned columns for people."""
    from tabulate import tabulate

    click.echo(tabulate(rows, headings, floatfmt=".4g"))


def fail_if_any(problems: Sequence[object]) -> None:
    """End a batch: name each bad item, and exit non-zero if there was one."""
    for problem in problems:
        click.echo(f"Error: {problem}", err=True)
    if problems:
        raise click.exceptions.Exit(1)


class ProgressBars(logging.Handler):
    """Shows progress as one bar at a time, and notes above it."""

    def __init__(self) -> None:
        super().__init__()
        self._bar: Any = None

    def __call__(self, label: str, done: int, total: int) -> None:
        from tqdm import tqdm

        if self._bar is None or self._bar.desc != label or done == 0:
            self.close()
            interval = 0.1 if sys.stderr.isatty() else 10
            self._bar = tqdm(desc=label, total=total, delay=1, leave=False, mininterval=interval, unit="")
        self._bar.update(done - self._bar.n)
        if done == total:
            self.close()

    def emit(self, record: logging.LogRecord) -> None:
        if self._bar is not None:
            self._bar.clear()
        click.echo(("Warning: " if record.levelno > logging.INFO else "") + record.getMessage(), err=True)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
