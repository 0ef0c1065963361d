"""`parti jury`: criteria, fair rounds, remote jurors and the log of picks."""

from pathlib import Path

import click

import parti
from parti.cli.output import (
    criterion_option,
    json_option,
    output_option,
    print_table,
    save,
    seed_option,
    study_argument,
)
from parti.cli.taste import print_ranking

_size_option = click.option("--size", default=6, show_default=True, help="Designs on a ballot.")
_showings_option = click.option(
    "--showings", default=3, show_default=True, help="Times each juror sees each entry."
)
_round_argument = click.argument("round_id", type=int, metavar="ROUND")


@click.group()
def jury() -> None:
    """Run a jury: criteria, fair rounds and remote jurors."""


@jury.command()
@study_argument
@click.argument("name")
@click.argument("question", default="")
def criterion(study: Path, name: str, question: str) -> None:
    """Add a criterion, with the question that jurors are asked."""
    with parti.Study(study) as opened:
        name = opened.jury.add_criterion(name, question)
        click.echo(f"{name}: {opened.jury.criteria()[name]}")


@jury.command("open")
@study_argument
@criterion_option
@_size_option
@_showings_option
@seed_option
def open_(study: Path, criterion: str, size: int, showings: int, seed: int) -> None:
    """Open an anonymous round over every design that is not dismissed."""
    from parti.workflows.rounds import open_round

    with parti.Study(study) as opened:
        round_ = open_round(opened, opened.jury.criterion(criterion), size=size, showings=showings, seed=seed)
    click.echo(
        f"Round {round_.id} is open: {len(round_.designs)} entries, each shown {round_.showings} times."
    )


@jury.command()
@study_argument
@_round_argument
@click.option("-n", "count", type=int, required=True, help="How many entries go on.")
@_size_option
@_showings_option
def shortlist(study: Path, round_id: int, count: int, size: int, showings: int) -> None:
    """Close a round, and open the next with its best entries."""
    from parti.workflows import rounds

    with parti.Study(study) as opened:
        round_ = rounds.shortlist(opened, round_id, count, size=size, showings=showings)
    click.echo(f"Round {round_.id} is open with {len(round_.designs)} entries.")


@jury.command()
@study_argument
@_round_argument
def close(study: Path, round_id: int) -> None:
    """Take no more picks in a round."""
    with parti.Study(study) as opened:
        opened.jury.close_round(round_id)
    click.echo(f"Round {round_id} is closed.")


@jury.command()
@study_argument
@_round_argument
@json_option
def results(study: Path, round_id: int, as_json: bool) -> None:
    """Rank a round's entries from its picks alone."""
    from parti.workflows import rounds

    with parti.Study(study) as opened:
        print_ranking(rounds.results(opened, round_id), as_json)


@jury.command()
@study_argument
def status(study: Path) -> None:
    """Show how far each juror has come in each round."""
    from parti.workflows.rounds import progress

    with parti.Study(study) as opened:
        rows: list[tuple[object, ...]] = []
        for round_ in opened.jury.rounds():
            described = (
                round_.id,
                round_.criterion,
                len(round_.designs),
                "closed" if round_.closed else "open",
            )
            jurors = [progress(opened, round_, juror) for juror in opened.jury.jurors()]
            rows += [(*described, each.juror, each.answered, each.left) for each in jurors] or [described]
    print_table(("round", "criterion", "entries", "state", "juror", "answered", "left"), rows)


@jury.command()
@study_argument
@click.argument("juror")
@click.argument("name")
@click.option("--lift", is_flag=True, help="Let the juror judge it after all.")
def aside(study: Path, juror: str, name: str, lift: bool) -> None:
    """Let a juror stand aside from an entry."""
    from parti.workflows.names import design_named
    from parti.workflows.picking import stand_aside

    with parti.Study(study) as opened:
        design = design_named(opened, name)
        stand_aside(opened, juror, design.id, not lift)
    click.echo(f"{juror} {'judges' if lift else 'stands aside from'} {design.name}.")


@jury.command()
@study_argument
@click.argument("juror")
@output_option("FILE.html")
@criterion_option
@click.option("-n", "count", default=30, show_default=True, help="Ballots, when no round is open.")
@_size_option
def ballots(study: Path, juror: str, output: Path, criterion: str, count: int, size: int) -> None:
    """Write one page of ballots for a remote juror.

    They send back a picks file, for `parti picks`.
    """
    from parti.workflows.pages.remote import ballots_page

    if output.suffix.lower() != ".html":
        raise click.BadParameter("the name must end in .html.", param_hint="-o")
    with parti.Study(study) as opened:
        save(output, ballots_page(opened, juror, criterion, count=count, size=size))


@jury.command()
@study_argument
@output_option("FILE.csv|.xlsx")
def log(study: Path, output: Path) -> None:
    """Write every pick, with its juror, round and time."""
    from parti.workflows.vote_files import picks_log

    with parti.Study(study) as opened:
        save(output, picks_log(opened, output.suffix))
