"""The kinds of part that buildings are made of, and their materials."""

from typing import NamedTuple

from parti.geometry.scene import Colour


class Part(NamedTuple):
    """All solids of one kind end up in one mesh."""

    name: str
    label: str
    material: str  # of `gardens.look`; "timber" takes the building's lacquer
    smooth: bool = False
    colour: Colour | None = None  # in place of the material's


LACQUERS = {"chestnut": "timber", "red": "red_timber", "black": "dark_timber"}
_SOOT = (0.29, 0.3, 0.31, 1.0)  # ridges are plastered with lime and soot

BED = Part("roof", "roof", "tile")
SOFFIT = Part("soffit", "roof", "plaster", colour=(0.62, 0.6, 0.56, 1.0))
TILE = Part("tile", "roof", "tile", smooth=True)
DRIP = Part("eave tile", "roof", "tile", colour=(0.4, 0.41, 0.41, 1.0))
RIDGE = Part("ridge", "roof", "tile", colour=_SOOT)
ORNAMENT = Part("ornament", "ornament", "tile", True, _SOOT)
FRET = Part("ridge fret", "ornament", "tile", colour=_SOOT)
FINIAL = Part("finial", "ornament", "tile", colour=_SOOT)
RAFTER = Part("rafter", "beam", "timber")
PURLIN = Part("purlin", "beam", "timber", smooth=True)
BEAM = Part("beam", "beam", "timber")
COLUMN = Part("column", "column", "timber", smooth=True)
BASE = Part("column base", "column", "granite", smooth=True)
GABLE = Part("gable", "wall", "plaster")
RELIEF = Part("relief", "ornament", "plaster", True, (0.56, 0.57, 0.57, 1.0))
WALL = Part("wall", "wall", "plaster")
TRIM = Part("brickwork", "wall", "brick")
JOINERY = Part("joinery", "lattice", "timber")
LATTICE = Part("lattice", "lattice", "timber")
PAPER = Part("shell pane", "lattice", "paper")
RAILING = Part("railing", "railing", "timber")
BENCH_RAIL = Part("bench rail", "bench_rail", "timber")
STONE_RAIL = Part("stone rail", "railing", "granite")
STONE = Part("plinth", "plinth", "granite")
FLOOR = Part("floor", "plinth", "brick")
BOARDS = Part("upper floor", "beam", "timber")
STAIR = Part("stair", "beam", "timber")
PLAQUE = Part("plaque", "ornament", "dark_timber")
GILT = Part("lettering", "ornament", "bronze", True, (0.85, 0.7, 0.36, 1.0))
