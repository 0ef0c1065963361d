"""The registry of generators. A new one needs only its line here."""

from functools import cache
from pkgutil import resolve_name
from typing import cast

from parti.errors import PartiError
from parti.study.generator import Generator

GENERATORS = {
    "frames": "parti.frames.generator:FrameGenerator",
    "buildings": "parti.buildings.generator:BuildingGenerator",
    "gardens": "parti.gardens.generator:GardenGenerator",
}


@cache
def generator_named(name: str) -> Generator:
    """A generator, imported when first asked for."""
    if name not in GENERATORS:
        raise PartiError(f"There is no generator '{name}'. There are: {', '.join(GENERATORS)}.")
    return cast(Generator, resolve_name(GENERATORS[name])())
