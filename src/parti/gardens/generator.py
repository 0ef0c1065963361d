"""The garden generator. Its `setting` is a brief."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from parti.errors import PartiError
from parti.gardens.scenery.measures import MEASURES, measure_plan
from parti.gardens.scenery.parameters import PARAMETERS, completed, draw, nudge
from parti.gardens.scenery.programme import programme_of
from parti.gardens.scenery.wishes import wishes_in
from parti.study.generator import Made, Measure, Parameter, Parameters, Value

if TYPE_CHECKING:
    from parti.gardens.scenery.compose import Garden
    from parti.gardens.scenery.plan import Plan
    from parti.geometry.scene import Scene

SUFFIXES = (".png", ".preview.png", ".ink.png", ".depth.png", ".lines.png", ".labels.png", ".svg", ".glb")


class GardenGenerator:
    """A Jiangnan garden building in its scenery."""

    name: str = "gardens"
    parameters: tuple[Parameter, ...] = PARAMETERS
    brief: tuple[str, ...] = ()  # what is the user's to set lies in the setting
    measures: tuple[Measure, ...] = MEASURES
    views: tuple[str, ...] = ("plain",)
    export_suffixes: tuple[str, ...] = SUFFIXES

    def sample(self, rng: np.random.Generator, fixed: Mapping[str, Value], setting: str) -> Parameters:
        """A random garden that meets the brief and keeps the values in `fixed`."""
        return draw(rng, fixed, wishes_in(setting))

    def vary(
        self, parameters: Parameters, strength: float, rng: np.random.Generator, setting: str
    ) -> Parameters:
        """A garden near the given one, for the same brief."""
        wishes = wishes_in(setting)
        return nudge(completed(parameters, wishes), min(max(strength, 0), 1), rng, wishes)

    def measure(self, parameters: Parameters, seed: int, setting: str) -> dict[str, float]:
        """The measures of the building, the plan and the view."""
        return measure_plan(_plan(parameters, seed, setting))

    def scene(self, parameters: Parameters, seed: int, setting: str, view: str) -> "Scene":
        """The whole garden, in plain colours."""
        from parti.gardens.scenery.outputs import model

        return model(garden_of(parameters, seed, setting))

    def make(self, parameters: Parameters, seed: int, setting: str) -> Made:
        """One path-traced picture, the measures and a .glb."""
        from parti.gardens.scenery.outputs import WIDTH, export, picture

        garden = garden_of(parameters, seed, setting)
        files = {".glb": export(garden, ".glb")}
        return Made([picture(garden, WIDTH)], files, measure_plan(garden.plan), garden.notes)

    def export(self, parameters: Parameters, seed: int, setting: str, suffix: str) -> bytes:
        """A picture, a preview, an ink drawing, a map, the building's plan and elevation, or the model."""
        from parti.gardens.scenery.outputs import export

        if suffix not in SUFFIXES:
            raise PartiError(f"A garden cannot be saved as {suffix!r}. Use one of {', '.join(SUFFIXES)}.")
        return export(garden_of(parameters, seed, setting), suffix)


def garden_of(parameters: Mapping[str, Value], seed: int = 0, setting: str = "") -> "Garden":
    """The garden that parameters describe. Those left out follow the brief, or take their usual values."""
    from parti.gardens.scenery.compose import compose

    return compose(_plan(parameters, seed, setting), seed)


def _plan(parameters: Mapping[str, Value], seed: int, setting: str) -> "Plan":
    from parti.gardens.scenery.layout import plan_of

    return plan_of(programme_of(parameters, wishes_in(setting)), seed)
