"""The kinds of part that buildings are made of, and their materials."""

from typing import NamedTuple


class Part(NamedTuple):
    """All solids of one kind end up in one mesh."""

    name: str
    label: str
    material: str  # "timber" takes the building's lacquer
    smooth: bool = False


COLOURS = {
    "tile": "4A4D50",
    "ridge": "3E4144",
    "timber_chestnut": "5A2E22",
    "timber_red": "7A2A20",
    "timber_black": "2B211E",
    "plaster": "ECE9E1",
    "brick": "7C7F80",
    "granite": "A9A59B",
    "soffit": "A39B8E",
    "paper": "CFC8B4",
    "pane": "232A2B",
    "plaque": "1C1816",
    "gilt": "C9A24B",
}

BED = Part("roof", "roof", "tile")
SOFFIT = Part("soffit", "roof", "soffit")
TILE = Part("tile", "roof", "tile", smooth=True)
DRIP = Part("eave tile", "roof", "tile")
RIDGE = Part("ridge", "roof", "ridge")
ORNAMENT = Part("ornament", "ornament", "ridge", smooth=True)
FRET = Part("ridge fret", "ornament", "ridge")
FINIAL = Part("finial", "ornament", "ridge")
RAFTER = Part("rafter", "beam", "timber")
PURLIN = Part("purlin", "beam", "timber", smooth=True)
BEAM = Part("beam", "beam", "timber")
COLUMN = Part("column", "column", "timber", smooth=True)
BASE = Part("column base", "column", "granite", smooth=True)
GABLE = Part("gable", "wall", "plaster")
WALL = Part("wall", "wall", "plaster")
TRIM = Part("brickwork", "wall", "brick")
JOINERY = Part("joinery", "lattice", "timber")
LATTICE = Part("lattice", "lattice", "timber")
PAPER = Part("shell pane", "lattice", "paper")
PANE = Part("glass pane", "lattice", "pane")
RAILING = Part("railing", "railing", "timber")
STONE_RAIL = Part("stone rail", "railing", "granite")
STONE = Part("plinth", "plinth", "granite")
FLOOR = Part("floor", "plinth", "brick")
BOARDS = Part("upper floor", "beam", "timber")
PLAQUE = Part("plaque", "ornament", "plaque")
GILT = Part("lettering", "ornament", "gilt", smooth=True)
