"""`parti studio`."""

from contextlib import suppress
from pathlib import Path

import click

import parti
from parti.cli.gardens_brief import reader_option
from parti.cli.output import PATH


@click.command()
@click.argument("study", type=PATH, required=False)
@click.option("--port", type=click.IntRange(0, 65535), help="By default 8642, or any free one.")
@click.option("--share", is_flag=True, help="Let jurors on the local network pick, each by a private link.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@reader_option
def studio(study: Path | None, port: int | None, share: bool, no_browser: bool, reader: str) -> None:
    """Open the web app on a study, a new one, or the sample."""
    import threading
    import webbrowser

    from parti.studio.server import Server
    from parti.workflows.sample import SAMPLE_FOLDER, fill_sample

    with (
        parti.Study(study or SAMPLE_FOLDER, create=True) as opened,
        Server(opened, port, share=share, reader=reader) as server,
    ):
        if study is None:
            server.studio.start_adding("Making the sample", lambda: fill_sample(opened))
        else:
            server.studio.start_measuring()
        click.echo(f"The studio is at {server.url} with the study {opened.folder}. Ctrl-C stops it.")
        if share:
            click.echo(f"Jurors' links, which are on its Jury screen, lead to {server.studio.shared_at}.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run()
