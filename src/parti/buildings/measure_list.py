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
