"""`parti gardens review`, `examples` and `tune`."""

from pathlib import Path

import click

from parti.cli.gardens_brief import vocabulary_option
from parti.cli.output import PATH, json_option, output_option, print_json, print_table, seed_option


@click.command()
@click.argument("text")
@click.option("--prompt", help="A prompt to review in place of Parti's own.")
@click.option(
    "--reviewer",
    envvar="PARTI_LLM_REVIEWER",
    metavar="endpoint[:MODEL]|FOLDER",
    help="A language model that reviews as well as the rules.",
)
@vocabulary_option
@json_option
def review(
    text: str, prompt: str | None, reviewer: str | None, vocabulary: Path | None, as_json: bool
) -> None:
    """Check a prompt against the brief TEXT: its fields, vocabulary, order and trigger word."""
    from parti.workflows import gardens_language

    prompt, findings = gardens_language.review(text, prompt, reviewer, vocabulary)
    if as_json:
        print_json({"prompt": prompt, "findings": findings})
    else:
        click.echo("\n".join([prompt, "", *(findings or ["The review finds nothing wrong."])]))


@click.command()
@output_option("FOLDER")
@click.option(
    "-n", "count", type=click.IntRange(5, 20_000), default=1250, show_default=True, help="How many examples."
)
@seed_option
@vocabulary_option
def examples(output: Path, count: int, seed: int, vocabulary: Path | None) -> None:
    """Generate briefs with their readings, as chat JSONL to fine-tune on, split 80:20."""
    from parti.workflows.gardens_language import write_examples

    for path in write_examples(output, count, seed, vocabulary):
        click.echo(f"Wrote {path}", err=True)


@click.command()
@click.argument("examples", type=PATH)
@click.option(
    "-o", "--output", type=PATH, metavar="FOLDER", help='Where to write.  [default: the reader "local"]'
)
@click.option(
    "--base", type=PATH, metavar="FOLDER", help="The model to tune.  [default: SmolLM2-135M-Instruct]"
)
@click.option(
    "--epochs", type=click.IntRange(1, 100), default=1, show_default=True, help="Passes over the examples."
)
@seed_option
@vocabulary_option
@json_option
def tune(
    examples: Path,
    output: Path | None,
    base: Path | None,
    epochs: int,
    seed: int,
    vocabulary: Path | None,
    as_json: bool,
) -> None:
    """Fine-tune a language model on the folder EXAMPLES to read briefs. Run the command again to go on."""
    from parti.workflows import gardens_language

    folder = output or gardens_language.local_folder()
    done = gardens_language.tune(examples, folder, base=base, epochs=epochs, seed=seed, vocabulary=vocabulary)
    if as_json:
        print_json({"folder": folder, **vars(done)})
        return
    before, after = done.before or {}, done.after or {}
    rows = [[name, before[name], after[name]] for name in after]
    print_table([f"% of {done.validation_examples:,} validation examples", "before", "after"], rows)
    click.echo(f"\nThe model and its curves.png are in {folder}. Use it with --reader {output or 'local'}.")


COMMANDS = (review, examples, tune)
