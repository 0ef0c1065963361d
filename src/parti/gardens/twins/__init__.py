"""Parametric digital twins of the twenty categories of Jiangnan garden building."""

from parti.gardens.twins.building import Twin, build
from parti.gardens.twins.dimensions import Dimensions, dimensions
from parti.gardens.twins.galleries import coping, corridor
from parti.gardens.twins.lattices import lattice_bars
from parti.gardens.twins.layout import WATER_LEVEL
from parti.gardens.twins.parameters import CATEGORIES, LATTICES, PARAMETERS, sample, usual

__all__ = [
    "CATEGORIES",
    "LATTICES",
    "PARAMETERS",
    "WATER_LEVEL",
    "Dimensions",
    "Twin",
    "build",
    "coping",
    "corridor",
    "dimensions",
    "lattice_bars",
    "sample",
    "usual",
]
