"""Numbers about a garden that follow from its plan."""

from typing import TYPE_CHECKING

from parti.study.generator import Measure

if TYPE_CHECKING:
    from parti.gardens.scenery.plan import Plan

MEASURES = (
    Measure("building_height", "m", "From the ground to the top of the ridge or finial"),
    Measure("building_width", "m", "Across the front of the plinth, deck or hull"),
    Measure("built_area", "m²", "The building's platforms and upper floors"),
    Measure("roof_share", "", "The share of the building's height above its lowest eave"),
    Measure("eave_count", "", "Eaves, one above another"),
    Measure("mound_height", "m", "How far the building's ground is raised"),
    Measure("water_area", "m²", "The pond and stream, as set out"),
    Measure("built_elements", "", "The kinds of wall, opening, corridor, bridge and terrace in the garden"),
    Measure("viewing_distance", "m", "From the camera to the building in the middle of the picture"),
    Measure("eye_height", "m", "The camera's height above the paths"),
    Measure("leafiness", "", "Foliage against a usual summer garden's, from the season and the planting"),
    Measure("daylight", "", "From 0 at night to 1 at a clear noon, on a scale of rank"),
)
_BUILT = (
    *("white_wall", "moon_gate", "lattice_window", "corridor", "terrace"),
    *("zigzag_bridge", "arch_bridge", "covered_bridge"),
)
_LEAVES = {"summer": 1.0, "autumn": 0.8, "spring": 0.6, "winter": 0.3}
_DAYLIGHT = {"noon": 1.0, "afternoon": 0.9, "morning": 0.8, "dusk": 0.4, "moonlight": 0.1, "night": 0.0}


def measure_plan(plan: "Plan") -> dict[str, float]:
    """Each of `MEASURES`."""
    programme, building, (x, y, z) = plan.programme, plan.buildings[0], plan.view.eye
    return {
        "building_height": building.size.height,
        "building_width": building.size.width,
        "built_area": building.size.floor_area,
        "roof_share": 1 - building.size.eave / building.size.height,
        "eave_count": building.size.eaves,
        "mound_height": building.at[2],
        "water_area": plan.clearing.area if programme.has("water") else 0.0,
        "built_elements": len(programme.parts.intersection(_BUILT)),
        "viewing_distance": (x * x + y * y) ** 0.5,
        "eye_height": z,
        "leafiness": _LEAVES[programme["season"]] * programme.number("planting"),
        "daylight": _DAYLIGHT[programme["light"]] * (1 if programme["weather"] == "clear" else 0.7),
    }
