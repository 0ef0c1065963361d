"""`parti gardens brief` and `parti gardens vocabulary`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import click

from parti.cli.output import PATH, json_option, print_json, print_table
from parti.errors import PartiError

_MAX_FIELDS_BYTES = 100_000
_NOT_IN_TABLE = ("version", "text", "warnings")

reader_option = click.option(
    "--reader",
    default="rules",
    show_default=True,
    metavar="rules|endpoint|local|FOLDER",
    help="What reads the brief: the rules, or a language model.",
)
vocabulary_option = click.option(
    "--vocabulary", type=PATH, metavar="FILE", help="A TOML file that extends or replaces the vocabulary."
)


@click.command()
@click.argument("text", required=False)
@click.option(
    "--fields",
    type=click.File("rb"),
    metavar="FILE",
    help="Instead of TEXT: this command's JSON, perhaps edited, to check and write a prompt from.",
)
@reader_option
@vocabulary_option
@json_option
def brief(
    text: str | None, fields: BinaryIO | None, reader: str, vocabulary: Path | None, as_json: bool
) -> None:
    """Show how TEXT is read, with its prompt and LoRA weights.

    TEXT is Chinese or English, of at most 2,000 characters.
    """
    from parti.workflows.gardens_brief import describe, edited, read

    if text is not None and fields is None:
        described = describe(read(text, reader, vocabulary), vocabulary)
    elif fields is not None and text is None:
        described = describe(edited(_json_in(fields), vocabulary), vocabulary)
    else:
        raise click.UsageError("Give either TEXT, in quotes, or --fields.")
    if as_json:
        print_json(described)
    else:
        for label, value in _rows(described):
            click.echo(f"{label:17}{value}")
    for warning in described["warnings"]:
        click.echo(f"Warning: {warning}", err=True)


@click.command()
@vocabulary_option
@json_option
def vocabulary(vocabulary: Path | None, as_json: bool) -> None:
    """List the buildings, elements, seasons and views that a brief can ask for."""
    from parti.workflows.gardens_brief import choices

    fields = choices(vocabulary)
    if as_json:
        print_json(fields)
        return
    rows = [[field, *term.values()] for field, terms in fields.items() for term in terms]
    print_table(["field", "id", "English", "Chinese"], rows)


def _json_in(file: BinaryIO) -> Any:
    import json

    data = file.read(_MAX_FIELDS_BYTES + 1)
    if len(data) > _MAX_FIELDS_BYTES:
        raise PartiError(f"{file.name} is over {_MAX_FIELDS_BYTES:,} bytes, which is too long for a brief.")
    try:
        return json.loads(data)  # unlike orjson, it reads the UTF-16 that PowerShell's > writes
    except (ValueError, RecursionError) as error:
        raise PartiError(f"{file.name} is not JSON: {error}.") from error


def _rows(described: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in described.items():
        if value and name not in _NOT_IN_TABLE:
            items = value if isinstance(value, list) else [value]
            words = (
                " ".join(map(str, item.values())) if isinstance(item, dict) else str(item) for item in items
            )
            yield name.replace("_", " "), ", ".join(words)
