"""Furnishes a plan, then looks through the camera to see that the brief is met."""

from dataclasses import dataclass

import numpy as np

from parti.gardens.scenery import (
    architecture,
    bridges,
    camera,
    distance,
    foreground,
    ornaments,
    planting,
    rockwork,
    walls,
)
from parti.gardens.scenery.ground import Ground
from parti.gardens.scenery.inspection import Inspection, Inspector
from parti.gardens.scenery.lighting import light_for
from parti.gardens.scenery.plan import Plan
from parti.gardens.scenery.site import Site
from parti.geometry.scene import Scene
from parti.render.tracing import Look, Stage

_ATTEMPTS = 4


@dataclass(frozen=True)
class Garden:
    """A finished scene, ready to be pictured through `plan.view`."""

    plan: Plan
    scene: Scene
    stage: Stage
    look: Look
    inspection: Inspection

    @property
    def notes(self) -> list[str]:
        """Where the picture departs from the brief."""
        return [*self.plan.programme.notes, *self.inspection.faults]


def compose(plan: Plan, seed: int) -> Garden:
    """The first furnishing that passes inspection, or else the one with the fewest faults."""
    ground = Ground(plan, np.random.default_rng([seed, 1]))
    land, models = ground.meshes(), architecture.model_buildings(plan)
    if plan.inside:
        plan = camera.step_back(plan, models[0])
    inspector, tried = None, []
    for attempt in range(_ATTEMPTS):
        site = Site(plan, ground, np.random.default_rng([seed, 2, attempt]), caution=2.0**attempt)
        architecture.erect(site, models)
        inspector = inspector or Inspector(plan, site.scene)
        site.add(*land)
        _furnish(site)
        stage = Stage(site.scene)
        tried.append(Garden(plan, site.scene, stage, light_for(plan, site.lamps), inspector.inspect(stage)))
        if not tried[-1].inspection.faults:
            break
    return min(tried, key=lambda garden: len(garden.inspection.faults))


def _furnish(site: Site) -> None:
    """What has a fixed place comes first, then what must be seen, then what fills the gaps."""
    plan, programme = site.plan, site.programme
    steps = (
        (plan.terrace is not None, architecture.lay_terrace),
        (programme.has("white_wall"), walls.enclose),
        (programme.opening, walls.frame_view),
        (programme.has("corridor"), architecture.run_corridor),
        (programme.has("water"), bridges.cross_water),
        (plan.rockery is not None, rockwork.pile_rockery),
        (programme.has("pagoda"), distance.borrow_pagoda),
        (programme.composes("borrowed_view") and programme.wishes.allows("hill"), distance.borrow_hills),
        (programme.has("lantern"), ornaments.hang_lanterns),
        (programme.has("koi"), ornaments.release_koi),
        (programme.has("people"), ornaments.invite_people),
        (True, rockwork.raise_peaks),
        (True, planting.plant_specimens),
        (programme.siting == "court" and not programme.has("water"), ornaments.set_table),
        (programme.has("pond"), foreground.keep_mirror),
        (True, rockwork.edge_banks),
        (True, rockwork.face_slopes),
        (True, foreground.frame_picture),
        (True, planting.fill_in),
    )
    for wanted, step in steps:
        if wanted:
            step(site)
