"""Where the camera stands: it steps back until the building and all that must be seen beside it fit."""

import math
from dataclasses import dataclass, replace

import numpy as np

from parti.gardens.scenery.plan import ASPECT, Placed, Plan, Station
from parti.gardens.scenery.programme import FROM_ABOVE, Programme
from parti.geometry.scene import Scene
from parti.render.tracing.view import View

_OFF_CENTRE = 0.13  # of the picture's width, at most
_FRAME = 0.42  # the share of a view from inside that the building's own columns and beams should take


@dataclass(frozen=True)
class _Shot:
    """How a viewpoint frames the building."""

    fill: float  # the building's share of the picture's height
    foot: float  # how far down the picture its foot lies
    field: float = 56.0
    eye: float = 1.9
    across: float = 0.92  # the share of the picture's width that the building and its neighbours may take


_SHOTS = {
    "across_water": _Shot(0.48, 0.62),
    "distant": _Shot(0.28, 0.62, eye=2.3),
    "low_angle": _Shot(0.68, 0.86, 64, 0.55),
    "close_up": _Shot(0.9, 0.93, 44, 1.7, 1.0),
    "from_inside": _Shot(0.33, 0.58, 70, across=0.55),
}


def set_up(
    programme: Programme, focus: Placed, span: tuple[float, float], rng: np.random.Generator
) -> tuple[Station, View]:
    """`span` is the range of x that the picture must take in."""
    viewpoint, shot, breadth = programme["viewpoint"], _shot(programme), abs(span[1] - span[0])
    field = max(shot.field, float(np.interp(breadth, (20, 36), (0, 66))))  # a wider lens keeps the pond small
    width = 2 * math.tan(math.radians(field) / 2)  # of the picture, a metre away
    top = focus.at[2] + focus.size.height
    reach = max((top + 0.45) / (shot.fill * width * ASPECT), breadth / (shot.across * width))
    reach *= programme.number("distance") * (1 + 0.025 * max(len(programme.wishes.wanted) - 4, 0))
    least = (
        23
        if viewpoint in FROM_ABOVE
        else 9
        if viewpoint == "close_up" and not programme.wishes.wanted
        else 15
    )
    reach = max(reach + 0.2 * focus.size.depth, least)
    x = sum(span) / 2
    if viewpoint not in ("frontal", "close_up", "from_inside") and not programme.opening:
        slack = min((shot.across * width * reach - breadth) / 2, _OFF_CENTRE * width * reach)
        x += np.sign(span[1] - span[0]) * rng.choice([0.7, -1.0]) * max(slack, 0)
    station = Station(float(x), reach, field)
    if viewpoint in FROM_ABOVE:
        return station, _from_above(station, viewpoint == "aerial")
    height = shot.eye + (0.4 if programme.wishes.asks("koi", "paving") and shot.eye > 1.5 else 0)
    aim = (shot.foot - 0.5) * width * ASPECT * reach - 0.45
    return station, View((station.x, -reach, height), (station.x, 0, aim), field, viewpoint != "low_angle")


def step_back(plan: Plan, model: Scene) -> Plan:
    """Back into the building that the camera stands in, until its columns and beams frame a clear view."""
    from parti.render.tracing import Stage, maps

    (x, y, z), view, stage = plan.buildings[0].size.standpoint, plan.view, Stage(model)

    def misfit(back: float) -> float:
        own = View((x, y + back, z), (x, y - plan.station.reach, view.target[2]), view.field)
        built = np.isfinite(maps(stage, own, (48, 32)).depth)
        return float(abs(built.mean() - _FRAME) + 2 * built[9:20, 16:32].mean())

    back = min(np.arange(-2.1, 4.6, 0.3).tolist(), key=misfit)
    return replace(plan, view=replace(view, eye=(view.eye[0], view.eye[1] - back, z)))


def _shot(programme: Programme) -> _Shot:
    viewpoint = programme["viewpoint"]
    if programme.opening:
        return _Shot(0.42, 0.64, 60, 1.25, 0.6)
    shot = _SHOTS.get(viewpoint, _Shot(0.58, 0.68) if programme.has("pond") else _Shot(0.62, 0.75, 60, 1.7))
    if programme.wishes.asks("reflection") and viewpoint != "from_inside":
        return replace(shot, fill=min(shot.fill, 0.44), foot=0.58)
    if programme.composes("borrowed_view") and viewpoint != "from_inside":
        return replace(shot, fill=min(shot.fill, 0.4), foot=0.72)
    if viewpoint in ("close_up", "low_angle") and programme.wishes.wanted:
        return replace(shot, fill=min(shot.fill, 0.68), foot=0.76)  # leaves room for what is asked for
    return shot


def _from_above(station: Station, aerial: bool) -> View:
    pitch, back, before = (math.radians(33), 1.75, 0.2) if aerial else (math.radians(16), 1.2, 0.06)
    y, away = -before * station.reach, back * station.reach
    eye = (station.x, y - away * math.cos(pitch), 1.5 + away * math.sin(pitch))
    return View(eye, (station.x, y, 1.5), 50, upright=False)
