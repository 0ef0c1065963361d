"""Gardens: from a brief to designs in a study, or to a folder of pictures, maps, drawings and a model."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.gardens.brief.record import AMBIGUOUS, OFF_DOMAIN, Brief

if TYPE_CHECKING:
    from parti.study.generator import Value
    from parti.study.records import Design
    from parti.study.store import Study
    from parti.workflows.drafts import Added


def garden_setting(brief: Brief) -> str:
    """The brief as a generator's `setting`. One that cannot be built is refused."""
    from parti.gardens.scenery.wishes import setting_of
    from parti.gardens.twins import CATEGORIES

    if brief.category == OFF_DOMAIN:
        raise PartiError(
            "This brief is not about a Jiangnan garden. Name a building or a scene, such as "
            '"a hexagonal pavilion by a lotus pond" or "荷花池边的六角亭".'
        )
    if brief.choices and CATEGORIES.keys().isdisjoint(brief.choices):
        raise PartiError(f"There is no 3D model of {brief.choices[0]}. There are: {', '.join(CATEGORIES)}.")
    return setting_of(brief)


def check_brief(brief: Brief, fixed: Mapping[str, "Value"]) -> None:
    """Refuse what cannot be built, and tell the user what is unclear or contradictory."""
    from parti.gardens.scenery.parameters import checked

    garden_setting(brief)
    checked(fixed)
    for warning in brief.warnings:
        notes.warning("%s", warning)
    if brief.category == AMBIGUOUS and "category" not in fixed:
        notes.info("Each garden takes one of the buildings that fit. Use --set category=ID to choose.")


def generate_gardens(
    study: "Study", brief: Brief, count: int = 6, seed: int = 0, fixed: Mapping[str, "Value"] | None = None
) -> "Added":
    """Add `count` gardens that meet the brief, each with a picture and a model."""
    from parti.workflows.generate import generate

    return generate(study, "gardens", count, seed, fixed=fixed, setting=garden_setting(brief))


def garden_files(
    brief: Brief,
    seed: int = 0,
    fixed: Mapping[str, "Value"] | None = None,
    suffixes: Sequence[str] = (),
    width: int = 1024,
) -> Iterator[tuple[str, bytes]]:
    """Each suffix, by default all, and its file, for the first garden that `generate_gardens` would add."""
    import numpy as np

    from parti.gardens.generator import GardenGenerator

    setting, rng = garden_setting(brief), np.random.default_rng([seed, 1])
    own_seed = int(rng.integers(2**31))
    return _files(GardenGenerator().sample(rng, fixed or {}, setting), own_seed, setting, suffixes, width)


def export_garden(
    design: "Design",
    fixed: Mapping[str, "Value"] | None = None,
    suffixes: Sequence[str] = (),
    width: int = 1024,
) -> Iterator[tuple[str, bytes]]:
    """As `garden_files`, for a garden in a study. `fixed` changes its parameters, such as the season."""
    origin = design.origin
    if origin.generator != "gardens":
        raise PartiError(f"'{design.name}' is not a garden.")
    kept, changes = dict(design.parameters), fixed or {}
    if kept.get("weather") == "snow" and changes.get("season", "winter") != "winter":
        del kept["weather"]
    return _files({**kept, **changes}, origin.seed, origin.setting, suffixes, width)


def _files(
    parameters: Mapping[str, "Value"], seed: int, setting: str, suffixes: Sequence[str], width: int
) -> Iterator[tuple[str, bytes]]:
    from parti.gardens.generator import SUFFIXES, garden_of
    from parti.gardens.scenery.outputs import export

    garden = garden_of(parameters, seed, setting)
    for note in garden.notes:
        notes.warning("%s", note)
    for suffix in suffixes or SUFFIXES:
        yield suffix, export(garden, suffix, width)
