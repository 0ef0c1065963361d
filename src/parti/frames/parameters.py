"""The parameters of a generated frame. Heights of the shape are shares of the plan's shorter side."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from parti.study.generator import Parameter, Parameters, Value
from parti.study.parameters import checked_values

SIDES = ("south", "east", "north", "west")
MAX_CELLS = 120
ROOF_LOAD = 1.5  # kN/m²
SET_BY_OUTLINE = ("width", "length", "roundness", "bow_x", "bow_y", "taper", "pull_out")
SET_BY_COLUMNS = ("supports", "columns_per_side", "column_inset")


def _number(group: str, default: float, low: float, high: float, meaning: str, unit: str = "") -> Any:
    step = 1.0 if isinstance(default, int) else 0.0
    details = {"meaning": meaning, "low": low, "high": high, "step": step, "unit": unit, "group": group}
    return field(default=default, metadata=details)


def _choice(group: str, choices: str, meaning: str) -> Any:
    words = tuple(choices.split())
    return field(default=words[0], metadata={"meaning": meaning, "choices": words, "group": group})


@dataclass(frozen=True)
class Form:
    """Checked parameters. The defaults give the flat 10 × 10 grid on four columns."""

    grid: str = _choice("Grid", "square diagonal triangular", "The pattern of the top layer")
    width: float = _number("Grid", 10.0, 3, 200, "Size from west to east", "m")
    length: float = _number("Grid", 10.0, 3, 200, "Size from south to north", "m")
    cells_x: int = _number("Grid", 10, 3, MAX_CELLS, "Cells from west to east")
    cells_y: int = _number("Grid", 10, 3, MAX_CELLS, "Cells from south to north")
    depth: float = _number("Grid", 0.6, 0.3, 2, "Distance between the layers, in cells")
    layers: str = _choice("Grid", "both top", "Whether both layers follow the shape, or the top one alone")

    roundness: float = _number("Plan", 0.0, 0, 0.8, "How far the rectangle is rounded towards an oval")
    bow_x: float = _number("Plan", 0.0, -0.2, 0.2, "How far the west and east sides bow out in plan")
    bow_y: float = _number("Plan", 0.0, -0.2, 0.2, "How far the south and north sides bow out in plan")
    taper: float = _number("Plan", 0.0, -0.4, 0.4, "How much wider the plan is in the north")

    base: str = _choice("Base", "flat vault dome saddle twist", "The surface that all else is added to")
    base_rise: float = _number("Base", 0.2, 0, 0.5, "Height of the base, unless it is flat")
    tilt: float = _number("Base", 0.0, -0.3, 0.3, "How much higher the south side is than the north")

    south_arch: float = _number("Sides", 0.0, -0.3, 0.35, "Arch of the south side; below 0 it sags")
    east_arch: float = _number("Sides", 0.0, -0.3, 0.35, "Arch of the east side")
    north_arch: float = _number("Sides", 0.0, -0.3, 0.35, "Arch of the north side")
    west_arch: float = _number("Sides", 0.0, -0.3, 0.35, "Arch of the west side")
    south_wave: float = _number("Sides", 0.0, -0.15, 0.15, "S-curve of the south side")
    east_wave: float = _number("Sides", 0.0, -0.15, 0.15, "S-curve of the east side")
    north_wave: float = _number("Sides", 0.0, -0.15, 0.15, "S-curve of the north side")
    west_wave: float = _number("Sides", 0.0, -0.15, 0.15, "S-curve of the west side")
    ripple: float = _number("Sides", 0.0, -1, 1, "Turns arches into bells (above 0) or double humps (below)")

    pull: float = _number("Pulls", 0.0, -0.35, 0.35, "Lift of the first control point (novation)")
    pull_x: float = _number("Pulls", -1.0, -1, 1, "Its place, from west to east")
    pull_y: float = _number("Pulls", -1.0, -1, 1, "Its place, from south to north")
    second_pull: float = _number("Pulls", 0.0, -0.35, 0.35, "Lift of the second control point")
    second_pull_x: float = _number("Pulls", 1.0, -1, 1, "Its place, from west to east")
    second_pull_y: float = _number("Pulls", -1.0, -1, 1, "Its place, from south to north")
    pull_reach: float = _number("Pulls", 0.9, 0.4, 1.6, "How far the surface follows, in half-plans")
    pull_out: float = _number("Pulls", 0.0, -0.5, 1, "How far a control point moves outwards for its lift")
    pull_copies: str = _choice("Pulls", "none mirrored opposite four", "Copies of the control points")

    bulge: float = _number("Bulges", 0.0, -0.25, 0.3, "Height of the superimposed bulges (pellevation)")
    bulge_count: int = _number("Bulges", 1, 1, 6, "Bulges on the ring")
    bulge_radius: float = _number("Bulges", 0.8, 0.3, 1.4, "Radius of each bulge, in half-plans")
    bulge_ring: float = _number("Bulges", 0.0, 0, 1.2, "Radius of the ring of bulges, in half-plans")
    bulge_turn: float = _number("Bulges", 0.0, 0, 360, "Direction of the first bulge, from east", "°")

    removed: str = _choice("Nodes", "none oculus corners notch slots alternate scattered", "Nodes removed")
    removed_size: float = _number("Nodes", 0.5, 0, 1, "How many are removed")
    displaced: str = _choice("Nodes", "none folds peaks rings random", "How top nodes are displaced")
    displacement: float = _number("Nodes", 0.4, 0, 1, "How far they are displaced, in cells")

    supports: str = _choice("Supports", "corners sides ends perimeter field centre", "Where columns stand")
    columns_per_side: int = _number("Supports", 3, 2, 16, "Columns in a row, but for corners and centre")
    column_inset: float = _number("Supports", 0.15, 0, 0.35, "Distance from the edge, as a share of the plan")
    column_spread: float = _number("Supports", 1.0, 1, 12, "Width of a column's crown, in cells")
    height: float = _number("Supports", 2.4, 0.5, 30, "Height of the roof's lowest joint", "m")
    roof_load: float = _number("Supports", ROOF_LOAD, 0, 10, "Cladding, services and snow, on plan", "kN/m²")


PARAMETERS = tuple(
    Parameter(item.name, default=getattr(Form, item.name), **item.metadata) for item in fields(Form)
)
BY_NAME = {parameter.name: parameter for parameter in PARAMETERS}
DEFAULTS: Parameters = {parameter.name: parameter.default for parameter in PARAMETERS}


def to_form(parameters: Mapping[str, Value]) -> Form:
    """Check parameters and fill in the defaults."""
    values: dict[str, Any] = checked(parameters)
    return Form(**values)


def checked(parameters: Mapping[str, Value]) -> Parameters:
    """The same parameters with their proper types. Numbers may be given as text."""
    return checked_values(parameters, PARAMETERS, "frames")
