"""The light in which a garden is seen."""

import math
from collections.abc import Iterable
from dataclasses import replace

from parti.gardens.look import look
from parti.gardens.scenery.plan import Plan
from parti.render.tracing import Look
from parti.render.tracing.view import Point


def light_for(plan: Plan, lamps: Iterable[Point] = ()) -> Look:
    """The sun stands on the side to which the building is turned, so that it lights the front."""
    programme = plan.programme
    usual = look(plan.view, programme["season"], programme["light"], programme["weather"], lamps)
    sky, (x, y, z) = usual.sky, usual.sky.sun_direction
    sun = (math.copysign(x, plan.focus.turn or plan.side), y, z)
    disc = sun if sky.disc_direction == sky.sun_direction else sky.disc_direction
    exposure = usual.film.exposure * (0.55 if plan.inside else 1)  # for the view, not for the room
    sky = replace(sky, sun_direction=sun, disc_direction=disc)
    return replace(usual, sky=sky, film=replace(usual.film, exposure=exposure))
