"""The plants of a Jiangnan garden, grown by rule for each season."""

from parti.gardens.plants.lightening import lightened
from parti.gardens.plants.planting import SPECIES, plant

__all__ = ["SPECIES", "lightened", "plant"]
