"""`parti gardens`: Jiangnan garden scenes."""

import click


@click.group()
def gardens() -> None:
    """Turn a sentence into a Jiangnan garden: a prompt, a 3D model and pictures."""
