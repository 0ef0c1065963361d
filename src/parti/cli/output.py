"""What every command shares: JSON on standard output; progress, notes and problems on standard error."""

import logging
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from parti.workflows.drafts import Added

Command = TypeVar("Command", bound=Callable[..., Any])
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
criterion_option = click.option(
    "--criterion", default="liking", show_default=True, help="The question asked."
)


def output_option(metavar: str, *, required: bool = True) -> Callable[[Command], Command]:
    """`-o`, for the file or folder that a command writes."""
    return click.option(
        "-o", "--output", type=PATH, required=required, metavar=metavar, help="Where to write."
    )


def save(path: Path, data: bytes) -> None:
    """Write a command's file, and say so."""
    from parti.compute.atomic import write_atomically

    write_atomically(path, data)
    click.echo(f"Wrote {path}", err=True)


def print_json(value: object) -> None:
    """Print dataclasses, arrays and paths as UTF-8 JSON. A number that is not finite becomes null."""
    import orjson

    click.echo(orjson.dumps(value, default=str, option=orjson.OPT_SERIALIZE_NUMPY))


def print_table(headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print aligned columns for people."""
    from tabulate import tabulate

    words = [column for column, cell in enumerate(rows[0]) if isinstance(cell, str)] if rows else []
    click.echo(tabulate(rows, headings, floatfmt=".6g", disable_numparse=words))  # a name "007" stays one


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

        if self._bar is None or (self._bar.desc, self._bar.total) != (label, total) or done < self._bar.n:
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


def report_added(added: "Added") -> None:
    """End a command that adds designs."""
    repeated = f"; the study already had {len(added.repeated):,}" if added.repeated else ""
    click.echo(f"Added {len(added.new):,} design{'' if len(added.new) == 1 else 's'}{repeated}.")
    fail_if_any(added.problems)
