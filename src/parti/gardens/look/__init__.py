"""How a garden looks in each season, light and weather."""

from collections.abc import Iterable

from parti.gardens.look.materials import MATERIALS, materials, painted
from parti.gardens.look.skies import DARK, sky_and_film
from parti.render.tracing.look import Look
from parti.render.tracing.view import Point, View

__all__ = ["MATERIALS", "look", "painted"]

_LAMPLIGHT = (1.3, 0.82, 0.36)


def look(
    view: View,
    season: str | None = None,
    light: str | None = None,
    weather: str | None = None,
    lamps: Iterable[Point] = (),
) -> Look:
    """From the vocabulary's ids; None, or an id from another vocabulary, gives a clear summer afternoon.

    After sunset an unseen lamp burns at each of `lamps`.
    """
    lit = light in DARK
    sky, film = sky_and_film(view, light, weather)
    return Look(materials(season, lit), sky, film, tuple((place, _LAMPLIGHT) for place in lamps if lit))
