"""What the measures of space mean. Importing this loads no numerical library."""

from parti.study.generator import Measure

MEASURES: tuple[Measure, ...] = (
    Measure("floor_area", "m²", "Indoor floor and stairs, between the faces of walls."),
    Measure("storeys", "", "Levels of indoor floor at least 2 m apart."),
    Measure("rooms", "", "Areas of floor that walls, lintels or gaps under 1 m divide."),
    Measure("room_height", "m", "The median room's clear height."),
    Measure("room_height_spread", "m", "The standard deviation of the rooms' clear heights."),
    Measure("corridor_width", "m", "The median width of spaces up to 3 m wide and 3.5 times as long."),
    Measure("stair_rise", "m", "The height of a step in straight flights."),
    Measure("stair_run", "m", "The depth of a step in straight flights."),
    Measure("reachable_floor", "", "The share of free indoor floor that one can walk to from the entrances."),
    Measure("supported_material", "", "The share of material that is joined to the ground."),
    Measure(
        "enclosure", "", "The share of lines of sight from sheltered floor, level or up, that meet material."
    ),
)

MASSING_MEASURES: tuple[Measure, ...] = (
    Measure("gross_area", "m²", "All storeys, to the outer faces of their walls."),
    Measure("height", "m", "From the ground to the highest point."),
    Measure("volume_compactness", "", "The outer surface of a cube of equal volume, over the building's."),
    Measure("plan_fill", "", "The share of the rectangle around the plan that is built on."),
    Measure("terrace_area", "m²", "Roof that the storey above leaves free."),
    Measure("overhang_area", "m²", "Floor that has no storey under it."),
    Measure("roof_slope", "°", "The mean pitch of the roofs."),
)
