"""Massings: the outer form, floor levels and stairwells that a building is generated in."""
