"""The space-frame generator."""

from collections.abc import Callable, Mapping

import numpy as np

from parti.errors import PartiError
from parti.frames import sampling
from parti.frames.building import stand
from parti.frames.exports import DEFLECTION_LIMIT, SUFFIXES, export_structure, finish
from parti.frames.fitting import placement_of
from parti.frames.measures import MEASURES, measure_structure
from parti.frames.parameters import DEFAULTS, PARAMETERS, SET_BY_COLUMNS, SET_BY_OUTLINE, checked, to_form
from parti.frames.scenes import VIEWS, frame_scene
from parti.frames.site import Site, site_of
from parti.frames.sizing import Structure
from parti.geometry.scene import Scene
from parti.study.generator import Made, Measure, Parameter, Parameters, Value

_ATTEMPTS = 12
_LEAST_ANGLE = 12.0  # degrees; tubes that meet more sharply clash


class FrameGenerator:
    """Double-layer grids on tree columns, analysed and sized."""

    name: str = "frames"
    parameters: tuple[Parameter, ...] = PARAMETERS
    brief: tuple[str, ...] = sampling.BRIEF
    measures: tuple[Measure, ...] = MEASURES
    views: tuple[str, ...] = VIEWS
    export_suffixes: tuple[str, ...] = SUFFIXES

    def sample(self, rng: np.random.Generator, fixed: Mapping[str, Value], setting: str) -> Parameters:
        """A random form that stands and keeps the values in `fixed`."""
        given, site = checked(fixed), site_of(setting)
        size = _site_size(site)

        def attempt(number: int) -> Parameters:
            fine = (1.3 if site.rings else 1.0) * (1.15**number if site.rings and number > 3 else 1.0)
            return sampling.draw(rng, _idle(site) | sampling.complete_brief(given, size, fine))

        return _first_sound(attempt, setting)

    def vary(
        self, parameters: Parameters, strength: float, rng: np.random.Generator, setting: str
    ) -> Parameters:
        """A form near the given one, of the same size and under the same load."""
        start = DEFAULTS | checked(parameters)
        brief = _idle(site_of(setting)) | {name: start[name] for name in sampling.BRIEF}

        def attempt(number: int) -> Parameters:
            if number == _ATTEMPTS - 1:
                return start
            return sampling.nudge(start, sampling.draw(rng, brief), min(max(strength, 0), 1), rng)

        return _first_sound(attempt, setting)

    def measure(self, parameters: Parameters, seed: int, setting: str) -> dict[str, float]:
        """The measures of form and structure."""
        return measure_structure(structure_of(parameters, seed, setting))

    def scene(self, parameters: Parameters, seed: int, setting: str, view: str) -> Scene:
        """The tubes: plain, coloured by force (blue compression, red tension), or by utilisation."""
        return frame_scene(structure_of(parameters, seed, setting), view)

    def make(self, parameters: Parameters, seed: int, setting: str) -> Made:
        """One picture, the measures, and the files .glb, .forces.glb and .json."""
        return finish(structure_of(parameters, seed, setting))

    def export(self, parameters: Parameters, seed: int, setting: str, suffix: str) -> bytes:
        """A 3D model, a picture, the solver's JSON, or the cut list as .csv or .xlsx."""
        return export_structure(structure_of(parameters, seed, setting), suffix)


def structure_of(parameters: Mapping[str, Value], seed: int = 0, setting: str = "") -> Structure:
    """The frame that parameters describe, analysed and sized. Those left out take their defaults."""
    return stand(to_form(parameters), seed, site_of(setting))


def _idle(site: Site) -> Parameters:
    """The parameters that the site overrules, at their defaults."""
    names = (SET_BY_OUTLINE if site.rings else ()) + (SET_BY_COLUMNS if site.columns is not None else ())
    return {name: DEFAULTS[name] for name in names}


def _site_size(site: Site) -> tuple[float, float] | None:
    """The outline's size or, with columns alone, that of a roof which overhangs them."""
    if not site.rings and site.columns is None:
        return None
    width, length = placement_of(site).size
    overhang = 0.0 if site.rings else 0.3 * max(min(width, length), 5.0)
    return width + overhang, length + overhang


def _first_sound(attempt: Callable[[int], Parameters], setting: str) -> Parameters:
    """The first attempt that is strong, stiff and buildable, or else the one that comes closest."""
    best: tuple[float, Parameters] | None = None
    failure = PartiError()
    for number in range(4 * _ATTEMPTS):
        parameters = attempt(number % _ATTEMPTS)
        try:
            measures = measure_structure(structure_of(parameters, 0, setting))
        except PartiError as error:
            failure = error
            continue
        excess = max(
            measures["utilisation"],
            measures["deflection_over_span"] / DEFLECTION_LIMIT,
            _LEAST_ANGLE / max(measures["smallest_angle"], 0.1),
        )
        if best is None or excess < best[0]:
            best = excess, parameters
        if excess <= 1 or number >= _ATTEMPTS - 1:
            break
    if best is None:
        raise failure
    return best[1]
