"""The building generator: a massing by rule or from the user, and all within it from the flow model."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from parti.buildings.measure_list import MASSING_MEASURES
from parti.buildings.parameters import DEFAULTS, MOST_STOREYS, PARAMETERS, checked, draw, nudge
from parti.buildings.site import Site, site_of
from parti.compute.progress import notes
from parti.errors import PartiError
from parti.study.generator import Made, Measure, Parameter, Parameters, Value

if TYPE_CHECKING:
    from parti.buildings.massing.massing import Massing
    from parti.buildings.volume import Labels, Volume
    from parti.geometry.scene import Scene

MOST_VOXELS = 200_000_000
_Values = tuple[tuple[str, Value], ...]


class BuildingGenerator:
    """Whole buildings with rooms, doors, windows and stairs, of one tile or assembled from many."""

    name: str = "buildings"
    parameters: tuple[Parameter, ...] = PARAMETERS
    brief: tuple[str, ...] = ("width", "depth")
    measures: tuple[Measure, ...] = MASSING_MEASURES
    views: tuple[str, ...] = ("whole", "cutaway", "massing")
    export_suffixes: tuple[str, ...] = (".glb", ".obj", ".stl", ".ply", ".3dm", ".npz", ".vox")

    def sample(self, rng: np.random.Generator, fixed: Mapping[str, Value], setting: str) -> Parameters:
        """Random parameters that keep the values in `fixed`."""
        return draw(rng, decided_by(site_of(setting)) | checked(fixed))

    def vary(
        self, parameters: Parameters, strength: float, rng: np.random.Generator, setting: str
    ) -> Parameters:
        """Parameters near the given ones."""
        start = DEFAULTS | checked(parameters)
        held = {name: start[name] for name in decided_by(site_of(setting))}
        return nudge(start, min(max(strength, 0), 1), rng) | held

    def measure(self, parameters: Parameters, seed: int, setting: str) -> dict[str, float]:
        """The measures of the massing."""
        from parti.buildings.massing.measures import measure_massing

        return measure_massing(_outer_form(DEFAULTS | checked(parameters), seed, site_of(setting)))

    def scene(self, parameters: Parameters, seed: int, setting: str, view: str) -> "Scene":
        """The whole building, its cutaway, or its massing, which needs no model."""
        from parti.buildings.cutaway import cut_open
        from parti.buildings.meshing import to_scene

        if view == "massing":
            massing = _outer_form(DEFAULTS | checked(parameters), seed, site_of(setting))
            return to_scene(placed(massing.mass.view(np.uint8), site_of(setting)))
        volume, _ = building_of(parameters, seed, setting)
        return cut_open(volume) if view == "cutaway" else to_scene(volume)

    def make(self, parameters: Parameters, seed: int, setting: str) -> Made:
        """A cutaway, plans and a section, the files .npz and .glb, and all measures."""
        from parti.buildings.designs import volume_design

        return volume_design(*building_of(parameters, seed, setting))

    def export(self, parameters: Parameters, seed: int, setting: str, suffix: str) -> bytes:
        """The volume, or its model."""
        from parti.buildings.files import file_bytes

        return file_bytes(building_of(parameters, seed, setting)[0], suffix)


def decided_by(site: Site) -> Parameters:
    """The parameters that the user's footprint or massing settles. Only `storeys` can be overruled."""
    if site.form is None:
        return {}
    from parti.buildings.massing.given import with_storeys
    from parti.buildings.massing.massing import PITCH

    width, depth = (max(round(side * PITCH, 1), 6.0) for side in site.form.shape[:2])
    decided: Parameters = {"width": width, "depth": depth, "plan": "block"}
    if site.form.ndim == 3:
        decided |= {"roof": "flat", "storeys": min(len(with_storeys(site.form).levels), MOST_STOREYS)}
    return decided


def massing_of(parameters: Mapping[str, Value], seed: int = 0, setting: str = "") -> "Massing":
    """The outer form, floor levels and stairwells. Parameters left out take their defaults."""
    from parti.buildings.massing.massing import MARGIN
    from parti.buildings.massing.stairs import place_stairs, with_stairs

    values = DEFAULTS | checked(parameters)
    massing = _outer_form(values, seed, site_of(setting))
    x, y = (
        MARGIN + float(values[name]) * (side - 2 * MARGIN)
        for name, side in zip(("stair_x", "stair_y"), massing.mass.shape, strict=False)
    )
    massing = with_stairs(massing, place_stairs(massing, np.random.default_rng([seed, 1]), (x, y)))
    for number, level in enumerate(massing.levels[1:], 2):
        if all(well.top != level for well in massing.wells):
            notes.warning("No stair fits under storey %d. It needs about 6 × 3 m on both floors.", number)
    return massing


def building_of(
    parameters: Mapping[str, Value], seed: int = 0, setting: str = ""
) -> tuple["Volume", "Massing"]:
    """The building that parameters describe, and its massing. Those left out take their defaults."""
    volume, massing = _building(tuple(sorted((DEFAULTS | checked(parameters)).items())), seed, setting)
    return replace(volume, labels=volume.labels.copy()), massing


@lru_cache(maxsize=2)  # the studio shows a building, cuts it open, and then keeps it
def _building(values: _Values, seed: int, setting: str) -> tuple["Volume", "Massing"]:
    from parti.buildings.flow.model import open_model

    site, parameters = site_of(setting), dict(values)
    massing, model = massing_of(parameters, seed, setting), open_model(site.model, site.digest)
    return placed(model.generate(massing, seed, float(parameters["strangeness"])), site), massing


def _outer_form(values: Parameters, seed: int, site: Site) -> "Massing":
    from parti.buildings.massing.forms import Form, random_massing
    from parti.buildings.massing.given import with_storeys
    from parti.buildings.massing.massing import PITCH

    storeys = int(values["storeys"])
    width, depth = (round(float(values[side]) / PITCH) for side in ("width", "depth"))
    if site.form is not None:
        width, depth = site.form.shape[:2]
    if width * depth * (storeys + 1) * 16 > MOST_VOXELS:
        raise PartiError(
            f"The building would take over {MOST_VOXELS // 10**6} million voxels. Make it smaller or lower."
        )
    if site.form is not None and site.form.ndim == 3:
        natural = with_storeys(site.form)
        return natural if len(natural.levels) == storeys else with_storeys(site.form, storeys)
    plan, roof, strangeness = str(values["plan"]), str(values["roof"]), float(values["strangeness"])
    form = Form(width, depth, storeys, plan, roof, strangeness, site.form, round(12 + 36 * strangeness))
    return random_massing(form, np.random.default_rng([seed, 0]))


def placed(labels: "Labels", site: Site) -> "Volume":
    """The labels of a massing, with the building's corner at the site's origin."""
    from parti.buildings.massing.massing import MARGIN, PITCH
    from parti.buildings.volume import Volume

    return Volume(labels, PITCH, site.origin - np.array([MARGIN, MARGIN, 0]) * PITCH)
